"""Items: their models and colours, alone or on a creature."""

from dataclasses import replace

from viewer.formats.nwn.blueprints.lookup import Lookup
from viewer.formats.nwn.blueprints.pieces import Colour, Colours, Piece
from viewer.resources.archives.gff import Struct

LAYERS = ("leather 1", "leather 2", "cloth 1", "cloth 2", "metal 1", "metal 2")  # as `APart_P_Col_C` counts them

_SIMPLE, _LAYERED, _COMPOSITE, _ARMOUR = range(4)  # `ModelType`
_CLOAK = 80  # in baseitems.2da
_HANDS = 0x30  # in `EquipableSlots`
_SECTIONS = ("bottom", "middle", "top")


def pieces(item: Struct, lookup: Lookup) -> list[Piece]:
    """An item by itself. One with no model of its own is what the game leaves on the ground."""
    row, table = item.number("BaseItem"), lookup.table("baseitems")
    kind = table.number(row, "ModelType")
    if kind == _COMPOSITE:
        return [Piece("Item", None), *(replace(one, name=one.name.capitalize()) for one in _sections(item, lookup, ""))]
    if kind != _ARMOUR and row != _CLOAK:
        # A ring seldom has a model, and that is no fault; what can be held needs one.
        held = int(table.number(row, "EquipableSlots") or 0) & _HANDS
        if kind != _SIMPLE or held or lookup.exists(_model_name(item, lookup), ".mdl", "Item"):
            whole = _whole(item, lookup, "Item", "")
            if whole.file or kind != _SIMPLE:
                return [whole]
    return [Piece("Item", lookup.model(table.text(row, "DefaultModel"), "Item"))]


def carried(item: Struct, lookup: Lookup, name: str, node: str, scale: float, skin: Colours) -> list[Piece]:
    """An item on a creature's `node`, all within one piece called `name`. `skin` is the creature's colours."""
    row = item.number("BaseItem")
    kind = lookup.table("baseitems").number(row, "ModelType")
    if kind == _ARMOUR or row == _CLOAK:
        return []
    models = _sections(item, lookup, name) if kind == _COMPOSITE else [_whole(item, lookup, name, name)]
    sections = [replace(one, colours={**skin, **one.colours}) for one in models if one.file]
    if not sections:
        return []
    first = replace(sections[0], name=name, node=node, scale=scale)
    return [first, *(replace(one, within=first) for one in sections[1:])]


def colours(item: Struct, owner: str = "") -> dict[str, Colour]:
    """Its six, by layer. With an `owner`, such as "Helmet", they are dyes of their own, such as "helmet metal 1"."""
    labels = {layer: f"{layer.title().replace(' ', '')}Color" for layer in LAYERS}
    return {layer: Colour(f"{owner.lower()} {layer}".lstrip(), item.number(label)) for layer, label in labels.items()}


def part_number(fields: Struct, label: str) -> int:
    """The Enhanced Edition's wider twin wins."""
    return fields.number(f"x{label}", label)


def _whole(item: Struct, lookup: Lookup, name: str, owner: str) -> Piece:
    model = _model_name(item, lookup)
    file = lookup.model(model, name)
    layered = lookup.table("baseitems").number(item.number("BaseItem"), "ModelType") == _LAYERED
    return Piece(
        name,
        file,
        texture=model if file and layered and lookup.exists(model, ".plt") else "",
        colours=colours(item, owner),
        environment=_environment(item, lookup, 1),
    )


def _sections(item: Struct, lookup: Lookup, owner: str) -> list[Piece]:
    """The bottom, middle and top, which share one origin."""
    found = []
    for place, section in enumerate(_SECTIONS, 1):
        if number := part_number(item, f"ModelPart{place}"):
            name = f"{owner} {section}".lstrip()
            file = lookup.model(f"{_stem(item, lookup)}_{section[0]}_{number:03}", name)
            found.append(Piece(name, file, colours=colours(item, owner), environment=_environment(item, lookup, place)))
    return found


def _model_name(item: Struct, lookup: Lookup) -> str:
    return f"{_stem(item, lookup)}_{part_number(item, 'ModelPart1'):03}"


def _stem(item: Struct, lookup: Lookup) -> str:
    return lookup.required("baseitems", item.number("BaseItem"), "ItemClass").lower()


def _environment(item: Struct, lookup: Lookup, place: int) -> str:
    return "default" if lookup.table("baseitems").number(item.number("BaseItem"), f"Part{place}EnvMap") == 1 else ""
