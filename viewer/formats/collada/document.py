"""The XML tree, its references and its arrays. Anything unexpected raises a `ModelError` that says where."""

from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from viewer.formats.contract import REMEDY
from viewer.maths import Floats, Ints
from viewer.model import ModelError, limits
from viewer.resources.number_text import finite_or, parse_integers, parse_numbers
from viewer.resources.text import decode_text


class Document:
    """Tags have no namespace. Exporters repeat ids across kinds, so a reference is looked up with its tag."""

    def __init__(self, data: bytes) -> None:
        self.root = _parse(data)
        self._by_id: dict[tuple[str, str], Element] = {}
        self._sources: dict[Element, Floats] = {}
        for element in self.root.iter():
            if identifier := element.get("id"):
                self._by_id.setdefault((element.tag, identifier), element)

    def all(self, tag: str) -> list[Element]:
        return list(self.root.iter(tag))

    def find(self, url: str, *tags: str) -> Element | None:
        identifier = url.strip().removeprefix("#")
        found = (self._by_id.get((tag, key)) for tag in tags for key in (identifier, unquote(identifier)))
        return next((element for element in found if element is not None), None)

    def follow(self, owner: Element, attribute: str, *tags: str) -> Element:
        url = owner.get(attribute, "")
        found = self.find(url, *tags)
        if found is None:
            raise damaged(owner, f"{url!r} names no <{tags[0]}> in this file")
        return found

    def source(self, owner: Element, semantic: str) -> Element:
        return self.follow(child(owner, f"input[@semantic='{semantic}']"), "source", "source")

    def rows(self, source: Element, least_width: int = 1) -> Floats:
        """A source's numbers, a row for each item."""
        if source not in self._sources:
            self._sources[source] = self._read_rows(source)
        rows = self._sources[source]
        if rows.shape[1] < least_width:
            raise damaged(source, f"its items have {rows.shape[1]} numbers, where {least_width} are needed")
        return rows

    def _read_rows(self, source: Element) -> Floats:
        accessor = child(source, "technique_common/accessor")
        array = source.find("float_array")
        values = floats(self.follow(accessor, "source", "float_array", "int_array") if array is None else array)
        values = values[whole(accessor, "offset", 0) :]
        stride = max(whole(accessor, "stride", 1), 1)
        count = min(whole(accessor, "count", len(values)), len(values) // stride)
        rows = values[: count * stride].reshape(count, stride)
        # Beside named parameters, one without a name marks a column to skip.
        named = [column for column, param in enumerate(accessor.findall("param")[:stride]) if param.get("name")]
        return rows[:, named] if named and named[-1] >= len(named) else rows


def damaged(element: Element, message: str) -> ModelError:
    return ModelError(f"{message}; {REMEDY}", where=f"<{element.tag}> {name(element, '')}".strip())


def name(element: Element, fallback: str | None = None) -> str:
    return (
        element.get("name")
        or element.get("id")
        or element.get("sid")
        or (element.tag if fallback is None else fallback)
    )


def child(owner: Element, path: str) -> Element:
    found = owner.find(path)
    if found is None:
        raise damaged(owner, f"it has no {path}")
    return found


def text(owner: Element, path: str) -> str:
    return owner.findtext(path, "").strip()


def words(source: Element) -> list[str]:
    """The names that a source holds."""
    return (text(source, "Name_array") or text(source, "IDREF_array") or text(source, "SIDREF_array")).split()


def number(written: str, default: float) -> float:
    return finite_or(written.replace(",", "."), default)


def whole(element: Element, attribute: str, default: int) -> int:
    written = element.get(attribute, str(default)).strip()
    if not written.isdecimal() or len(written) > 9:
        raise damaged(element, f"its {attribute} is {written[:20]!r}, not a whole number within reason")
    return int(written)


def floats(element: Element, count: int | None = None) -> Floats:
    try:
        values = parse_numbers((element.text or "").encode(), "")
    except ModelError:
        raise damaged(element, "it holds something that is not a number") from None
    if count is not None and len(values) != count:
        raise damaged(element, f"it has {len(values)} numbers, not {count}")
    return values


def integers(element: Element) -> Ints:
    values = parse_integers((element.text or "").encode())
    if values is None:
        raise damaged(element, "it holds something that is not a whole number")
    return values


def counts(element: Element, total: int) -> Ints:
    """The sizes of the runs that `total` items are cut into."""
    sizes = integers(element)
    if ((sizes < 0) | (sizes > total)).any() or sizes.sum() != total:
        raise damaged(element, f"its counts do not add up to the {total:,} items given")
    return sizes


def _parse(data: bytes) -> Element:
    tree, parser = TreeBuilder(), expat.ParserCreate()
    depth, deepest = 0, limits.value("nesting")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > deepest:
            limits.check("nesting", depth, f"line {parser.CurrentLineNumber}")
        tree.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag.rpartition(":")[2])

    def refuse_entity(entity: str, *_: object) -> None:
        message = f"it declares the XML entity {entity!r}, and entities are not expanded; remove its DOCTYPE"
        raise ModelError(message, where=f"line {parser.CurrentLineNumber}")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = tree.data, refuse_entity
    try:
        parser.Parse(decode_text(data).strip("\0\x1a \t\r\n"), True)
    except expat.ExpatError as error:
        message = f"the XML is damaged or cut off ({expat.ErrorString(error.code)}); {REMEDY}"
        raise ModelError(message, where=f"line {error.lineno}, column {error.offset + 1}") from error
    return tree.close()
