import subprocess
import sys
from importlib import import_module

import pytest

from tests.support.quake import write
from viewer import ModelError, entries
from viewer.formats.contract import BodyParts, Dialect, Loader, NameLookup
from viewer.loading.registry import FORMATS, identify
from viewer.resources.locations import file_at
from viewer.scene.workspace import Workspace, write_workspace

LONG = '{"name": "' + "x" * 5000 + '", '


def kind(folder, name, text):
    return identify(file_at(write(folder, {name: text}))).name


@pytest.mark.parametrize(
    ("mark", "text", "name"),
    [
        ("#", "Model { }", "DED"),
        ("#", "newmodel a", "NWN ASCII MDL"),
        ("//", "entityDef a { }", "id Tech 4 definitions"),
        ("//", "MD5Version 10", "MD5"),
    ],
)
def test_a_long_opening_comment_is_read_past(tmp_path, mark, text, name):
    assert kind(tmp_path, "a.txt", f"{mark} the licence\n" * 1000 + text) == name


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("a.gltf", LONG + '"cnjVersion": 1}', "CNJ"),
        ("a.cnj", LONG + '"asset": {}}', "glTF"),
        ("a.CNJ", "{}", "CNJ"),
        ("a.json", "{}", "glTF"),
        ("a.ded", "model a {\nState {", "DED"),
        ("a.def", "model a {\nState {", "id Tech 4 definitions"),
    ],
)
def test_content_decides_and_the_extension_breaks_ties(tmp_path, file, text, name):
    assert kind(tmp_path, file, text) == name


def test_a_workspace_is_not_taken_for_gltf(tmp_path):
    write_workspace(Workspace(), tmp_path / "a.rigscope")
    with pytest.raises(ModelError, match="a workspace, not a model"):
        entries(tmp_path / "a.rigscope")


def test_an_extension_alone_is_not_enough(tmp_path):
    with pytest.raises(ModelError, match="known format"):
        kind(tmp_path, "a.ded", "prose " * 2000)


@pytest.mark.parametrize("text", ["model a /* b */ // c\n{", 'skin s { "x/*" } model "a" {', "/* b */ entityDef a {"])
def test_a_declaration_is_seen_between_comments(tmp_path, text):
    assert kind(tmp_path, "a.txt", text) == "id Tech 4 definitions"


def test_a_declaration_inside_a_comment_is_none(tmp_path):
    with pytest.raises(ModelError, match="known format"):
        kind(tmp_path, "a.txt", "model a /*\n" * 1000 + "model b {")


@pytest.mark.parametrize("row", FORMATS, ids=lambda row: row.name)
def test_every_format_keeps_the_whole_contract(row):
    assert callable(row.loader().load)


@pytest.mark.parametrize(
    ("option", "interface"), [("package", Loader), ("parts", BodyParts), ("names", NameLookup), ("dialect", Dialect)]
)
def test_each_module_that_a_row_names_has_its_interface(option, interface):
    modules = {getattr(row, option) for row in FORMATS} - {None}
    functions = {name for name in vars(interface) if not name.startswith("_")}
    assert modules
    for module in modules:
        assert functions <= set(vars(import_module(f"viewer.formats.{module}"))), module


def test_an_ordinary_obj_file_imports_no_game_loader(tmp_path):
    path = write(tmp_path, {"a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n"})
    script = (
        "import sys; from viewer.loading import is_native_part, load;"
        "assert not is_native_part(load(sys.argv[1]), 'pmh0_head001.mdl');"
        "assert not {f'viewer.formats.{name}' for name in ('idtech.props', 'xna', 'nwn')} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)
