"""Finding blueprints: loose, by name, and as the entries of a module."""

import json
from pathlib import Path

import pytest

import viewer
from tests.support.archives import marked_model, write_erf, write_key
from tests.support.gff import gff, gff_json, named, rollnw_json, tlk, two_da
from viewer.app.files.opener import Places, _reading
from viewer.batch.jobs import find_jobs
from viewer.cli import main
from viewer.loading.titles import entry_titles
from viewer.scene.description import Source

ENTRIES = ["crate", "zed.utc", "axe.uti", "broken.uti", "box.utp", "gate.utd"]
BOX = {"Appearance": 0, "LocName": named(strref=0x01000001)}


def marker(model):
    return next(node.name for node in model.nodes if node.name.startswith("from_"))


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "elsewhere/empty").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "elsewhere/empty")
    hak = {"crate.mdl": marked_model("from_hak"), "placeables.2da": two_da([{"ModelName": "crate"}])}
    write_erf(tmp_path / "hak/mine.hak", hak)
    (tmp_path / "tlk").mkdir()
    (tmp_path / "tlk/Mine.tlk").write_bytes(tlk({1: "Old box"}))
    files = {
        "module.ifo": gff("IFO", {"Mod_HakList": [{"Mod_Hak": "mine"}], "Mod_CustomTlk": "mine"}),
        "box.utp": gff("UTP", BOX),
        "gate.utd": gff("UTD", {"LocName": named("<cþ  >Red</c>\ngate", 2)}),
        "axe.uti": gff("UTI", {"LocalizedName": named(strref=2)}),
        "broken.uti": b"UTI V3.2",
        "zed.utc": gff("UTC", {"LastName": named("Brûlé"), "FirstName": named("Zed")}),
    }
    return write_erf(tmp_path / "modules/my.mod", files, b"MOD ")


def test_a_module_lists_its_models_and_then_its_blueprints_by_kind(module):
    assert viewer.entries(module) == [job.entry for job in find_jobs([module])] == ENTRIES


def test_display_names_come_from_the_blueprint_or_a_talk_table(module, tmp_path):
    assert entry_titles(module)["axe.uti"] == ("item", "")
    (tmp_path / "game/lang/en/data").mkdir(parents=True)
    (tmp_path / "game/lang/en/data/dialog.tlk").write_bytes(tlk({2: "Handaxe"}))
    assert entry_titles(module, [tmp_path / "game"]) == {
        "zed.utc": ("creature", "Zed Brûlé"),
        "axe.uti": ("item", "Handaxe"),
        "broken.uti": ("item", ""),
        "box.utp": ("placeable", "Old box"),
        "gate.utd": ("door", "Red gate"),
    }


def test_the_command_gives_display_names_but_keeps_a_pipe_to_names(module, capsys):
    def printed(*options):
        assert main(["entries", str(module), *options]) == 0
        return capsys.readouterr().out

    assert printed().splitlines() == ENTRIES
    assert printed("--long").splitlines()[:2] == ["crate", "zed.utc     creature   Zed Brûlé"]
    first = json.loads(printed("--json"))["blueprints"][0]
    assert first == {"entry": "zed.utc", "kind": "creature", "name": "Zed Brûlé"}


def test_the_window_lists_and_filters_by_display_name(module):
    write_erf(module.parent.parent / "hak/mine.hak", {})
    (catalogue,) = _reading(Source(module), Places())
    catalogue.filter("old")
    assert [catalogue.label(index) for index in catalogue.shown] == ["box.utp · Old box"]


@pytest.mark.parametrize("name", ["box.utp", "BOX.UTP", "box"])
def test_a_blueprint_opens_by_name_or_as_an_entry(module, name):
    assert marker(viewer.load(name, search_paths=[module])) == "from_hak"
    assert viewer.load(module, entry=name).entry == "box.utp"


def test_a_blueprint_opens_by_name_from_an_install(module, tmp_path, monkeypatch):
    files = {
        "box.utp": gff("UTP", BOX),
        "placeables.2da": two_da([{"ModelName": "a"}]),
        "a.mdl": marked_model("from_key"),
    }
    write_key(tmp_path / "game", "chitin.key", {"data/all.bif": files})
    monkeypatch.setenv("NWN_ROOT", str(tmp_path / "game"))
    assert marker(viewer.load("box.utp")) == "from_key"


@pytest.mark.parametrize("data", [gff_json("UTP", BOX), rollnw_json(PlaceableState={"appearance": 0})])
def test_json_is_found_under_either_name_and_told_by_its_content(module, tmp_path, data):
    (tmp_path / "source").mkdir()
    (tmp_path / "source/chest.utp.json").write_bytes(data)
    Path("renamed.txt").write_bytes(data)
    for name in ("chest.utp", "chest.utp.json", "renamed.txt"):
        assert marker(viewer.load(name, search_paths=[tmp_path / "source", module])) == "from_hak"


def test_a_name_with_an_extension_means_only_that_kind(module):
    with pytest.raises(viewer.ModelError, match="no creature is named 'box'; nearest: 'zed'"):
        viewer.load("box.utc", search_paths=[module])
    with pytest.raises(viewer.ModelError, match="no model is named 'box'"):
        viewer.load("box.mdl", search_paths=[module])
