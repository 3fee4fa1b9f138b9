"""No output holds an absolute path that the user did not type, nor a picture that the model may not read."""

import json
import struct
import zipfile
from pathlib import Path

import pytest

import viewer
from tests.loading.test_outside_files import GREEN, aurora, colours, ded, filmbox, gltf, md3, md5mesh, obj
from tests.support.gltf import triangle
from tests.support.quake import write

INSTALL = Path(viewer.__file__).parents[1]
AUTHORS = "C:\\Users\\somebody\\art"


@pytest.fixture
def assets(tmp_path, monkeypatch):
    """Models that find, substitute, miss and are refused files, in each kind of place."""
    home, work = tmp_path / "home", tmp_path / "work"
    write(tmp_path, {"work/private/photo.png": GREEN, "home/saved/kept.png": GREEN, "home/nwn/override/x.tga": GREEN})
    write(tmp_path, {"home/nwn/chitin.key": b"KEY V1  ", "home/saved/broken.pk3": b"PK\3\4"})
    settings = {"version": 1, "files": {"search_paths": [str(home / "saved")]}}
    write(home, {"settings.json": json.dumps(settings)})
    for name, folder in {"HOME": "", "USERPROFILE": "", "RIGSCOPE_CONFIG_DIR": "", "NWN_ROOT": "nwn"}.items():
        monkeypatch.setenv(name, str(home / folder))
    models = {
        "outside": gltf((work / "private/photo.png").as_posix()),
        "author": filmbox(f"{AUTHORS}\\skin.png") | {"skin.png": GREEN},
        "saved": obj("kept.png"),
        "unreadable": gltf("bad.png") | {"bad.png": b"version https://git-lfs"},
        "game/models/imp": md3("art/a.tga") | {"../../art/a.png": GREEN},
        "game/models/arm": md5mesh("gone") | {"../../materials/bad.mtr": "a {"},
        "pack/Defs": ded("gone.png"),
        "nwn": aurora("x"),
        "lost": {"m.gltf": triangle().text("../../private/photo.png")},
    }
    paths = [write(work / "assets" / folder, files).relative_to(work) for folder, files in models.items()]
    with zipfile.ZipFile(work / "assets/packed.zip", "w") as archive:
        archive.writestr("in/m.glb", gltf("gone.png")["m.glb"])
    (work / "assets/linked.fbx").symlink_to(work / "assets/author/m.fbx")
    monkeypatch.chdir(work)
    return [*paths, Path("assets/packed.zip"), Path("assets/linked.fbx")]


def assert_no_local_path(result, tmp_path):
    written = [path.read_bytes().decode("latin-1") for path in Path().glob("out*/**/*.*")]
    assert result.out or result.err or written
    assert "unexpected" not in result.err
    assert "usage:" not in result.err
    for text in (result.out, result.err, *written):
        plain = text.replace("\\\\", "/").replace("\\", "/")
        for secret in (tmp_path.as_posix(), INSTALL.as_posix(), "Users/somebody"):
            assert secret not in plain, plain[max(plain.index(secret) - 200, 0) :][:400]


@pytest.mark.parametrize(
    "words",
    [
        "report {}",
        "report {} --json",
        "tree {} --json",
        "entries {} --json",
        "check {}",
        "diff {} assets/author/m.fbx",
        "diff {} assets/saved/m.obj --json",
        "export {} -o out/m.glb --json",
        "render {} -o out/m.png --resolution 16,16",
    ],
)
def test_a_command_on_one_model(rigscope, assets, tmp_path, words):
    Path("out").mkdir()
    for path in assets:
        assert_no_local_path(rigscope(*words.format(path).split()), tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        "check assets --json --jobs 1",
        "check assets --html out/page.html --jobs 2",
        "export assets -o out --json --jobs 1",
        "render assets -o out --resolution 16,16 --jobs 1",
        "report assets/pack/Defs/m.ded --definitions --json",
        "report nosuchname",
        "combine assets/author/m.fbx -o out/m.glb",
        "assets/saved/m.obj",
        "",
    ],
)
def test_other_commands(rigscope, assets, tmp_path, words):
    Path("out").mkdir()
    assert_no_local_path(rigscope(*words.split()), tmp_path)


def test_places_are_named_as_typed_or_from_the_working_folder_or_home(rigscope, assets, tmp_path):
    def origin(path):
        materials = json.loads(rigscope("report", path, "--json").out)["materials"]
        return next(Path(texture["origin"]) for material in materials for texture in material["textures"].values())

    assert origin("assets/author/m.fbx") == Path("assets/author/skin.png")
    assert origin("assets/game/models/imp/m.md3") == Path("assets/game/art/a.png")
    assert origin("assets/saved/m.obj") == Path("~/saved/kept.png")
    assert origin(tmp_path / "work/assets/author/m.fbx") == tmp_path / "work/assets/author/skin.png"
    assert "the folder private" in rigscope("report", "assets/outside/m.glb").out


def test_an_authors_paths_in_names_and_extras_stay_out_of_an_export(rigscope):
    document = triangle()
    kept = {"licence": "https://example.invalid/home/a/b.html", "prim": "/root/hips"}
    extras = {"source": f"made from {AUTHORS}\\a.blend", "uri": "file:///srv/somebody/b.png", "c": "/srv/x/c.ma"}
    document.add("nodes", name="/home/somebody/chair", mesh=0, extras=extras | kept)
    Path("m.glb").write_bytes(document.glb())
    result = rigscope("export", "m.glb", "-o", "out.glb", "--json")
    data = Path("out.glb").read_bytes()
    nodes = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]
    [chair] = [node for node in nodes if node.get("name") == "chair"]
    assert chair["extras"] == {"source": "made from a.blend", "uri": "b.png", "c": "c.ma"} | kept
    assert "export-path-shortened" in [loss["code"] for loss in json.loads(result.out)["losses"]]


def test_a_batchs_folder_may_be_read_by_its_models(rigscope, tmp_path):
    write(tmp_path / "assets/props", gltf("../shared/a.png") | {"../shared/a.png": GREEN})
    rigscope("export", "assets", "-o", "whole")
    rigscope("export", "assets/props", "-o", "part")
    assert GREEN in colours(viewer.load("whole/props/m.glb"))
    assert GREEN not in colours(viewer.load("part/m.glb"))
    assert "file-outside" not in rigscope("check", "assets").out
    checked = rigscope("check", "assets/props").out
    assert "file-outside" in checked
    assert "texture-missing" not in checked
