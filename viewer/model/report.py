"""What loading noticed: counters, and findings grouped by code."""

import threading
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

# error: something was left out of the model. warning: it was repaired or stood in for. info: worth knowing.
Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

PLACES_KEPT = 100


class Place(NamedTuple):
    where: str
    message: str


@dataclass(frozen=True)
class Finding:
    """Every occurrence of one code. `where` and `message` are those of the first."""

    code: str
    severity: Severity
    where: str
    message: str
    count: int
    places: tuple[Place, ...]


class Report:
    """Images and some clips are checked on first use, from any thread, so a report can grow after loading."""

    def __init__(self) -> None:
        self._findings: dict[str, Finding] = {}
        self._counters: dict[str, int] = {}
        self._lock = threading.Lock()

    @property
    def findings(self) -> list[Finding]:
        """Most severe first."""
        with self._lock:
            return sorted(self._findings.values(), key=lambda finding: SEVERITIES.index(finding.severity))

    @property
    def counters(self) -> dict[str, int]:
        with self._lock:
            return dict(self._counters)

    def copy(self) -> "Report":
        twin = Report()
        with self._lock:
            twin._findings, twin._counters = dict(self._findings), dict(self._counters)
        return twin

    def count(self, counter: str, amount: int = 1) -> None:
        with self._lock:
            self._counters[counter] = self._counters.get(counter, 0) + amount

    def error(self, code: str, where: str, message: str) -> None:
        self._add("error", code, Place(where, message))

    def warn(self, code: str, where: str, message: str) -> None:
        self._add("warning", code, Place(where, message))

    def info(self, code: str, where: str, message: str) -> None:
        self._add("info", code, Place(where, message))

    def _add(self, severity: Severity, code: str, place: Place) -> None:
        with self._lock:
            known = self._findings.get(code)
            if known is None:
                self._findings[code] = Finding(code, severity, *place, count=1, places=(place,))
            elif place not in known.places:
                self._findings[code] = replace(
                    known,
                    severity=min(known.severity, severity, key=SEVERITIES.index),
                    count=known.count + 1,
                    places=(*known.places, place)[:PLACES_KEPT],
                )
