"""The models of the folders or the archive that the user last opened, which the browser shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.batch.jobs import Job


@dataclass(frozen=True, eq=False)
class Listing:
    paths: tuple[Path, ...] = ()  # as opened
    jobs: tuple[Job, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # the display names of those entries that have one

    @property
    def name(self) -> str:
        first = self.paths[0].name or str(self.paths[0])
        return first if len(self.paths) == 1 else f"{first} and {len(self.paths) - 1:,} more"
