"""What is checked before a native decoder sees a stream."""

import DracoPy
import meshopt
import numpy as np
import pytest

import viewer
from tests.formats.gltf.test_extensions import corners, draco
from tests.support.gltf import TRIANGLE, triangle

HUGE = b"\xff\xff\xff\x7f"  # as a varint, and as 32 bits
ENTRY = b"\1" + b"\3key" + b"\5value"
# One attribute's tree, then the file's, which has a branch.
METADATA = b"\1\0" + ENTRY + b"\0" + ENTRY + b"\1" + b"\6branch" + ENTRY + b"\0"


@pytest.mark.parametrize(
    "header",
    [
        b"\2\3\0\0\0\0" + HUGE,
        b"\2\2\1\0\0\0" + b"\1" + HUGE,
        b"\2\1\1\0\0\0" + b"\1\0\0\0" + HUGE,
        b"\2\1\1\1\0\0" + b"\0\0" + HUGE + b"\1",
        b"\2\2\1\1\0\x80" + METADATA + b"\0" + HUGE + b"\1",
    ],
    ids=["points", "sequential", "older sequential", "older edgebreaker", "metadata"],
)
def test_the_vertex_count_is_found_in_every_kind_of_draco_header(load, header):
    with pytest.raises(viewer.ModelError, match="RIGSCOPE_MAX_VERTICES"):
        load(draco(b"DRACO" + header))


@pytest.mark.parametrize("options", [{"preserve_order": True}, {"create_metadata": True}])
def test_the_encoders_other_layouts_load(load, options):
    data = DracoPy.encode(np.array(TRIANGLE, "f4"), np.array([[0, 1, 2]]), **options)
    assert corners(load(draco(data))) == sorted(TRIANGLE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"GZIP" * 4, "does not start"),
        (b"DRACO\2\2", "cut short"),
        (b"DRACO\2\2\1\0\0\0" + b"\xff" * 9, "does not end"),
    ],
)
def test_a_damaged_draco_header(load, data, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        load(draco(data))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"filter": "QUATERNION"}, "do not suit"),
        ({"mode": "TRIANGLES", "byteStride": 4, "count": 10}, "whole triangles"),
        ({"count": 100_000}, "cannot hold"),
        ({"byteLength": 8}, "is damaged"),
    ],
)
def test_a_damaged_meshopt_view(load, fields, cause):
    gltf = triangle()
    view = gltf.view(meshopt.encode_vertex_buffer(np.array(TRIANGLE, "f4")))
    packing = {**gltf.json["bufferViews"][view], "count": 3, "byteStride": 12, "mode": "ATTRIBUTES", **fields}
    gltf.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": packing}
    with pytest.raises(viewer.ModelError, match=cause):
        load(gltf)
