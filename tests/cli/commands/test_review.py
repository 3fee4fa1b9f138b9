"""`rigscope review`, and its page in a browser."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.browser import CHROMIUM, Browser
from viewer.filming.sharing import share_for_review
from viewer.resources.marks import is_marked
from viewer.review.player import JOINT_SCALE, without_folders
from viewer.scene import notes
from viewer.scene.description import SceneDescription, Source
from viewer.scene.notes import Note, Review, Verdict
from viewer.scene.workspace import Workspace, write_workspace

SMALL = ("--resolution", "96,96")
MARKUP = "</script><!--<img src=x onerror=document.title='run'>&amp; 歩く"
PAGE = Path("page.html")


def data_of(path=PAGE):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))[1])


def red(webp):
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(webp))).convert("RGB"), int)
    return pixels[..., 0] - pixels[..., 2] > 100


@pytest.fixture
def workspace(gltf, tmp_path):
    """The rig, with markup for its name, a note on frame 7 and a verdict."""
    description = SceneDescription().added(Source(gltf())).changed("rig", name=MARKUP)
    review = Review((Note("a", MARKUP, "Tip", 7, MARKUP, bone="Tail"),), (Verdict(MARKUP, "Tip", "redo"),))
    write_workspace(Workspace(description, review), path := tmp_path / "rig.rigscope")
    return path


def test_every_frame_is_drawn_and_the_joints_lie_on_it(rigscope, gltf):
    nodes = [{"children": [1, 4]}, {"children": [2]}, {"children": [3]}, {"name": "Tail", "translation": [0, -1, 0]}]
    model = gltf(nodes=[*nodes, {"mesh": 0, "skin": 0}])
    assert rigscope("review", model, "-o", PAGE, *SMALL, "--view", "0,0").status == 0
    tip, hold = data_of()["reels"]
    assert (tip["clip"], hold["clip"], tip["frames"]) == ("Tip", "Hold", list(range(21)))
    joints = np.frombuffer(base64.b64decode(tip["joints"]), "<i2").reshape(21, -1, 2) / JOINT_SCALE * 96
    # The tail is the middle of the triangle's base, which starts at the bottom and ends at the top.
    for frame, edge in ((0, -1), (20, 0)):
        rows, columns = np.nonzero(red(tip["pictures"][frame]))
        assert joints[frame, tip["bones"].index("Tail")] == pytest.approx((columns.mean(), rows[edge]), abs=2)
    assert is_marked(PAGE)


def test_thinning_spares_the_ends_and_the_frames_of_notes(rigscope, workspace):
    result = rigscope("review", workspace, "-o", PAGE, *SMALL, "--only", "Tip", "--max-frames", 15)
    assert "--max-frames" in result.err
    assert [reel["frames"] for reel in data_of()["reels"]] == [sorted([*range(0, 21, 2), 7])]


@pytest.mark.parametrize(
    ("words", "named"), [(("--max-frames", 5), "--only CLIP, or raise --max-frames"), (("--only", "Top"), "'Top'")]
)
def test_a_refusal_leaves_the_old_page(rigscope, gltf, words, named):
    PAGE.write_text("old")
    assert named in rigscope("review", gltf(), "-o", PAGE, *words).error()
    assert PAGE.read_text() == "old"
    assert not is_marked(PAGE)


def test_a_finding_names_its_frame_and_bone(rigscope):
    turns = [90 if frame == 12 else frame / 2 for frame in range(30)]
    joint = "ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 1 0 } }"
    rows = "".join(f"{turn} 0 0\n" for turn in turns)
    Path("pop.bvh").write_text(f"HIERARCHY\n{joint}\nMOTION\nFrames: 30\nFrame Time: 0.04\n{rows}")
    assert rigscope("review", "pop.bvh", "-o", PAGE, *SMALL).status == 0
    assert ("pop", 12, "Hips") in [(row["clip"], row["frame"], row["bone"]) for row in data_of()["findings"]]


def test_a_cancelled_share_leaves_nothing(gltf, tmp_path):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        share_for_review(SceneDescription().added(Source(gltf())), Review(), PAGE, {}, cancel)
    assert [path.name for path in tmp_path.iterdir()] == ["rig.gltf"]


def test_models_of_one_name_stay_apart_and_a_still_one_is_shown(rigscope, gltf):
    assert rigscope("review", gltf("a/rig.gltf"), gltf("b/rig.gltf", animations=None), "-o", PAGE, *SMALL).status == 0
    shown = [(reel["model"], reel["clip"]) for reel in data_of()["reels"]]
    assert shown == [("rig", "Tip"), ("rig", "Hold"), ("rig 2", None)]


def test_the_page_holds_no_path_even_one_that_was_typed(rigscope, gltf, tmp_path):
    (tmp_path / "secret").mkdir()
    Image.new("RGB", (1, 1)).save(outside := tmp_path / "secret" / "skin.png")
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    model = gltf("a/b/rig.gltf", materials=[material], textures=[{"source": 0}], images=[{"uri": outside.as_posix()}])
    assert rigscope("review", model, "-o", tmp_path / PAGE, *SMALL).status == 0
    assert any("skin.png" in row["text"] for row in data_of()["findings"])
    assert tmp_path.name not in PAGE.read_text("utf-8")
    assert "secret" not in PAGE.read_text("utf-8")


@pytest.mark.parametrize("folder", ["/home/o'b, jr/my art/", "C:\\Users\\a b\\", "\\\\server\\art\\", "~/a/", "../a/"])
def test_a_path_is_cut_to_its_name(folder):
    assert without_folders(f"no '{folder}skin.png'; 3 m/s", []) == "no 'skin.png'; 3 m/s"


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_a_reader_plays_annotates_and_sends_back(rigscope, workspace, tmp_path, request):
    assert rigscope("review", workspace, "-o", PAGE, *SMALL).status == 0
    browser = Browser(tmp_path)
    request.addfinalizer(browser.close)
    browser.resize(1280, 720)
    browser.open(PAGE)

    def frame():
        return int(browser.texts("#frame")[0])

    def playing():
        return browser.value("document.getElementById('play').ariaPressed") == "true"

    def picture():
        return browser.value("document.getElementById('picture').toDataURL()")

    browser.wait(lambda: frame() > 0)
    browser.press("ArrowRight")
    assert not playing()
    browser.press("Home", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert frame() == 1
    before = picture()
    browser.click("#track", 0.1, drag_to=0.75)
    assert frame() == 15
    assert (plain := picture()) != before
    browser.click("#bones")
    assert picture() != plain
    browser.press("b")
    assert picture() == plain
    browser.click("#loop")
    browser.press(" ")
    browser.wait(lambda: not playing())
    assert frame() == 20

    assert browser.texts("h1") == browser.texts("#notes p") == [MARKUP]
    browser.click("#notes a")
    assert frame() == 7
    browser.click("#author")
    browser.press(*"Lead")
    browser.click("#until")
    browser.press("9")
    browser.click("#text")
    browser.press(*"<b> no", "Enter", "ArrowDown")
    browser.click("#approved")
    browser.press("n", *"draft")

    browser.resize(390, 844, phone=True)
    browser.open()
    assert browser.value("document.documentElement.scrollWidth") == 390
    assert browser.value("document.getElementById('approved').ariaPressed") == "true"
    browser.click("#save")
    browser.wait((saved := browser.downloads / "page.rigscope-notes").exists)
    back = notes.read(saved)
    assert [(note.model, note.clip, note.frame, note.last, note.text, note.author) for note in back.notes] == [
        (MARKUP, "Tip", 7, 9, "<b> no", "Lead"),
        (MARKUP, "Hold", 0, None, "draft", "Lead"),
    ]
    assert [(one.clip, one.status) for one in back.verdicts] == [("Hold", "approved")]
    assert {url for url in browser.requests() if not url.startswith("data:")} == {PAGE.resolve().as_uri()}
    assert not browser.complaints()


def test_seven_clips_of_a_character_take_under_ten_megabytes(rigscope, corpus):
    assert rigscope("review", corpus.resolve() / "gltf/Xbot/Xbot.glb", "-o", PAGE).status == 0
    assert [reel["step"] for reel in data_of()["reels"]] == [1] * 7
    assert PAGE.stat().st_size < 10e6
