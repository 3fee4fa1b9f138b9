import gc
import threading

import numpy as np
import pytest

from tests.app.driver import wait_for_thumbnails
from viewer.animation.instance import overrides_of
from viewer.app.tools.outliner import details, thumbnails
from viewer.app.ui import widgets
from viewer.model import Geometry, Image, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive, Texture

TRIANGLE = np.eye(3)


def faces(image=None, extra=0):
    builder = ModelBuilder()
    skin = builder.add_material(Material("skin", textures={"base_color": Texture(image)} if image else {}))
    variants = {builder.add_variant("night"): builder.add_material(Material("blue"))}
    for name, channels in [("face", ["blink", "smile", *(f"m{n}" for n in range(extra))]), ("teeth", ["smile"])]:
        geometry = Geometry(TRIANGLE, uvs=[TRIANGLE[:, :2]], morphs=[MorphTarget(TRIANGLE)] * len(channels))
        primitive = Primitive(geometry, material=skin, variants=variants)
        mesh = builder.add_mesh(name, [primitive], [MorphChannel(channel, 0.25) for channel in channels])
        builder.add_node(name, mesh=mesh, visible=name == "face")
    return builder.build()


def opened(panels, model, tab):
    panels.show(model)
    panels.click(f"tab:{tab}")
    return panels.state.document.instance


def test_meshes_are_hidden_shown_isolated_and_selected(panels):
    instance = opened(panels, faces(), "scene")
    for name, visible in [
        ("eye:0", [False, False]),
        ("show-all", [True, True]),
        ("mesh:1", [True, True]),
        ("isolate", [False, True]),
        ("reset", [True, False]),
    ]:
        panels.click(f"scene:{name}")
        assert instance.pose.visible.tolist() == visible, name
    assert panels.state.selection.node == 1
    panels.type("scene:filter", "TEE")
    assert panels.shown("scene:mesh:") == ["1"]


def test_a_row_stays_in_view_when_its_inspector_opens(panels):
    builder = ModelBuilder()
    for number in range(30):
        builder.add_node(f"mesh {number}", mesh=builder.add_mesh("", [Primitive(Geometry(TRIANGLE))]))
    opened(panels, builder.build(), "scene")
    panels.click("scene:mesh:18")
    assert widgets.rectangles["scene:mesh:18"][3] <= widgets.rectangles["scene:list"][3]


def test_a_mesh_selected_elsewhere_is_scrolled_to_under_its_nodes_name(panels):
    builder = ModelBuilder()
    for number in range(90):
        builder.add_node(f"sword {number}", mesh=builder.add_mesh(f"Cube.{number}", [Primitive(Geometry(TRIANGLE))]))
    instance = opened(panels, builder.build(), "scene")
    panels.state.select(80)
    panels.draw()
    assert "80" in panels.shown("scene:mesh:")
    focus = panels.layout.tabs["scene"].outline(panels.state.document).focus
    assert (focus.label, details.describe(instance, focus)[0].value) == ("sword 80", "Cube.80")


def test_the_inspected_material_follows_the_variant(panels):
    opened(panels, faces(), "scene")
    panels.click("scene:material:0")
    panels.state.change(variant="night")
    panels.draw()
    assert panels.layout.tabs["scene"].outline(panels.state.document).focus.label == "blue"


def test_a_part_split_for_its_joints_is_one_part(panels):
    builder = ModelBuilder()
    skin = builder.add_skin("", [builder.add_node(f"j{n}") for n in range(90)])
    geometry = Geometry(np.tile(TRIANGLE, (30, 1)), joints=np.arange(90)[:, None], weights=np.ones((90, 1)))
    builder.add_node("body", mesh=builder.add_mesh("body", [Primitive(geometry)]), skin=skin)
    instance = opened(panels, builder.build(), "scene")
    assert len(instance.model.meshes[0].parts) > 1
    lines = details.describe(instance, panels.layout.tabs["scene"].outline(panels.state.document).rows[1])
    assert [line.value for line in lines if line.material is not None] == ["30 triangles"]


def test_thumbnails_are_made_off_the_ui_thread_and_go_with_the_document(panels):
    threads = []

    def decode():
        threads.append(threading.current_thread())
        return np.full((400, 800, 4), 200, np.uint8)

    (image := Image("skin.png", decode)).pixels()  # as opening a file does, before the upload lets go of them
    image.forget()
    threads.clear()
    opened(panels, faces(image), "scene")
    del image
    panels.click("scene:material:0")
    wait_for_thumbnails()
    panels.move("thumbnail:" + panels.shown("thumbnail:")[0])
    assert panels.shown("scene:preview")
    assert [thread.name for thread in threads] == ["thumbnail"]
    (key,) = [key for key, made in thumbnails.living.items() if made.full_size == (800, 400)]
    panels.show(faces())
    gc.collect()
    assert key not in thumbnails.living


def test_morphs_of_one_name_are_held_and_reset_together(panels):
    instance = opened(panels, faces(), "morphs")
    panels.click("morph:1", 0.8)
    panels.click("morph:0", 0.5)
    assert instance.pose.weights == pytest.approx([0.5, 0.8, 0.8], abs=0.011)
    panels.click("morph:1:reset")
    assert instance.pose.weights == pytest.approx([0.5, 0.25, 0.25], abs=0.011)
    panels.click("morphs:reset")
    assert overrides_of(instance).weights() == {}


def test_only_the_morphs_in_view_are_drawn_and_the_filter_finds_the_rest(panels):
    opened(panels, faces(extra=300), "morphs")
    assert len(panels.shown("morph:")) < 60
    panels.type("morphs:filter", "m299")
    assert panels.shown("morph:") == ["301", "301:value"]


def test_the_frames_of_a_vertex_animation_get_no_sliders(panels):
    builder = ModelBuilder()
    primitive = Primitive(Geometry(TRIANGLE, morphs=[MorphTarget(TRIANGLE)]))
    builder.add_node("water", mesh=builder.add_mesh("water", [primitive], [MorphChannel("0", frame=True)]))
    panels.show(builder.build())
    assert panels.shown("tab:") == ["inspect", "scene"]


def test_clips_are_found_by_their_lender(panels):
    builder = ModelBuilder()
    builder.add_node("root")
    for n in range(200):
        builder.add_clip(f"clip{n}", [], duration=1.0, lender="elder" if n in (7, 150) else "")
    panels.show(builder.build())
    panels.type("clips:filter", "ELDER")
    assert panels.shown("clip:") == ["7", "150"]


def test_the_panels_hand_back_what_was_held_elsewhere(panels):
    instance = opened(panels, faces(), "scene")
    panels.state.change(meshes={"teeth": True}, morphs={"blink": 1.0})
    assert (overrides_of(instance).visibility(), overrides_of(instance).weights()) == ({1: True}, {0: 1.0})
    for name in ("scene:reset", "tab:morphs", "morph:0:reset"):
        panels.click(name)
    assert instance.pose.visible.tolist() == [True, False]
    assert instance.pose.weights.tolist() == [0.25] * 3
