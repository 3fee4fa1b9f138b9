"""ASCII STL: one or more named solids."""

import re
from collections.abc import Iterator

from viewer.formats.contract import REMEDY
from viewer.maths import Floats
from viewer.model import Geometry, ModelError, Report, limits
from viewer.resources.number_text import parse_numbers
from viewer.resources.text import decode_text, keyword_text

# Also matches within "endsolid", so the facets of a solid lie between one match and the next.
_SOLID = re.compile(rb"solid(.*?)(?=facet\s++normal|endsolid|[\r\n]|\Z)")
_VERTEX = re.compile(rb"vertex(\s++\S++\s++\S++\s++\S++)")


def is_text(data: bytes) -> bool:
    head = keyword_text(data[:1024]).rstrip("\0")
    return head.lstrip()[:5].lower() == "solid" and "\0" not in head


def read(data: bytes, report: Report) -> Iterator[tuple[str, Geometry]]:
    text = decode_text(data).encode()
    lowered = text.lower()
    marks = list(_SOLID.finditer(lowered))
    for mark, following in zip(marks, [*marks[1:], None], strict=True):
        name = text[mark.start(1) : mark.end(1)].decode().strip()
        where = f"solid {name[:60]!r}"
        body = lowered[mark.end() : following.start() if following else None]
        if following is None and not lowered.endswith(b"end", 0, mark.start()):
            body, last, unfinished = body.rpartition(b"endfacet")
            body += last
            if unfinished.strip(b" \t\r\n\0\x1a"):
                report.add("faces-dropped", where, "the file ends within a facet, so it may be cut short")
            else:
                report.add("solid-not-closed", where, "it has no endsolid, so the file may be cut short")
        yield name, Geometry(_corners(body, where))


def _corners(body: bytes, where: str) -> Floats:
    facets = body.count(b"endfacet")
    limits.check("vertices", 3 * facets, where)
    numbers = parse_numbers(b"".join(_VERTEX.findall(body)), where)
    if len(numbers) != 9 * facets:
        message = f"{facets:,} facets need {3 * facets:,} vertices, but there are {len(numbers) // 3:,}"
        raise ModelError(f"{message}; {REMEDY}", where=where)
    return numbers.reshape(-1, 3)
