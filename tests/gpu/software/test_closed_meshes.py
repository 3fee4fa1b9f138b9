from dataclasses import replace

import numpy as np
import pytest

from tests.support.scenes import unlit
from viewer import Camera, Geometry, ModelBuilder, ModelInstance, Primitive, shapes
from viewer.gpu.device.context import headless, is_software
from viewer.gpu.software.closed_meshes import stays_closed

BALL = shapes.sphere(segments=40)  # its seam and its poles have vertices twice
POINTS, FACES = BALL.vertices.positions.round(6), BALL.indices.reshape(-1, 3).astype(int)
TWO_SIDED = unlit(1, 1, 1, double_sided=True)
OUTSIDE = Camera((0, 0, 2), (0, 0, 0))


def model_of(points=POINTS, faces=FACES, material=TWO_SIDED, **streams):
    builder = ModelBuilder()
    primitive = Primitive(Geometry(points, **streams), faces.ravel(), builder.add_material(material))
    builder.add_node("ball", mesh=builder.add_mesh("ball", [primitive]))
    return builder.build()


def closed(model, **streams):
    (part,) = model.placements[0].mesh.parts
    return stays_closed(replace(model.vertices, **streams), part, model.indices)


def with_another(faces, shift):
    return model_of(np.concatenate([POINTS, POINTS / 2 + shift]), np.concatenate([FACES, faces + len(POINTS)]))


def test_only_watertight_pieces_that_face_outwards_are_closed():
    middle = len(FACES) // 2
    turned = FACES.copy()
    turned[middle] = turned[middle, ::-1]
    assert closed(model_of())
    assert closed(with_another(FACES, (3, 0, 0)))
    assert not closed(model_of(faces=np.delete(FACES, middle, axis=0)))
    assert not closed(model_of(faces=turned))
    assert not closed(model_of(faces=FACES[:, ::-1]))
    assert not closed(model_of(faces=np.concatenate([FACES, FACES[:, ::-1]])))
    assert not closed(with_another(FACES[:, ::-1], (3, 0, 0)))
    assert not closed(with_another(FACES[:, ::-1], (0, 0.75, 0)))  # pole to pole


def test_a_seam_that_a_pose_could_open_is_not_closed():
    weights = np.tile(np.float32([1, 0, 0, 0]), (len(POINTS), 1))
    joints = np.zeros(weights.shape, np.int32)
    assert closed(model_of(), weights=weights, joints=joints)
    joints[::2, 0] = 1
    assert not closed(model_of(), weights=weights, joints=joints)


def test_back_faces_are_left_out_only_where_they_cannot_show(renderer):
    ball = ModelInstance(model_of(faces=FACES[POINTS[FACES, 2].sum(axis=1).argsort()]))  # the far side first
    with headless as ctx:
        if not is_software(ctx):
            pytest.skip("a GPU draws them all")
        with (drawn := ctx.query(samples=True)):
            covered = np.count_nonzero(renderer.render(ball, OUTSIDE)[..., 3])
        assert drawn.samples == covered > 2000
    assert renderer.render(ball, Camera((0, 0, 0.2), (0, 0, 0)))[..., 3].all()

    colors = np.column_stack([np.ones_like(POINTS), POINTS[:, 2] < 0])
    cut_open = model_of(material=replace(TWO_SIDED, alpha_mode="mask"), colors=colors)
    assert renderer.render(ModelInstance(cut_open), OUTSIDE)[48, 48, 3] == 255
