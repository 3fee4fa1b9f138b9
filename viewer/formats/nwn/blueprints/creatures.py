"""Creatures: one model or a skeleton with parts, and all that it wears and holds."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from viewer.formats.nwn.blueprints import items
from viewer.formats.nwn.blueprints.lookup import Lookup
from viewer.formats.nwn.blueprints.pieces import Colour, Colours, Piece
from viewer.formats.nwn.players import BONES
from viewer.resources.archives.gff import Struct


class _Part(NamedTuple):
    name: str
    label: str  # ends the creature's and the armour's fields
    twin: str = ""  # the other side's word


def _pair(word: str, name: str, label: str, sides: str = "rl") -> dict[str, _Part]:
    both = {"r": _Part(f"Right {name}", f"R{label}", f"{word}l"), "l": _Part(f"Left {name}", f"L{label}", f"{word}r")}
    return {word + side: both[side] for side in sides}


# By the word in a model's name, and in the order that `APart_P_Col_C` counts them.
_PARTS = {
    **_pair("foot", "foot", "Foot"),
    **_pair("shin", "shin", "Shin"),
    **_pair("leg", "thigh", "Thigh", "lr"),
    "pelvis": _Part("Pelvis", "Pelvis"),
    "chest": _Part("Chest", "Torso"),
    "belt": _Part("Belt", "Belt"),
    "neck": _Part("Neck", "Neck"),
    **_pair("fore", "forearm", "FArm"),
    **_pair("bicep", "upper arm", "Bicep"),
    **_pair("sho", "shoulder", "Shoul"),
    **_pair("hand", "hand", "Hand"),
    "robe": _Part("Robe", "Robe"),
    "head": _Part("Head", "Head"),
}
_ODD_FIELDS = {"head": "Appearance_Head", "footr": "ArmorPart_RFoot"}  # a creature's others start with BodyPart_
_ADDED_BY_ARMOUR = ("belt", "shol", "shor")
_TATTOOED = ("chest", "bicep", "fore", "leg", "shin")
_BARE, _TATTOO, _UNSET = 1, 2, 255  # part numbers; the last is also a colour that inherits

_HEAD, _CHEST, _RIGHT_HAND, _LEFT_HAND, _CLOAK = 1, 2, 16, 32, 64  # slots
_BOW, _SHIELD = 5, 7  # `WeaponWield` in baseitems.2da
_OWN_LAYERS = {"skin": "Color_Skin", "hair": "Color_Hair", "tattoo 1": "Color_Tattoo1", "tattoo 2": "Color_Tattoo2"}


def piece_name(word: str) -> str:
    """The plain name of a kind of part, by the word in its file's name."""
    return _PARTS[word].name if word in _PARTS else word.capitalize()


def pieces(fields: Struct, lookup: Lookup) -> list[Piece]:
    return list(_Creature(fields, lookup).pieces())


