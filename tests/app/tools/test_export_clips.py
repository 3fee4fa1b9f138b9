"""The Export clips sheet."""

from dataclasses import replace

import pytest

import viewer
from tests.app.driver import Panels, document_of
from tests.cli.commands.test_export_clips import clips_in, hero, written
from tests.support.gltf import arm
from viewer.app.shell.commands import issue
from viewer.app.tools.export.exporter import Exporter


@pytest.fixture
def panels(tmp_path):
    with Panels() as panels:
        path = hero(tmp_path / "hero.glb", ["wave", "a/b##c"])
        panels.state.show(document_of(viewer.load(path), path))
        panels.draw()
        yield panels


def export(panels, clicks, path):
    """Returns the dialog, and the last banner."""
    state = panels.state
    issue(state, "export_clips")
    panels.draw()
    for name in (*clicks, "export"):
        panels.click(f"export_clips:{name}")
    dialog = state.window_requests.pop()
    dialog.then(state, [path])
    state.working = True
    while state.working:
        state.working = False
        state.of(Exporter).collect(state)
    return dialog, state.banners[-1]


def test_the_ticked_clips_go_in_one_file(panels, tmp_path):
    dialog, _ = export(panels, ["clip:wave"], tmp_path / "out.glb")
    assert (dialog.kind, clips_in(tmp_path / "out.glb")) == ("save", ["bend", "a/b##c"])
    assert viewer.load(tmp_path / "out.glb").triangle_count == 1
    assert "an open model is read" in export(panels, [], tmp_path / "hero.glb")[1].text


def test_a_file_for_each_keeps_what_is_not_ours(panels, tmp_path):
    (out := tmp_path / "out").mkdir()
    arm().write(out / "hero-wave.glb")
    dialog, banner = export(panels, ["separate", "mesh"], out)
    assert (dialog.kind, banner.severity) == ("folder", "error")
    assert "hero-wave.glb is kept" in banner.text
    assert written(out) == {"hero-bend.glb": ["bend"], "hero-wave.glb": ["bend"], "hero-a_b__c.glb": ["a/b##c"]}
    assert not viewer.load(out / "hero-bend.glb").meshes


def test_the_clips_are_the_performers_among_other_objects(panels, tmp_path):
    panels.add(viewer.load(hero(tmp_path / "dog.glb", ["bark"])), "dog")
    panels.state.edit(replace(panels.state.description, subject="dog"))
    panels.draw()
    export(panels, ["none", "clip:bark"], tmp_path / "out.glb")
    assert clips_in(tmp_path / "out.glb") == ["bark"]
    assert viewer.load(tmp_path / "out.glb").triangle_count == 1
