"""What the window says is for an artist: a button or a menu row in place of an option, a call or a variable."""

import ast
import re
from pathlib import Path

import pytest

import viewer
from viewer.app.shell import menus
from viewer.app.shell.commands import MENUS
from viewer.app.state.advice import for_window
from viewer.app.state.banner import Banner
from viewer.app.state.state import State
from viewer.editing.repairs import REPAIRS
from viewer.model import Finding, ModelError
from viewer.model.codes import CODES
from viewer.model.report import Place

PACKAGE = Path(viewer.__file__).parent
FOR_PROGRAMMERS = re.compile(r"--[a-z]|\b(RIGSCOPE|NWN)_[A-Z]|\bviewer\.\w|\w\(\)|\b[a-z_]+=(\W|$)|`rigscope [a-z]")
# The window has nothing that does these jobs.
NO_BUTTON = ("pip install --force-reinstall", "rigscope review --only")


def advice_of(code):
    return Finding.at(code, [Place("", "")]).window_advice


def messages():
    """Every sentence in the source that the window might show, with a name where a value goes."""
    for path in PACKAGE.rglob("*.py"):
        source, module = path.read_text(encoding="utf-8"), path.relative_to(PACKAGE).as_posix()
        if module.startswith(("cli/", "model/codes/", "scene/command_line", "app/state/advice")) or not re.search(
            "--[a-z]|NWN_", source
        ):
            continue
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value


def test_every_code_has_a_plain_title_and_advice_that_names_its_button():
    for name, code in CODES.items():
        advice = advice_of(name)
        assert not FOR_PROGRAMMERS.search(f"{code.title} {advice}"), name
        assert name not in code.title.lower(), name
        assert not re.search("[_`]", code.title), name
        assert re.fullmatch(r"[A-Z][^`]*\.", advice), name
        assert ("Fix" in advice) == (name in REPAIRS), name
        assert ("Locate" in advice) == (code.remedy == "locate"), name
        assert ("Allow" in advice) == (code.remedy == "allow"), name


def test_no_message_names_an_option_where_the_window_has_a_way():
    sentences = [
        text for text in messages() if " " in text.strip() and "\n" not in text and FOR_PROGRAMMERS.search(text)
    ]
    assert len(sentences) > 20
    left = {text for text in map(for_window, sentences) if FOR_PROGRAMMERS.search(text)}
    assert {text for text in left if not any(job in text for job in NO_BUTTON)} == set()


def test_the_menu_rows_that_advice_names_are_there():
    texts = [*map(advice_of, CODES), *map(for_window, ["name it with --search", "give another with --encoding"])]
    named = {found for text in texts for found in re.findall(rf"\b({'|'.join(MENUS)}) > (\w+ \w+)", text)}
    assert {("File", "Search paths"), ("File", "Text encoding")} <= named
    for menu, label in named:
        assert any(row and row.label.startswith(label) for row in menus.rows_of(State(), menu)), label


def test_a_banner_rewords_a_failed_load_and_leaves_names_alone(tmp_path):
    (path := tmp_path / "--search.gltf").write_text(
        '{"asset": {"version": "2.0"}, "buffers": [{"uri": "hero.bin", "byteLength": 36}],'
        '"bufferViews": [{"buffer": 0, "byteLength": 36}],'
        '"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],'
        '"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}]}'
    )
    with pytest.raises(ModelError, match="with --search") as caught:
        viewer.load(path)
    text = Banner("error", str(caught.value)).text
    assert "--search.gltf" in text
    assert text.endswith("put it beside the model, or add its folder to File > Search paths")
