"""The grid of a folder: searching it, opening from it, and putting its clips on a character."""

import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import ImageGrab

import viewer
from tests.app.driver import Panels, document_of
from tests.support.gltf import arm
from tests.support.lending import arm_clip
from tests.support.window import Window, needs_display
from viewer.app.files.listing import Listing
from viewer.app.files.opener import Opening
from viewer.app.shell.commands import issue
from viewer.app.state.requests import Open, Show
from viewer.app.state.state import State
from viewer.app.tools.browser.state import Browser
from viewer.app.tools.outliner import thumbnails
from viewer.batch.jobs import Job, find_jobs
from viewer.catalog.cards import Card
from viewer.scene.description import Source

ROOT = Path("assets").absolute()
# Each press takes a frame, which on a busy machine may be slow.
PATIENT_DOUBLE_CLICK = """
from viewer.app.ui import theme
def apply(apply=theme.apply):
    apply()
    io = theme.imgui.get_io()
    io.mouse_double_click_time, io.mouse_single_click_delay = 5, 6
theme.apply = apply
"""


class FakeIndexer:
    """Has the cards that a test gives it, and a picture for each."""

    busy, revision = False, 0

    def __init__(self, jobs, **options):
        self.cards, self.visible, self._pictures = {}, [], {}

    def show(self, visible):
        self.visible = [job.name for job in visible]

    def card(self, job):
        return self.cards.get(job)

    def thumbnail(self, job):
        return self._pictures.setdefault(job, np.zeros((2, 2, 4), np.uint8))

    def strip(self, job):
        return None

    def close(self):
        pass


@pytest.fixture
def panels(monkeypatch):
    monkeypatch.setattr("viewer.catalog.indexer.Indexer", FakeIndexer)
    with Panels() as panels:
        yield panels


@pytest.fixture
def character(tmp_path):
    return viewer.load(arm().write(tmp_path / "arm.glb"))


def browse(panels, cards):
    """By name, or by job."""
    cards = {key if isinstance(key, Job) else Job(ROOT / key, None, key): card for key, card in cards.items()}
    browser = panels.state.of(Browser)
    browser.start(panels.state, Listing((ROOT,), tuple(cards)))
    browser.indexer.cards.update(cards)
    panels.draw()
    return browser


def press(panels, key):
    panels.io.add_key_event(key, True)
    panels.draw(1)  # any longer, and the key would repeat
    panels.key(key, False)


def write(panels, text):
    panels.io.add_input_characters_utf8(text)
    panels.draw()


def test_only_visible_tiles_are_drawn_asked_for_and_hold_textures(panels):
    before = set(thumbnails.living)
    browser = browse(panels, {f"m{number}.obj": Card(12) for number in range(5000)})
    for key, expected in ((imgui.Key.end, "m4999.obj"), (imgui.Key.home, "m0.obj")):
        press(panels, key)
        drawn = panels.shown("tile:")
        assert expected in drawn
        assert drawn == browser.indexer.visible
        assert len(set(thumbnails.living) - before) == len(drawn) < 30


def test_typing_finds_files_before_clips_and_bones(panels):
    cards = {
        "hero.glb": Card(clip_names=("Idle", "Fast WALK")),
        "crab.glb": Card(bone_names=("walking_leg",)),
        "rock.obj": Card(),
        "moves/sleepwalk.bvh": Card(),
        "moves/walk.bvh": Card(),
    }
    browser = browse(panels, cards)
    write(panels, "Walk")
    assert panels.shown("tile:") == ["moves/walk.bvh", "moves/sleepwalk.bvh", "hero.glb", "crab.glb"]
    assert [browser.matched_by(tile) for tile in (4, 0, 1)] == ["", "Clip: Fast WALK", "Bone: walking_leg"]
    write(panels, " hero")
    assert panels.shown("tile:") == ["hero.glb"]
    write(panels, "##%s")
    press(panels, imgui.Key.enter)
    assert (panels.shown("tile:"), panels.state.window_requests) == ([], [])
    press(panels, imgui.Key.escape)
    assert panels.shown("tile:") == list(cards)


def test_a_search_takes_in_cards_that_come_later(panels):
    browser = browse(panels, {f"m{number}.glb": None for number in range(700)})
    write(panels, "tail")
    browser.indexer.cards.update(dict.fromkeys(browser.listing.jobs, Card(bone_names=("Tail",))))
    browser.indexer.revision = 1
    panels.draw()
    assert len(browser.matches) == 700


def test_the_matches_are_stepped_through_even_within_archives(panels):
    member = Job(ROOT / "pack.zip", "cat.glb", "pack/cat.glb")
    browse(panels, {"cat 1.glb": Card(), "dog.glb": Card(), "cat 2.glb": Card(), member: Card()})
    write(panels, "cat")
    press(panels, imgui.Key.right_arrow)
    press(panels, imgui.Key.enter)
    for _ in range(2):
        issue(panels.state, "next_file")
    expected = [ROOT / "cat 1.glb", ROOT / "cat 2.glb", Show(Source(member.path, "cat.glb"))]
    assert panels.state.window_requests == expected


def test_brackets_move_the_selection_unless_they_are_part_of_a_search(panels):
    browser = browse(panels, {"a.glb": Card(), "b.glb": Card(), "c[1].glb": Card()})
    write(panels, "]][")
    assert (browser.selected, browser.query) == (1, "")
    write(panels, "c")
    write(panels, "[1]")
    assert panels.shown("tile:") == ["c[1].glb"]


