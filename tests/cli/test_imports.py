"""Start-up time is mostly imports, so each way in loads only what it uses."""

import pytest

WINDOW = {"glfw", "imgui_bundle", "moderngl_window", "pyglet"}
GRAPHICS = WINDOW | {"moderngl", "viewer.gpu"}
PICTURE_PACKAGES = {
    "analysis",
    "animation",
    "formats",
    "gpu",
    "loading",
    "maths",
    "model",
    "resources",
    "scene",
    "words",
}
LIST_MODULES = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
COMMAND = "from viewer.cli import main; raise SystemExit(main())"


@pytest.fixture
def imported(spawn, finish):
    def run(code, *words):
        result = finish(spawn(*words, python=("-c", LIST_MODULES + code)))
        assert result.status == 0, result.err
        return set(result.err.split())

    return run


def test_importing_the_package(imported):
    assert {name for name in imported("import viewer") if name.startswith(("viewer", "numpy"))} == {"viewer"}


def test_loading_and_posing(imported, gltf):
    modules = imported("import viewer; viewer.ModelInstance(viewer.load(sys.argv[1])).seek(0, 1)", gltf())
    assert "viewer.formats.gltf" in modules
    assert not modules & (GRAPHICS | {"PIL"})


def test_the_first_picture(imported, gltf):
    code = "import viewer; viewer.Renderer((8, 8)).render(viewer.ModelInstance(viewer.load(sys.argv[1])))"
    modules = imported(code, gltf())
    ours = {name.removeprefix("viewer.") for name in modules if name.startswith("viewer.")}
    assert {name.split(".")[0] for name in ours} <= PICTURE_PACKAGES
    assert {name for name in ours if name.startswith(("analysis.", "scene."))} <= {"analysis.weights", "scene.modes"}
    assert not ours & {"gpu.overlays", "gpu.scene_view", "animation.retarget", "animation.assembly"}
    assert not modules & (WINDOW | {"PIL", "charset_normalizer", "jinja2", "multiprocessing", "numpy.ma", "zipfile"})
    assert len({name.split(".")[2] for name in modules if name.count(".") > 2 and "viewer.formats." in name}) == 1


@pytest.mark.parametrize("words", [["--version"], ["tree", "-h"], ["report", "-h"], ["render", "-h"]])
def test_help(imported, words):
    assert not imported(COMMAND, *words) & (GRAPHICS | {"numpy", "PIL"})


@pytest.mark.parametrize("command", ["tree", "report"])
def test_commands_that_print(imported, gltf, command):
    assert not imported(COMMAND, command, gltf()) & GRAPHICS


def test_render(imported, gltf):
    modules = imported(COMMAND, "render", gltf(), "-o", "out.png", "--resolution", "8,8")
    assert "moderngl" in modules
    assert not modules & WINDOW
