"""Finding codes are declared once, and findings and errors carry their remedy."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import viewer
from viewer.model import ModelError, Report
from viewer.model.codes import CODES, TOPICS
from viewer.resources.locations import Folder
from viewer.resources.resolver import Resolver


def test_each_code_is_declared_once_under_a_title_of_its_own():
    codes = [code for topic in TOPICS for code in topic.codes]
    assert len({code.name for code in codes}) == len({code.title for code in codes}) == len(codes)


def test_declarations_are_fit_for_the_window_and_the_manual():
    for code in CODES.values():
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", code.name)
        assert re.fullmatch(r"[A-Z][^.`]{4,38}", code.title), code.name
        assert code.meaning.endswith("."), code.name
        assert code.advice, code.name
        assert "|" not in code.meaning + code.advice, code.name
        assert code.remedy or not re.search("--search|Locate|Allow", code.advice + code.window_advice), code.name


def test_a_finding_takes_its_words_and_severity_from_the_declaration():
    report = Report()
    report.add("texture-missing", "skin", "not found")
    (finding,) = report.findings
    assert (finding.severity, finding.title, finding.remedy) == ("warning", "Texture not found", "locate")
    assert finding.advice == "Name its folder with --search."
    assert finding.window_advice == "Click Locate, and pick the image."


@pytest.mark.parametrize("severity", [None, "info"])
def test_an_undeclared_code_fails_at_once(severity):
    with pytest.raises(AssertionError, match="'foot-slid' is not declared"):
        Report().add("foot-slid", "", "", severity=severity)


@pytest.mark.parametrize("kind", ["mesh", "camera", "light", "emitter"])
def test_a_node_that_places_what_is_not_there_is_a_finding(kind):
    builder = viewer.ModelBuilder()
    builder.add_node("root", **{kind: 3})
    assert f"{kind}-missing" in [finding.code for finding in builder.build().report.findings]


def test_errors_carry_their_remedy_even_between_processes(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "outside.bin").write_bytes(b"")
    resolver = Resolver([Folder(tmp_path / "model")], Report())
    for name, expected in {"absent.bin": ("locate", None), "../outside.bin": ("allow", tmp_path.resolve())}.items():
        with pytest.raises(ModelError) as caught:
            resolver.read(name, "buffer 0")
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.remedy, error.folder) == expected


def test_a_gltf_file_without_its_buffer_can_be_mended_by_locating_it(tmp_path):
    path = tmp_path / "hero.gltf"
    path.write_text(
        '{"asset": {"version": "2.0"}, "buffers": [{"uri": "hero.bin", "byteLength": 36}],'
        '"bufferViews": [{"buffer": 0, "byteLength": 36}],'
        '"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],'
        '"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}]}'
    )
    with pytest.raises(ModelError) as caught:
        viewer.load(path)
    assert caught.value.remedy == "locate"


def test_codes_written_out_in_a_call_are_declared():
    """So that a slip on a path that no other test takes is not first met by a user."""
    reporter = r"(report\.add|Finding\.at|\.miss)"
    texts = (path.read_text("utf-8") for path in Path(viewer.__file__).parent.rglob("*.py"))
    trees = (ast.parse(text) for text in texts if re.search(reporter, text))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
    reporting = (call for call in calls if re.search(reporter + "$", ast.unparse(call.func)))
    written = {call.args[0].value for call in reporting if isinstance(call.args[0], ast.Constant)}
    assert "part-dropped" in written
    assert written - set(CODES) == set()
