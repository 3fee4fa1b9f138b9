"""Inspect with no selection."""

import numpy as np
import pytest

import viewer
from tests.app.driver import finish_edits, vertices
from tests.app.tools.test_panels import ARM, chain, figure
from viewer.app.shell.commands import all_commands
from viewer.app.tools.findings.tool import _check
from viewer.app.tools.inspect import facts, summary
from viewer.app.ui import draw_cache, widgets
from viewer.editing.edits import RenameDuplicates
from viewer.model import Finding, Geometry, Image, Material, ModelBuilder, Primitive, Texture
from viewer.model.report import Place

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def values(rows):
    return {fact.label: fact.value for fact in rows}


def test_height_is_measured_along_the_up_axis():
    about = values(facts.about(figure()))
    assert (about["Height"], about["Units"]) == ("150 units (1.5 m)", "centimetres")
    assert about["Up axis"] == "+Z, right-handed"


def test_the_height_of_a_turned_mesh_is_that_of_its_vertices_not_its_box():
    builder = ModelBuilder()
    mesh = builder.add_mesh("wedge", [Primitive(Geometry(TRIANGLE))])
    builder.add_node("turned", mesh=mesh, rotation=(0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)))
    assert values(facts.about(builder.build()))["Height"] == "0.7071 units"


def test_a_still_prop_has_no_bones_but_a_bare_skeleton_has():
    builder = ModelBuilder()
    builder.add_node("prop", mesh=builder.add_mesh("wedge", [Primitive(Geometry(TRIANGLE))]))
    assert [values(facts.budget(model))["Bones"] for model in (builder.build(), chain(3))] == ["0", "3"]


@pytest.mark.parametrize(
    ("asset", "credits"),
    [
        ('"copyright": "Ann ##%s"', {"Copyright": "Ann ##%s"}),
        ('"extras": {"author": "Ann", "license": "CC0"}', {"Author": "Ann", "Licence": "CC0"}),
        ('"extras": {"author": 7, "license": " "}', {}),
        ('"extras": [1]', {}),
    ],
)
def test_credits_come_from_the_file_and_can_be_copied(panels, tmp_path, asset, credits):
    (path := tmp_path / "a.gltf").write_text(f'{{"asset": {{"version": "2.0", {asset}}}, "nodes": [{{}}]}}')
    panels.show(viewer.load(path))
    shown = {"Author", "Licence", "Copyright"} & set(panels.shown("summary:"))
    assert {label: panels.copied(f"summary:{label}") for label in shown} == credits


def test_the_budget_counts_what_is_drawn_and_decodes_no_image_again():
    decoded = []
    image = Image("big", lambda: decoded.append(1) or np.zeros((512, 1536, 4), np.uint8))
    builder = ModelBuilder()
    builder.add_material(Material("a", textures={"base_color": Texture(image), "emissive": Texture(image)}))
    builder.add_material(Material("b", textures={"base_color": Texture(Image("lost", None))}))
    skin = builder.add_skin("skin", [builder.add_node(f"bone{number}") for number in range(5)])
    weights = [[0.5, 0.25, 0.25, 0], [1, 0, 0, 0], [1, 0, 0, 0]]
    cloth = Geometry(TRIANGLE, joints=[[0, 1, 2, 3]] * 3, weights=weights)
    builder.add_node("body", mesh=builder.add_mesh("body", [Primitive(cloth, material=0)]), skin=skin)
    prop = builder.add_mesh("prop", [Primitive(Geometry(TRIANGLE), material=material) for material in (0, 1)])
    for name, visible in (("left", True), ("right", True), ("spare", False)):
        builder.add_node(name, mesh=prop, visible=visible)
    model = builder.build()
    model.decode_images()
    image.forget()
    decoded.clear()
    assert values(facts.budget(model)) == {
        "Triangles": "5",
        "Vertices": "15",
        "Bones": "5",
        "Influences": "3",
        "Draws": "5",
        "Materials": "2",
        "Textures": "2",
        "Memory": "4.0 MB",  # 3 MB, and a third more
    }
    assert not decoded


def test_the_worst_findings_are_listed_and_lead_to_their_place(panels):
    panels.show(figure())
    assert "summary:checking" in widgets.rectangles
    codes = ("data-ignored", "texture-missing", "weights-invalid", "part-dropped", "uv-set-ignored")
    place = Place("here", "wrong", node=ARM, clip=1, time=0.5)
    panels.state.document.checked.set_result([Finding.at(code, [place] * 2) for code in codes])
    panels.draw()
    assert panels.shown("summary:finding:") == ["part-dropped", "texture-missing", "weights-invalid"]
    assert panels.shown("summary:fix:") == []
    panels.click("summary:more")
    assert (panels.state.display.tab, panels.state.selection.node) == ("findings", None)
    panels.click("tab:inspect")
    panels.io.display_size = (960, 500)
    panels.draw()
    panels.click("summary:finding:weights-invalid")
    playback = panels.state.playback
    assert (panels.state.selection.node, playback.clip, playback.time, playback.playing) == (ARM, 1, 0.5, False)
    assert widgets.rectangles["finding:weights-invalid:copy"][1] < widgets.rectangles["findings"][1] + 80


def test_fix_repairs_and_the_summary_then_finds_nothing(panels):
    builder = ModelBuilder()
    builder.add_node("twin", builder.add_node("twin"))
    panels.show(builder.build())
    _check(panels.state.document)
    panels.draw()
    panels.click("summary:fix:node-name-duplicate")
    finish_edits(panels.state)
    assert panels.state.subject.edits == (RenameDuplicates(),)
    _check(panels.state.document)
    panels.draw()
    panels.click("tab:inspect")
    assert "summary:sound" in widgets.rectangles


def test_suggestions_suit_the_model_and_can_be_taken(panels):
    for model, expected in ((chain(2), {"beside"}), (figure(), {"add_clips", "clip_grid", "bone_weights"})):
        panels.show(model)
        offered = panels.shown("summary:try:")
        assert {"beside", "add_clips", "clip_grid", "bone_weights"} & set(offered) == expected
        assert all(all_commands()[name].enabled(panels.state) for name in offered)
    panels.click("summary:try:bone_weights")
    assert panels.state.display.mode == "weights"


def test_it_is_replayed_during_playback_just_as_it_would_be_painted(panels, monkeypatch):
    panels.show(figure())
    replayed = vertices()
    with monkeypatch.context() as patch:
        patch.setattr(summary, "_item", None)
        for time in (0.5, 0.0):
            panels.state.playback.seek(time)
            panels.draw(1)
    draw_cache.fonts_changed()  # which outdates every recording
    panels.draw(1)
    assert np.array_equal(vertices(), replayed)
