import gc
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import moderngl
import numpy as np
import pytest

from tests.support.faults import CleanRig
from tests.support.scenes import CORNERS, FRONT, NORMALS, UVS, middle, square, unlit
from viewer import (
    Geometry,
    GraphicsError,
    Image,
    Material,
    ModelBuilder,
    ModelInstance,
    MorphTarget,
    Primitive,
    Renderer,
    Texture,
)
from viewer.editing.applying import apply_edits
from viewer.editing.edits import LimitInfluences, TrimClip
from viewer.gpu.device.context import headless
from viewer.gpu.renderer import headless_device
from viewer.gpu.shading.features import SLOTS
from viewer.model import Space

linux_only = pytest.mark.skipif(not sys.platform.startswith("linux"), reason="about EGL and GLX")


def everything():
    """A model that uses every feature of the shaders at once."""
    image = Image("white", np.full((4, 4, 4), 255, np.uint8))
    textures = {slot: Texture(image, uv_set=index % 2) for index, slot in enumerate(SLOTS)}
    builder = ModelBuilder()
    material = builder.add_material(Material(textures=textures, alpha_mode="blend", double_sided=True))
    geometry = Geometry(
        np.eye(3),
        NORMALS[:3],
        uvs=[UVS[:3], UVS[:3]],
        colors=np.ones((3, 4)),
        joints=np.arange(48).reshape(3, 16),
        weights=np.full((3, 16), 0.06),
        normalize_weights=False,
        morphs=[MorphTarget(np.eye(3), np.eye(3))],
    )
    skin = builder.add_skin("skin", [builder.add_node(str(index)) for index in range(48)])
    builder.add_node("body", mesh=builder.add_mesh("all", [Primitive(geometry, None, material)]), skin=skin)
    return ModelInstance(builder.build())


def test_everything_fits_what_gl_3_3_guarantees(renderer, monkeypatch):
    offsets = []
    bind = moderngl.Buffer.bind_to_uniform_block

    def record(buffer, binding, offset=0, size=-1):
        assert offset + size <= buffer.size
        offsets.append(offset)
        bind(buffer, binding, offset, size)

    monkeypatch.setattr(moderngl.Buffer, "bind_to_uniform_block", record)
    assert renderer.render([everything(), everything()]).any()
    assert len(set(offsets)) == 3
    assert all(offset % 256 == 0 for offset in offsets)
    with headless as ctx:
        assert ctx.error == "GL_NO_ERROR"
        programs = [[one[name] for name in one] for one in headless_device(ctx).programs.compiled.values()]
        attributes = [sum(isinstance(m, moderngl.Attribute) for m in members) for members in programs]
        samplers = [sum(getattr(m, "gl_type", 0) in (0x8B5E, 0x8DCA) for m in members) for members in programs]
        blocks = [m.size for members in programs for m in members if isinstance(m, moderngl.UniformBlock)]
    assert 14 <= max(attributes) <= 16
    assert 7 <= max(samplers) <= 16
    assert 64 * 48 <= max(blocks) <= 16384


@pytest.fixture
def made(monkeypatch):
    """Every buffer, texture and vertex array made from now on."""
    objects = []
    for name in ("buffer", "texture", "vertex_array"):
        make = getattr(moderngl.Context, name)

        def record(*arguments, make=make, **keywords):
            objects.append(make(*arguments, **keywords))
            return objects[-1]

        monkeypatch.setattr(moderngl.Context, name, record)
    return objects


def alive(objects):
    return [one for one in objects if not isinstance(one.mglo, moderngl.InvalidObject)]


def test_a_model_goes_up_once_and_is_released_when_it_goes(renderer, made):
    instance = square(unlit(1, 1, 1, textures={"base_color": Texture(Image("gone", None))}))
    renderer.render(instance)
    uploaded = len(made)
    with Renderer((8, 8), samples=1) as other:
        other.render([instance, ModelInstance(instance.model)])
    assert len(alive(made)) == uploaded >= 4

    del instance
    gc.collect()
    renderer.render([])
    assert not alive(made)


def test_an_edited_model_uploads_only_what_changed(renderer, made):
    rig = CleanRig()
    rig.weights[5] *= 0.5
    builder = rig.builder()
    builder.add_material(unlit(1, 1, 1, textures={"base_color": Texture(Image("gone", None))}))
    (primitive,) = builder.meshes[0].primitives
    geometry = replace(primitive.geometry, uvs=[rig.positions[:, :2]])
    builder.meshes[0].primitives = [replace(primitive, geometry=geometry, material=0)]
    model = builder.build()
    picture = renderer.render(ModelInstance(model))
    uploaded = [*made]
    assert {type(one).__name__ for one in alive(uploaded)} >= {"Buffer", "Texture"}

    trimmed = apply_edits(model, [TrimClip("sway", 0, 10)]).model
    lying = replace(model, space=model.space.with_up("+z"))
    assert not np.array_equal(renderer.render(ModelInstance(lying)), picture)
    renderer.render(ModelInstance(trimmed))
    assert trimmed is not model
    assert made == uploaded

    repaired = apply_edits(model, [LimitInfluences(1)]).model
    picture = renderer.render(ModelInstance(repaired))
    assert {type(one).__name__ for one in made[len(uploaded) :]} & {"Buffer", "Texture"} == {"Buffer"}
    del model, trimmed, lying
    gc.collect()
    renderer.render([])
    assert {type(one).__name__ for one in alive(uploaded)} == {"Texture"}
    assert np.array_equal(renderer.render(ModelInstance(repaired)), picture)


