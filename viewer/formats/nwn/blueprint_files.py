"""A blueprint's three file forms (binary GFF, GFF JSON and rollnw JSON), each read as the same tree of GFF fields."""

import base64
import json
import re
from collections.abc import Container
from typing import Any, TypeVar

from viewer.model import ModelError, limits
from viewer.resources.archives.gff import NO_STRREF, Gff, LocalizedText, Struct, Value, read_gff
from viewer.resources.archives.neverwinter import BLUEPRINTS
from viewer.resources.text import decode_text

KINDS = {extension[1:].upper(): kind for extension, kind in BLUEPRINTS.items()}
NAME_LABELS = ("FirstName", "LastName", "LocalizedName", "LocName")  # those present make up the display name

_T = TypeVar("_T")
_JSON_NAMES = {dict: "an object", list: "an array", str: "a text", int: "a whole number"}
_WHOLE = ("byte", "char", "word", "short", "dword", "int", "dword64", "int64")

_GROUP = "nwn1.propsets."
_SIDED = {"bicep": "Bicep", "forearm": "FArm", "hand": "Hand", "thigh": "Thigh", "shin": "Shin", "foot": "Foot"}
# For each of rollnw's groups, the GFF label of each key.
_LABELS = {
    "CreatureAppearance": {
        "appearance": "Appearance_Type",
        "phenotype": "Phenotype",
        "wings": "Wings_New",
        "tail": "Tail_New",
        **{f"color_{layer.lower()}": f"Color_{layer}" for layer in ("Skin", "Hair", "Tattoo1", "Tattoo2")},
        **{f"body_part_{part.lower()}": f"BodyPart_{part}" for part in ("Neck", "Torso", "Pelvis", "Belt")},
        **{
            f"body_part_{key}_{side}": f"BodyPart_{side[0].upper()}{part}"
            for key, part in {**_SIDED, "shoulder": "Shoul"}.items()
            for side in ("left", "right")
        },
        "body_part_head": "Appearance_Head",
        "body_part_foot_right": "ArmorPart_RFoot",
    },
    "CreatureStats": {"gender": "Gender"},
    "ItemStats": {"base_item": "BaseItem"},
    "PlaceableState": {"appearance": "Appearance", "animation_state": "AnimationState"},
    "DoorState": {"appearance": "Appearance", "generic_type": "GenericType_New", "animation_state": "AnimationState"},
}
_GROUP_KINDS = {"Creature": "UTC", "Item": "UTI", "Placeable": "UTP", "Door": "UTD"}
_NAME_LABEL = {"UTI": "LocalizedName", "UTP": "LocName", "UTD": "LocName"}
_SLOTS = {"head": 1, "chest": 2, "righthand": 16, "lefthand": 32, "cloak": 64}
# rollnw's colours and armour parts in its order, each with the number that GFF's `APart_P_Col_C` gives it.
_COLOURS = {"Cloth1": 2, "Cloth2": 3, "Leather1": 0, "Leather2": 1, "Metal1": 4, "Metal2": 5}
_ARMOUR = {
    "Belt": 8,
    "LBicep": 13,
    "LFArm": 11,
    "LFoot": 1,
    "LHand": 17,
    "LShin": 3,
    "LShoul": 15,
    "LThigh": 4,
    "Neck": 9,
    "Pelvis": 6,
    "RBicep": 12,
    "RFArm": 10,
    "RFoot": 0,
    "RHand": 16,
    "Robe": 18,
    "RShin": 2,
    "RShoul": 14,
    "RThigh": 5,
    "Torso": 7,
}
_INHERITS = 255


def read_blueprint(data: bytes, only: Container[str] | None = None) -> Gff:
    """Its kind is one of `KINDS`. With `only`, the root's other fields may be left out. Raises `ModelError`."""
    blueprint = read_gff(data, only) if re.match(rb"[A-Z ]{4}V\d", data) else _read_json(data)
    if blueprint.kind not in KINDS:
        raise ModelError(f"holds {blueprint.kind!r} data, not a creature, item, placeable or door")
    return blueprint


def _read_json(data: bytes) -> Gff:
    text = decode_text(data)
    limits.check("records", text.count("{"), "the JSON objects")
    try:
        document = _as(dict, json.loads(text, strict=False), "the top level")
    except json.JSONDecodeError as error:
        raise ModelError(f"not valid JSON ({error.msg}); mend it there", where=f"line {error.lineno}") from None
    except (RecursionError, ValueError):
        raise ModelError("the JSON nests too deeply, or holds a number that is too long; save it again") from None
    if "__data_type" in document:
        return Gff(_as(str, document["__data_type"], "__data_type").strip().upper(), _struct(document, "", 1))
    return _rollnw(document)


