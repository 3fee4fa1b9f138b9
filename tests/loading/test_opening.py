import subprocess
import sys

import pytest

from tests.support.gltf import arm, triangle
from viewer.loading import load, models_in
from viewer.model import ModelError


def refusal(path, **options):
    with pytest.raises(ModelError) as caught:
        load(path, **options)
    message = str(caught.value)
    assert str(path) in message
    assert "\n" not in message
    assert "; " in message  # the cause, then the remedy
    return message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04\n\x1b[2J", "a damaged ZIP archive"),
        (b'{"name": "package"}', "not glTF"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        (b"glTF\x02", "cut off"),
        (arm().glb()[:100], "cut off"),
        (arm().glb()[:-4], "cut off"),
        (arm().text()[:-40], "cut off"),
        (arm().text().replace(b'"nodes":', b'"nodes"'), "line 1, column"),
        (b'{"asset":' * 100_000, "too deeply"),
        (b"glTF\x01\0\0\0\x14\0\0\0", "glTF 1 is not supported"),
        (b'{"asset": {"version": "1.0"}, "nodes": {}}', "glTF 1.0 is not supported"),
        (b'{"asset": {"version": "2.1", "minVersion": "2.1"}}', "glTF 2.1 is not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, data, cause):
    (tmp_path / "model.glb").write_bytes(data)
    assert cause in refusal(tmp_path / "model.glb")


def test_a_missing_file_and_a_folder(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent.glb")
    assert "this is a folder" in refusal(tmp_path)


def test_a_file_past_the_limit_says_how_to_raise_it(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_FILE_BYTES", "100")
    assert "RIGSCOPE_MAX_FILE_BYTES" in refusal(arm().write(tmp_path / "arm.glb"))


def test_a_missing_buffer_is_found_through_a_search_path(tmp_path):
    path = arm().write(tmp_path / "model/arm.gltf", external=True)
    (tmp_path / "data").mkdir()
    path.with_suffix(".bin").rename(tmp_path / "data/arm.bin")
    assert "'arm.bin' was not found" in refusal(path)
    assert load(path, search_paths=[tmp_path / "data"]).triangle_count == 1
    assert load(path, search_paths=str(tmp_path / "data")).triangle_count == 1


def test_a_cut_off_buffer_is_named(tmp_path):
    path = arm().write(tmp_path / "arm.gltf", external=True)
    path.with_suffix(".bin").write_bytes(bytes(20))
    assert "'arm.bin' is cut off" in refusal(path)


def test_a_link_finds_the_companions_of_its_target(tmp_path):
    (tmp_path / "link.gltf").symlink_to(arm().write(tmp_path.with_name("linked") / "arm.gltf", external=True))
    assert load(tmp_path / "link.gltf").triangle_count == 1


def test_the_content_decides_the_format(tmp_path):
    (tmp_path / "Épée fine.gltf").write_bytes(triangle().glb())
    model = load(str(tmp_path / "Épée fine.gltf"))
    assert (model.name, model.format, model.triangle_count) == ("Épée fine", "GLB", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_by_a_windows_editor(tmp_path, encoding):
    text = "\r\n" + triangle().text().decode().replace(", ", ",\r\n").replace("triangle", "épaule")
    (tmp_path / "model.gltf").write_bytes(text.encode(encoding))
    assert load(tmp_path / "model.gltf").nodes[0].name == "épaule"


def test_a_format_is_imported_only_when_met_and_pillow_only_for_pixels(tmp_path):
    script = (
        "import sys; from viewer.loading import load; assert 'viewer.formats.gltf' not in sys.modules;"
        "load(sys.argv[1]); assert not {'PIL', 'moderngl'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, arm().write(tmp_path / "arm.glb")], check=True)


def test_a_folder_lists_its_models_in_natural_order(tmp_path):
    for name in ("walk10.glb", "Walk2.GLTF", "walk.glb", "3.glb", "walk2.bin", "._walk.glb"):
        (tmp_path / name).touch()
    (tmp_path / "folder.glb").mkdir()
    assert [path.name for path in models_in(tmp_path)] == ["3.glb", "walk.glb", "Walk2.GLTF", "walk10.glb"]
    with pytest.raises(ModelError, match="absent"):
        models_in(tmp_path / "absent")
