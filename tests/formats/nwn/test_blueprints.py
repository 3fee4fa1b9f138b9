"""Blueprints as models, on a small generated game."""

import json
import struct

import numpy as np
import pytest

import viewer
from tests.support import mdl
from tests.support.gff import equipped, gff, gff_json, two_da
from tests.support.mdl import Clip, Model, Node, mesh
from viewer.cli import main

HUMAN, BEAST, WINGED, ARMLESS = range(4)
SWORD, BOW, SHIELD, ARMOUR, HELMET, RING, CLOAK = 1, 8, 14, 16, 17, 52, 80
HEAD, CHEST, RIGHT, LEFT, BACK = 1, 2, 16, 32, 64
PLACES = {
    "head_g": (0, 0, 5),
    "lshoulder_g": (-1, 0, 4),
    "rshoulder_g": (1, 0, 4),
    "lbicep_g": (-1, 0, 3),
    "rbicep_g": (1, 0, 3),
    "rfoot_g": (1, 0, 0),
    "rhand": (2, 0, 2),
    "lhand": (-2, 0, 2),
    "lforearm": (-2, 0, 3),
    "wings": (0, -1, 4),
    "tail": (0, -1, 2),
}
TABLES = {
    "appearance": [
        {"RACE": "E", "MODELTYPE": "P", "WEAPONSCALE": 2, "HELMET_SCALE_M": 3, "HELMET_SCALE_F": 4, "ENVMAP": "sky"},
        {"RACE": "Beast", "MODELTYPE": "F", "WEAPONSCALE": 1},
        {"RACE": "Beast", "MODELTYPE": "FWT", "WING_TAIL_SCALE": 0.5},
        {"RACE": "Beast", "MODELTYPE": "F", "WEAPONSCALE": 1, "HASARMS": 0},
        {},
    ],
    "baseitems": {
        SWORD: {"ModelType": 2, "ItemClass": "Sword"},
        BOW: {"ModelType": 2, "ItemClass": "Sword", "WeaponWield": 5},
        SHIELD: {"ModelType": 0, "ItemClass": "shield", "WeaponWield": 7, "EquipableSlots": "0x20"},
        ARMOUR: {"ModelType": 3, "DefaultModel": "bag"},
        HELMET: {"ModelType": 1, "ItemClass": "helm"},
        RING: {"ModelType": 0, "ItemClass": "ring", "DefaultModel": "bag"},
        CLOAK: {"ModelType": 1, "ItemClass": "cloak", "DefaultModel": "bag"},
    },
    "phenotype": {2: {"DefaultPhenoType": 0}},
    "parts_robe": {3: {"HIDECHEST": 1, "HIDEBICEPL": 0}},
    "cloakmodel": {1: {"MODEL": 4, "TEXTURE": 11, "HIDEWING": 1, "HIDESHOL": 1}},
    "wingmodel": {1: {"MODEL": "wing"}},
    "tailmodel": {1: {"MODEL": "whip"}},
    "placeables": [{"ModelName": "Gate"}],
    "genericdoors": [{"ModelName": "gate"}],
    "doortypes": {1: {"Model": "bag"}},
}


def rises(node, height, name="pause1"):
    return Clip(name, [Node(node, positionkey=[(0, 0, 0, 0), (1, 0, 0, height)])])


def skeleton(name):
    bones = [Node(bone, position=place) for bone, place in PLACES.items()]
    return Model(name, [Node("torso_g", bones)], supermodel="moves")


class Game:
    def __init__(self, folder):
        self.folder = folder
        for name, rows in TABLES.items():
            (folder / f"{name}.2da").write_bytes(two_da(rows))
        self.add(skeleton("pme0"), skeleton("pfe0"), skeleton("beast"))
        self.add(Model("moves", [Node("torso_g")], [rises("torso_g", 0), rises("torso_g", 10, "jump")]))
        self.shapes("sword_b_001", "sword_m_002", "sword_t_003", "shield_000", "helm_001", "wing", "bag")

    def add(self, *models):
        for model in models:
            mdl.write(self.folder, model, "ascii")

    def shapes(self, *names):
        self.add(*(Model(name, [mesh(f"{name}_mesh", bitmap="plain")]) for name in names))

    def plt(self, name, layer):
        (self.folder / f"{name}.plt").write_bytes(struct.pack("<8s8xII2B", b"PLT V1  ", 1, 1, 255, layer))

    def write(self, kind, fields, name="it"):
        path = self.folder / f"{name}.{kind}"
        path.write_bytes(gff(kind.upper(), fields))
        return path

    def creature(self, wearing=None, **fields):
        for slot, item in (wearing or {}).items():
            self.write("uti", item, f"item{slot}")
        return self.write("utc", {"Equip_ItemList": [equipped(s, f"item{s}") for s in wearing or {}], **fields})

    def load(self, wearing=None, **fields):
        return viewer.load(self.creature(wearing, **fields))


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path)


