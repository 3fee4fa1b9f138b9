"""A VRM file's credits, expressions and look-at, and the nodes by which a VRM animation drives them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeVar

from viewer.formats.fields import Fields, label
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.vrm import named_expressions
from viewer.maths.surfaces import offset_from_top
from viewer.model import ModelBuilder, ModelError, Target
from viewer.model.avatar import PROCEDURAL, Avatar, Expression, LookAt, MorphBind, RangeMap

Piece = TypeVar("Piece")
Values = Iterator[tuple[Target, tuple[float, ...]]]

_LARGEST = 1e6  # of any weight, colour, offset or angle
_OVERRIDES: dict[str, Literal["block", "blend"] | None] = {"none": None, "block": "block", "blend": "blend"}
_COLORS = {
    "color": "base_color",
    "emissionColor": "emissive",
    "shadeColor": "shade_color",
    "matcapColor": "matcap_color",
    "rimColor": "rim_color",
    "outlineColor": "outline_color",
}
_OLD_COLORS = {f"_{name[0].upper()}{name[1:]}": own for name, own in _COLORS.items()}
_OLD_PRESETS = {
    **{name.lower(): name for name in ("neutral", "angry", "blink", *PROCEDURAL["LookAt"])},
    **dict(zip("aiueo", PROCEDURAL["Mouth"], strict=True)),
    "joy": "happy",
    "sorrow": "sad",
    "fun": "relaxed",
    "blink_l": "blinkLeft",
    "blink_r": "blinkRight",
}
_RANGES = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
_SPHERE_MAPS = ("shine", "matcap")  # looked up by the normal, so no UV transform applies


class AvatarReader:
    """`nodes` and `materials` have the builder's index for each of the file's. A damaged piece is left out alone."""

    def __init__(
        self, document: Document, builder: ModelBuilder, nodes: Mapping[int, int], materials: Mapping[int, int]
    ) -> None:
        self._document, self._builder, self._nodes, self._materials = document, builder, nodes, materials

    def read(self) -> Avatar | None:
        blocks = self._document.root.child("extensions")
        readers = {extensions.VRM_1: self._new, extensions.VRM_0: self._old, extensions.VRM_ANIMATION: self._animation}
        name = next((name for name in readers if name in blocks), None)
        return None if name is None else self._tried(lambda block: readers[name](block.child(name)), blocks)

    def _tried(self, read: Callable[[Fields], Piece], source: Fields) -> Piece | None:
        try:
            return read(source)
        except ModelError as error:
            self._builder.report.add("avatar-part-dropped", source.where, str(error))
            return None

    def _new(self, block: Fields) -> Avatar:
        meta = block.child("meta")
        authors = meta.raw("authors")
        found = (self._tried(self._expression, each) for each in named_expressions(block))
        return Avatar(
            "VRM 1.0",
            meta.name(""),
            _joined(*(authors if isinstance(authors, list) else [authors])),
            _joined(meta.raw("licenseUrl"), meta.raw("otherLicenseUrl")),
            tuple(filter(None, found)),
            self._tried(self._look_at, block) if "lookAt" in block else None,
        )

    def _old(self, block: Fields) -> Avatar:
        meta, groups = block.child("meta"), block.child("blendShapeMaster").children("blendShapeGroups")
        licence = label(meta.raw("licenseName"), "").replace("_", " ")
        return Avatar(
            "VRM 0.x",
            _joined(meta.raw("title")),
            _joined(meta.raw("author")),
            _joined(meta.raw("otherLicenseUrl") or licence) if licence in ("", "Other") else licence,
            tuple(filter(None, (self._tried(self._old_expression, group) for group in groups))),
            self._tried(self._old_look_at, block) if "firstPerson" in block else None,
        )

    def _animation(self, block: Fields) -> Avatar:
        drivers = {each.name(""): each.integer("node") for each in named_expressions(block)}
        return Avatar(
            "VRM animation",
            expression_nodes={name: self._nodes[node] for name, node in drivers.items() if node in self._nodes},
            gaze_node=self._nodes.get(block.child("lookAt").integer("node")) if "lookAt" in block else None,
        )

    def _expression(self, source: Fields) -> Expression:
        morphs = tuple(
            MorphBind(self._nodes[node], bind.integer("index"), _number(bind, "weight", 1.0))
            for bind in source.children("morphTargetBinds")
            if (node := bind.integer("node")) in self._nodes
        )
        values: dict[Target, tuple[float, ...]] = {}
        for bind in source.children("materialColorBinds"):
            if (material := self._materials.get(bind.integer("material"))) is not None:
                values[Target("material", material, bind.choice("type", _COLORS))] = _color(bind)
        for bind in source.children("textureTransformBinds"):
            if (material := self._materials.get(bind.integer("material"))) is not None:
                scale, offset = _numbers(bind, "scale", (1.0, 1.0)), _numbers(bind, "offset", (0.0, 0.0))
                values.update(self._transformed(material, scale, offset))
        overrides = {
            group: how for group in PROCEDURAL if (how := source.choice(f"override{group}", _OVERRIDES, "none"))
        }
        return Expression(source.name(""), morphs, values, source.flag("isBinary"), overrides)

    def _old_expression(self, group: Fields) -> Expression:
        """It names meshes, not nodes, and materials by their names, and has weights in percent."""
        nodes = self._document.table("nodes")
        morphs = tuple(
            MorphBind(added, bind.integer("index"), _number(bind, "weight", 100.0) / 100)
            for bind in group.children("binds")
            if -1 not in (bind.raw("mesh"), bind.raw("index"))  # Unity's mark for a bind to nothing
            for node, added in self._nodes.items()
            if nodes[node].raw("mesh") == bind.raw("mesh") is not None
        )
        values = dict(pair for bind in group.children("materialValues") for pair in self._old_values(bind))
        name = _OLD_PRESETS.get(group.text("presetName", "").lower()) or group.name(group.where)
        return Expression(name, morphs, values, group.flag("isBinary"))

    def _old_values(self, bind: Fields) -> Values:
        """Unity's: colours but emission are sRGB, and V runs upward."""
        name, value, materials = bind.text("propertyName", ""), _color(bind), self._document.table("materials")
        for index, material in self._materials.items():
            if not 0 <= index < len(materials) or materials[index].raw("name") != bind.raw("materialName"):
                continue
            if name.startswith("_MainTex_ST"):
                along_v, along_u = name.endswith("_T"), name.endswith("_S")
                scale, offset = value[:2], offset_from_top(value[2], value[3], value[1])
                for target, moved in self._transformed(material, scale, offset):
                    slot, _, part = target.name.partition(".")
                    u, v = next(
                        getattr(t, part) for s, t in self._builder.materials[material].textures.items() if s == slot
                    )
                    yield target, (u if along_v else moved[0], v if along_u else moved[1])
            elif name in _OLD_COLORS:
                linear = value if name == "_EmissionColor" else (*map(_linear, value[:3]), value[3])
                yield Target("material", material, _OLD_COLORS[name]), linear

    def _transformed(self, material: int, scale: tuple[float, ...], offset: tuple[float, ...]) -> Values:
        for slot in self._builder.materials[material].textures:
            if slot not in _SPHERE_MAPS:
                yield Target("material", material, f"{slot}.scale"), scale
                yield Target("material", material, f"{slot}.offset"), offset

    def _look_at(self, block: Fields) -> LookAt | None:
        source = block.child("lookAt")
        on_bones = source.choice("type", {"bone": True, "expression": False}, "bone")
        ranges = [_range(source.child(f"rangeMap{way}"), "inputMaxValue", "outputScale", on_bones) for way in _RANGES]
        return self._aimed(on_bones, _numbers(source, "offsetFromHeadBone", (0.0, 0.0, 0.0)), ranges, backward=False)

    def _old_look_at(self, block: Fields) -> LookAt | None:
        source = block.child("firstPerson")
        on_bones = source.raw("lookAtTypeName") != "BlendShape"
        ranges = [_range(source.child(f"lookAt{way}"), "xRange", "yRange", on_bones) for way in _RANGES]
        x, y, z = (_number(source.child("firstPersonBoneOffset"), axis, 0.0) for axis in "xyz")
        return self._aimed(on_bones, (x, y, -z), ranges, backward=True)  # it is in Unity's left-handed axes

    def _aimed(
        self, on_bones: bool, offset: tuple[float, ...], ranges: list[RangeMap], *, backward: bool
    ) -> LookAt | None:
        bones, (inner, outer, down, up) = self._builder.humanoid, ranges
        eyes: dict[str, int] = {name: bones[name] for name in ("leftEye", "rightEye") if name in bones}
        if "head" not in bones or (on_bones and not eyes):
            return None
        return LookAt(
            "bone" if on_bones else "expression", bones["head"], eyes, offset, inner, outer, down, up, backward
        )


def _joined(*texts: object) -> str:
    return ", ".join(filter(None, (label(text, "") for text in texts)))


def _range(source: Fields, most: str, scale: str, on_bones: bool) -> RangeMap:
    return RangeMap(_number(source, most, 90.0), _number(source, scale, 10.0 if on_bones else 1.0))


def _number(source: Fields, key: str, default: float) -> float:
    return _bounded(source, key, (source.number(key, default),))[0]


def _numbers(source: Fields, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
    return _bounded(source, key, source.numbers(key, default))


def _bounded(source: Fields, key: str, values: tuple[float, ...]) -> tuple[float, ...]:
    if not all(abs(value) <= _LARGEST for value in values):
        raise source.error("a number is out of all range", key)
    return values


def _color(bind: Fields) -> tuple[float, ...]:
    return (*_numbers(bind, "targetValue", ()), 1.0, 1.0, 1.0, 1.0)[:4]


def _linear(srgb: float) -> float:
    return srgb / 12.92 if srgb <= 0.04045 else float(((srgb + 0.055) / 1.055) ** 2.4)
