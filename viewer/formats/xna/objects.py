"""Type readers for .NET's own values and collections, and XNA's small structures."""

from typing import Any, NamedTuple

from viewer.formats.xna.stream import Reader, Stream, TypeName

# Value types, which a collection holds with no reader number.
_LAYOUTS = {
    "Boolean": "?", "Byte": "B", "SByte": "b", "Int16": "h", "UInt16": "H", "Int32": "i", "UInt32": "I",
    "Int64": "q", "UInt64": "Q", "Single": "f", "Double": "d", "TimeSpan": "q", "DateTime": "Q",
    "Vector2": "2f", "Vector3": "3f", "Vector4": "4f", "Quaternion": "4f", "Matrix": "16f", "Color": "4B",
    "Point": "2i", "Rectangle": "4i", "Plane": "4f", "Ray": "6f", "BoundingSphere": "4f", "BoundingBox": "6f",
}  # fmt: skip


class External(NamedTuple):
    """The name of another asset; empty for none."""

    name: str


def _value(stream: Stream, reader: TypeName) -> Any:
    values = stream.values(_LAYOUTS[reader.kind])
    return values if len(values) > 1 else values[0]


def _arguments(stream: Stream, reader: TypeName, count: int) -> tuple[TypeName, ...]:
    if len(reader.arguments) != count:
        raise stream.error(f"a {reader.kind} does not say what it holds")
    return reader.arguments


def _item(stream: Stream, element: TypeName) -> Any:
    return _value(stream, element) if element.kind in _LAYOUTS else stream.object()


def _list(stream: Stream, reader: TypeName) -> Any:
    """A list, or an array of numbers if it holds a value type."""
    (element,) = _arguments(stream, reader, 1)
    if element.kind in _LAYOUTS:
        return stream.array("<" + _LAYOUTS[element.kind], stream.count())
    return [stream.object() for _ in range(stream.count())]


def _dictionary(stream: Stream, reader: TypeName) -> dict[str, Any]:
    key, value = _arguments(stream, reader, 2)
    return {str(_item(stream, key)): _item(stream, value) for _ in range(stream.count())}


READERS: dict[str, Reader] = {
    **dict.fromkeys(_LAYOUTS, _value),
    "String": lambda stream, _: stream.string(),
    "ExternalReference": lambda stream, _: External(stream.string()),
    "List": _list,
    "Array": _list,
    "Dictionary": _dictionary,
}
