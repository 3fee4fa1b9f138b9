"""Browsing an archive and mending what is missing, in the real window."""

import json
import struct

import pytest

from tests.support import mdl
from tests.support.window import Window, needs_display

pytestmark = needs_display


def creature(name, **rest):
    return mdl.Model(name, [mdl.mesh("body")], **rest)


def clip(name):
    return mdl.Clip(name, [mdl.Node("body", positionkey=[(0, 0, 0, 0), (1, 0, 0, 0.2)])], events=((0.5, "hit"),))


def hak(path, models):
    files = [mdl.as_ascii(model) for model in models]
    keys = b"".join(struct.pack("<16sIHH", model.name.encode(), n, 2002, 0) for n, model in enumerate(models))
    places, offset = b"", 160 + 32 * len(files)
    for data in files:
        places, offset = places + struct.pack("<II", offset, len(data)), offset + len(data)
    header = struct.pack("<8s6I", b"HAK V1.0", 0, 0, len(files), 160, 160, 160 + len(keys))
    path.write_bytes(header.ljust(160, b"\0") + keys + places + b"".join(files))
    return path


def settled(window, condition):
    return window.wait_for(lambda state: not state["loading"] and condition(state))


def answer(window, path):
    """With a file of the working folder."""
    window.wait_for(lambda state: state["typing"])
    window.key("ctrl+a")
    window.type(path.name)


def test_an_archive_is_searched_and_stepped_through_by_keyboard(tmp_path):
    with Window(tmp_path, hak(tmp_path / "zoo.hak", [creature(f"c_{n:04}") for n in range(3000)])) as window:
        window.wait_for(lambda state: state["typing"], "the grid's search field")
        window.xdotool("type", "299")
        window.key("Return")
        state = settled(window, lambda state: state["entry"] and not state["typing"])
        assert state["entry"] == "c_0299"
        assert 2 < sum(name.startswith("entry:") for name in state["rectangles"]) < 40
        window.key("bracketright")
        settled(window, lambda state: state["entry"] == "c_1299")
        window.key("ctrl+f")
        window.wait_for(lambda state: state["typing"])
        window.xdotool("type", "299")
        window.key("Down")
        settled(window, lambda state: state["entry"] == "c_2299")
        window.key("Return")
        window.click("entry:2990")
        assert settled(window, lambda state: state["entry"] == "c_2990")["banners"] == []


def test_locating_a_supermodel_keeps_the_view_and_is_remembered(tmp_path):
    lenders = hak(tmp_path / "lenders.hak", [creature("elder", clips=[clip("bow")])])
    model = mdl.write(tmp_path, creature("child", supermodel="elder", clips=[clip("hop"), clip("run")]), "ascii")
    with Window(tmp_path, model, config=tmp_path) as window:
        window.key("space")
        window.choose("clip:1")
        window.key("Right", "Right", "3")
        window.click(next(name for name in window.state["rectangles"] if name.startswith("bone:")))
        before = window.wait_until_idle()
        window.choose("tab:findings", "finding:supermodel-missing:locate")
        answer(window, lenders)
        settled(window, lambda state: "supermodel-missing" not in state["findings"])
        after = window.wait_until_idle()
        assert "clip:2" in after["rectangles"]
        assert before["selected"] is not None
        for kept in ("clip", "selected", "orbit"):
            assert after[kept] == before[kept]
        assert after["playback"]["time"] == pytest.approx(2 / 30)
        assert window.quit() == 0
    assert json.loads((tmp_path / "settings.json").read_text())["files"]["search_paths"] == [str(lenders)]


def test_a_bare_name_opens_from_the_first_search_path_that_has_it(tmp_path):
    first, second = (hak(tmp_path / f"{name}.hak", [creature("imp", clips=[clip(name)])]) for name in ("one", "two"))
    with Window(tmp_path) as window:
        window.key("ctrl+l")
        window.type("imp")
        window.choose("banner:0:locate")
        answer(window, first)
        settled(window, lambda state: state["clip"] == "one")
        window.key("space", "ctrl+p")
        window.choose("search:add-archive")
        answer(window, second)
        window.choose("search:1:up")
        assert settled(window, lambda state: state["clip"] == "two")["search_paths"] == ["two.hak", "one.hak"]
        assert not window.state["playback"]["playing"]
        window.choose("search:0:remove")
        assert settled(window, lambda state: state["clip"] == "one")["search_paths"] == ["one.hak"]


def test_a_dropped_part_is_worn_by_the_skeleton_that_it_fits(tmp_path):
    skeleton = mdl.write(tmp_path, mdl.Model("pmh0", [mdl.Node("head_g"), mdl.Node("torso_g")]), "ascii")
    (tmp_path / "parts").mkdir()
    mdl.write(tmp_path / "parts", creature("pmh0_head007"), "ascii")
    with Window(tmp_path, skeleton) as window:
        window.drop("parts/pmh0_head007.mdl")
        assert settled(window, lambda state: state["parts"])["file"] == "pmh0.mdl"


def test_an_archive_keeps_its_list_when_the_search_paths_change_before_a_choice(tmp_path):
    shown = tmp_path / "imp.mdl"
    shown.write_bytes(mdl.as_ascii(creature("imp", supermodel="elder")))
    pack = hak(tmp_path / "pack.hak", [creature("ant"), creature("bee")])
    lenders = hak(tmp_path / "lenders.hak", [creature("elder", clips=[clip("lent")])])
    with Window(tmp_path, shown) as window:
        window.key("ctrl+l")
        window.type(str(pack))
        settled(window, lambda state: state["entries"] and state["typing"])
        window.click("browser:back")
        window.key("ctrl+p")
        window.choose("search:add-archive")
        answer(window, lenders)
        assert settled(window, lambda state: state["clip"] == "lent")["entries"] == ["ant", "bee"]
