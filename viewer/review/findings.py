"""What `check` found in each file, as the records behind its text, its JSON and its page."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from viewer.review import pages
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.analysis.checks.clips import ClipSummary
    from viewer.model import Finding

THUMBNAIL = 160  # CSS pixels
PLACES_SHOWN = 5
CLIP_HEADINGS = ("clip", "file", "frames", "rate", "root travel", "loop error", "unmatched", "findings")


@dataclass(frozen=True)
class CheckedFile:
    file: str
    entry: str | None
    format: str | None  # None if it could not be read
    findings: Sequence[Finding]
    node_names: dict[int, str]  # of those that the findings point at
    clip_names: dict[int, str]
    clips: Sequence[ClipSummary] | None = None
    thumbnail: str | None = None  # a WebP picture in base 64

    @property
    def title(self) -> str:
        return ":".join(filter(None, (self.file, self.entry)))

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "info"]

    @property
    def clip_rows(self) -> list[tuple[str, ...]]:
        return [
            (
                clip.name,
                clip.file or "-",
                f"{clip.frames:,}",
                f"{clip.fps:g}",
                f"{clip.root_travel:.4g}" if math.isfinite(clip.root_travel) else "-",
                "-" if clip.loop_error is None or not math.isfinite(clip.loop_error) else f"{clip.loop_error:.1f}°",
                str(len(clip.unmatched_bones)),
                ", ".join(clip.findings) or "-",
            )
            for clip in self.clips or ()
        ]


def times(finding: Finding) -> str:
    return f" ({finding.count:,} times)" if finding.count > 1 else ""


def heading(finding: Finding) -> str:
    return f"{finding.severity}: {finding.code}{times(finding)}"


def place_lines(finding: Finding, most: int | None = PLACES_SHOWN) -> list[str]:
    """A line for each place, and one for the rest."""
    lines = [": ".join(filter(None, (place.where, place.message))) for place in finding.places[:most]]
    return lines + [f"and {finding.count - len(lines):,} more"] * (finding.count > len(lines))


def summary(files: Sequence[CheckedFile]) -> str:
    tally = Counter(finding.severity for file in files for finding in file.findings)
    faulty = sum(bool(file.faults) for file in files)
    unread = sum(file.format is None for file in files)
    text = f"{counted(len(files), 'file')}: {counted(tally['error'], 'error')}, {counted(tally['warning'], 'warning')}"
    if faulty and len(files) > 1:
        text += f", in {faulty:,} of them"
    return text + (f"; {unread:,} could not be checked." if unread else ".")


def page(files: Sequence[CheckedFile]) -> str:
    """Files with errors come first, then those with warnings."""
    return pages.render(
        "findings.html",
        files=sorted(files, key=lambda file: (all(one.severity != "error" for one in file.faults), not file.faults)),
        summary=summary(files),
        heading=heading,
        place_lines=place_lines,
        clip_headings=CLIP_HEADINGS,
        thumbnail=THUMBNAIL,
    )
