"""A file's takes as layers of curves: the stacks of version 7, or the channel trees of version 6."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from viewer.formats.fbx.curves import TICKS_PER_SECOND, Curve
from viewer.formats.fbx.document import Document, Object, Properties
from viewer.formats.fbx.keys import read_curves
from viewer.formats.fbx.records import Record, finite
from viewer.formats.fbx.transforms import ROTATION, SCALING, TRANSLATION
from viewer.model import ModelError

_OLD_NAMES = {"T": TRANSLATION, "R": ROTATION, "S": SCALING}
_AXES = ("X", "Y", "Z")
_TIME_MODES = (0, 120, 100, 60, 50, 48, 30, 30, 30000 / 1001, 30000 / 1001, 25, 24, 1000, 24000 / 1001, 0, 96, 72)
_FRAME_RATES = dict(enumerate((*_TIME_MODES, 60000 / 1001, 120000 / 1001)))
_CUSTOM_MODE = 14
_NEWER_TICKS_PER_SECOND = 141_120_000
_OLDER_TIME_CODE = 127


class Slot(NamedTuple):
    """A property of an object."""

    object: Object
    name: str


@dataclass
class Channel:
    """What one layer says of one property, by component."""

    stated: dict[int, float] = field(default_factory=dict)
    records: dict[int, Record] = field(default_factory=dict)
    node: Object | None = None  # in version 7, the curve node that holds the defaults
    unit: float = 1  # ticks in one of the file's
    _curves: dict[int, Curve] | None = None

    @cached_property
    def defaults(self) -> dict[int, float]:
        """The values of components that have no curve."""
        if self.node is None:
            return self.stated
        properties = self.node.properties
        return {_component(name): properties.number(name) for name in properties.own if name.startswith("d|")}

    @property
    def curves(self) -> dict[int, Curve]:
        if self._curves is None:
            self._read([self])
        return self._curves or {}

    @classmethod
    def read_ahead(cls, channels: Iterable["Channel"]) -> None:
        """In one batch, for speed. If any is damaged, each is read when wanted, so only that one fails."""
        with suppress(ModelError):
            cls._read([channel for channel in channels if channel._curves is None])

    @staticmethod
    def _read(channels: Sequence["Channel"]) -> None:
        records = [record for channel in channels for record in channel.records.values()]
        found = read_curves(records, channels[0].unit) if records else {}
        for channel in channels:
            channel._curves = {part: found[record] for part, record in channel.records.items() if record in found}


@dataclass
class Layer:
    channels: dict[Slot, Channel]
    weight: Channel = field(default_factory=lambda: Channel({0: 100.0}))  # per cent
    additive: bool = False
    composes_rotation: bool = True  # rather than blending each angle alone
    multiplies_scale: bool = True


class Take(NamedTuple):
    name: str
    span: tuple[float, float] | None  # in ticks, if the file declares one
    layers: list[Layer]  # the lowest first


def frame_rate(document: Document) -> float:
    mode = document.settings.integer("TimeMode")
    rate = document.settings.number("CustomFrameRate") if mode == _CUSTOM_MODE else _FRAME_RATES.get(mode, 0)
    old = document.root.find("Version5")
    if not rate and old and (settings := old.find("Settings")):
        text = settings.text("FrameRate")
        rate = float(text) if text.replace(".", "", 1).isdecimal() else 0
    return rate if 0.01 <= rate <= 10_000 else 30.0


def read_takes(document: Document) -> list[Take]:
    listed = [record for record in document.root.within("Takes") if record.name == "Take" and record.values]
    unit = TICKS_PER_SECOND / _ticks_per_second(document)

    def take(name: str, span: tuple[float, float] | None, layers: list[Layer]) -> Take:
        for layer in layers:
            for channel in (layer.weight, *layer.channels.values()):
                channel.unit = unit
        return Take(name, (round(span[0] * unit, 0), round(span[1] * unit, 0)) if span else None, layers)

    if stacks := document.of_type("AnimationStack"):
        spans = {record.values[0]: _listed_span(record) for record in listed}
        return [take(stack.name, _span(stack.properties) or spans.get(stack.name), _layers(stack)) for stack in stacks]
    return [take(str(record.values[0]), _listed_span(record), [_old_layer(document, record)]) for record in listed]


def _ticks_per_second(document: Document) -> int:
    """From header version 1004 a file may choose the newer unit."""
    header = document.root.find("FBXHeaderExtension")
    flags = header.find("OtherFlags") if header and header.number("FBXHeaderVersion") >= 1004 else None
    newer = flags and flags.number("TCDefinition", _OLDER_TIME_CODE) != _OLDER_TIME_CODE
    return _NEWER_TICKS_PER_SECOND if newer else TICKS_PER_SECOND


def _span(properties: Properties) -> tuple[float, float] | None:
    spans = ((properties.number(f"{kind}Start"), properties.number(f"{kind}Stop")) for kind in ("Local", "Reference"))
    return next((span for span in spans if span[0] < span[1]), None)


def _listed_span(take: Record) -> tuple[float, float] | None:
    for record in (*take.all("LocalTime"), *take.all("ReferenceTime")):
        if len(record.values) == 2 and (start := finite(record.values[0], 0)) < (stop := finite(record.values[1], 0)):
            return start, stop
    return None


def _layers(stack: Object) -> list[Layer]:
    layers = stack.sources("AnimationLayer")
    heard = [layer for layer in layers if not layer.properties.flag("Mute")]
    if any(layer.properties.flag("Solo") for layer in heard):
        heard = [layer for layer in heard if layer.properties.flag("Solo") or layer is layers[0]]
    return [_layer(layer, is_base=layer is layers[0]) for layer in heard]


def _layer(layer: Object, *, is_base: bool) -> Layer:
    channels = {
        Slot(link.other, link.property): _channel(node)
        for node in layer.sources("AnimationCurveNode")
        for link in node.outgoing
        if link.property
    }
    properties = layer.properties
    weight = channels.pop(Slot(layer, "Weight"), None) or Channel({0: properties.number("Weight", 100)})
    if is_base:
        return Layer(channels)
    modes = ("BlendMode", "RotationAccumulationMode", "ScaleAccumulationMode")
    additive, composes, multiplies = (properties.integer(mode) == 0 for mode in modes)
    return Layer(channels, weight, additive, composes, multiplies)


def _channel(node: Object) -> Channel:
    links = (link for link in node.incoming if link.other.type == "AnimationCurve")
    return Channel({}, {_component(link.property): link.other.record for link in links}, node)


def _component(name: str) -> int:
    axis = name.removeprefix("d|")
    return _AXES.index(axis) if axis in _AXES else 0


def _old_layer(document: Document, take: Record) -> Layer:
    channels: dict[Slot, Channel] = {}
    for record in take.children:
        if record.values and (owner := document.objects.get(record.values[0])):
            channels |= {Slot(owner, name): _old_channel(parts) for name, parts in _old_properties(record)}
    return Layer(channels)


def _old_properties(owner: Record) -> Iterator[tuple[str, Sequence[Record]]]:
    for channel in owner.all("Channel"):
        if _name(channel) == "Transform":
            yield from (
                (_OLD_NAMES.get(_name(part), _name(part)), part.all("Channel")) for part in channel.all("Channel")
            )
        else:
            yield _name(channel), channel.all("Channel") or [channel]


def _old_channel(parts: Sequence[Record]) -> Channel:
    records = {_component(_name(part)): part for part in parts}
    defaults = {component: part.number("Default") for component, part in records.items() if part.find("Default")}
    return Channel(defaults, {component: part for component, part in records.items() if part.find("Key")})


def _name(channel: Record) -> str:
    return str(channel.values[0]) if channel.values else ""
