"""Absolute paths that an author's tools left in a model's names and extras, which an export must not pass on."""

import re
from typing import Any

from viewer.model import Report

_STEPS = r"(?:[^\\/:\n\"]*[\\/])*"
_FOLDERS = re.compile(
    # From a file: URI, a drive, a share, or a folder at the top of a Unix disk, anywhere in a text.
    rf"(?<![\w:/\\.-])(?:file:/+(?:[A-Za-z]:)?|[A-Za-z]:[\\/]|\\\\(?=\w)|/(?:home|Users|Volumes|mnt|media|tmp|var)/){_STEPS}"
    # From any other root only if it ends as a file's name does: /root/hips is as likely to be a node.
    rf"|^/{_STEPS}(?=[^\\/]+\.[A-Za-z]\w{{1,4}}$)"
)


def without_local_paths(value: Any, report: Report) -> Any:
    """A copy of glTF JSON in which each absolute path is cut down to its last part, as a declared loss."""
    if isinstance(value, dict):
        return {key: item if key == "pointer" else without_local_paths(item, report) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_local_paths(item, report) for item in value]
    if isinstance(value, str) and (shorter := _FOLDERS.sub("", value)) != value:
        report.add("export-path-shortened", shorter, "held an absolute path, whose folders are left out")
        return shorter
    return value
