"""Findings, as the commands print them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from viewer.cli.output import terminal

if TYPE_CHECKING:
    from viewer.model import Finding, Report

PLACES_SHOWN = 5


def heading(text: str, count: int) -> str:
    return text + (f" ({count:,} times)" if count > 1 else "")


def place_lines(places: Sequence[tuple[str, str]], count: int) -> Iterator[str]:
    """A line for each where and message, and one for the rest of `count`."""
    yield from (": ".join(filter(None, place)) for place in places)
    if count > len(places):
        yield f"and {count - len(places):,} more"


def lines(report: Report) -> Iterator[str]:
    yield ""
    yield "Findings" if report.findings else "No findings."
    for finding in report.findings:
        yield f"  {finding.severity}: {heading(finding.code, finding.count)}"
        # Whoever traces a missing part needs every file and every skin.
        whole = finding.code.endswith("-missing") or finding.code.startswith("skin-")
        shown = [(place.where, place.message) for place in finding.places[: None if whole else PLACES_SHOWN]]
        yield from (f"    {line}" for line in place_lines(shown, finding.count))


def records(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [
        {
            "code": finding.code,
            "severity": finding.severity,
            "where": finding.where,
            "message": finding.message,
            "count": finding.count,
            "places": [{"where": place.where, "message": place.message} for place in finding.places],
        }
        for finding in findings
    ]


def note_each(findings: Iterable[Finding]) -> None:
    for finding in findings:
        terminal.note(heading(": ".join(filter(None, (finding.code, finding.where, finding.message))), finding.count))


def note_faults(report: Report, done: str) -> None:
    """A grey texture or a lost part should not pass unexplained."""
    if codes := [finding.code for finding in report.findings if finding.severity != "info"]:
        terminal.note(f"{done} despite {', '.join(codes)}; `rigscope report` has the details")
