"""The other version of the open model, which shows as a ghost."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.analysis.diff import Diff
    from viewer.app.state.document import Document


@dataclass
class Comparison:
    wanted: Path | None = None  # chosen, and not yet being read
    file: Document | None = None
    with_previous: bool = False  # in place of a file, whatever the latest reload replaced
    ghost: bool = True
    other: Document | None = None  # the old side of `result`; the open document is the new side
    result: Diff | None = None  # None while it is being worked out
