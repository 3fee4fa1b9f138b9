"""docs/findings.md lists the codes in the source, and no others."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
CODE = r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+"
REPORTERS = {"error", "warn", "info", "_drop"}
# Codes that reach a report by way of a table or an argument are told by their ending.
ENDINGS = ("-ignored", "-approximated", "-repaired", "-dropped")


def test_every_code_has_a_row_and_every_row_a_code():
    nodes = [node for path in (ROOT / "viewer").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in REPORTERS]
    literals = codes_among(nodes)
    reported = codes_among(call.args[0] for call in calls if len(call.args) > 1)
    reported |= {literal for literal in literals if literal.endswith(ENDINGS)}
    rows = set(re.findall(rf"(?m)^\| `({CODE})` \|", (ROOT / "docs/findings.md").read_text("utf-8")))
    assert "part-dropped" in reported
    assert reported - rows == set()
    assert rows - literals == set()


def codes_among(nodes):
    return {str(node.value) for node in nodes if isinstance(node, ast.Constant) and re.fullmatch(CODE, str(node.value))}
