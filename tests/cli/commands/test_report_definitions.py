import json

import pytest

PACK = """State { ID = "A"; Tics = 4; Next state = "A" }
Model { State = "A"; Flags = spin | dim; Sub { File = "absent.md2"; Blending mode = dark } }
Copy Model { Inter = 0.5; Scale = 2 }
Include "gone.ded"
"""


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "pack.ded").write_text(PACK)
    return "pack.ded"


def test_text_needs_no_model_files(rigscope, pack):
    result = rigscope("report", pack, "--definitions")
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    at = lines.index("Model 1, pack.ded:3, a copy of 0")
    assert lines[at + 1] == 'State = "A"; Flags = spin | dim; Inter = 0.5; Scale XYZ { 2 2 2 }'
    assert lines[at + 2] == 'Sub 0: File = "Models:absent.md2"; Blending mode = dark'
    assert "0 A 4 tics next A pack.ded:1" in lines
    assert "warning: ded-include-missing" in lines


def test_json(rigscope, pack):
    report = json.loads(rigscope("report", pack, "--definitions", "--json").out)
    copy = report["definitions"][1]
    assert [copy[key] for key in ("ordinal", "file", "line", "copied", "interMark")] == [1, "pack.ded", 3, 0, 0.5]
    assert copy["sub"][0]["blendMode"] == 2
    assert report["states"][0]["nextState"] == "A"


def test_other_formats_have_none(rigscope, gltf):
    assert "has no definitions" in rigscope("report", gltf(), "--definitions").error()


def test_an_empty_file(rigscope, tmp_path):
    (tmp_path / "empty.ded").touch()
    assert "is empty" in rigscope("report", "empty.ded", "--definitions").error()


def test_corpus_records(rigscope, corpus):
    for case in json.loads((corpus / "idtech/definitions.json").read_text())["files"]:
        found = json.loads(rigscope("report", corpus / "idtech" / case["file"], "--definitions", "--json").out)
        records = found["definitions"]
        assert len(records) == case["models"]
        assert sum(record["copied"] is not None for record in records) == case["copies"], case["file"]
        for wanted in case["records"]:
            record = records[wanted["ordinal"]]
            record["sub"] = [{key: sub[key] for key in ("filename", "frame", "flags")} for sub in record["sub"]]
            assert {key: record[key] for key in wanted} == wanted, case["file"]
