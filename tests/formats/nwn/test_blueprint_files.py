"""Reading GFF in its three forms, and 2DA tables."""

import codecs
import json
from contextlib import suppress
from random import Random
from struct import pack

import pytest

from tests.support.gff import NO_STRREF, equipped, gff, gff_blocks, gff_json, named, rollnw_json, two_da
from viewer import ModelError
from viewer.formats.nwn.blueprint_files import read_blueprint
from viewer.formats.nwn.tables import Table, find_table
from viewer.model import Report
from viewer.resources.locations import Folder
from viewer.resources.resolver import Resolver

NUMBERS = {"byte": 255, "char": -3, "word": 65535, "short": -300, "dword": 2**32 - 1, "int": -7, "float": 0.5}
NUMBERS |= {"dword64": 2**63, "int64": -(2**40), "double": 0.1}
EVERY_TYPE = {
    **{kind: (kind, value) for kind, value in NUMBERS.items()},
    "xArmorPart_LBicep": 300,
    "Tag": "Épée",
    "FirstName": named("Zoë", 12),
    "Bytes": b"\0\xff",
    "Inner": {"__struct_id": 9, "Empty": {}},
    "Equip_ItemList": [equipped(16, "sword"), equipped(2, "mail")],
}
TABLE = b'2DA V2.0\n\n  Label\tMODEL Scale\n7 "two words" c_a 1.5f extra\n\n7 "****" "" 0x10\n0 short'


@pytest.mark.parametrize("write", [gff, gff_json])
def test_every_type_of_field_is_read(write):
    kind, root = read_blueprint(write("UTC", EVERY_TYPE))
    assert kind == "UTC"
    assert root == {
        **NUMBERS,
        "xArmorPart_LBice": 300,
        "Tag": "Épée",
        "FirstName": (12, {0: "Zoë"}),
        "Bytes": b"\0\xff",
        "Inner": {"Empty": {}},
        "Equip_ItemList": [{"EquippedRes": "sword"}, {"EquippedRes": "mail"}],
    }
    assert [one.id for one in (root["Inner"], *root.structs("Equip_ItemList"))] == [9, 16, 2]
    assert (root.number("xArmorPart_LBicep", "byte"), root.number("absent", "byte"), root.number("no")) == (300, 255, 0)
    with pytest.raises(ModelError, match="field Tag: expected a whole number"):
        root.number("Tag")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_json_is_read_however_it_was_saved(encoding):
    text = gff_json("UTC", EVERY_TYPE).decode().replace("\n", "\r\n")
    assert read_blueprint(text.encode(encoding)) == read_blueprint(gff("UTC", EVERY_TYPE))


def test_a_rollnw_creature_gets_the_labels_of_gff():
    looks = {"appearance": 6, "body_part_foot_right": 2, "body_part_foot_left": 3, "body_part_head": 4, "wings": 1}
    worn = {"equipment": {"boots": "boots", "cloak": "cape"}}
    kind, root = read_blueprint(rollnw_json(worn, CreatureAppearance=looks, CreatureStats={"gender": 1}))
    labels = ("Appearance_Type", "ArmorPart_RFoot", "BodyPart_LFoot", "Appearance_Head", "Wings_New", "Gender")
    assert (kind, [root[label] for label in labels]) == ("UTC", [6, 2, 3, 4, 1, 1])
    assert [(one.id, one.text("EquippedRes")) for one in root.structs("Equip_ItemList")] == [(64, "cape")]


def test_a_rollnw_item_gets_the_labels_of_gff():
    visuals = {"model_parts": list(range(19)), "model_colors": [1, 2, 3, 4, 5, 6], "part_colors": [255] * 108 + [40]}
    kind, root = read_blueprint(rollnw_json({"item_visuals": visuals}, ItemStats={"base_item": 16}))
    labels = ("BaseItem", "ModelPart3", "ArmorPart_Robe", "ArmorPart_Torso", "Leather1Color", "Metal2Color")
    assert (kind, [root[label] for label in labels]) == ("UTI", [16, 2, 14, 18, 3, 6])
    assert {label: row for label, row in root.items() if label.startswith("APart")} == {"APart_7_Col_2": 40}
    assert root["LocalizedName"] == (NO_STRREF, {})


def one_field(kind, **blocks):
    return gff_blocks("UTC", pack("<3I", 0, 0, 1), pack("<3I", kind, 0, 0), bytes(16), **blocks)


def chain(length):
    structs = b"".join(pack("<3I", 0, number, 1) for number in range(length))
    return gff_blocks("UTC", structs, b"".join(pack("<3I", 14, 0, number + 1) for number in range(length)), bytes(16))


