import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support.gltf import arm
from tests.support.lending import arm_clip


def test_a_model_comes_back_with_its_borrowed_clips(rigscope, tmp_path):
    model, clip = arm().write(tmp_path / "arm.glb"), arm_clip(tmp_path / "clips" / "reach.glb")
    result = rigscope("export", model, "--clips-from", clip, "-o", "é out.GLB")
    assert (result.status, result.out) == (0, "Wrote é out.GLB\n")
    assert [clip.name for clip in viewer.load("é out.GLB").clips] == ["bend", "reach"]


def test_what_was_missing_is_named(rigscope, textured):
    assert "despite texture-missing" in rigscope("export", textured, "-o", "out.glb").err
    record = json.loads(rigscope("export", textured, "-o", "out.glb", "--json").out)
    assert (record["file"], record["output"]) == (str(textured), "out.glb")
    assert "texture-missing" in [finding["code"] for finding in record["findings"]]


@pytest.mark.parametrize("command", ["export", "combine"])
@pytest.mark.parametrize("target", ["arm.glb", "clips/../arm.glb", "clips/reach.glb", "twin.glb"])
def test_no_input_is_overwritten(rigscope, tmp_path, command, target):
    model, clip = arm().write(tmp_path / "arm.glb"), arm_clip(tmp_path / "clips" / "reach.glb")
    Path("twin.glb").hardlink_to(model)
    before = Path(target).read_bytes()
    assert "never overwritten" in rigscope(command, model, "--clips-from", clip.parent, "-o", target).error()
    assert Path(target).read_bytes() == before


def test_a_texture_is_an_input_too(rigscope, gltf):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    model = gltf(materials=[material], textures=[{"source": 0}], images=[{"uri": "skin.glb"}])
    Path("skin.glb").write_bytes(b"pixels")
    assert "never overwritten" in rigscope("export", model, "-o", "skin.glb").error()


def test_an_earlier_export_is_replaced_unless_the_model_fails(rigscope, gltf):
    Path("out.glb").write_bytes(b"old")
    Path("bad.gltf").write_text("{")
    rigscope("export", "bad.gltf", "-o", "out.glb").error()
    assert Path("out.glb").read_bytes() == b"old"
    assert rigscope("export", gltf(), "-o", "out.glb").status == 0
    assert viewer.load("out.glb").triangle_count == 1


def test_a_wrong_output_is_explained(rigscope, gltf):
    assert "folder does not exist" in rigscope("export", gltf(), "-o", "no/out.glb").error()
    result = rigscope("export", gltf(), "-o", "out.fbx")
    assert (result.status, "must end in .glb" in result.err) == (2, True)


def test_a_folder_and_its_archives_are_exported_past_a_bad_file(rigscope, gltf):
    model = gltf("in/rig.gltf")
    Path("in/bad.glb").write_bytes(arm().glb()[:200])
    with zipfile.ZipFile("in/pack.zip", "w") as archive:
        archive.write(model, "inner.gltf")
    result = rigscope("export", "in", "-o", "out", "--json", "--jobs", 1)
    rows = {Path(row["file"]).name: row for row in json.loads(result.out)["files"]}
    assert (result.status, rows["bad.glb"]["output"], rows["rig.gltf"]["losses"]) == (1, None, [])
    assert [viewer.load(path).triangle_count for path in ("out/rig.glb", "out/pack/inner.glb")] == [1, 1]


def test_a_combined_field_holds_every_copy(rigscope, gltf):
    result = rigscope("combine", gltf(), "--count", 4, "--spacing", 10, "-o", "field.glb")
    assert result.out.splitlines() == ["stage 0: 4", "hidden: 0"]
    centres = viewer.ModelInstance(viewer.load("field.glb")).triangles().mean(axis=1)
    assert (len(centres), np.ptp(centres, axis=0)) == (4, pytest.approx([10, 0, 10]))
