"""A mesh's polygons, strips, fans and lines, as triangles or segments over welded vertices."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.collada.document import Document, child, counts, damaged, integers, name, whole
from viewer.maths import Bools, Floats, Ints
from viewer.maths.corners import weld
from viewer.maths.polygons import triangulate, triangulate_with_holes
from viewer.maths.topology import strip_corners
from viewer.model import Report, limits
from viewer.model.geometry import Mode

KINDS = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")
_WIDTHS = {"POSITION": 3, "NORMAL": 3, "TEXCOORD": 2, "COLOR": 3}


@dataclass(frozen=True, eq=False)
class Stream:
    semantic: str
    set: int
    source: Element
    picks: Ints  # a row of the source for each vertex


@dataclass(frozen=True, eq=False)
class Faces:
    symbol: str  # of the material, which each instance binds for itself
    mode: Mode
    indices: Ints
    streams: list[Stream]

    def of(self, semantic: str) -> list[Stream]:
        return [stream for stream in self.streams if stream.semantic == semantic]


def read_faces(document: Document, element: Element, where: str, report: Report) -> Faces | None:
    """None if the element is empty."""
    inputs = element.findall("input")
    width = 1 + max((whole(given, "offset", 0) for given in inputs), default=0)
    rings = [ring for ring in element.iter() if ring.tag in ("p", "h")]
    runs = [integers(ring) for ring in rings]
    if not any(map(len, runs)):
        return None
    if any(len(run) % width for run in runs):
        raise damaged(element, f"its indices do not come in groups of {width}")
    corners = np.concatenate(runs).reshape(-1, width)
    limits.check("indices", len(corners), where)
    streams = _streams(document, inputs, corners, where, report)
    if not streams or streams[0].semantic != "POSITION":
        raise damaged(element, "it has no positions, or names some that do not exist")
    points = document.rows(streams[0].source)[streams[0].picks, :3]
    sizes, holes = np.array([len(run) // width for run in runs]), np.array([ring.tag == "h" for ring in rings])
    indices = _assemble(element, points, sizes, holes)
    kept, vertex_of_corner = weld(*(stream.picks for stream in streams))
    welded = [Stream(stream.semantic, stream.set, stream.source, stream.picks[kept]) for stream in streams]
    mode: Mode = "lines" if element.tag.startswith("line") else "triangles"
    return Faces(element.get("material", ""), mode, vertex_of_corner[indices.ravel()], welded)


def _streams(document: Document, inputs: list[Element], corners: Ints, where: str, report: Report) -> list[Stream]:
    """Positions first."""
    streams = []
    for shared in inputs:
        picks = corners[:, whole(shared, "offset", 0)]
        members = [shared]
        if shared.get("semantic") == "VERTEX":
            members = document.follow(shared, "source", "vertices").findall("input")
        for member in members:
            semantic = member.get("semantic", "")
            if semantic not in _WIDTHS:
                report.add("attribute-ignored", where, f"{semantic} is not kept")
                continue
            source = document.follow(member, "source", "source")
            rows = document.rows(source)
            # Maya writes -1 for the corners that it has no UV or colour for.
            least = 0 if semantic == "POSITION" else -1
            if rows.shape[1] < _WIDTHS[semantic] or picks.min() < least or max(picks.max(), 0) >= len(rows):
                report.add("attribute-dropped", where, f"{name(source)} is too short for the faces that use it")
            else:
                chosen = whole(member, "set", 0) if member.get("set", "").isdecimal() else 0
                streams.append(Stream(semantic, chosen, source, picks.clip(0)))
    return sorted(streams, key=lambda stream: stream.semantic != "POSITION")


def _assemble(element: Element, points: Floats, sizes: Ints, holes: Bools) -> Ints:
    """Rows of `points`, three to a triangle or two to a segment. `sizes` counts the corners of each <p> or <h>."""
    corners = np.arange(len(points))
    if element.tag in ("triangles", "lines"):
        return corners
    if element.tag == "polylist":
        return triangulate(np.nan_to_num(points, posinf=0, neginf=0), counts(child(element, "vcount"), len(points)))[0]
    if element.tag == "polygons":
        return triangulate_with_holes(np.nan_to_num(points, posinf=0, neginf=0), sizes, holes)
    first = np.repeat(sizes.cumsum() - sizes, sizes)
    if element.tag == "linestrips":
        ends = corners[corners > first]
        return np.stack([ends - 1, ends], axis=1)
    ends = corners[corners > first + 1]
    if element.tag == "trifans":
        return np.stack([first[ends], ends - 1, ends], axis=1)
    return strip_corners(ends, ends - first[ends])
