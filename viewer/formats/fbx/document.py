"""An FBX file as objects, their properties and their connections. Version 6 is given the shape of version 7."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx import ascii, binary
from viewer.formats.fbx.records import Record, Value, finite
from viewer.maths import Floats
from viewer.model import Image, ModelError
from viewer.resources.text import decode_text

_OLDEST = 6000
_FIRST_WITH_IDS = 7000
_ROOT_IDS = (0, "Model::Scene")
# In version 6 a Model of these kinds holds its own geometry; one of any other kind holds its own attribute.
_GEOMETRIES = ("Mesh", "Nurb", "Nurbs", "NurbsCurve", "NurbsSurface", "TrimNurbsSurface", "Patch", "Line")

Table = Mapping[str, Sequence[Value]]


class Properties:
    """Values by name, with the defaults of the file's templates behind them. A wrong type reads as absent."""

    def __init__(self, own: Table, template: Table | None = None) -> None:
        self.own = own
        self.table: Table = {**template, **own} if template else own

    def __contains__(self, name: str) -> bool:
        return name in self.table

    def number(self, name: str, default: float = 0.0) -> float:
        values = self.table.get(name)
        return finite(values[0], default) if values else default

    def integer(self, name: str, default: int = 0) -> int:
        return int(self.number(name, default))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.number(name, default))

    def text(self, name: str, default: str = "") -> str:
        values = self.table.get(name)
        return values[0] if values and isinstance(values[0], str) else default

    def vector(self, name: str, default: Sequence[float] = (0.0, 0.0, 0.0)) -> Floats:
        """As many numbers as `default` has."""
        values = self.table.get(name, ())
        return np.array([finite(values[i], d) if i < len(values) else d for i, d in enumerate(default)], np.float64)


class Link(NamedTuple):
    other: "Object"
    property: str  # of the destination; "" for a connection to the object itself


@dataclass(eq=False)
class Object:
    """Connections run from a source to a destination: child to parent, geometry to model, curve to curve node."""

    id: Value
    type: str  # the record's name: "Model", "Geometry", "Deformer", "NodeAttribute", ...
    name: str  # without its "Class::"
    kind: str  # "Mesh", "LimbNode", "Skin", "Cluster", ...
    record: Record = field(repr=False)
    template: Table = field(default_factory=dict, repr=False)
    incoming: list[Link] = field(default_factory=list, repr=False)  # in the file's order
    outgoing: list[Link] = field(default_factory=list, repr=False)

    @cached_property
    def properties(self) -> Properties:
        return Properties(property_table(self.record), self.template)

    @property
    def where(self) -> str:
        return f"{self.type} {self.name!r}"

    def sources(self, type: str, kind: str | None = None) -> list["Object"]:
        """What is connected to this object itself, not to one of its properties, in order."""
        return _matching(self.incoming, type, kind)

    def destinations(self, type: str, kind: str | None = None) -> list["Object"]:
        return _matching(self.outgoing, type, kind)


