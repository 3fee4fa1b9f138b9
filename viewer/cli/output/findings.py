"""Findings, as the commands print them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from viewer.cli.output import terminal
from viewer.review.findings import PLACES_SHOWN, heading, place_lines, times

if TYPE_CHECKING:
    from viewer.model import Finding, RenderModel, Report


def lines(report: Report) -> Iterator[str]:
    yield ""
    yield "Findings" if report.findings else "No findings."
    for finding in report.findings:
        yield f"  {heading(finding)}"
        # Whoever traces a missing part needs every file and every skin.
        whole = finding.code.endswith("-missing") or finding.code.startswith("skin-")
        yield from (f"    {line}" for line in place_lines(finding, None if whole else PLACES_SHOWN))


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


def line(finding: Finding) -> str:
    return ": ".join(filter(None, (finding.code, finding.where, finding.message))) + times(finding)


def note_each(findings: Iterable[Finding]) -> None:
    for finding in findings:
        terminal.note(line(finding))


def note_faults(models: Iterable[RenderModel], done: str) -> None:
    """A grey texture or a lost part should not pass unexplained."""
    found = (finding for model in models for finding in model.report.findings)
    if codes := dict.fromkeys(finding.code for finding in found if finding.severity != "info"):
        terminal.note(f"{done} despite {', '.join(codes)}; `rigscope report` has the details")