class _Creature:
    def __init__(self, fields: Struct, lookup: Lookup) -> None:
        self._fields, self._lookup = fields, lookup
        self._row, self._table = fields.number("Appearance_Type"), lookup.table("appearance")
        self._race = lookup.required("appearance", self._row, "RACE").lower()
        self._type = self._table.text(self._row, "MODELTYPE").upper()
        self._environment = self._table.text(self._row, "ENVMAP")
        self._gender = "f" if fields.number("Gender") == 1 else "m"
        self._skin = {layer: Colour(layer, fields.number(label)) for layer, label in _OWN_LAYERS.items()}
        self._has_parts = self._type == "P"
        self._armour = self._item(_CHEST, "Armour") if self._has_parts else None
        self._colours = self._skin | (items.colours(self._armour) if self._armour else {})
        cloak = self._cloak = self._item(_CLOAK, "Cloak") if self._has_parts else None
        self._cloak_row = items.part_number(cloak, "ModelPart1") if cloak else None

    def pieces(self) -> Iterator[Piece]:
        name = self._player_model("") if self._has_parts else self._race
        yield Piece("Body", self._lookup.model(name, "Body"), colours=self._colours, environment=self._environment)
        if self._has_parts:
            helmet = self._item(_HEAD, "Helmet")
            yield from self._parts(helmeted=helmet is not None)
            if helmet:
                scale = self._scale(f"HELMET_SCALE_{self._gender.upper()}")
                yield from items.carried(helmet, self._lookup, "Helmet", BONES["head"], scale, self._skin)
            yield from self._cloaked()
        yield from self._appendage("Wings", "wing")
        yield from self._appendage("Tail", "tail")
        yield from self._held()

    def _item(self, slot: int, name: str) -> Struct | None:
        equipped = next((one for one in self._fields.structs("Equip_ItemList") if one.id == slot), None)
        return None if equipped is None else self._lookup.item(equipped, name)

    def _scale(self, column: str) -> float:
        return self._table.number(self._row, column) or 1.0

    # Parts

    @cached_property
    def _fallback(self) -> int:
        """The phenotype that lends the models which this one lacks."""
        if not (row := self._fields.number("Phenotype")):
            return 0
        table = self._lookup.table("phenotype")
        return int(table.number(row, "DefaultPhenoType") or 0) if table.has_row(row) else 0

    def _names(self, ending: str, race: str) -> Iterator[str]:
        yield f"p{self._gender}{race}{self._fields.number('Phenotype')}{ending}"
        yield f"p{self._gender}{race}{self._fallback}{ending}"

    def _player_model(self, ending: str) -> str:
        """The first name that exists, else the creature's own."""
        found = (name for name in self._names(ending, self._race) if self._lookup.exists(name, ".mdl"))
        return next(found, None) or next(self._names(ending, self._race))

    def _player_texture(self, ending: str) -> str:
        """Other races mostly share the human textures."""
        names = (name for race in (self._race, "h") for name in self._names(ending, race))
        return next((name for name in names if self._lookup.exists(name, ".plt")), "")

    def _parts(self, *, helmeted: bool) -> Iterator[Piece]:
        robe = self._armour_number("robe")
        for place, (word, part) in reversed(list(enumerate(_PARTS.items()))):
            number = robe if word == "robe" else self._number(word)
            hidden = (
                (word == "head" and helmeted)
                or (robe and word != "robe" and self._lookup.table("parts_robe").number(robe, f"HIDE{word}") == 1)
                or (word in ("shol", "shor") and self._cloak_hides(word))
            )
            if number and not hidden:
                ending = f"_{word}{number:03}"
                file = self._lookup.model(self._player_model(ending), part.name)
                yield Piece(
                    part.name,
                    file,
                    node=BONES.get(word, ""),
                    worn=word == "robe",
                    texture=self._player_texture(ending) if file else "",
                    colours=self._part_colours(place, part),
                    environment=self._environment,
                )

    def _own_number(self, word: str) -> int:
        return items.part_number(self._fields, _ODD_FIELDS.get(word, f"BodyPart_{_PARTS[word].label}"))

    def _armour_number(self, word: str) -> int:
        if self._armour is None or word == "head":
            return 0
        number = items.part_number(self._armour, f"ArmorPart_{_PARTS[word].label}")
        return 0 if number == _UNSET else number

    def _number(self, word: str) -> int:
        """Of the model that shows; 0 is none."""
        own, armour = self._own_number(word), self._armour_number(word)
        if own == _UNSET and (twin := _PARTS[word].twin):
            own = self._own_number(twin)
        if own in (0, _UNSET):
            return armour if word in _ADDED_BY_ARMOUR else 0
        if (own, armour) == (_TATTOO, _BARE) and word.startswith(_TATTOOED):
            return own
        return armour or own

    def _part_colours(self, place: int, part: _Part) -> Colours:
        """A colour that the armour sets for this part alone is a dye of its own."""
        colours = dict(self._colours)
        for number, layer in enumerate(items.LAYERS):
            row = self._armour.number(f"APart_{place}_Col_{number}", default=_UNSET) if self._armour else _UNSET
            if row != _UNSET:
                colours[layer] = Colour(f"{part.name.lower()} {layer}", row)
        return colours

    # Additions

    def _cloak_hides(self, word: str) -> bool:
        row = self._cloak_row
        return row is not None and self._lookup.table("cloakmodel").number(row, f"HIDE{word}") == 1

    def _cloaked(self) -> Iterator[Piece]:
        if self._cloak is None or (row := self._cloak_row) is None:
            return
        table = self._lookup.table("cloakmodel")
        if number := int(table.number(row, "MODEL") or 0):
            file = self._lookup.model(self._player_model(f"_cloak_{number:03}"), "Cloak")
            texture = self._lookup.texture(f"cloak_{int(table.number(row, 'TEXTURE') or 0):03}", "Cloak")
            colours = self._skin | items.colours(self._cloak, "Cloak")
            yield Piece(
                "Cloak", file, worn=True, texture=texture, colours=colours, environment=table.text(row, "ENVMAP")
            )

    def _appendage(self, label: str, word: str) -> Iterator[Piece]:
        """Wings or a tail. A type of model that cannot have them may hold junk in the field."""
        row = self._fields.number(f"{label}_New", label)
        if row and (self._has_parts or label[0] in self._type[1:]) and not self._cloak_hides(word):
            table = self._lookup.table(f"{word}model")
            yield Piece(
                label,
                self._lookup.model(table.text(row, "MODEL"), label),
                node=label.lower(),
                aligned=True,
                scale=self._scale("WING_TAIL_SCALE"),
                colours=self._colours,
                environment=table.text(row, "ENVMAP"),
            )

    def _held(self) -> Iterator[Piece]:
        scale = self._table.number(self._row, "WEAPONSCALE")
        if not scale or self._table.number(self._row, "HASARMS") == 0:
            return
        for slot, name, node in ((_RIGHT_HAND, "Weapon", "rhand"), (_LEFT_HAND, "Off-hand item", "lhand")):
            if item := self._item(slot, name):
                wield = self._lookup.table("baseitems").number(item.number("BaseItem"), "WeaponWield")
                if (slot, wield) == (_RIGHT_HAND, _BOW):
                    node = "lhand"
                elif (slot, wield) == (_LEFT_HAND, _SHIELD):
                    name, node = "Shield", "lforearm"
                yield from items.carried(item, self._lookup, name, node, scale, self._skin)
