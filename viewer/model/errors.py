"""The errors a caller is meant to catch."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

# What a front end can offer to mend an error or a finding.
# locate: ask where a file is, and search there too. allow: make a given folder, which holds the file, a search path.
Remedy = Literal["locate", "allow"]

NO_MEMORY = "needs more memory than is free; close other programs, or export less of it"


class ModelError(Exception):
    """A file cannot be shown. Says which file, where in it, and what was expected."""

    def __init__(
        self, message: str, *, file: str = "", where: str = "", remedy: Remedy | None = None, folder: Path | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.where = where
        self.remedy = remedy
        self.folder = folder  # the one to allow

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.where, self.message) if part)


class NotAModel(ModelError):
    """A sound file with a model's extension holds something else, such as a texture. A batch passes over it."""


class PastLimit(ModelError):
    """The file may be sound, but is larger than a limit allows."""


class UnknownNameError(KeyError):
    """A name matches nothing. The message gives the nearest ones."""

    def __str__(self) -> str:
        return str(self.args[0])


def unknown_name(kind: str, name: Any, known: Iterable[str]) -> str:
    """A sentence saying that there is no `kind` called `name`, and what comes closest."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    if not by_folded:
        return f"no {kind} is named {name!r}; there are none"
    nearest = get_close_matches(str(name).casefold(), by_folded, n=3, cutoff=0)
    return f"no {kind} is named {name!r}; nearest: " + ", ".join(repr(by_folded[n]) for n in nearest)
