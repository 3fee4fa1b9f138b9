import json
import struct

import numpy as np
import pytest

import viewer
from tests.support.archives import marked_model, write_erf, write_key
from viewer.loading import EntryNeeded, is_container
from viewer.resources.bundled import bundled

TWO = {"c_rat.mdl": marked_model("rat", "c_base"), "C_Bat.mdl": marked_model("bat"), "c_rat.tga": b""}


def marker(model):
    return model.nodes[1].name


@pytest.fixture
def install(tmp_path):
    write_key(tmp_path / "game", "data/nwn_base.key", {"data/a.bif": {"c_base.mdl": marked_model("rat", clip="walk")}})
    return tmp_path / "game"


def test_an_archive_of_several_models_needs_an_entry(tmp_path):
    hak = write_erf(tmp_path / "a.hak", TWO)
    assert is_container(hak)
    assert viewer.entries(hak) == ["c_bat", "c_rat"]
    with pytest.raises(EntryNeeded) as raised:
        viewer.load(hak)
    assert raised.value.entries == ["c_bat", "c_rat"]
    with pytest.raises(viewer.ModelError, match="nearest: 'c_rat'"):
        viewer.load(hak, entry="c_ratt")


@pytest.mark.parametrize("entry", ["c_rat", "C_RAT.mdl", 1, "1"])
def test_an_entry_is_picked_by_name_or_number(tmp_path, entry):
    model = viewer.load(write_erf(tmp_path / "a.hak", TWO), entry=entry)
    assert (marker(model), model.name, model.entry, model.entries) == ("rat", "c_rat", "c_rat", ("c_bat", "c_rat"))


def test_the_only_model_needs_no_entry(install):
    assert viewer.load(install).entry == "c_base"
    assert viewer.load(install / "data/nwn_base.key").entry == "c_base"


def test_an_archive_that_is_empty_or_cut_says_so(tmp_path):
    with pytest.raises(viewer.ModelError, match="holds no models"):
        viewer.load(write_erf(tmp_path / "empty.hak", {}))
    cut = write_erf(tmp_path / "cut.hak", TWO)
    cut.write_bytes(cut.read_bytes()[:170])
    with pytest.raises(viewer.ModelError, match=r"cut\.hak: byte 160: .*ends at byte 170"):
        viewer.load(cut)


def test_a_bare_name_opens_with_its_supermodel_from_the_install(tmp_path, install, monkeypatch):
    monkeypatch.setenv("NWN_ROOT", str(install))
    hak = write_erf(tmp_path / "a.hak", TWO)
    assert [clip.name for clip in viewer.load("C_Rat", search_paths=[hak]).clips] == ["walk"]
    assert viewer.load("c_base.mdl").name == "c_base"
    with pytest.raises(viewer.ModelError, match=r"no such file.*nearest: 'c_base'"):
        viewer.load("c_bse")


def test_a_bare_name_is_first_sought_in_the_working_folder(tmp_path, install, monkeypatch):
    (tmp_path / "C_BASE.MDL").write_bytes(marked_model("mine"))
    monkeypatch.chdir(tmp_path)
    assert marker(viewer.load("c_base", search_paths=[install])) == "mine"


def test_other_formats_do_not_search_the_game(tmp_path, install, monkeypatch):
    monkeypatch.setenv("NWN_ROOT", str(install))
    (install / "ovr").mkdir()
    (install / "ovr/corners.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "corners.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    with pytest.raises(viewer.ModelError, match="was not found"):
        viewer.load(tmp_path / "a.gltf")
    assert viewer.load(tmp_path / "a.gltf", search_paths=[install]).triangle_count == 1


@pytest.mark.parametrize(
    ("start", "game"),
    [(b"IDPO", "Quake"), (b"IDST", "Half-Life"), (struct.pack("<4I", 0, 400, 0, 4273776), "Old Republic")],
)
def test_other_games_mdl_files_are_refused_by_name(tmp_path, start, game):
    (tmp_path / "a.mdl").write_bytes(start + bytes(400))
    with pytest.raises(viewer.ModelError, match=game):
        viewer.load(tmp_path / "a.mdl")


def test_a_part_must_exist_and_suit_the_model(install):
    sample = bundled("assets") / "sample.glb"
    with pytest.raises(viewer.ModelError, match=r"gone\.glb: there is no such file"):
        viewer.load(sample, parts=["gone.glb"])
    with pytest.raises(viewer.ModelError, match="cannot be worn"):
        viewer.load(install, parts=[sample])
    with pytest.raises(viewer.ModelError, match=r"gone\.mdl: there is no such file"):
        viewer.load(install, parts=["gone.mdl"])


@pytest.mark.parametrize("container", ["repacked.hak", "install"])
def test_packed_models_pose_as_their_loose_copies(corpus, container):
    path = corpus / "nwn/containers" / container
    names = viewer.entries(path)
    assert len(names) == 2
    for name in names:
        copies = sorted(file for file in (corpus / "nwn").rglob("*") if file.name.lower() == f"{name}.mdl")
        packed = viewer.load(path, entry=name, search_paths=[copies[0].parent])
        loose = viewer.load(copies[0])
        assert packed.triangle_count == loose.triangle_count > 0
        assert [clip.name for clip in packed.clips] == [clip.name for clip in loose.clips]
        for clip in [None, *range(len(loose.clips))][:6]:
            np.testing.assert_array_equal(posed(packed, clip), posed(loose, clip))


def posed(model, clip):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, 0.3)
    return instance.triangles()
