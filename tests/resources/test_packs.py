import json
import struct
import zipfile

import pytest

import viewer
from viewer.loading import EntryNeeded
from viewer.model import ModelError, Report
from viewer.resources.archives import packs
from viewer.resources.archives.kinds import search_places
from viewer.resources.resolver import Resolver

CORNERS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)


def triangle(buffer):
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": buffer, "byteLength": 36}],
        }
    )


def pack(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("named", "stored"), [("a.bin", "Kit/Épée/A.bin"), ("../data/a.bin", "Kit/data/a.bin")])
def test_a_member_finds_companions_from_its_own_folder(tmp_path, named, stored):
    members = {"Kit/Épée/a.gltf": triangle(named), stored: CORNERS, "a.bin": b"", "__MACOSX/._a.gltf": b"junk"}
    model = viewer.load(pack(tmp_path / "kit.zip", members))
    assert model.entry == "kit/épée/a.gltf"
    assert "file-substituted" not in [finding.code for finding in model.report.findings]


def test_several_models_need_an_entry_in_any_case_and_slash(tmp_path):
    path = pack(tmp_path / "a.pk4", {"m/a.gltf": triangle("t.bin"), "m/b.gltf": triangle("t.bin"), "m/t.bin": CORNERS})
    with pytest.raises(EntryNeeded):
        viewer.load(path)
    assert viewer.entries(path) == ["m/a.gltf", "m/b.gltf"]
    assert viewer.load(path, entry="M\\B.gltf").entry == "m/b.gltf"


def test_loose_files_win_and_then_the_later_pack(tmp_path):
    pack(tmp_path / "pak0.pk4", {"x": "0", "y": "0", "z": "0"})
    pack(tmp_path / "PAK1.PK4", {"x": "1", "y": "1"})
    pack(tmp_path / "Data/jDoom/Auto/more.pk3", {"w": "auto"})
    (tmp_path / "x").write_text("loose")
    resolver = Resolver(search_places([tmp_path], Report()), Report())
    assert [resolver.at(name).read() for name in "xyzw"] == [b"loose", b"1", b"0", b"auto"]


@pytest.mark.parametrize("name", ["../up.gltf", "a/../../up.gltf", "/top.gltf", "C:/top.gltf", "..\\up.gltf"])
def test_an_entry_that_escapes_is_refused_by_name(tmp_path, name):
    with pytest.raises(ModelError, match=r"(up|top)\.gltf.*outside"):
        viewer.load(pack(tmp_path / "a.pk3", {name: "{}"}))


def test_an_archive_that_unpacks_past_the_limit_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(ModelError, match=r"big\.bin.*1,200 is past the limit"):
        viewer.load(pack(tmp_path / "a.pk3", {"a.gltf": bytes(500), "big.bin": bytes(700)}))


def test_every_damaged_byte_loads_or_gives_a_model_error(tmp_path):
    whole = pack(tmp_path / "a.zip", {"a.gltf": triangle("a.bin"), "a.bin": CORNERS}).read_bytes()
    refused = 0
    for at in range(len(whole)):
        path = tmp_path / f"{at}.zip"
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            viewer.load(path)
        except ModelError:
            refused += 1
    assert refused > len(whole) / 2


def test_only_auto_definitions_load_by_themselves():
    paths = ["a.ded", "x/@b.ded", "defs/jdoom/auto/c.ded", "defs/jdoom/d.ded", "e.md2"]
    assert list(filter(packs.loads_by_itself, paths)) == paths[:3]


def test_a_pack_lists_and_opens_its_actors(corpus):
    path = corpus / "idtech/ded/trooper.pk3"
    actors = viewer.entries(corpus / "idtech/ded/synthetic/trooper.ded")
    assert actors
    assert viewer.entries(path)[: len(actors)] == actors
    assert viewer.load(path).entry == "trooper.ded"
    assert viewer.load(path, entry=actors[0].lower()).entry == actors[0]
