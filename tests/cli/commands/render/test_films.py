import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.swaying import hanging
from viewer.filming import film
from viewer.filming.offscreen import OffscreenScene
from viewer.model import Sway
from viewer.scene.description import SceneDescription, Source


@pytest.fixture
def render(rigscope, gltf):
    def run(output, *words, model=None):
        return rigscope("render", model or gltf(), "-o", output, "--resolution", "96,64", *words)

    return run


def read(path):
    """The frames, and the milliseconds of all."""
    with Image.open(path) as opened:
        shown = [(np.asarray(one.convert("RGBA")), one.info["duration"]) for one in ImageSequence.Iterator(opened)]
    return np.array([frame for frame, _ in shown]), sum(duration for _, duration in shown)


def numbered(pattern="*.png"):
    return np.array([np.asarray(Image.open(path)) for path in sorted(Path().glob(pattern))])


def red(frames):
    return (frames[..., 0] > 150) & (frames[..., 1] < 100) & (frames[..., 3] > 128)


@pytest.mark.parametrize(("name", "corner_alpha"), [("a é.GIF", 255), ("a.webp", 0)])
def test_a_film_plays_the_whole_clip(render, name, corner_alpha):
    assert render(name, "--fps", "5", "--view", "0,0") == (0, "", "")
    frames, length = read(name)
    assert length == 2200  # two seconds, and the last pose
    assert frames[0, 0, 0, 3] == corner_alpha
    first, last = (np.argwhere(red(frame))[:, 0].mean() for frame in frames[[0, -1]])
    assert first > last + 5  # the triangle has turned over


def test_the_camera_is_steady_and_holds_the_motion(render):
    render("f##.png", "--fps", "4", "--view", "0,0")
    covered = numbered()[..., 3] / 255
    assert len(covered) == 9
    assert np.ptp(covered.sum(axis=(1, 2))) < 0.03 * covered[0].sum()
    assert not covered[:, [0, -1]].any()


def test_a_loop_does_not_repeat_its_first_frame(render):
    render("f%03d.png", "--fps", "2", "--clip", "Hold")
    assert sorted(path.name for path in Path().glob("*.png")) == ["f000.png", "f001.png", "f002.png", "f003.png"]


def test_a_turntable_goes_round_once(render):
    render("f.png", "--turntable", "--time", "0", "--fps", "1", "--view", "0,0")
    front, side, _, other_side = red(numbered("f_000?.png")).sum(axis=(1, 2))
    assert front > 300
    assert side == other_side == 0


def test_a_model_without_clips_turns(render, gltf):
    render("a.gif", "--fps", "2", model=gltf(animations=None))
    frames, length = read("a.gif")
    assert (len(frames) > 3, length) == (True, 4000)


def test_a_webp_of_one_moment_is_a_picture(render):
    render("a.webp", "--time", "1")
    assert Image.open("a.webp").n_frames == 1


def test_mp4(render):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    assert render("a.mp4", "--fps", "5", "--resolution", "95,63").status == 0
    about, *frames = ffmpeg.read_frames("a.mp4")
    assert (about["size"], about["fps"], len(frames)) == ((96, 64), 5, 11)
    middle = np.frombuffer(frames[0], np.uint8).reshape(64, 96, 3)[32, 48]
    np.testing.assert_allclose(middle, (255, 0, 0), atol=25)


def test_mp4_without_its_extra(render, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "rigscope[mp4]" in render("a.mp4").error()


@pytest.mark.parametrize(
    ("name", "old"), [("a.gif", "a.gif"), ("a.webp", "a.webp"), ("a.mp4", "a.mp4"), ("a.png", "a_0000.png")]
)
def test_an_interrupted_film_changes_nothing(render, monkeypatch, name, old):
    if name == "a.mp4":
        pytest.importorskip("imageio_ffmpeg")
    Path(old).write_bytes(b"older")
    draw = OffscreenScene.draw

    def interrupted(stage, renderer, turn):
        if turn > 100:
            raise KeyboardInterrupt
        return draw(stage, renderer, turn)

    monkeypatch.setattr(OffscreenScene, "draw", interrupted)
    assert render(name, "--turntable", "--fps", "2", "--overwrite").status == 130
    assert Path(old).read_bytes() == b"older"
    assert {path.name for path in Path().iterdir()} == {old, "rig.gltf"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.jpg", "--turntable"], "cannot hold a film"),
        (["a.mp4", "--background", "transparent"], "cannot be transparent"),
        (["absent/a.gif"], "folder does not exist"),
        (["absent/a##.png"], "folder does not exist"),
    ],
)
def test_refusals(render, words, cause):
    assert cause in render(*words).error()


