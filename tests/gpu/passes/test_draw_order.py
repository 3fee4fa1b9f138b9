import numpy as np
import pytest

from tests.support.scenes import BACK, CORNERS, FRONT, INDICES, NORMALS, middle, square, unlit
from viewer import Geometry, Material, ModelBuilder, ModelInstance, Primitive, Renderer, Space
from viewer.gpu.device.context import headless

GLASS = unlit(1, 1, 1, 0.5, alpha_mode="blend", double_sided=True)


def sheets(material, one_mesh):
    """Red in the middle, then green nearest +Z, then blue: an order that is wrong from either side."""
    builder = ModelBuilder()
    index = builder.add_material(material)
    positions = np.concatenate([CORNERS + np.array([0, 0, z]) for z in (0, 0.3, -0.3)])
    geometry = Geometry(positions, colors=np.eye(3).repeat(4, axis=0))
    indices = np.stack([INDICES + 4 * sheet for sheet in range(3)])
    for share in [indices.ravel()] if one_mesh else indices:
        builder.add_node("sheet", mesh=builder.add_mesh("sheet", [Primitive(geometry, share, index)]))
    return ModelInstance(builder.build())


@pytest.mark.parametrize("one_mesh", [False, True])
def test_blended_sheets_stack_from_either_side(renderer, one_mesh):
    instance = sheets(GLASS, one_mesh)
    for camera, shares in (FRONT, (2, 4, 1)), (BACK, (2, 1, 4)), (FRONT, (2, 4, 1)):
        expected = 255 * np.array([*np.divide(shares, 7), 7 / 8])
        np.testing.assert_allclose(middle(renderer.render(instance, camera)), expected, atol=2)
    np.testing.assert_allclose(renderer.triangles(instance), instance.triangles(), atol=1e-6)


def test_a_solid_mesh_marked_as_blended_looks_solid(renderer):
    instance = sheets(unlit(1, 1, 1, alpha_mode="blend", double_sided=True), one_mesh=True)
    assert middle(renderer.render(instance, FRONT)).tolist() == [0, 255, 0, 255]
    assert middle(renderer.render(instance, BACK)).tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    ("mode", "alpha", "expected"), [("opaque", 0.1, 255), ("mask", 0.29, 0), ("mask", 0.31, 255), ("blend", 0.4, 102)]
)
def test_alpha_modes(renderer, mode, alpha, expected):
    instance = square(unlit(1, 0, 0, alpha, alpha_mode=mode, alpha_cutoff=0.3))
    assert middle(renderer.render(instance, FRONT)).tolist() == [255 * (expected > 0), 0, 0, expected]


def test_anti_aliased_edges_have_straight_alpha():
    with Renderer((64, 64), samples=4) as smooth:
        picture = smooth.render(square(unlit(1, 0, 0), node={"rotation": (0, 0, 0.2, 0.98)}), FRONT)
    edge = picture[(picture[..., 3] > 0) & (picture[..., 3] < 255)]
    with headless as ctx:
        assert ctx.error == "GL_NO_ERROR"
    assert len(edge) > 50
    assert (edge[:, :3] == (255, 0, 0)).all()


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("how", ["node", "skin", "world", "space"])
def test_a_mirrored_square_looks_like_a_plain_one(renderer, how, double_sided):
    material = Material(base_color=(0.4, 0.4, 0.4, 1), double_sided=double_sided)
    builder = ModelBuilder(space=Space(left_handed=how == "space"))
    geometry = Geometry(CORNERS, NORMALS, joints=np.zeros((4, 1), int), weights=np.ones((4, 1)))
    mesh = builder.add_mesh("square", [Primitive(geometry, INDICES, builder.add_material(material))])
    joint = builder.add_node("joint", scale=(-1, 1, 1))
    skin = builder.add_skin("skin", [joint], [np.eye(4)]) if how == "skin" else None
    builder.add_node("square", joint if how == "node" else None, mesh=mesh, skin=skin)
    instance = ModelInstance(builder.build())
    if how == "world":
        instance.world = np.diag([-1.0, 1, 1, 1])
    plain = renderer.render(square(material, normals=NORMALS), FRONT)
    np.testing.assert_allclose(renderer.render(instance, FRONT), plain, atol=1)
    assert renderer.render(instance, BACK).any() == double_sided


def test_instances_are_placed_by_their_own_world(renderer):
    left = square(unlit(1, 0, 0))
    right = ModelInstance(left.model)
    left.world[3, 0], right.world[3, :2] = -2, (2, 2)
    expected = np.zeros((96, 96), bool)
    expected[24:72, :24] = expected[:24, 72:] = True
    assert ((renderer.render([left, right], FRONT)[..., 3] > 0) == expected).all()
    assert renderer.stats.draw_calls == 2


def test_overlays_draw_in_layers_round_the_model(renderer):
    seen = []

    class Probe:
        def __init__(self, layer):
            self.layer = layer

        def draw(self, device, view):
            seen.append((self.layer, *device.ctx.fbo.read((48, 48, 1, 1))[:2]))

    glass = square(unlit(0, 1, 0, 0.4, alpha_mode="blend"), node={"translation": (0, 0, 0.1)})
    overlays = [Probe("over"), Probe("between"), Probe("under")]
    renderer.render([glass, square(unlit(1, 0, 0))], FRONT, overlays=overlays)
    assert seen == [("under", 0, 0), ("between", 255, 0), ("over", 153, 102)]
