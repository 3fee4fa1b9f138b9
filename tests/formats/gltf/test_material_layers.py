"""Khronos's material extensions, from import to export. Keys and defaults are typed from their specifications."""

import copy
from typing import get_args

import numpy as np
import pytest

import viewer
from tests.export.test_carried import Export
from tests.formats.gltf.test_extensions import dressed, image, part, point
from tests.support.gltf import encoded
from viewer.cli.commands.report.materials import material_lines, material_record
from viewer.model import Material, ModelBuilder, Space
from viewer.model.material_parameters import FEATURES, PARAMETERS, TEXTURE_SLOTS
from viewer.model.materials import Slot
from viewer.model.properties import numeric_fields

# The extension, its key, our field, the specification's default and another value.
NUMBERS = [
    ("clearcoat", "clearcoatFactor", "clearcoat", 0, 0.75),
    ("clearcoat", "clearcoatRoughnessFactor", "clearcoat_roughness", 0, 0.25),
    ("sheen", "sheenColorFactor", "sheen_color", [0, 0, 0], [0.5, 0.25, 1]),
    ("sheen", "sheenRoughnessFactor", "sheen_roughness", 0, 0.375),
    ("iridescence", "iridescenceFactor", "iridescence", 0, 0.625),
    ("iridescence", "iridescenceIor", "iridescence_ior", 1.3, 1.75),
    ("iridescence", "iridescenceThicknessMinimum", "iridescence_thickness_min", 100, 200),
    ("iridescence", "iridescenceThicknessMaximum", "iridescence_thickness_max", 400, 800),
    ("anisotropy", "anisotropyStrength", "anisotropy", 0, 0.875),
    ("anisotropy", "anisotropyRotation", "anisotropy_rotation", 0, -2),
    ("transmission", "transmissionFactor", "transmission", 0, 0.5),
    ("volume", "thicknessFactor", "thickness", 0, 3),
    ("volume", "attenuationDistance", "attenuation_distance", 0, 4),  # 0 is our spelling of infinity
    ("volume", "attenuationColor", "attenuation_color", [1, 1, 1], [1, 0.5, 0.25]),
    ("dispersion", "dispersion", "dispersion", 0, 5),
    ("diffuse_transmission", "diffuseTransmissionFactor", "diffuse_transmission", 0, 0.125),
    ("diffuse_transmission", "diffuseTransmissionColorFactor", "diffuse_transmission_color", [1, 1, 1], [0, 0.5, 1]),
]
# The extension, its key, our slot and the channels that the specification reads.
TEXTURES = [
    ("clearcoat", "clearcoatTexture", "clearcoat", "r"),
    ("clearcoat", "clearcoatRoughnessTexture", "clearcoat_roughness", "g"),
    ("clearcoat", "clearcoatNormalTexture", "clearcoat_normal", "rgb"),
    ("sheen", "sheenColorTexture", "sheen_color", "rgb"),
    ("sheen", "sheenRoughnessTexture", "sheen_roughness", "a"),
    ("iridescence", "iridescenceTexture", "iridescence", "r"),
    ("iridescence", "iridescenceThicknessTexture", "iridescence_thickness", "g"),
    ("anisotropy", "anisotropyTexture", "anisotropy", "rgb"),
    ("volume", "thicknessTexture", "thickness", "g"),
    ("diffuse_transmission", "diffuseTransmissionTexture", "diffuse_transmission", "a"),
    ("diffuse_transmission", "diffuseTransmissionColorTexture", "diffuse_transmission_color", "rgb"),
]
KHR = "KHR_materials_"


def layered(texels=None, **changed):
    extensions = {}
    gltf = dressed(name="paint", extensions=extensions)
    part(gltf)["attributes"]["TEXCOORD_0"] = gltf.accessor([[0, 0], [1, 0], [0, 1]])
    part(gltf)["attributes"]["NORMAL"] = gltf.accessor([[0, 0, 1]] * 3)
    for extension, key, field, _, value in NUMBERS:
        extensions.setdefault(KHR + extension, {})[key] = changed.get(field, value)
    for number, (extension, key, slot, _) in enumerate(TEXTURES):
        texel = (texels or {}).get(slot, (120 + number, 130, 250, 200))
        extensions[KHR + extension][key] = {"index": gltf.add("textures", source=image(gltf, encoded([[texel]])))}
    return gltf


def details(a, b):
    return [change.detail for change in viewer.diff(a, b).changes]


