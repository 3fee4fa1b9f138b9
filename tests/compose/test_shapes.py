from math import pi

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from viewer import shapes


@pytest.mark.parametrize(
    ("make", "extent", "area", "volume"),
    [
        (lambda: shapes.box((1, 2, 3)), (1, 2, 3), 22, 6),
        (lambda: shapes.plane((2, 3), segments=4), (2, 0, 3), 6, 0),
        (lambda: shapes.sphere(2, segments=128), (4, 4, 4), 16 * pi, 32 / 3 * pi),
        (lambda: shapes.cylinder(1, 3, segments=128), (2, 3, 2), 8 * pi, 3 * pi),
        (lambda: shapes.cone(3, 4, segments=128), (6, 4, 6), 24 * pi, 12 * pi),
        (lambda: shapes.capsule(1, 5, segments=128), (2, 5, 2), 10 * pi, 13 / 3 * pi),
        (lambda: shapes.capsule(1, 2, segments=128), (2, 2, 2), 4 * pi, 4 / 3 * pi),
        (lambda: shapes.torus(3, 1, segments=128), (8, 2, 8), 12 * pi**2, 6 * pi**2),
    ],
)
def test_size_area_volume_normals_and_uvs(make, extent, area, volume):
    model = make()
    assert not model.report.findings
    a, b, c = viewer.ModelInstance(model).triangles().transpose(1, 0, 2)
    faces = np.cross(b - a, c - a)
    areas = np.linalg.norm(faces, axis=1) / 2
    assert_allclose(model.meshes[0].box, np.outer([-0.5, 0.5], extent), atol=1e-6)
    assert areas.min() > 1e-9
    assert_allclose([areas.sum(), np.vdot(a, faces) / 6], [area, volume], rtol=2e-3)

    corners = model.indices.reshape(-1, 3)
    assert np.vecdot(model.vertices.normals[corners], (faces / (2 * areas[:, None]))[:, None]).min() > 0.99
    # V runs down the image, so a picture that is not mirrored winds the other way in UV space.
    (du1, dv1), (du2, dv2) = np.diff(model.vertices.uv0[corners], axis=1).transpose(1, 2, 0)
    assert (du1 * dv2 - du2 * dv1 < 0).all()
    assert (model.vertices.uv0.min(), model.vertices.uv0.max()) == (0, 1)


def test_a_shape_takes_a_material():
    assert shapes.box(material=viewer.Material("brass")).materials[0].name == "brass"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: shapes.box((1, 2)), "size"),
        (lambda: shapes.sphere(-1), "radius"),
        (lambda: shapes.cone(segments=2), "at least 3"),
        (lambda: shapes.capsule(1, 1), "at least 2 high"),
    ],
)
def test_impossible_shapes_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_too_many_segments_are_refused_before_allocating():
    with pytest.raises(viewer.ModelError, match="limit"):
        shapes.sphere(segments=10**9)
