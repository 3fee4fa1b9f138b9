import json
from pathlib import Path

from viewer.loading.registry import EXTENSIONS


def test_lists_formats_and_archives(rigscope):
    result = rigscope("formats")
    rows = [line.split() for line in result.out.splitlines()]
    assert result.status == 0
    assert rows.index(["BVH", ".bvh"]) < rows.index(["Archives"]) < rows.index(["KEY", ".key"])


def test_json(rigscope):
    assert {"name": "PLY", "extensions": [".ply"]} in json.loads(rigscope("formats", "--json").out)["formats"]


def test_the_manuals_table_has_every_extension():
    manual = (Path(__file__).parents[3] / "docs" / "formats.md").read_text(encoding="utf-8")
    table = manual[manual.index("| format |") :].split("\n\n")[0]
    assert [extension for extension in EXTENSIONS if f"`{extension}`" not in table] == []
