"""What to do about each finding. The manual's table is the one copy, and ships with the package."""

import re
from functools import cache

from viewer.resources.bundled import bundled

_ROW = re.compile(r"(?m)^\| `([a-z0-9-]+)` \|.*\| (.+) \|$")


def advice_for(code: str) -> str:
    return _table().get(code, "")


def known_codes() -> list[str]:
    return list(_table())


@cache
def _table() -> dict[str, str]:
    page = (bundled("docs") / "findings.md").read_text("utf-8")
    return {code: advice.replace("`", "") for code, advice in _ROW.findall(page)}
