"""What loading noticed: counters, the files asked for, and findings grouped by code."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from viewer.model.codes import SEVERITIES, Severity, declared
from viewer.model.errors import Remedy
from viewer.model.lean_dataclass import dataclass

__all__ = ["SEVERITIES", "AskedFile", "Finding", "Place", "Report", "Severity"]

PLACES_KEPT = 100


class Place(NamedTuple):
    """One occurrence. Loading fills in the first two and the last two; the rig check adds the others that apply."""

    where: str
    message: str
    node: int | None = None  # in `RenderModel.nodes`
    part: int | None = None  # which primitive of the node's mesh
    clip: int | None = None  # in `RenderModel.clips`
    time: float | None = None  # seconds
    value: float | None = None  # what was measured
    vertices: tuple[int, ...] = ()  # rows of `ModelInstance.vertices(node)`
    folder: Path | None = None  # holds a file that may not be read until it is a search path
    missing: str = ""  # the name of the file that was not found


class AskedFile(NamedTuple):
    """A file that loading asked for."""

    name: str  # with its extension
    origin: str | None  # where it was found, for people to read; None if it is missing or may not be read
    asked_by: str  # a file, or a material or other part of one; empty for the file that was opened


@dataclass(frozen=True)
class Finding:
    """Every occurrence of one code. `where` and `message` are those of the first."""

    code: str
    severity: Severity
    where: str
    message: str
    count: int
    places: tuple[Place, ...]

    @classmethod
    def at(cls, code: str, places: Sequence[Place], severity: Severity | None = None) -> "Finding":
        """`places` must not be empty. `severity` is for the few codes whose own depends on the case."""
        usual, first = declared(code).severity, places[0]
        return cls(code, severity or usual, first.where, first.message, len(places), tuple(places[:PLACES_KEPT]))

    @property
    def title(self) -> str:
        return declared(self.code).title

    @property
    def advice(self) -> str:
        """What to do, as plain text."""
        return declared(self.code).advice.replace("`", "")

    @property
    def window_advice(self) -> str:
        """`advice`, naming buttons and menus in place of command-line options."""
        return declared(self.code).window_advice.replace("`", "") or self.advice

    @property
    def remedy(self) -> Remedy | None:
        return declared(self.code).remedy

    @property
    def folders(self) -> list[Path]:
        """Those that its places wait to be allowed, each once."""
        return list(dict.fromkeys(place.folder for place in self.places if place.folder))


class Report:
    """Images and some clips are checked on first use, from any thread, so a report can grow after loading."""

    def __init__(self) -> None:
        self._findings: dict[str, Finding] = {}
        self._counters: dict[str, int] = {}
        self._resources: dict[tuple[bool, str], AskedFile] = {}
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

    @property
    def resources(self) -> list[AskedFile]:
        """Each file once, in the order of asking, with the first who asked."""
        with self._lock:
            return list(self._resources.values())

    def note_resource(self, name: str, origin: str | None, asked_by: str, *, instead_of: str | None = None) -> None:
        """`instead_of` is an asker that only stood in for this one, so gives way to it."""
        key = (origin is None, origin or name.casefold())
        with self._lock:
            if key not in self._resources or self._resources[key].asked_by == instead_of:
                self._resources[key] = AskedFile(name, origin, asked_by)

    def include_resources(self, resources: Iterable[AskedFile], asked_by: str = "") -> None:
        """Those of another model, whose own file `asked_by` wanted: by default, this report's own file."""
        asked_by = asked_by or next((file.name for file in self.resources if not file.asked_by), "")
        for file in resources:
            self.note_resource(file.name, file.origin, file.asked_by or asked_by)

    def copy(self, without: Sequence[str] = ()) -> "Report":
        """`without` are codes to leave out."""
        twin = Report()
        with self._lock:
            twin._findings = {code: finding for code, finding in self._findings.items() if code not in without}
            twin._counters, twin._resources = dict(self._counters), dict(self._resources)
        return twin

    def count(self, counter: str, amount: int = 1) -> None:
        with self._lock:
            self._counters[counter] = self._counters.get(counter, 0) + amount

    def add(
        self,
        code: str,
        where: str,
        message: str,
        *,
        severity: Severity | None = None,
        folder: Path | None = None,
        missing: str = "",
    ) -> None:
        """`severity` is for the few codes whose own depends on the case."""
        self.include(Finding.at(code, [Place(where, message, folder=folder, missing=missing)], severity))

    def include(self, finding: Finding) -> None:
        """Its whole count is added, less the places that are known already."""
        with self._lock:
            known = self._findings.get(finding.code)
            places = [place for place in dict.fromkeys(finding.places) if known is None or place not in known.places]
            unkept = finding.count - len(finding.places)
            if known is None:
                self._findings[finding.code] = replace(finding, count=len(places) + unkept, places=tuple(places))
                return
            # With no new place it is the same finding, which may have grown since.
            count = known.count + len(places) + unkept if places else max(known.count, finding.count if unkept else 0)
            self._findings[finding.code] = replace(
                known,
                severity=min(known.severity, finding.severity, key=SEVERITIES.index) if places else known.severity,
                count=count,
                places=(*known.places, *places)[:PLACES_KEPT],
            )
