"""Where rigscope chooses a name, it replaces only its own files that no model of the run reads."""

import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.support.gltf import arm
from viewer import app
from viewer.app.shell.screenshot import save_screenshot
from viewer.resources.marks import is_marked

SMALL = ("--resolution", "16,16")


def picture(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (2, 2)).save(path)
    return Path(path).read_bytes()


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir() if path.suffix != ".gltf")


@pytest.fixture
def wearing(gltf):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    return lambda name, uri: gltf(name, materials=[material], textures=[{"source": 0}], images=[{"uri": uri}])


@pytest.fixture
def ours(rigscope, gltf):
    """Writes an earlier output, of a size that no test asks for."""

    def write(path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        assert rigscope("render", gltf(), "-o", path, "--resolution", "8,8").status == 0
        return Path(path).read_bytes()

    return write


@pytest.fixture
def series(rigscope, gltf):
    """The clip lasts two seconds, so there are `2 * fps + 1` frames."""
    return lambda output, fps, *words: rigscope("render", gltf(), "-o", output, "--fps", fps, *SMALL, *words)


@pytest.fixture
def no_window(monkeypatch):
    def refuse(*paths, **options):
        raise app.NoDisplayError("there is no display")

    monkeypatch.setattr(app, "run", refuse)


def test_a_batch_spares_a_texture_and_goes_on(rigscope, gltf, wearing):
    gltf("assets/crate.gltf"), wearing("assets/barrel.gltf", "textures/crate.png")
    before = picture("assets/textures/crate.png")
    result = rigscope("render", "assets", "-o", "assets/textures", "--jobs", 1, *SMALL)
    assert (result.status, result.out) == (1, "1 model written, 1 failed.\n")
    assert "crate.png is kept, because rigscope did not write it" in result.err
    assert Path("assets/textures/crate.png").read_bytes() == before
    assert names("assets/textures") == ["barrel.png", "crate.png"]


def test_a_batch_spares_a_source_model_unless_told(rigscope, gltf):
    gltf("assets/crate.gltf")
    Path("assets/final").mkdir()
    (source := Path("assets/final/crate.glb")).write_bytes(arm().glb())
    assert "--overwrite" in rigscope("export", "assets", "-o", "assets/final").error()
    assert source.read_bytes() == arm().glb()
    assert rigscope("export", "assets", "-o", "assets/final", "--overwrite").status == 0
    assert source.read_bytes() != arm().glb()


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_earlier_output_is_replaced_unless_a_later_model_reads_it(rigscope, gltf, wearing, ours, jobs):
    gltf("assets/crate.gltf", extras={"padding": " " * 9999})  # the largest goes first
    wearing("assets/barrel.gltf", "textures/crate.png")
    before, stale = ours("assets/textures/crate.png"), ours("assets/textures/barrel.png")
    result = rigscope("render", "assets", "-o", "assets/textures", "--jobs", jobs, *SMALL)
    assert "barrel.gltf reads it" in result.err
    assert Path("assets/textures/crate.png").read_bytes() == before
    assert Path("assets/textures/barrel.png").read_bytes() != stale


def test_overwrite_spares_a_models_own_input(rigscope, wearing):
    before = picture("crate.png")
    assert "never overwritten" in rigscope("render", wearing("crate.gltf", "crate.png"), "-o", ".", "--overwrite").err
    assert Path("crate.png").read_bytes() == before


@pytest.mark.parametrize("kind", ["png", "jpg", "webp", "webp --time 0", "gif", "gif --time 0", "mp4", "glb"])
def test_every_kind_of_output_is_known_again_and_no_other_file(rigscope, gltf, kind):
    suffix, *words = kind.split()
    if suffix == "mp4":
        pytest.importorskip("imageio_ffmpeg")
    command = ["export"] if suffix == "glb" else ["render", *SMALL, *words]
    line, output = [*command, gltf(), "-o", f"{{name}}.{suffix}"], Path(f"rig.{suffix}")
    assert [rigscope(*line).status for _ in range(2)] == [0, 0]
    if suffix in ("glb", "mp4", "gif"):
        output.write_bytes(output.read_bytes().replace(b"rigscope", b"a studio"))
    else:
        Image.open(output).convert("RGB").save(output)  # as an editor would
    for content in (output.read_bytes(), output.read_bytes()[:30], b""):
        output.write_bytes(content)
        assert "did not write it" in rigscope(*line).error()
        assert output.read_bytes() == content


def test_a_screenshot_is_marked(tmp_path):
    assert is_marked(save_screenshot(bytes(12), (2, 2), tmp_path, "shot"))


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege, and there are no named pipes in folders")
@pytest.mark.parametrize("make", [lambda path: path.symlink_to("elsewhere.glb"), lambda path: os.mkfifo(path)])
def test_a_broken_link_or_a_pipe_is_left_alone(rigscope, gltf, make):
    make(Path("rig.glb"))
    assert "did not write it" in rigscope("export", gltf(), "-o", ".").error()
    assert names() == ["rig.glb"]


def test_the_preview_spares_its_models_texture(rigscope, wearing, ours, no_window):
    before = ours("m-preview.png")
    result = rigscope(wearing("m.gltf", "m-preview.png"))
    assert (result.status, "no preview: m-preview.png is among the inputs" in result.err) == (0, True)
    assert Path("m-preview.png").read_bytes() == before


def test_the_preview_spares_a_later_models_texture(rigscope, gltf, wearing, ours, no_window):
    before = ours("a-preview.png")
    assert "b.gltf reads it" in rigscope(gltf("a.gltf"), wearing("b.gltf", "a-preview.png")).err
    assert (Path("a-preview.png").read_bytes(), Path("b-preview.png").exists()) == (before, True)


def test_the_preview_replaces_only_an_earlier_one(rigscope, gltf, no_window):
    before = picture("rig-preview.png")
    assert "did not write it" in rigscope(gltf()).err
    assert Path("rig-preview.png").read_bytes() == before
    assert rigscope(gltf(), "--overwrite").out.endswith("Preview: rig-preview.png\n")
    assert rigscope(gltf()).out.endswith("Preview: rig-preview.png\n")


@pytest.mark.parametrize(
    ("output", "frame"), [("f.png", "f_{:04}.png"), ("f%d+.png", "f{}+.png"), ("{name}##.png", "rig{:02}.png")]
)
def test_a_shorter_series_leaves_no_tail(series, output, frame):
    series(output, 6)
    Path(frame.format(5)).unlink()
    assert series(output, 1).status == 0
    assert names() == [frame.format(number) for number in range(3)]


def test_only_the_series_own_unread_frames_are_removed(rigscope, series, wearing, ours):
    series("f##.png", 3)
    series("f0##.png", 1)
    picture("f04.png"), ours("f05.png"), shutil.copy("f03.png", "f0003.png")
    assert rigscope("render", wearing("b.gltf", "f06.png"), "-o", "f##.png", "--fps", 1, *SMALL).status == 0
    assert set(names()) == {f"f{n}.png" for n in ("00", "01", "02", "04", "05", "06", "000", "001", "002", "0003")}


def test_a_series_goes_on_past_a_file_that_is_not_its_own(series):
    before = picture("f01.png")
    assert "f01.png is kept" in series("f##.png", 1).error()
    assert (Path("f01.png").read_bytes(), names()) == (before, ["f00.png", "f01.png", "f02.png"])
    assert series("f##.png", 1, "--overwrite").status == 0
    assert Image.open("f01.png").size == (16, 16)


@pytest.mark.parametrize("output", ["f##.png", "f.gif"])
def test_a_draft_lies_in_its_files_own_folder(series, monkeypatch, tmp_path, output):
    """On Windows a file takes its permissions from the folder that it is made in, and keeps them when moved."""
    moves, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda draft, target: moves.append(draft) or replace(draft, target))
    series(output, 1)
    assert {draft.resolve().parent for draft in moves} == {tmp_path.resolve()}


def test_files_are_told_apart_on_a_drive_that_numbers_none(rigscope, gltf, monkeypatch):
    def unnumbered(path, **options):
        status = os.stat(path, **options)  # noqa: PTH116
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ino": 0})

    model = gltf("rig.glb")
    Path("out.glb").write_text("an earlier export")
    monkeypatch.setattr(Path, "stat", unnumbered)
    assert rigscope("export", model, "-o", "out.glb").status == 0
    assert "never overwritten" in rigscope("export", model, "-o", "rig.glb").error()
