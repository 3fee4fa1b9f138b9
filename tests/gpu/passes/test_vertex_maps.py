import numpy as np
import pytest

import viewer
from tests.support.banner import banner
from tests.support.rigs import scattered_rig
from tests.support.scenes import FRONT
from viewer import Camera, Look
from viewer.gpu.look import WEIGHT_MODES, Tint
from viewer.gpu.shading.vertex_maps import bone_colours
from viewer.gpu.shading.weight_colormap import COUNTS, RAMP, ZERO_COLOR

CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]


@pytest.fixture
def cloth(tmp_path):
    return viewer.ModelInstance(viewer.load(banner(tmp_path)))


def expect(renderer, cloth, look, corner, colour, tolerance=0.04):
    """Looks closely at a point just inside a corner."""
    x, y = np.array(CORNERS[corner]) * 0.999
    picture = renderer.render(cloth, Camera((x, y, 5), (x, y, 0), fov=0.1), look=look)
    np.testing.assert_allclose(picture[48, 48, :3] / 255, colour, atol=tolerance)


def test_maps_have_the_colours_of_their_legends(renderer, cloth):
    expect(renderer, cloth, Look("weights", bones=(0,)), 0, RAMP[4])
    expect(renderer, cloth, Look("weights", bones=(0,)), 3, RAMP[2])
    expect(renderer, cloth, Look("weights", bones=(0, 2)), 1, RAMP[3])
    expect(renderer, cloth, Look("weights"), 0, ZERO_COLOR)
    expect(renderer, cloth, Look("bone-colors"), 2, bone_colours(cloth.model)[1])
    for corner, count in enumerate([1, 2, 1, 3]):
        expect(renderer, cloth, Look("influences"), corner, COUNTS[count - 1])


def test_the_cap_map_follows_the_pose(renderer, cloth):
    cloth.influence_cap = 1
    expect(renderer, cloth, Look("cap-distance"), 3, ZERO_COLOR)
    cloth.seek("lift")
    expect(renderer, cloth, Look("cap-distance"), 3, RAMP[4])


def test_a_tint_colours_only_its_vertices(renderer, cloth):
    look = Look("vertex-colors", tints=(Tint(cloth.model.nodes.index("cloth"), [1], (0, 0, 1)),))
    expect(renderer, cloth, look, 1, (0, 0, 1))
    expect(renderer, cloth, look, 3, (1, 1, 1))


@pytest.mark.parametrize("cap", [1, 2, 4])
def test_the_shader_caps_as_the_cpu_does(renderer, cap):
    instance = viewer.ModelInstance(scattered_rig(100, 7)[0])
    instance.seek(0, 1)
    whole = instance.triangles()
    instance.influence_cap = cap
    np.testing.assert_allclose(renderer.triangles(instance), instance.triangles(), atol=1e-4)
    assert np.abs(instance.triangles() - whole).max() > 0.1


@pytest.mark.parametrize("mode", WEIGHT_MODES)
def test_a_crowd_member_looks_like_an_instance(renderer, cloth, mode):
    look, crowd = Look(mode, bones=(1,)), viewer.Crowd(cloth.model, 1)
    crowd.seek(None)
    alone, member = (renderer.render(drawable, FRONT, look=look).astype(int) for drawable in (cloth, crowd))
    assert np.abs(alone - member).max() <= 2
