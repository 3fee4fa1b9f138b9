"""What Mesa forgives and another driver need not."""

import re
import shutil

import numpy as np
import pytest

from scripts import check_shaders
from tests.gpu.test_crowds import gathered
from tests.gpu.test_deformation import skinned
from tests.gpu.test_renderer import everything
from viewer import Look, Renderer
from viewer.gpu.context import headless
from viewer.gpu.look import MODES
from viewer.gpu.overlays import Grid, GroundShadow
from viewer.resources.bundled import bundled

needs_validator = pytest.mark.skipif(not shutil.which(check_shaders.VALIDATOR), reason="needs glslangValidator")


@pytest.fixture(scope="module")
def sources():
    return check_shaders.sources_of(300)


@needs_validator
def test_the_reference_compiler_takes_every_shader(sources):
    assert check_shaders.faults(sources) == []


@needs_validator
@pytest.mark.parametrize(
    "body",
    [
        "void main() { uint count = 1; }",  # a conversion that came with GLSL 4.00
        "layout(binding = 0) uniform sampler2D picture;\nvoid main() {}",
        "#if MISSPELT\n#endif\nvoid main() {}",
        "void main() {}  // café",
    ],
)
def test_what_glsl_330_lacks_is_a_fault(body):
    found = check_shaders.faults(
        {"good.frag": "#version 330 core\nvoid main() {}", "bad.frag": f"#version 330 core\n{body}"}
    )
    assert found
    assert all(fault.startswith("bad.frag: ") for fault in found)


def test_the_sample_turns_every_switch(sources):
    text = "\n".join(path.read_text(encoding="utf-8") for path in bundled("shaders").rglob("*.*"))
    conditions = " ".join(re.findall(r"^#(?:if|elif|ifdef|ifndef) ([^/\n]*)", text, re.MULTILINE))
    switches = {name for name in re.findall(r"\b[A-Z]\w+", conditions) if not name.startswith(("SHOW_", "BLEND_"))}
    settings = [dict(re.findall(r"^#define (\w+) (\d+)$", source, re.MULTILINE)) for source in sources.values()]
    model = [one for one in settings if "SHOW" in one]
    assert {int(one["SHOW"]) for one in model} == set(range(len(MODES)))
    for switch in switches:
        assert len({one.get(switch) for one in (settings if switch == "SECOND" else model)}) > 1, switch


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
