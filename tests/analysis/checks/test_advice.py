import re

from viewer.analysis.checks.advice import advice_for
from viewer.resources.bundled import bundled


def test_every_code_in_the_manual_has_plain_advice():
    codes = re.findall(r"(?m)^\| `([\w-]+)`", (bundled("docs") / "findings.md").read_text("utf-8"))
    assert len(codes) > 100
    assert [code for code in codes if not advice_for(code)] == []
    assert advice_for("texture-missing") == "Name its folder with --search."