def _as(kind: type[_T], value: Any, where: str) -> _T:
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind) or (isinstance(value, int) and abs(value) >= 1 << 64):
        raise ModelError(f"expected {_JSON_NAMES[kind]}; mend it there", where=where)
    return value


def _struct(fields: dict[str, Any], path: str, depth: int, struct_id: Any = 0) -> Struct:
    limits.check("nesting", depth, "the structs")
    made = Struct(struct_id=_as(int, fields.get("__struct_id", struct_id), f"{path}__struct_id") & 0xFFFFFFFF)
    for label, field in fields.items():
        if not label.startswith("__"):
            where = path + label[:16]
            made[label[:16]] = _value(_as(dict, field, where), where, depth)
    return made


def _value(field: dict[str, Any], where: str, depth: int) -> Value:
    kind, value = field.get("type"), field.get("value")
    if kind in _WHOLE:
        return _as(int, value, where)
    if kind in ("float", "double"):
        return value if isinstance(value, float) else float(_as(int, value, where))
    if kind in ("cexostring", "resref"):
        return _as(str, value, where)
    if kind == "cexolocstring":
        texts = _as(dict, value, where)
        languages = {
            int(key): _as(str, text, where) for key, text in texts.items() if key.isdecimal() and len(key) < 10
        }
        return LocalizedText(_as(int, field.get("id", texts.get("id", NO_STRREF)), where) & NO_STRREF, languages)
    if kind == "void":
        if "value64" not in field:
            return _as(str, value, where).encode("latin-1", "replace")
        try:
            return base64.b64decode(_as(str, field["value64"], where))
        except ValueError:
            raise ModelError("expected base64; mend it there", where=where) from None
    if kind == "struct":
        return _struct(_as(dict, value, where), f"{where}.", depth + 1, field.get("__struct_id", 0))
    if kind == "list":
        members = enumerate(_as(list, value, where))
        return [_struct(_as(dict, one, where), f"{where}[{number}].", depth + 1) for number, one in members]
    raise ModelError(f"expected a GFF type, such as word or list, not {str(kind)[:20]!r}", where=where)


def _rollnw(document: dict[str, Any]) -> Gff:
    kinds = (kind for start, kind in _GROUP_KINDS.items() if any(key.startswith(_GROUP + start) for key in document))
    if (kind := next(kinds, None)) is None:
        raise ModelError(
            "has neither __data_type nor the groups of a creature, item, placeable or door; save it as GFF"
        )
    root = Struct(struct_id=0xFFFFFFFF)
    for group, labels in _LABELS.items():
        values = _object(document, _GROUP + group)
        root.update({label: _as(int, values[key], f"{group}.{key}") for key, label in labels.items() if key in values})
    about, components = _object(document, "object"), _object(document, "components")
    root["TemplateResRef"] = _as(str, about.get("resref", ""), "object.resref")
    if kind == "UTC":
        names, worn = _object(document, _GROUP + "CreatureDescriptor"), _object(components, "equipment")
        root["FirstName"], root["LastName"] = _name(names, "name_first"), _name(names, "name_last")
        root["Equip_ItemList"] = [_equipped(worn[key], key) for key in _SLOTS if worn.get(key)]
    else:
        root[_NAME_LABEL[kind]] = _name(about, "name")
    if kind == "UTI":
        root.update(_item_visuals(components))
    return Gff(kind, root)


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return _as(dict, parent.get(key) or {}, key)


def _name(parent: dict[str, Any], key: str) -> LocalizedText:
    name = _object(parent, key)
    strings = [_as(dict, one, key) for one in _as(list, name.get("strings", []), key)]
    texts = {_as(int, one.get("lang", 0), key): _as(str, one.get("string", ""), key) for one in strings}
    return LocalizedText(_as(int, name.get("strref", NO_STRREF), key) & NO_STRREF, texts)


def _equipped(item: Any, slot: str) -> Struct:
    return Struct({"EquippedRes": _as(str, item, f"equipment.{slot}")}, _SLOTS[slot])


def _item_visuals(components: dict[str, Any]) -> dict[str, int]:
    """Only the base item's row says whether the parts are an armour's, so they go under both sets of labels."""
    visuals = _object(components, "item_visuals")
    parts, colours, overrides = (
        [_as(int, number, key) for number in _as(list, visuals.get(key, []), key)]
        for key in ("model_parts", "model_colors", "part_colors")
    )
    override_labels = (f"APart_{part}_Col_{colour}" for part in _ARMOUR.values() for colour in _COLOURS.values())
    return {
        **dict(zip(("ModelPart1", "ModelPart2", "ModelPart3"), parts, strict=False)),
        **{f"ArmorPart_{part}": number for part, number in zip(_ARMOUR, parts, strict=False)},
        **{f"{colour}Color": row for colour, row in zip(_COLOURS, colours, strict=False)},
        **{label: row for label, row in zip(override_labels, overrides, strict=False) if row != _INHERITS},
    }
