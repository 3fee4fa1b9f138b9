"""The Export clips sheet."""

from dataclasses import replace
from threading import Barrier

import pytest

import viewer
from tests.app.driver import Panels, document_of
from tests.cli.commands.test_export_clips import clips_in, hero, written
from tests.support.gltf import arm
from viewer.app.shell.commands import issue
from viewer.app.shell.jobs import Jobs
from viewer.export import export_glb


@pytest.fixture
def panels(tmp_path):
    with Panels() as panels:
        path = hero(tmp_path / "hero.glb", ["wave", "a/b##c"])
        panels.state.show(document_of(viewer.load(path), path))
        panels.draw()
        yield panels


def export(panels, clicks, path, meanwhile=lambda: None):
    """Returns the dialog, and the last banner."""
    state = panels.state
    issue(state, "export_clips")
    panels.draw()
    for name in (*clicks, "export"):
        panels.click(f"export_clips:{name}")
    dialog = state.window_requests.pop()
    dialog.then(state, [path])
    meanwhile()
    state.working = True
    while state.working:
        state.working = False
        state.of(Jobs).collect(state)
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


@pytest.mark.parametrize(
    ("clicks", "name", "pause_at", "share", "files", "text"),
    [
        (["separate"], "", [1], 1 / 3, ["hero-bend.glb", "hero-wave.glb"], "cancelled the other 1"),
        ([], "old.glb", [0, 1, 2], 2 / 3, [], "old.glb was not exported"),
    ],
)
def test_an_export_shows_progress_and_a_cancel_leaves_whole_files(
    panels, tmp_path, monkeypatch, clicks, name, pause_at, share, files, text
):
    (out := tmp_path / "out").mkdir()
    arm().write(out / "old.glb")
    meeting = Barrier(2, timeout=30)

    def pausing(model, path, clips, mesh):
        if clips == pause_at:
            meeting.wait()
            meeting.wait()
        return export_glb(model, path, clips=clips, mesh=mesh)

    def cancel():
        meeting.wait()
        assert [job.share for job in panels.state.of(Jobs).running] == [share]
        panels.draw()
        panels.click("job:0:cancel")
        meeting.wait()

    monkeypatch.setattr("viewer.export.export_glb", pausing)
    assert text in export(panels, clicks, out / name, cancel)[1].text
    assert sorted(path.name for path in out.iterdir()) == [*files, "old.glb"]
    assert all(len(clips) == 1 for clips in written(out).values())
