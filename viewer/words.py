"""Wording that findings, commands and the window share."""

import re

# A drive, a share, a file: URI or a home folder; or a way from the top of a disk, or up to it, to people's files.
_ABSOLUTE = re.compile(r"[A-Za-z]:[\\/]|[\\/]|file:|~[\\/]|(\.\.[\\/]+)+(Users|home|Documents and Settings)[\\/]", re.I)


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 joint" or "1,200 joints". `many` is for a plural that takes more than an s."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def without_root(path: str) -> str:
    """A path that a model names, or only its last part if it is absolute: the rest describes somebody's computer."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1] if _ABSOLUTE.match(path) else path
