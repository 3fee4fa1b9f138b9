import random
import struct

import numpy as np
import pytest

from tests.support.fbx import Scene, binary, rec, text
from viewer.formats.fbx.document import read
from viewer.model import ModelError

WRITERS = {
    "little": Scene.binary,
    "big": lambda scene: scene.binary(">"),
    "plain": lambda scene: scene.binary(deflate=False),
    "text": Scene.text,
    "crlf": lambda scene: scene.text().replace(b"\n", b"\r\n"),
    "cr": lambda scene: scene.text().replace(b"\n", b"\r"),
    "utf-16": lambda scene: scene.text().decode().encode("utf-16"),
}
TIMES = 2**53 + 1 + np.arange(20)  # which no float holds


def sample(version):
    scene = Scene(version)
    scene.settings = {"UpAxis": 2}
    layers = rec("Times", TIMES), rec("Ramp", np.arange(20) / 4)
    model = scene.quad('pâté "1"', *layers, values={"Lcl Translation": (1.5, 2.0, -3e-7)})
    material = scene.add("Material", "ns:red", to=model)
    scene.add("Texture", "map", to=material, on="DiffuseColor")
    return scene


def unpack_all(record):
    if record.packed:
        record.array()
    for child in record.children:
        unpack_all(child)


@pytest.mark.parametrize("version", [6100, 7400, 7700])
@pytest.mark.parametrize("writer", WRITERS)
def test_every_encoding_and_version_reads_the_same(writer, version):
    document = read(WRITERS[writer](sample(version)))
    [model] = document.scene.sources("Model")
    [geometry], [material] = model.sources("Geometry", "Mesh"), model.sources("Material")
    assert (document.version, document.settings.integer("UpAxis")) == (version, 2)
    assert (model.name, material.name) == ('pâté "1"', "ns:red")
    assert model.properties.vector("Lcl Translation").tolist() == [1.5, 2.0, -3e-7]
    assert geometry.record.ints("PolygonVertexIndex").tolist() == [0, 1, 2, -4]
    assert geometry.record.ints("Times").tolist() == TIMES.tolist()
    assert geometry.record.floats("Ramp").tolist() == [n / 4 for n in range(20)]
    assert [(other.name, name) for other, name in material.incoming] == [("map", "DiffuseColor")]
    assert material.sources("Texture") == []


def test_templates_give_defaults_to_their_own_class_only():
    scene = Scene()
    scene.template("NodeAttribute", "FbxLight", {"Intensity": 50.0, "LightType": 1})
    scene.add("NodeAttribute", "sun", "Light", values={"LightType": 2})
    scene.add("NodeAttribute", "eye", "Camera")
    light, camera = read(scene.binary()).of_type("NodeAttribute")
    assert (light.properties.number("Intensity"), light.properties.integer("LightType")) == (50, 2)
    assert "Intensity" not in camera.properties


def test_a_version_6_deformer_reaches_the_geometry():
    scene = Scene(6100)
    scene.add("Deformer", "skin", "Skin", to=scene.quad())
    [geometry] = read(scene.text()).of_type("Geometry")
    assert [skin.name for skin in geometry.sources("Deformer", "Skin")] == ["skin"]


def test_text_as_tools_write_it():
    source = b"""Objects: { ; a comment, with "quotes" and a {
      Key: 5,0.5,U,s
        ,1e-3,n
      Odd: *4 {
        a: 1.#INF,-1.#IND,
        2,3
      }
      Empty: *0 { a: }
      Path: "C:\\maps\\"
    }"""
    objects = read(source).root.find("Objects")
    assert objects.find("Key").values == [5, 0.5, "U", "s", 0.001, "n"]
    np.testing.assert_array_equal(objects.floats("Odd"), [np.inf, np.nan, 2, 3])
    assert (objects.floats("Empty").size, objects.text("Path")) == (0, "C:\\maps\\")


@pytest.mark.parametrize("write", [binary, text])
def test_nesting_is_bounded(write):
    record = rec("Leaf", 1)
    for _ in range(250):
        record = rec("Objects", record)
    with pytest.raises(ModelError, match="RIGSCOPE_MAX_NESTING"):
        read(write([record]))


def test_arrays_are_bounded_before_they_are_inflated(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(ModelError, match="RIGSCOPE_MAX_UNPACKED_BYTES"):
        read(binary([rec("Objects", rec("A", np.zeros(100)), rec("B", np.zeros(100)))]))


def test_an_array_must_hold_what_it_announces():
    records = [rec("Objects", rec("A", np.zeros(100)))]
    short = b"d" + struct.pack("<I", 10)
    for data in binary(records).replace(b"d" + struct.pack("<I", 100), short), text(records).replace(b"*100", b"*10"):
        with pytest.raises(ModelError, match="announces"):
            unpack_all(read(data).root)


@pytest.mark.parametrize("writer", ["little", "text"])
def test_a_file_cut_short_says_so(writer):
    data = WRITERS[writer](sample(7400))
    with pytest.raises(ModelError, match="cut short"):
        read(data[: len(data) // 2])


@pytest.mark.parametrize("version", [6100, 7500])
@pytest.mark.parametrize("writer", ["little", "text"])
def test_damage_raises_only_model_errors(writer, version):
    data, chance, refused = WRITERS[writer](sample(version)), random.Random(1), 0
    for _ in range(200):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[chance.randrange(len(data))] = chance.randrange(256)
        try:
            unpack_all(read(bytes(damaged)).root)
        except ModelError:
            refused += 1
    assert refused