def models(model, *, found):
    files = (file for file in model.report.resources if (file.origin is not None) == found)
    return {file.name.lower().removesuffix(".mdl") for file in files if file.name.lower().endswith(".mdl")}


def corners(model, node, clip=None, time=0.0):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    return instance.vertices(node)


def assert_at(model, node, place, scale=1.0, clip=None, time=0.0):
    np.testing.assert_allclose(corners(model, node, clip, time), np.multiply(mdl.TRIANGLE, scale) + place, atol=1e-5)


def codes(model):
    return {finding.code for finding in model.report.findings}


SWORD_ITEM = {"BaseItem": SWORD, "ModelPart1": 1, "ModelPart2": 2, "ModelPart3": 3}


@pytest.mark.parametrize(
    ("own", "armour", "expected"),
    [
        ({"BodyPart_Torso": 1}, {"ArmorPart_Torso": 17}, {"chest017"}),
        ({"BodyPart_Torso": 1}, {"ArmorPart_Torso": 44, "xArmorPart_Torso": 300}, {"chest300"}),
        ({"BodyPart_LBicep": 1}, {"ArmorPart_LBicep": 4, "xArmorPart_LBicep": 260}, {"bicepl260"}),
        ({"BodyPart_Torso": 3}, {"ArmorPart_Torso": 255}, {"chest003"}),
        (
            {"BodyPart_Torso": 2, "BodyPart_Neck": 2},
            {"ArmorPart_Torso": 1, "ArmorPart_Neck": 1},
            {"chest002", "neck001"},
        ),
        ({"BodyPart_LBicep": 255, "BodyPart_RBicep": 2}, {}, {"bicepl002", "bicepr002"}),
        ({}, {"ArmorPart_Torso": 5, "ArmorPart_LShoul": 6, "ArmorPart_Belt": 7}, {"shol006", "belt007"}),
        ({"Appearance_Head": 9, "ArmorPart_RFoot": 8}, {}, {"head009", "footr008"}),
        ({"BodyPart_Torso": 1, "BodyPart_LBicep": 1}, {"ArmorPart_Robe": 3}, {"robe003", "bicepl001"}),
    ],
)
def test_parts_come_from_the_creature_and_its_armour(game, own, armour, expected):
    model = game.load({CHEST: {"BaseItem": ARMOUR, **armour}}, **own)
    assert models(model, found=False) == {f"pme0_{name}" for name in expected}


def test_each_file_falls_back_by_itself_and_textures_fall_back_to_the_human(game):
    game.shapes("pfe2_head001", "pfe0_head001", "pfe0_chest001")
    game.plt("pfh0_head001", 0)
    model = game.load(Gender=1, Phenotype=2, Appearance_Head=1, BodyPart_Torso=1, BodyPart_Neck=1)
    assert models(model, found=True) == {"pfe0", "moves", "pfe2_head001", "pfe0_chest001"}
    assert models(model, found=False) == {"pfe2_neck001"}
    assert "pfh0_head001" in [image.name for image in model.images]
    assert_at(model, "pfe2_head001_mesh", PLACES["head_g"])
    assert model.nodes["Head"].parent.name == "head_g"


@pytest.mark.parametrize(("gender", "scale"), [(0, 3), (1, 4), (2, 3)])
def test_a_helmet_replaces_the_head_at_the_scale_for_the_gender(game, gender, scale):
    model = game.load({HEAD: {"BaseItem": HELMET, "ModelPart1": 1}}, Gender=gender, Appearance_Head=1)
    assert not models(model, found=False)
    assert_at(model, "helm_001_mesh", PLACES["head_g"], scale)


def test_weapons_and_shields_are_scaled_and_move_with_clips_that_are_read_on_first_use(game):
    model = game.load({RIGHT: SWORD_ITEM, LEFT: {"BaseItem": SHIELD}})
    assert [(clip.name, clip.ready) for clip in model.clips] == [("pause1", False), ("jump", False)]
    for section in ("b_001", "m_002", "t_003"):
        assert_at(model, f"sword_{section}_mesh", np.add(PLACES["rhand"], (0, 0, 5)), 2, "jump", 0.5)
    assert_at(model, "shield_000_mesh", PLACES["lforearm"], 2)
    assert model.nodes["Weapon top"].parent.name == "Weapon"


