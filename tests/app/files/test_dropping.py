"""A model dropped on the open one, in the real window."""

from tests.support.gltf import arm, triangle
from tests.support.lending import arm_clip
from tests.support.window import Window, needs_display

pytestmark = needs_display

LOGGED = """
from viewer.app.files import opener
read = opener.read_source
def logged(source, **places):
    print("reading", source.path.name, flush=True)
    return read(source, **places)
opener.read_source = logged
"""
WITH_PART = """
import functools, viewer.app
viewer.app.run = functools.partial(viewer.app.run, parts=["coat.glb"])
"""


def offered(window, path):
    window.drop(path)
    state = window.wait_for(lambda state: "offer:close" in state["rectangles"] and state["idle"], "the card")
    return {name[6:]: box for name, box in state["rectangles"].items() if name.startswith("offer:")}


def holds(window, count):
    state = window.wait_for(lambda state: len(state["objects"]) == count and not state["unread"] and state["idle"])
    return [(one["name"], one["parent"], one["bone"], one["worn"]) for one in state["objects"]]


def test_a_drop_is_hung_worn_or_stood_beside_and_comes_back_after_a_step_away(tmp_path):
    model, coat = arm().write(tmp_path / "arm.glb"), arm().write(tmp_path / "coat.glb")
    sword = triangle().write(tmp_path / "sword.glb")
    with Window(tmp_path, model, size=(960, 600), setup=LOGGED) as window:
        window.key("space", "Home", "3")
        assert offered(window, sword).keys() == {"open", "beside", "close"}
        window.click(window.state["joints"]["elbow"])
        window.choose("offer:attach")
        assert holds(window, 2)[1] == ("sword", "arm", "elbow", False)

        buttons, view = offered(window, coat), window.rectangle("viewport")
        assert buttons.keys() == {"open", "beside", "attach", "wear", "add", "close"}
        assert all(view[0] < box[0] and box[2] < view[2] and box[3] < view[3] for box in buttons.values())
        window.choose("offer:wear")
        assert holds(window, 3)[2] == ("coat", "arm", None, True)
        assert (window.output.count("reading sword"), window.output.count("reading coat")) == (1, 1)

        distance = window.state["orbit"]["distance"]
        offered(window, coat)
        window.choose("offer:beside")
        scene = holds(window, 4)
        assert scene[3] == ("coat 2", None, None, False)
        assert window.state["orbit"]["distance"] > distance

        offered(window, arm_clip(tmp_path / "clips" / "reach.glb"))
        window.choose("offer:add")
        window.wait_for(lambda state: state["clip"] == "reach")
        window.key("space", "bracketright")
        window.wait_for(lambda state: state["file"] == "coat.glb" and len(state["objects"]) == 1)
        window.key("bracketleft")
        assert (holds(window, 4), window.state["clip"]) == (scene, "reach")
        window.key("ctrl+z", "ctrl+z")
        assert (holds(window, 3), window.state["clips"]) == (scene[:3], ["bend"])


def test_opening_a_drop_instead_does_not_read_it_again(tmp_path):
    with Window(tmp_path, arm().write(tmp_path / "arm.glb"), setup=LOGGED) as window:
        window.key("space")
        window.drop(triangle().write(tmp_path / "sword.glb"))
        window.choose("offer:open")
        assert window.wait_for(lambda state: state["file"] == "sword.glb")["recent"] == ["sword.glb", "arm.glb"]
        assert window.output.count("reading sword") == 1


def test_a_part_on_the_command_line_is_a_worn_object(tmp_path):
    arm().write(tmp_path / "coat.glb")
    with Window(tmp_path, arm().write(tmp_path / "arm.glb"), setup=WITH_PART) as window:
        window.key("space")
        assert holds(window, 2)[1] == ("coat", "arm", None, True)
        assert window.state["history"] == [0, 0]