def test_a_dropped_renderer_frees_its_picture(renderer, made):
    Renderer((8, 8))
    assert alive(made)
    Renderer((8, 8)).close()
    assert not alive(made)


def test_renderers_work_side_by_side_and_from_any_thread(renderer):
    red, blue = square(unlit(1, 0, 0)), square(unlit(0, 0, 1))
    with Renderer((30, 20)) as other, ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(*job, FRONT) for job in [(renderer.render, red), (other.render, blue)] * 5]
        assert [middle(job.result()).tolist() for job in jobs] == [[255, 0, 0, 255], [0, 0, 255, 255]] * 5
        assert jobs[1].result().shape == (20, 30, 4)


def test_a_model_without_a_mesh_or_a_size_draws_nothing(renderer):
    builder = ModelBuilder()
    builder.add_node("bone")
    for instance in ModelInstance(builder.build()), square(node={"scale": (0, 0, 0)}):
        assert not renderer.render(instance).any()
        assert not renderer.triangles(instance).any()


def test_a_hidden_node_is_not_drawn(renderer):
    assert not renderer.render(square(node={"visible": False}), FRONT).any()
    assert renderer.stats.draw_calls == 0


def test_misuse_is_named(renderer):
    with pytest.raises(ValueError, match="size"):
        Renderer((0, 10))
    with pytest.raises(GraphicsError, match="at most"):
        Renderer((1_000_000, 10))
    with pytest.raises(TypeError, match="ModelInstance"):
        renderer.render(square().model)
    closed = Renderer((8, 8))
    closed.close()
    with pytest.raises(ValueError, match="closed"):
        closed.render([])


@linux_only
def test_no_driver_is_one_line_with_the_remedy(tmp_path):
    script = "import viewer\ntry: viewer.Renderer()\nexcept viewer.GraphicsError as error: print(error)"
    environment = {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    (line,) = (run.stdout + run.stderr).splitlines()
    assert "no OpenGL" in line
    assert "apt install" in line


@pytest.mark.parametrize("space", [Space(up="+z", front="-y"), Space(front="-z", left_handed=True)])
def test_a_list_is_stood_upright_in_the_first_models_axes(space):
    corners = CORNERS * (0.5, 1, 1) + (0.5, 0, 0)
    first, plain = square(unlit(1, 0, 0)), square(unlit(0, 1, 0), positions=corners)
    stored = corners @ space.upright()[:3, :3].T
    other = square(unlit(0, 1, 0, double_sided=space.left_handed), space=space, positions=stored)
    first.world[3, 0] = -2
    plain.world[3, 1] = other.world[3, 1] = 0.5
    with Renderer((64, 64), samples=1) as renderer:
        for camera in (FRONT, None):
            expected = renderer.render([first, plain], camera)
            assert expected[..., 1].any()
            assert np.array_equal(renderer.render([first, other], camera), expected)


BESIDE_A_WINDOW = """
import glfw, moderngl
from tests.support.scenes import FRONT, middle, square, unlit
from viewer import Renderer

assert glfw.init()
glfw.window_hint(glfw.CONTEXT_CREATION_API, glfw.{api})
glfw.make_context_current(glfw.create_window(64, 64, "test", None, None))
buffer = moderngl.create_context().buffer(b"window")
renderer = Renderer((16, 16))
for _ in range(2):
    assert middle(renderer.render(square(unlit(1, 0, 0)), FRONT)).tolist() == [255, 0, 0, 255]
    assert buffer.read() == b"window"
"""


@linux_only
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
@pytest.mark.parametrize("api", ["NATIVE_CONTEXT_API", "EGL_CONTEXT_API"])
def test_a_window_keeps_its_context(api, pytestconfig):
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            environment = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
            command = [sys.executable, "-c", BESIDE_A_WINDOW.format(api=api)]
            subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, check=True, timeout=60)
        finally:
            server.terminate()


AFTER_A_FORK = """
import os, signal, viewer
renderer = viewer.Renderer(size=(8, 8))
instance = viewer.ModelInstance(viewer.load("assets/sample.glb"))
renderer.render(instance)
if not os.fork():
    signal.alarm(30)  # ends a child that hangs
    for attempt in (viewer.Renderer, lambda: renderer.render(instance)):
        try:
            attempt()
        except viewer.GraphicsError as error:
            print(error, flush=True)
    os._exit(0)
os.wait()
print(renderer.render(instance).shape)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_is_told_to_spawn_and_its_parent_draws_on(pytestconfig):
    command = [sys.executable, "-c", AFTER_A_FORK]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=True)
    *errors, shape = run.stdout.splitlines()
    assert ["spawn" in error for error in errors] == [True, True]
    assert shape == "(8, 8, 4)"