class Document:
    def __init__(self, root: Record, version: int) -> None:
        if version < _OLDEST:
            raise ModelError(f"FBX version {version / 1000:.1f} is too old; export it again as FBX 2006 or later")
        if root.find("Objects") is None:
            raise ModelError("there is no 'Objects' section; the file is cut short, or is not an FBX scene")
        self.root = root
        self.version = version
        self.scene = Object(0, "Scene", "", "", Record("Scene"))  # the destination of the topmost models
        self.objects: dict[Value, Object] = {}  # by number, or in version 6 by "Class::Name"
        self.images: dict[Object, Image] = {}  # embedded pictures by video, so that materials share them
        self._by_type: dict[str, list[Object]] = defaultdict(list)
        self._read_objects()
        self._read_connections()
        if version < _FIRST_WITH_IDS:
            self._split_models()

    @cached_property
    def settings(self) -> Properties:
        """Axes, units and frame rate."""
        holders = (self.root, self.root.find("Objects"))
        record = next(filter(None, (holder.find("GlobalSettings") for holder in holders if holder)), None)
        return Properties(property_table(record) if record else {})

    @property
    def creator(self) -> str:
        header = self.root.find("FBXHeaderExtension")
        return (header.text("Creator") if header else "") or self.root.text("Creator")

    def of_type(self, type: str, kind: str | None = None) -> list[Object]:
        """In the file's order."""
        return [obj for obj in self._by_type.get(type, ()) if kind in (None, obj.kind)]

    def _read_objects(self) -> None:
        templates = _templates(self.root)
        template = cache(lambda type, kind: _template(templates.get(type, {}), type, kind))
        for record in self.root.within("Objects"):
            strings = [value for value in record.values if isinstance(value, str)]
            if not strings:
                continue
            kind = strings[1] if len(strings) > 1 else ""
            self._add(
                Object(record.values[0], record.name, _bare(strings[0]), kind, record, template(record.name, kind))
            )

    def _add(self, obj: Object) -> Object:
        if self.objects.setdefault(obj.id, obj) is obj:
            self._by_type[obj.type].append(obj)
        return obj

    def _read_connections(self) -> None:
        for record in self.root.within("Connections"):
            match record.values:
                case ["OO", source, destination, *_] | ["PO", source, _, destination, *_]:
                    name: Value = ""
                case ["OP", source, destination, name, *_] | ["PP", source, _, destination, name, *_]:
                    pass
                case _:
                    continue
            end = self.scene if destination in _ROOT_IDS else self.objects.get(destination)
            if end and source in self.objects:
                _connect(self.objects[source], end, str(name))

    def _split_models(self) -> None:
        """Give each model's geometry or attribute an object of its own, which shares the model's record."""
        for model in self.of_type("Model"):
            type = "Geometry" if model.kind in _GEOMETRIES else "NodeAttribute"
            if model.sources(type):
                continue
            # Instances name the geometry that an earlier model holds.
            shared = self.objects.get(model.record.text("NodeAttributeName"))
            if shared and shared.type == type == "Geometry" and not model.record.find("Vertices"):
                _connect(shared, model)
                continue
            id = model.record.text("NodeAttributeName") if not shared else ""
            part = self._add(Object(id or f"{type}::{model.id!r}", type, model.name, model.kind, model.record))
            _connect(part, model)
            for deformer in model.sources("Deformer"):
                _connect(deformer, part)


def read(data: bytes) -> Document:
    return Document(*(binary.parse(data) if data.startswith(binary.MAGIC) else ascii.parse(decode_text(data))))


def property_table(record: Record) -> Table:
    """A property is its name, type, (from version 7) label and flags, and then its values."""
    table = {}
    for block, first in (("Properties60", 3), ("Properties70", 4)):
        for entry in record.within(block):
            if entry.values:
                table[str(entry.values[0])] = entry.values[first:]
    return table


def _templates(root: Record) -> dict[str, dict[str, Table]]:
    """By the type of object, then by class in lower case, such as "fbxsurfacephong"."""
    return {
        str(entry.values[0]): {
            str(template.values[0]).lower(): property_table(template)
            for template in entry.all("PropertyTemplate")
            if template.values
        }
        for entry in root.within("Definitions")
        if entry.name == "ObjectType" and entry.values
    }


def _template(by_class: Mapping[str, Table], type: str, kind: str) -> Table:
    """Attributes and geometries come in unrelated classes, so a camera must not take the defaults of a light."""
    if type in ("NodeAttribute", "Geometry"):
        return next((table for name, table in by_class.items() if kind and name.endswith(kind.lower())), {})
    return next(iter(by_class.values()), {})


def _bare(name: str) -> str:
    return name.partition("::")[2] if "::" in name else name


def _connect(source: Object, destination: Object, property: str = "") -> None:
    destination.incoming.append(Link(source, property))
    source.outgoing.append(Link(destination, property))


def _matching(links: Sequence[Link], type: str, kind: str | None) -> list[Object]:
    return [other for other, property in links if not property and other.type == type and kind in (None, other.kind)]
