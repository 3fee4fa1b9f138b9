"""Every finding code, declared once in the module of its topic or game.

After changing one, run `scripts/make_findings_page.py`, which writes the manual's tables.
"""

from viewer.model.codes import clips, doomsday, export, files, idtech, materials, meshes, nwn, rig, usd, xna
from viewer.model.codes.code import SEVERITIES, Code, Severity

__all__ = ["CODES", "SEVERITIES", "TOPICS", "Code", "Severity", "declared"]

TOPICS = tuple(
    module.TOPIC for module in (files, meshes, rig, materials, clips, export, doomsday, idtech, nwn, usd, xna)
)
CODES: dict[str, Code] = {code.name: code for topic in TOPICS for code in topic.codes}


def declared(name: str) -> Code:
    if name not in CODES:
        # Not a `LookupError` or `ValueError`, which a loader may take for damage in the file.
        raise AssertionError(f"the finding code {name!r} is not declared in viewer/model/codes")
    return CODES[name]
