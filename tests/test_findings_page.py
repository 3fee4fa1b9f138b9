import runpy
from pathlib import Path

from viewer.model.codes import CODES

SCRIPT = runpy.run_path(str(Path(__file__).parent.parent / "scripts/make_findings_page.py"))


def test_the_page_is_current():
    page = SCRIPT["PAGE"].read_text("utf-8")
    assert page == SCRIPT["rewritten"](page), "run scripts/make_findings_page.py"
    assert page.count("\n| `") == len(CODES)
