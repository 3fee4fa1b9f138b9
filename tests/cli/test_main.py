import sys
import tomllib
from pathlib import Path

import pytest

from viewer import app, loading

COMMANDS = [[], ["tree"], ["report"], ["render", "-o", "out.png"]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("content", [None, b"", b"glTF\2\0\0\0\xff\0\0\0", b"\x89PNG\r\n\x1a\n" + bytes(64)])
def test_a_bad_file_gets_one_line(rigscope, monkeypatch, command, content):
    if content is not None:
        Path("bad.glb").write_bytes(content)

    def refuse(*paths, **options):
        assert content is not None, "a missing file opens no window"
        raise app.NoDisplayError

    monkeypatch.setattr(app, "run", refuse)
    result = rigscope(*command, "bad.glb")
    assert "bad.glb" in result.error()
    assert result.out == ""


def test_a_missing_buffer_is_named(rigscope, gltf):
    assert "lost.bin" in rigscope("report", gltf(buffers=[{"uri": "lost.bin", "byteLength": 324}])).error()


@pytest.mark.parametrize("words", [["tree"], ["report", "a", "b"], ["render", "a"], ["--vers"]])
def test_usage_errors(rigscope, words):
    result = rigscope(*words)
    assert result.status == 2
    assert result.err.startswith("usage: rigscope")


def test_version_is_the_package_s(rigscope):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert rigscope("--version") == (0, f"rigscope {project['version']}\n", "")


def test_help_lists_the_commands(rigscope):
    assert all(f"\n  {name} " in rigscope("--help").out for name in ("tree", "report", "render"))


def fail_with(monkeypatch, error):
    def load(*paths, **options):
        raise error

    monkeypatch.setattr(loading, "load", load)


def test_ctrl_c_ends_quietly(rigscope, monkeypatch):
    fail_with(monkeypatch, KeyboardInterrupt())
    assert rigscope("tree", "a.glb") == (130, "", "")


def test_a_bug_shows_its_traceback_only_on_request(rigscope, monkeypatch):
    fail_with(monkeypatch, ZeroDivisionError("two\nlines"))
    status, _, message = rigscope("tree", "a.glb")
    assert (status, message.count("\n")) == (1, 1)
    assert "RIGSCOPE_DEBUG" in message
    monkeypatch.setenv("RIGSCOPE_DEBUG", "1")
    assert "Traceback" in rigscope("tree", "a.glb").err


def test_a_broken_install_gets_one_line(spawn, finish, gltf):
    code = "import sys; sys.modules['numpy'] = None; from viewer.cli import main; sys.exit(main())"
    message = finish(spawn("tree", gltf(), python=("-c", code))).error()
    assert "numpy" in message
    assert "reinstall" in message


def test_piped_output_is_utf8_in_any_locale(spawn, finish, skeleton):
    path = skeleton([{"name": "épaule", "children": [1]}, {"name": "左腕"}])
    assert finish(spawn("tree", path, PYTHONIOENCODING="cp1252")).out == "épaule\n└─ 左腕\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("nodes", [1, 2000])
def test_a_closed_pipe_ends_quietly(spawn, skeleton, nodes):
    with spawn("tree", skeleton([{"name": "a bone with a long name"}] * nodes)) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported(spawn, finish, gltf):
    with Path("/dev/full").open("w") as full:
        assert "cannot write to standard output" in finish(spawn("report", gltf(), stdout=full)).error()


def test_a_usage_error_is_not_buried_under_every_option(rigscope):
    usage, error = rigscope("render", "a.glb").err.splitlines()
    assert usage == "usage: rigscope render [options] MODEL -o FILE"
    assert "-o/--output" in error


@pytest.mark.parametrize(("word", "meant"), [("chekc", "check"), ("Export", "export"), ("help", "--help")])
def test_a_mistyped_command_is_answered_with_the_right_one(rigscope, gltf, word, meant):
    assert f"did you mean `rigscope {meant}`?" in rigscope(word, gltf()).error()


def test_a_model_may_be_named_almost_like_a_command(rigscope, gltf, monkeypatch):
    monkeypatch.setattr(app, "run", lambda paths, **options: 0)
    gltf("trees")
    assert rigscope("trees") == (0, "", "")