def test_a_bow_goes_to_the_left_hand(game):
    assert_at(game.load({RIGHT: SWORD_ITEM | {"BaseItem": BOW}}), "sword_b_001_mesh", PLACES["lhand"], 2)


@pytest.mark.parametrize(("row", "triangles"), [(BEAST, 3), (WINGED, 1), (ARMLESS, 0)])
def test_the_appearance_says_whether_there_are_weapons_and_wings(game, row, triangles):
    model = game.load({RIGHT: SWORD_ITEM, HEAD: {"BaseItem": HELMET, "ModelPart1": 1}}, Appearance_Type=row, Wings=1)
    assert model.triangle_count == triangles


def test_a_tail_is_aligned_by_its_own_node_and_plays_its_clip_of_the_same_name(game):
    nodes = [Node("torso_g", [Node("tail", [mesh("tip")], position=(7, 7, 7))])]
    jump = Clip("jump", [*rises("torso_g", 10).nodes, *rises("tip", 4).nodes])
    game.add(Model("whip", nodes, [jump]))
    model = game.load(Appearance_Type=WINGED, Tail=9, Tail_New=1)
    assert [(clip.name, clip.ready) for clip in model.clips] == [("pause1", False), ("jump", False)]
    assert_at(model, "tip", PLACES["tail"], 0.5)
    assert_at(model, "tip", np.add(PLACES["tail"], (0, 0, 5 + 2 * 0.5)), 0.5, "jump", 0.5)


def cloaked(game, **fields):
    skin = mesh("cloth", kind="skin", bones=["TORSO_G"], weights=[[(0, 1.0)]] * 3, bitmap="own")
    hem = Node("hem", [mesh("clasp", bitmap="own")])
    game.add(Model("pme0_cloak_004", [Node("TORSO_G", [hem]), skin], [rises("hem", 2, "jump")]))
    game.plt("cloak_011", 4)
    return game.creature({BACK: {"BaseItem": CLOAK, "ModelPart1": 1, "Cloth1Color": 3}}, **fields)


def test_a_cloak_follows_the_bones_moves_its_own_and_hides_what_its_row_says(game):
    model = viewer.load(cloaked(game, Wings=1, BodyPart_LShoul=1, BodyPart_RShoul=1))
    assert not any(clip.ready for clip in model.clips)
    assert models(model, found=False) == {"pme0_shor001"} and "wing" not in models(model, found=True)
    assert_at(model, "cloth", (0, 0, 5), clip="jump", time=0.5)
    assert_at(model, "clasp", (0, 0, 6), clip="jump", time=0.5)
    assert {material.textures["base_color"].image.name for material in model.materials} == {"cloak_011"}
    assert model.dyes["cloak cloth 1"].default == 3


def test_hiding_a_cloak_hides_its_skinned_and_its_rigid_meshes(game):
    out = game.folder / "out.glb"
    game.shapes("pme0_head001")
    path = cloaked(game, Appearance_Head=1)
    for hidden, left in (("Cloak", 1), ("Head", 2)):
        assert main(["export", str(path), "--hide", hidden, "-o", str(out)]) == 0
        assert len(viewer.ModelInstance(viewer.load(out)).triangles()) == left


def test_the_armour_colours_the_parts_and_a_helmet_or_one_part_may_have_its_own(game):
    game.shapes("pme0_chest001", "pme0_footr001", "pme0_bicepl001")
    for name, layer in {"pme0_chest001": 4, "pme0_footr001": 4, "pme0_bicepl001": 0, "helm_001": 4}.items():
        game.plt(name, layer)
    armour = {"BaseItem": ARMOUR, "Cloth1Color": 1, "APart_0_Col_2": 2, "APart_7_Col_2": 255}
    wearing = {CHEST: armour, HEAD: {"BaseItem": HELMET, "ModelPart1": 1, "Cloth1Color": 3}}
    model = game.load(wearing, BodyPart_Torso=1, ArmorPart_RFoot=1, BodyPart_LBicep=1, Color_Skin=4)
    images = {image.name: image for image in model.images}
    expected = {
        "pme0_chest001": ("cloth 1", 1),
        "pme0_footr001": ("right foot cloth 1", 2),
        "helm_001": ("helmet cloth 1", 3),
        "pme0_bicepl001": ("skin", 4),
    }
    for name, (dye, row) in expected.items():
        assert [(used.name, used.default) for used in images[name].used_dyes()] == [(dye, row)]
        assert (images[name].pixels()[0, 0] == model.dyes[dye].ramps[row, 255]).all()