def test_a_folder_goes_on_past_a_bad_file(render, gltf):
    gltf("models/deep/good.gltf")
    Path("models/bad.glb").write_bytes(b"glTF")
    result = render("out/{name}.gif", "--fps", "1", "--jobs", "1", model="models")
    assert (result.status, "bad.glb" in result.err) == (1, True)
    assert read("out/deep/good.gif")[1] == 3000


def test_a_plain_folder_gets_pictures(render, gltf):
    gltf("models/good.gltf")
    assert render("out", model="models").status == 0
    assert red(numbered("out/good.png")).any()


def test_a_texture_is_never_overwritten(render, textured):
    skin = textured.with_name("skin.png")
    Image.new("RGB", (2, 2)).save(skin)
    assert "among the inputs" in render(skin, model=textured).error()
    assert Image.open(skin).size == (2, 2)


def test_springs_swing_and_loop_seamlessly():
    def drawn(reach, repeats):
        swing = ("translation", [0, 0.5, 1], [(0, 0, 0), (0.8, 0, 0), (0, 0, 0)])
        model = hanging(Sway([0, 0, 128, 128], displacement=reach, tightness=1, period=6), swing)
        once = film.playing(model, model.clips[0], 6, turntable=False)
        offscreen = OffscreenScene(SceneDescription().added(Source(Path("hanging")), clip="0"), lambda _: model)
        return np.array(list(film.frames(offscreen, replace(once, times=once.times * repeats), (64, 64))))

    first, second = np.split(drawn(0.5, 2).astype(int), 2)
    assert np.abs(first - second).mean() < 0.01
    assert np.abs(first - drawn(0, 1)).mean() > 0.2


def test_a_range_of_frames_is_those_frames_of_the_clip(render):
    camera = ("--target", "0,0,0", "--distance", "6")
    assert render("f##.png", "--frames", "10-14", "--fps", "10", *camera).status == 0
    for frame in ("10", "14"):
        render(f"still{frame}.png", "--frame", frame, *camera)
    assert len(numbered("f*.png")) == 5
    np.testing.assert_array_equal(numbered("f*.png")[[0, -1]], numbered("still*.png"))
    assert "cannot play 10-900" in render("a.gif", "--frames", "10-900").error()


@pytest.mark.parametrize("background", ["transparent", "#ffffff", "#000000"])
def test_a_stamp_is_legible_and_counts_the_frames(render, background):
    words = ("--resolution", "240,160", "--background", background, "--clip", "Hold")  # in which nothing moves
    render("plain.png", *words)
    render("still.png", "--frame", "11", "--stamp", *words)
    render("f##.png", "--frames", "10-11", "--fps", "10", "--stamp", *words)
    (plain,), (still,), (tenth, eleventh) = numbered("plain.png"), numbered("still.png"), numbered("f*.png")
    rows, columns = np.nonzero((still != plain).any(axis=2))
    plate = still[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert (rows.min() > 120, plate[..., 3].min()) == (True, 255)
    assert np.ptp(plate[..., :3]) > 200
    np.testing.assert_array_equal(still, eleventh)
    assert (tenth != eleventh).any()


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a##.png"])
def test_a_film_is_refused_only_if_it_cannot_fit(render, monkeypatch, name):
    def with_room(free):
        monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=free))
        return render(f"out/{name}")

    Path("out").mkdir()
    assert with_room(10**12).status == 0
    size = sum(file.stat().st_size for file in Path("out").iterdir())
    assert with_room(2 * size).status == 0
    monkeypatch.setattr(film, "frames", None)  # so it is refused before the film is begun
    assert "--frames FIRST-LAST" in with_room(size // 2).error()
