"""The window's tools: a folder each, whose `tool.py` offers a `Tool` called `TOOL`."""

# A row per folder. Menu rows, tabs, overlays, frame tasks and Escape all go in this order.
TOOLS: tuple[str, ...] = (
    "files",
    "export",
    "entries",
    "view",
    "clips",
    "timeline",
    "curves",
    "motion",
    "inspect",
    "outliner",
    "morphs",
    "expressions",
    "findings",
    "review",
    "retarget",
    "mixing",
    "objects",
    "weights",
    "posing",
    "sway",
    "skeleton",
    "instancing",
    "window",
    "compare",
)