SHARED_TEXT = gff_blocks(
    "UTC", pack("<3I", 0, 0, 500), pack("<3I", 10, 0, 0) * 500, bytes(16), pack("<I", 9000) + bytes(9000), bytes(2000)
)
ABSURD = {
    "cycle": (one_field(14), "contains itself"),
    "cycle through a list": (one_field(15, list_indices=pack("<2I", 1, 0)), "contains itself"),
    "long list": (one_field(15, list_indices=pack("<I", 2**32 - 1)), "past the end of the list indices"),
    "long text": (one_field(10, data=pack("<I", 2**32 - 1)), "past the end of the field data"),
    "languages": (one_field(12, data=pack("<3I", 8, 0, 2**31)), "languages"),
    "type": (one_field(99), "unknown type 99"),
    "fields": (gff_blocks("UTC", pack("<3I", 0, 0, 2**32 - 1)), "more fields than the file holds"),
    "header": (b"UTC V3.2" + pack("<12I", *[56, 2**31] * 6), "block of structs"),
    "deep": (chain(300), "RIGSCOPE_MAX_NESTING"),
    "shared text": (SHARED_TEXT, "16 times"),
    "area": (gff("ARE", {}), "'ARE' data"),
    "deep json": (b'{"__data_type": ' + b"[" * 100_000, "nests too deeply"),
    "cut json": (gff_json("UTC", EVERY_TYPE)[:-9], "not valid JSON"),
    "text for a number": (gff_json("UTC", {"Gender": ("byte", "f")}), "Gender: expected a whole number"),
}


@pytest.mark.parametrize("name", ABSURD)
def test_an_absurd_blueprint_is_refused_with_its_cause(name):
    data, cause = ABSURD[name]
    with pytest.raises(ModelError, match=cause):
        read_blueprint(data)


def test_fields_and_lines_have_a_limit(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_RECORDS", "10")
    for data in (gff("UTC", EVERY_TYPE), gff_json("UTC", EVERY_TYPE)):
        with pytest.raises(ModelError, match="RIGSCOPE_MAX_RECORDS"):
            read_blueprint(data)
    with pytest.raises(ModelError, match="RIGSCOPE_MAX_RECORDS"):
        Table(two_da({20: {"A": 1}}), "long.2da")


@pytest.mark.parametrize(
    "data",
    [TABLE, codecs.BOM_UTF8 + TABLE, TABLE.replace(b"\n", b" \r\n") + b"\r\n\x1a", TABLE.decode().encode("utf-16")],
)
def test_a_table_is_read_by_position_and_by_column_in_any_case(data):
    table = Table(data, "t.2da")
    cells = [[table.text(row, column) for column in ("LABEL", "model", "absent")] for row in range(len(table))]
    assert cells == [["two words", "c_a", ""], ["", "", ""], ["short", "", ""]]
    assert [table.number(row, "scale") for row in range(3)] == [1.5, 16, None]


def test_no_break_spaces_from_a_web_page_separate_cells():
    assert Table("2DA V2.0\n\xa0\nA\xa0B\n0\xa0a \xa0b".encode(), "t.2da").text(0, "B") == "b"


def test_a_default_answers_for_a_missing_row_or_column_but_not_an_empty_cell():
    table = Table(two_da([{"A": ""}], default="x"), "t.2da")
    assert [table.text(0, "A"), table.text(0, "B"), table.text(5, "A")] == ["", "x", "x"]


def test_a_missing_table_or_row_is_named(tmp_path):
    (tmp_path / "WingModel.2DA").write_bytes(TABLE)
    resolver = Resolver([Folder(tmp_path)], Report())
    with pytest.raises(ModelError, match=r"tailmodel\.2da was not found"):
        find_table(resolver, "tailmodel")
    for row in (3, -1):
        with pytest.raises(ModelError, match=rf"wingmodel\.2da has no row {row} "):
            find_table(resolver, "wingmodel").text(row, "MODEL")


def mutants(data, count):
    random = Random(1)
    pieces = [b"", b"\0", b"\xff" * 4, b"\x01", b"\x0e", b"\x0f", b'"', b"\n", b"9", b"*"]
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(random.randint(1, 3)):
            at, piece = random.randrange(len(changed)), random.choice([*pieces, random.randbytes(1)])
            changed[at : at + max(len(piece), 1)] = piece
        yield bytes(changed)


def read_cells(data):
    table = Table(data, "t.2da")
    return [table.number(row, column) for row in range(3) for column in ("label", "scale")]


@pytest.mark.parametrize(("read", "data"), [(read_blueprint, gff("UTC", EVERY_TYPE)), (read_cells, TABLE)])
def test_damaged_bytes_are_read_or_refused(read, data):
    accepted = 0
    for mutant in mutants(data, 600):
        with suppress(ModelError):
            accepted += bool(read(mutant))
    assert 0 < accepted < 600


def replacements(tree):
    """The tree with each of its values in turn replaced by one of each JSON type."""
    yield from (None, True, -1, 1.5, 10**400, "é", [], [[]], {}, {"a": 1})
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        for value in replacements(tree[key]):
            copy = tree.copy()
            copy[key] = value
            yield copy


NAME = {"strings": [{"lang": 0, "string": "A"}], "strref": 1}
JSON_FILES = [
    gff_json("UTC", EVERY_TYPE),
    rollnw_json({"equipment": {"head": "h"}}, CreatureStats={"gender": 1}, CreatureDescriptor={"name_first": NAME}),
    rollnw_json({"item_visuals": {"model_parts": [1]}}, {"name": NAME, "resref": "a"}, ItemStats={"base_item": 1}),
]


@pytest.mark.parametrize("data", JSON_FILES, ids=["gff", "creature", "item"])
def test_json_of_any_shape_is_read_or_refused(data):
    trees, accepted = list(replacements(json.loads(data))), 0
    for tree in trees:
        with suppress(ModelError):
            accepted += bool(read_blueprint(json.dumps(tree).encode()))
    assert 0 < accepted < len(trees)
