"""`report.resources`: the files that a model asked for."""

import json
from pathlib import Path

import pytest

import viewer
from tests.export.test_round_trip import FILES
from tests.support import gltf
from tests.support.quake import write
from viewer.cli import main
from viewer.model.rebuilding import reopened
from viewer.resources.dependencies import files_read

OBJ = {
    "m/a.obj": "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl red\nf 1/1 2/1 3/1\n",
    "m/a.mtl": "newmtl red\nmap_Kd C:\\Users\\someone\\lost.png\n",
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("sample", FILES)
def test_each_format_lists_what_it_reads_and_what_it_misses_but_no_guess(tmp_path, sample):
    path = write(tmp_path, FILES[sample]).relative_to(tmp_path)
    with files_read() as read:
        model = viewer.load(path, search_paths=["."])
        model.prepare()
    own, *others = listed = model.report.resources
    assert own == (path.name, str(path), "")
    assert all(file.asked_by and Path(file.name).suffix for file in others)
    assert {file.resolve() for file in read} <= {Path(file.origin).resolve() for file in listed if file.origin}
    assert str(tmp_path) not in str(listed)
    places = [place for found in model.report.findings for place in found.places if found.code != "declaration-missing"]
    missed = {Path(place.missing.lower()).stem for place in places if place.missing}
    assert {Path(file.name.lower()).stem for file in listed if not file.origin} == missed
    assert reopened(model).build().report.resources == listed


def test_a_chain_of_supermodels_says_who_asked_for_each(tmp_path):
    text = (
        "newmodel {0}\nsetsupermodel {0} {1}\nbeginmodelgeom {0}\nnode dummy {0}\nparent NULL\nendnode\nendmodelgeom\n"
    )
    write(tmp_path, {"a.mdl": text.format("a", "b"), "b.mdl": text.format("b", "c")})
    assert viewer.load("a.mdl").report.resources[1:] == [("b.mdl", "b.mdl", "a.mdl"), ("c.mdl", None, "b.mdl")]


def test_worn_models_and_lenders_of_clips_are_listed(tmp_path):
    write(tmp_path, dict.fromkeys(["a.glb", "coat.glb", "run.glb"], gltf.arm().glb()))
    assert viewer.load("a.glb", parts=["coat.glb"], clips_from=["run.glb", "lost.glb"]).report.resources == [
        ("a.glb", "a.glb", ""),
        ("coat.glb", "coat.glb", "a.glb"),
        ("run.glb", "run.glb", "a.glb"),
        ("lost.glb", None, "a.glb"),
    ]


def test_the_report_command_lists_them_and_no_one_elses_folders(tmp_path, capsys):
    write(tmp_path, OBJ)
    main(["report", "m/a.obj", "--json"])
    listed = json.loads(capsys.readouterr().out)["resources"]
    assert [(file["name"], file["origin"]) for file in listed] == [
        ("a.obj", str(Path("m/a.obj"))),
        ("a.mtl", str(Path("m/a.mtl"))),
        ("lost.png", None),
    ]
    main(["report", "m/a.obj"])
    assert ["lost.png", "missing", "for", "red"] in [line.split() for line in capsys.readouterr().out.splitlines()]
