"""What Mesa forgives and another driver need not."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args
from unittest import mock

import moderngl
import numpy as np
import pytest

from scripts import check_shaders
from scripts.check_shaders import Variant
from tests.gpu.resources.test_crowds import gathered
from tests.gpu.shading.test_deformation import skinned
from tests.gpu.test_renderer import everything
from viewer import Geometry, Image, Look, Material, ModelBuilder, Primitive, Renderer, Texture
from viewer.gpu.device.context import HeadlessContext, headless
from viewer.gpu.look import MODES
from viewer.gpu.overlays import Grid, GroundShadow
from viewer.gpu.shading.features import SLOTS, ShaderOptions, surface_features
from viewer.model.materials import AlphaMode, Blend, Wrap

needs_validator = pytest.mark.skipif(not shutil.which(check_shaders.VALIDATOR), reason="needs glslangValidator")


@pytest.fixture(scope="module")
def stages():
    return check_shaders.model_stages()


@needs_validator
def test_the_reference_compiler_takes_the_shaders(stages):
    programs = check_shaders.other_programs() + check_shaders.sample(check_shaders.model_programs(), 10)
    assert list(check_shaders.linking_faults(programs)) == []
    assert list(check_shaders.compiling_faults(check_shaders.sample(stages, 500))) == []


@needs_validator
def test_a_stage_at_fault_is_named(stages):
    bad = Variant("model.vert", stages[0].defines | {"TANGENTS": 1, "NORMALS": 0})
    found = list(check_shaders.compiling_faults([*stages[:3], bad, *stages[-3:]]))
    assert found
    assert all(fault.startswith("model.vert TANGENTS=1: ERROR") for fault in found)


@needs_validator
@pytest.mark.parametrize(
    ("fragment", "cause"),
    [
        ("void main() { uint count = 1; }", "convert"),  # a conversion that came with GLSL 4.00
        ("layout(binding = 0) uniform sampler2D picture;\nvoid main() {}", "binding"),
        ("#if MISSPELT\n#endif\nvoid main() {}", "MISSPELT"),
        ("void main() {}  // café", "ASCII"),
        ("in vec3 uv;\nvoid main() {}", "Types must match"),
        ("flat in vec2 uv;\nvoid main() {}", "no flat output uv"),
        ("in vec2 other;\nvoid main() {}", "no smooth output other"),
    ],
)
def test_what_glsl_330_lacks_is_a_fault(fragment, cause):
    vertex = "#version 330 core\nout vec2 uv;\nvoid main() { uv = vec2(0.0); }"
    assert cause in check_shaders.program_faults(vertex, f"#version 330 core\n{fragment}")[0]


def any_material(chance):
    pick, image, wraps = chance.choice, Image("any", None), get_args(Wrap)
    return Material(
        unlit=chance.random() < 0.2,
        metallic=pick((0, 1)),
        roughness=pick((0, 1)),
        emissive=(pick((0, 1)), 0, 0),
        specular=pick((0.5, 1)),
        transmission=pick((0, 1)),
        alpha_mode=pick(get_args(AlphaMode)),
        blend=pick(get_args(Blend)),
        writes_depth=pick((False, True)),
        double_sided=pick((False, True)),
        shine_added=pick((False, True)),
        shine_mirrors=pick((False, True)),
        textures={
            slot: Texture(image, uv_set=pick((0, 1)), wrap=(pick(wraps), pick(wraps)), rotation=pick((0, 1)))
            for slot in SLOTS
            if chance.random() < 0.5
        },
    )


def test_every_surface_that_a_part_asks_for_is_among_those_compiled(stages):
    def text(defines):
        """A map's flags are one switch, on or off."""
        return Variant("model.frag", {name: bool(v) if "_MAP" in name else v for name, v in defines.items()}).settings

    uvs, builder, chance = np.eye(3)[:, :2], ModelBuilder(), random.Random(0)
    full = Geometry(np.eye(3), np.eye(3), uvs=[uvs, uvs], colors=np.ones((3, 4)), tangents=np.ones((3, 4)))
    geometries = [Geometry(np.eye(3)), Geometry(np.eye(3), np.eye(3)), Geometry(np.eye(3), uvs=[uvs]), full]
    primitives = [Primitive(one, None, mode=mode) for one in geometries for mode in ("triangles", "points")]
    builder.add_node("all", mesh=builder.add_mesh("all", primitives))
    parts = builder.build().placements[0].mesh.parts
    compiled = {stage.settings for stage in stages if stage.name == "model.frag"}
    for _ in range(3000):
        flags = {name: chance.random() < 0.5 for name in ("punctual", "studio", "tinted", "adjusted")}
        style = ShaderOptions(chance.choice((chance.choice(MODES), "lit")), **flags)  # "lit" has most of the switches
        assert text(surface_features(chance.choice(parts), any_material(chance), style)) in compiled


def test_every_switch_of_the_vertex_stage_is_turned(stages):
    columns = zip(*(stage.settings for stage in stages if stage.name == "model.vert"), strict=True)
    for switch, values in zip(check_shaders.switches("model.vert"), columns, strict=True):
        assert len(set(values)) > 1, switch


@pytest.mark.parametrize("samples", [1, 4])
def test_no_pass_leaves_a_gl_error(samples):
    instance = everything()
    ground = Grid.under(instance.model)
    with Renderer((32, 32), samples) as renderer, headless as ctx:
        _ = ctx.error
        overlays = [ground, GroundShadow([instance], ground)]
        assert renderer.render(instance, look=Look("wireframe"), overlays=overlays).any()
        assert len(renderer.triangles(instance)) == 1
        assert ctx.error == "GL_NO_ERROR"


def test_a_driver_with_16_texture_units_draws_the_same(renderer):
    """moderngl makes each texture on the driver's last unit. With 16, as on macOS, a shader reads that one."""

    def picture():
        return renderer.render(gathered(skinned(5, 4, targets=[0.5, 0.0, -1.25])[0].model)[0])

    expected = picture()
    with headless as ctx, pytest.MonkeyPatch.context() as patch:
        patch.setattr(ctx, "default_texture_unit", 15)
        assert expected.any()
        np.testing.assert_array_equal(picture(), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only EGL has a choice of devices")
def test_a_card_that_will_not_start_is_passed_over(monkeypatch):
    def create_context(device_index, **_):
        if device_index != 2:
            raise Exception("eglInitialize failed (0x3001)")
        return working

    working = mock.MagicMock()
    monkeypatch.setattr(moderngl, "create_context", create_context)
    with HeadlessContext() as ctx:
        assert ctx is working


@pytest.mark.skipif(sys.platform != "linux", reason="only Mesa can be told to offer less")
def test_shadows_and_ghosts_need_no_more_than_opengl_33(tmp_path):
    strict = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_EXTENSION_OVERRIDE": "-GL_ARB_ES2_compatibility"}
    options = ["--clip", "walk", "--frame", "5", "--onion", "1", "--shadow", "--resolution", "64,64", "-o"]
    pictures = []
    for name, variables in (("usual.png", {}), ("strict.png", strict)):
        command = [sys.executable, "-m", "viewer", "render", "assets/sample.glb", *options, tmp_path / name]
        subprocess.run(command, cwd=Path(__file__).parents[3], env=os.environ | variables, check=True)
        pictures.append((tmp_path / name).read_bytes())
    assert pictures[0] == pictures[1]
