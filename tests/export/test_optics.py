"""Cameras and lights of a model in centimetres, read from the exported JSON."""

import json
import struct

import pytest

import viewer
from viewer import ModelBuilder, Space, Track
from viewer.model import Lens, Light


@pytest.fixture
def builder():
    return ModelBuilder("set", space=Space(metres_per_unit=0.01))


def exported(builder, folder):
    """The JSON, and the model that it loads as."""
    viewer.export_glb(builder.build(), path := folder / "set.glb")
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]), viewer.load(path)


def test_an_orthographic_view_is_measured_in_metres(builder, tmp_path):
    builder.add_node("plan", camera=builder.add_camera(Lens(orthographic=True, half_height=250)))
    [camera] = exported(builder, tmp_path)[0]["cameras"]
    assert (camera["type"], camera["orthographic"]["ymag"]) == ("orthographic", pytest.approx(2.5))


def test_the_sun_keeps_its_lux_and_has_no_range(builder, tmp_path):
    builder.add_node("sun", light=builder.add_light(Light("sun", "directional", (2, 1, 0), intensity=3, range=100)))
    lights = exported(builder, tmp_path)[0]["extensions"]["KHR_lights_punctual"]["lights"]
    assert lights == [{"name": "sun", "type": "directional", "color": [1, 0.5, 0], "intensity": 6}]


@pytest.mark.parametrize(("name", "factor"), [("intensity", 1e-4), ("range", 0.01), ("outer_cone", 1)])
def test_a_lamps_keys_are_converted_as_its_rest_value_is(builder, tmp_path, name, factor):
    builder.add_node("torch", light=builder.add_light(Light(kind="spot", **{"range": 9.0, name: 0.5})))
    builder.add_clip("flare", [Track(0, name, [0, 1], [[0.5], [1.0]], owner="light")])
    _, back = exported(builder, tmp_path)
    assert getattr(back.lights[0], name) == pytest.approx(0.5 * factor)
    instance = viewer.ModelInstance(back)
    instance.seek("flare", 0.5)
    assert getattr(instance.light(0), name) == pytest.approx(0.75 * factor)
