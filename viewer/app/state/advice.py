"""Rewords the advice in a message for the window. Loaders word it for the command line, and know nothing of menus."""

import re

_SEARCH_PATHS = "File > Search paths"
_PLACES = "(?:--search|--module|NWN_ROOT)"
# Whole phrases, so that a name which happens to look like an option stays as it is.
_REWORDINGS = (
    (rf"\bname (it|its folder|the [\w' ,]{{1,50}}?,?) with {_PLACES}(?: or {_PLACES})?", rf"add \1 to {_SEARCH_PATHS}"),
    ("allow its own with --search", f"add its own to {_SEARCH_PATHS}"),
    ("to inherit from it, use --search", f"to inherit from it, add its folder to {_SEARCH_PATHS}"),
    ("to allow it, give --search the folder", "to read it, allow the folder"),
    ("pick (one|another) with --entry", r"pick \1 from the list at the top left"),
    ("give another with --encoding", "pick another under File > Text encoding"),
    (", or list the records with `rigscope report --definitions`", ""),
)


def for_window(message: str) -> str:
    """With a menu or a list in place of each option that has one."""
    if "--" in message:
        for phrase, reworded in _REWORDINGS:
            message = re.sub(phrase, reworded, message)
    return message