def test_the_table_has_every_number_and_slot():
    assert PARAMETERS.keys() == numeric_fields(Material).keys()
    assert set(TEXTURE_SLOTS) == set(get_args(Slot))
    assert {row.feature for row in (*PARAMETERS.values(), *TEXTURE_SLOTS.values())} == FEATURES.keys()


def test_values_defaults_and_textures_are_read(load):
    model = load(layered())
    bare = load(dressed(extensions={KHR + row[0]: {} for row in NUMBERS})).materials[0]
    for _, _, field, default, value in NUMBERS:
        assert material_record(model.materials[0])[field] == value
        assert material_record(bare)[field] == default
    for number, (_, _, slot, _) in enumerate(TEXTURES):
        assert model.materials[0].textures[slot].image.pixels()[0, 0, 0] == 120 + number
    assert not [f.code for f in model.report.findings if f.code.endswith(("ignored", "approximated"))]
    assert not model.carried.attachments


def test_every_number_and_texture_transform_is_animated_and_exported(load, tmp_path):
    gltf = layered()
    given = copy.deepcopy(gltf.json["materials"][0]["extensions"])
    for extension, key, _, _, value in NUMBERS:
        point(gltf, f"/materials/0/extensions/{KHR}{extension}/{key}", [value, np.multiply(value, 0.5).tolist()])
    for extension, key, _, _ in TEXTURES:
        transform = f"/materials/0/extensions/{KHR}{extension}/{key}/extensions/KHR_texture_transform"
        point(gltf, f"{transform}/offset", [[0, 0], [1, 2]])
    model = load(gltf)
    out = Export(model, tmp_path)
    again = viewer.load(out.path)
    assert details(model, again) == []
    assert not out.codes
    for extension, key, *_ in NUMBERS:
        assert out.json["materials"][0]["extensions"][KHR + extension][key] == given[KHR + extension][key]
    driven = [(track.name, track.values[-1].tolist()) for clip in again.clips for track in clip.tracks]
    assert driven == [
        *((field, (np.ravel(value) / 2).tolist()) for _, _, field, _, value in NUMBERS),
        *((f"{slot}.offset", [1, 2]) for _, _, slot, _ in TEXTURES),
    ]


def test_diff_names_each_number(load):
    old = load(layered())
    for _, _, field, _, value in NUMBERS:
        (detail,) = details(old, load(layered(**{field: np.multiply(value, 0.75).tolist()})))
        assert detail.startswith(f"{field} ")


@pytest.mark.parametrize(("slot", "read"), [row[2:] for row in TEXTURES])
def test_diff_sees_only_the_channels_that_are_read(load, slot, read):
    texel = np.array([120, 130, 250, 200])
    old = load(layered({slot: texel}))
    for channel, step in zip("rgba", np.eye(4, dtype=int) * 20, strict=True):
        assert bool(details(old, load(layered({slot: texel - step})))) == (channel in read)


def test_a_layer_that_is_off_is_not_compared_or_listed(load):
    off = {"clearcoat": 0, "transmission": 0, "diffuse_transmission": 0}
    model = load(layered(**off))
    assert details(model, load(layered(**off, clearcoat_roughness=1, thickness=9, dispersion=1))) == []
    told = next(material_lines(model.materials[0]))
    assert "sheen roughness 0.375" in told
    assert "clearcoat" not in told and "dispersion" not in told


def test_anisotropy_gets_tangents_without_a_normal_map(load):
    gltf = layered()
    gltf.json["materials"][0]["extensions"] = {KHR + "anisotropy": {"anisotropyStrength": 1}}
    assert load(gltf).vertices.tangents[0, :3] == pytest.approx([1, 0, 0])


def test_attenuation_distance_is_exported_in_metres(tmp_path):
    builder = ModelBuilder("glass", space=Space(metres_per_unit=0.01))
    glass = builder.add_material(Material("glass", transmission=1.0, thickness=2.0, attenuation_distance=50.0))
    geometry = viewer.Geometry([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    builder.add_node("pane", mesh=builder.add_mesh("pane", [viewer.Primitive(geometry, [0, 1, 2], glass)]))
    model = builder.build()
    out = Export(model, tmp_path)
    assert out.json["materials"][0]["extensions"][KHR + "volume"] == {"thicknessFactor": 2, "attenuationDistance": 0.5}
    assert details(model, viewer.load(out.path)) == []