def test_the_tables_environment_map_goes_to_the_body_and_not_to_the_weapon(game):
    game.shapes("pme0_chest001")
    model = game.load({LEFT: {"BaseItem": SHIELD}}, BodyPart_Torso=1)
    assert [one.textures.get("shine") and one.textures["shine"].image.name for one in model.materials] == ["sky", None]


def test_items_are_found_as_json_or_within_a_saved_player(game):
    (game.folder / "blade.uti.json").write_bytes(gff_json("UTI", SWORD_ITEM))
    assert viewer.load(game.write("utc", {"Equip_ItemList": [equipped(RIGHT, "Blade")]})).triangle_count == 3
    assert (
        viewer.load(game.write("bic", {"Equip_ItemList": [{"__struct_id": RIGHT, **SWORD_ITEM}]})).triangle_count == 3
    )


def test_what_is_missing_or_damaged_is_listed_and_the_rest_is_drawn(game):
    (game.folder / "sword_b_001.mdl").unlink()
    (game.folder / "shield_000.mdl").write_bytes(bytes(20))
    path = game.creature({RIGHT: SWORD_ITEM, LEFT: {"BaseItem": SHIELD}, CHEST: {"BaseItem": ARMOUR}})
    (game.folder / f"item{CHEST}.uti").unlink()
    model = viewer.load(path)
    assert model.triangle_count == 2
    assert {"model-missing", "item-missing", "piece-skipped"} <= codes(model)
    assert ("sword_b_001.mdl", None, "it.utc, Weapon bottom") in model.report.resources


def test_a_creature_without_its_body_still_opens(game):
    (game.folder / "pme0.mdl").unlink()
    model = game.load({RIGHT: SWORD_ITEM})
    assert (model.triangle_count, models(model, found=False)) == (0, {"pme0"})
    assert "piece-skipped" in codes(model)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"Appearance_Type": 99}, "appearance.2da has no row 99"),
        ({"Appearance_Type": 4}, "row 4 of appearance.2da has no RACE"),
        ({"Wings": 7}, "wingmodel.2da has no row 7"),
        ({"Tail": 1}, "tailmodel.2da was not found"),
    ],
)
def test_a_missing_table_or_row_is_an_error_that_names_it(game, fields, message):
    (game.folder / "tailmodel.2da").unlink()
    with pytest.raises(viewer.ModelError, match=message):
        game.load(**fields)


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("uti", SWORD_ITEM | {"ModelPart2": 0}, {"sword_b_001", "sword_t_003"}),
        ("uti", {"BaseItem": SHIELD}, {"shield_000"}),
        ("uti", {"BaseItem": ARMOUR}, {"bag"}),
        ("uti", {"BaseItem": CLOAK}, {"bag"}),
        ("uti", {"BaseItem": RING}, {"bag"}),
        ("utd", {"Appearance": 1}, {"bag"}),
    ],
)
def test_an_item_or_a_door_by_itself(game, kind, fields, expected):
    model = viewer.load(game.write(kind, fields))
    assert (models(model, found=True), model.triangle_count) == (expected, len(expected))
    assert "model-missing" not in codes(model)


@pytest.mark.parametrize(("kind", "state", "clip"), [("utp", 0, "default"), ("utp", 4, "on"), ("utd", 2, "opened2")])
def test_a_placeable_or_a_door_opens_in_its_state(game, kind, state, clip):
    game.add(Model("gate", [mesh("leaf")], [rises("leaf", 1, name) for name in ("opened2", "default", "on")]))
    assert viewer.load(game.write(kind, {"AnimationState": state})).default_clip.name == clip


def test_the_corpus_blueprints_ask_for_the_right_models_and_draw_those_that_exist(corpus):
    folder = corpus / "blueprints"
    for case in json.loads((folder / "cases.json").read_text("utf-8"))["cases"]:
        model = viewer.load(folder / case["file"], search_paths=[(folder / one).resolve() for one in case["search"]])
        assert set(case["drawn"]) <= models(model, found=True), case["file"]
        assert set(case["models"]) - set(case["drawn"]) <= models(model, found=False), case["file"]
        assert len(viewer.ModelInstance(model).triangles()) == case["triangles"], case["file"]