def test_bad_files_and_findings_are_marked(panels):
    warned, noted = Card(severity="warning", findings=1), Card(severity="info", findings=1)
    browse(panels, {"bad.glb": Card(error="cut short\0 ##"), "warned.glb": warned, "noted.glb": noted})
    assert (panels.shown("reason:"), panels.shown("finding:")) == (["bad.glb"], ["warned.glb"])


def test_escape_and_the_buttons_lead_between_the_grid_and_the_model(panels, character):
    browse(panels, {"a.glb": Card(), "b.glb": Card()})
    press(panels, imgui.Key.escape)
    assert panels.shown("tile:"), "there is no model to go back to"
    panels.state.show(document_of(character, ROOT / "b.glb"))
    for leave in (lambda: None, lambda: press(panels, imgui.Key.escape), lambda: panels.click("browser:back")):
        leave()
        panels.draw()
        assert not panels.shown("tile:")
        panels.click("command:browse")
        assert (panels.shown("tile:"), panels.state.of(Browser).selected) == (["a.glb", "b.glb"], 1)


def test_typing_replaces_the_search_that_was_left(panels, character):
    browser = browse(panels, {"a.glb": Card(), "b.glb": Card()})
    write(panels, "a")
    panels.state.show(document_of(character, ROOT / "a.glb"))
    panels.draw()
    panels.click("command:browse")
    assert browser.query == "a"
    write(panels, "b")
    assert browser.query == "b"


def test_with_nothing_browsed_yet_the_model_s_own_folder_is(panels, character):
    panels.state.show(document_of(character, ROOT / "b.glb"))
    issue(panels.state, "browse")
    assert panels.state.window_requests == [Open(ROOT)]


def test_a_clip_file_in_an_archive_is_put_on(panels, tmp_path):
    with zipfile.ZipFile(pack := tmp_path / "mocap.zip", "w") as archive:
        archive.write(arm().write(tmp_path / "arm.glb"), "arm.glb")
        for name in ("reach", "wave"):
            archive.write(arm_clip(tmp_path / "clip.glb"), f"Day 1/{name}.glb")
    panels.state.show(document_of(viewer.load(pack, entry="arm.glb"), pack))
    browser = browse(panels, dict.fromkeys(find_jobs([pack]), Card(clip_names=("take",))))
    panels.move("tile:day 1/wave.glb")
    panels.click("put:day 1/wave.glb")
    assert [browser.can_put_on(panels.state, tile) for tile in range(3)] == [False, True, False]
    model = viewer.load(pack, entry="arm.glb", clips_from=panels.state.performing.source.clips_from)
    assert [(clip.name, len(clip.tracks) > 0) for clip in model.clips] == [("bend", True), ("wave", True)]


def test_a_tile_may_read_what_the_opened_model_may(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "shared.mtl").write_text("newmtl red\nKd 1 0 0\n")
    model = tmp_path / "models" / "sail.obj"
    model.write_text(f"mtllib {tmp_path / 'shared.mtl'}\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    findings = []
    for folder in (model.parent, tmp_path):
        state, browser = State(), Browser()
        state.put(Opening((folder,)))
        browser.start(state, Listing((folder,), (Job(model, None, model.name),)))
        while browser.indexer.busy:
            time.sleep(0.02)
        browser.indexer.close(wait=True)
        findings.append(browser.card(0).findings)
    assert findings[0] > findings[1] == 0


@needs_display
def test_a_nested_folder_is_searched_played_opened_and_its_clip_put_on(tmp_path):
    folder = tmp_path / "assets"
    arm().write(folder / "cast" / "hero.glb")
    arm().write(folder / "cast" / "villain.glb")
    arm_clip(folder / "moves" / "day 1" / "reach.glb", extra_bone="Thumb")
    (folder / "torn.glb").write_bytes(arm().glb()[:200])

    def tiles(state):
        return [name.removeprefix("tile:") for name in state["rectangles"] if name.startswith("tile:")]

    with Window(tmp_path, folder, setup=PATIENT_DOUBLE_CLICK) as window:
        window.rectangle("reason:torn.glb")
        box = [round(edge) for edge in window.rectangle("picture:cast/hero.glb")]
        window.move("picture:cast/hero.glb")
        seen = set()
        window.wait_for(
            lambda _: seen.add(ImageGrab.grab(box, xdisplay=window.display).tobytes()) or len(seen) > 5, "it to play"
        )
        window.xdotool("click", "--repeat", 2, "--delay", 1, 1)
        assert tiles(window.wait_for(lambda state: state["file"] == "hero.glb", "a double click to open it")) == []
        window.wait_for(lambda state: not state["typing"])
        window.key("bracketright")
        window.wait_for(lambda state: state["file"] == "villain.glb", "the next file")

        window.key("ctrl+b")
        window.wait_for(lambda state: state["typing"], "the search field")
        window.xdotool("type", "thumb")
        window.wait_for(lambda state: tiles(state) == ["moves/day 1/reach.glb"], "the file with that bone")
        window.click("put:moves/day 1/reach.glb")
        state = window.wait_for(lambda state: state["clip"] == "reach", "the clip to play")
        assert (state["file"], tiles(state)) == ("villain.glb", [])

        window.click("command:browse")
        window.wait_for(lambda state: state["typing"], "the search field")
        window.xdotool("type", "hero")
        window.key("Return")
        assert window.wait_for(lambda state: state["file"] == "hero.glb", "Enter to open it")["recent"] == ["assets"]
