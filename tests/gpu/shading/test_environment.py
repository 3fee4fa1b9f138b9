import numpy as np
import pytest

from viewer.gpu.device.context import headless
from viewer.gpu.device.programs import shader_source
from viewer.gpu.shading.environment import Environment
from viewer.gpu.shading.prefilter import prefilter

PROBE = """
in vec4 query;
out vec3 radiance, irradiance;
void main() {
    radiance = environment_radiance(query.xyz, query.w);
    irradiance = environment_irradiance(normalize(query.xyz));
}
"""


def probe(environment, directions, roughness):
    """The shader's radiance and irradiance in each direction."""
    queries = np.column_stack([directions, np.full(len(directions), roughness)]).astype("f4")
    with headless as ctx:
        source = shader_source("environment.glsl", {}) + PROBE
        program = ctx.program(vertex_shader=source, varyings=["radiance", "irradiance"])
        program["environment_sh"].write(environment.irradiance.tobytes())
        texture = ctx.texture(environment.texels.shape[1::-1], 4, environment.texels.tobytes(), dtype="f2")
        texture.use(0)
        ctx.simple_framebuffer((1, 1)).use()
        answers = ctx.buffer(reserve=24 * len(queries))
        ctx.vertex_array(program, ctx.buffer(queries.tobytes()), "query").transform(answers, ctx.POINTS)
        return np.frombuffer(answers.read(), "f4").reshape(-1, 2, 3).swapaxes(0, 1)


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Red above the horizon, green on the right and blue behind the model."""
    pixels = np.zeros((2, 4, 4), np.uint8)
    pixels[0, :, 0] = pixels[:, 2:, 1] = pixels[:, 1:3, 2] = 128
    pixels[..., 3] = 140
    path = tmp_path_factory.mktemp("hdr") / "café halves.hdr"
    path.write_bytes(b"#?RADIANCE\n\n-Y 2 +X 4\n" + pixels.tobytes())
    return Environment.from_hdr(path)


@pytest.fixture
def directions():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_a_half_lit_sphere_has_the_irradiance_of_the_formula(halves, directions):
    cosines = directions[:, [1, 0, 2]] * (1, 1, -1)
    fully_rough, irradiance = probe(halves, directions, 1)
    assert halves.name == "café halves"
    assert irradiance == pytest.approx(1.2 * (1 + cosines) / 2, abs=0.005)  # a mean of 0.6 is 1.2 on one half
    assert fully_rough == pytest.approx(irradiance, abs=0.02)


def test_a_mirror_shows_the_panorama(halves, directions):
    clear = directions[abs(directions).min(axis=1) > 0.06]
    assert probe(halves, clear, 0)[0] == pytest.approx(1.2 * (clear[:, [1, 0, 2]] * (1, 1, -1) > 0), abs=0.005)


@pytest.mark.parametrize("roughness", [0, 0.3, 1])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_folds_of_the_map_leave_no_seam(directions, axis, roughness):
    sides = []
    for offset in (-1e-5, 1e-5):
        directions[:, axis] = offset
        sides.append(probe(Environment.studio(), directions, roughness)[0])
    assert sides[0] == pytest.approx(sides[1], rel=0.02)


def test_the_studio_is_neutral_and_brightest_at_the_upper_left_front(directions):
    radiance, irradiance = probe(Environment.studio(), directions, 0.4)
    assert irradiance.mean(axis=0) == pytest.approx([0.6] * 3, abs=0.02)
    assert np.sign(directions[radiance.sum(axis=1).argmax()]).tolist() == [-1, 1, 1]


@pytest.mark.parametrize(("radiance", "mean"), [(0.01, 0.6), (1e-4, 0.0064)])
def test_a_panorama_is_brightened_by_six_stops_at_most(radiance, mean):
    irradiance, _ = prefilter(np.full((8, 16, 3), radiance, np.float32), 0.6)
    np.testing.assert_allclose(0.282095 * irradiance[0], mean, rtol=1e-3)
