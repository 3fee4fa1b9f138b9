import json
import shlex
from pathlib import Path

import pytest

import viewer
from tests.support.gltf import arm
from viewer.scene.description import (
    CameraDescription,
    LookDescription,
    OverlayDescription,
    SceneDescription,
    Source,
)
from viewer.scene.workspace import Workspace, write_workspace
from viewer.settings import Settings

SMALL = ("--resolution", "64,48")


def save(path, *models):
    camera, look = CameraDescription(10, 5), LookDescription("clay", background="white")
    scene = SceneDescription(time=0.5, camera=camera, look=look, overlays=OverlayDescription(bones=True))
    for model in models:
        scene = scene.added(Source(Path(model)), clip="bend")
    write_workspace(Workspace(scene), path)


@pytest.mark.parametrize(
    "more", ["", "--view 50,0 --grid", "--time 1 --mode normals --background black", "--turn 0,0,9"]
)
def test_a_workspace_is_drawn_as_its_options_are_and_others_override_it(rigscope, more):
    save("w.rigscope", arm().write(Path("arm.glb")))
    same = shlex.split("--clip bend --time 0.5 --view 10,5 --mode clay --background white --bones")
    assert rigscope("render", "arm.glb", "-o", "a.png", *SMALL, *same, *more.split()).status == 0
    assert rigscope("render", "w.rigscope", "-o", "b.png", *SMALL, *more.split()).status == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_export_writes_what_is_there_and_names_what_is_not(rigscope):
    save("w.rigscope", arm().write(Path("arm.glb")), arm().write(Path("twin.glb")), "gone.glb")
    result = rigscope("export", "w.rigscope", "-o", "out")
    assert (result.status, "'gone.glb' was not found" in result.err) == (0, True)
    assert viewer.load("out/w.glb").triangle_count == 2
    assert "never overwritten" in rigscope("export", "w.rigscope", "-o", "twin.glb").err


def test_a_file_outside_needs_search_or_the_user_s_own_save(rigscope, tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_CONFIG_DIR", str(tmp_path / "config"))
    Path("work").mkdir()
    model = arm().write(Path("arm.glb"))
    save("work/mine.rigscope", model)
    save("work/theirs.rigscope", model)
    settings = Settings()
    settings.trust_files(Path("work/mine.rigscope"), [model])
    assert settings.save()
    assert rigscope("export", "work/mine.rigscope", "-o", "out.glb").status == 0
    assert "outside the workspace's folder" in rigscope("export", "work/theirs.rigscope", "-o", "out.glb").error()
    assert rigscope("export", "work/theirs.rigscope", "-o", "out.glb", "--search", tmp_path).status == 0


def test_the_commands_that_print_see_what_export_writes(rigscope):
    save("w.rigscope", arm().write(Path("arm.glb")), arm().write(Path("twin.glb")), "gone.glb")
    assert rigscope("export", "w.rigscope", "-o", "out.glb").status == 0
    assert rigscope("tree", "w.rigscope", "--bones").out == rigscope("tree", "out.glb", "--bones").out != ""
    assert rigscope("diff", "w.rigscope", "out.glb").status == 0
    report = json.loads(rigscope("report", "w.rigscope", "--json").out)
    assert report["counts"]["triangles"] == 2
    (checked,) = json.loads(rigscope("check", "w.rigscope", "--json").out)["files"]
    for told in (report, checked):
        assert "workspace-file-missing" in [finding["code"] for finding in told["findings"]]


def test_loading_options_go_to_a_workspace_s_first_object(rigscope):
    save("w.rigscope", arm().write(Path("arm.glb")))
    result = rigscope("report", "w.rigscope", "--json", "--clips-from", arm().write(Path("more.glb")))
    assert {clip["lender"] for clip in json.loads(result.out)["clips"]} == {None, "more.glb"}


@pytest.mark.parametrize("command", ["tree", "report", "check"])
def test_the_commands_that_print_read_nothing_outside_a_workspace_s_folder(rigscope, command):
    Path("work").mkdir()
    save("work/theirs.rigscope", arm().write(Path("arm.glb")))
    result = rigscope(command, "work/theirs.rigscope")
    assert result.status and not result.out and "outside the workspace's folder" in result.err


def test_a_damaged_panorama_is_named_without_its_absolute_path(rigscope):
    Path("sky.hdr").write_text("no picture")
    scene = SceneDescription(look=LookDescription(environment=Path("sky.hdr")))
    write_workspace(Workspace(scene.added(Source(arm().write(Path("arm.glb"))))), "w.rigscope")
    assert rigscope("render", "w.rigscope", "-o", "a.png").error().startswith("rigscope: sky.hdr: not a Radiance")
