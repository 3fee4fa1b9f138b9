import json

import pytest

from tests.support.archives import marked_model, module_ifo, write_erf
from viewer.settings import Settings


@pytest.fixture
def hak(tmp_path):
    models = {"c_rat.mdl": marked_model("rat", "c_base"), "c_base.mdl": marked_model("rat", "c_gone", "walk")}
    return write_erf(tmp_path / "hak/rats.hak", models)


def test_entries_are_listed_one_to_a_line(rigscope, hak):
    assert rigscope("entries", hak).out == "c_base\nc_rat\n"
    assert json.loads(rigscope("entries", hak, "--json").out) == {"file": str(hak), "entries": ["c_base", "c_rat"]}


def test_a_missing_entry_says_how_to_pick_one(rigscope, hak):
    line = rigscope("tree", hak).error()
    assert all(words in line for words in ("2 models", "c_base, c_rat", "--entry", "rigscope entries"))


def test_the_report_names_lenders_and_who_asked(rigscope, hak, tmp_path):
    module = write_erf(tmp_path / "modules/m.mod", {"module.ifo": module_ifo(["rats"])}, b"MOD ")
    text = rigscope("report", "c_rat", "--module", module).out
    assert "from c_base" in text
    assert any("c_base" in line and "c_gone" in line for line in text.splitlines())
    assert "skipped_skin_mesh_count" in text
    record = json.loads(rigscope("report", hak, "--entry", "c_rat", "--json").out)
    assert (record["entry"], record["clips"][0]["lender"]) == ("c_rat", "c_base")


def test_the_windows_saved_search_paths_are_used(rigscope, hak, tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_CONFIG_DIR", str(tmp_path / "config"))
    assert "no such file" in rigscope("tree", "c_rat").error()
    settings = Settings()
    settings.set("files", "search_paths", [str(tmp_path / "unplugged"), str(hak)])
    settings.save()
    assert "rat" in rigscope("tree", "c_rat").out
