"""Finding the humanoid: generated rigs with known answers, a file's own table, and the corpus's labelled rigs."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.humanoids import humanoid
from viewer.app.tools.inspect import facts
from viewer.cli import main
from viewer.maths import quaternions, transforms
from viewer.model import ModelBuilder, Track
from viewer.model.humanoid import BONES, PARENTS, REQUIRED, find_humanoid, mirrored
from viewer.model.rebuilding import reopened


def test_the_bones_are_vrms_55_with_parents_first():
    assert len(BONES) == 55
    assert all(PARENTS[name] in BONES[:row] for row, name in enumerate(BONES) if row)
    assert [mirrored(name) for name in ("leftHand", "rightEye", "hips")] == ["rightHand", "leftEye", "hips"]


@pytest.mark.parametrize("seed", range(1, 61))
def test_any_convention_is_found_by_shape(seed):
    rng = np.random.default_rng(seed)
    choices = {
        "pose": ["T", "A", "down"],
        "spine": [1, 2, 3, 5],
        "names": ["vrm", "mixamo", "none"],
        "up": ["+y", "+z", "-x"],
        "unit": [0.01, 1, 100],
        "legs": [0.6, 1, 1.2],
        "arms": [0.8, 1, 1.3],
        **{switch: [True, False] for switch in ("twist", "fingers", "neck", "shoulders", "toes", "mesh")},
    }
    rig = humanoid(axes="random", seed=seed, **{key: each[rng.integers(len(each))] for key, each in choices.items()})
    assert rig.model.humanoid == rig.bones


@pytest.mark.parametrize("seed", range(1, 21))
def test_scrambled_names_do_not_outweigh_the_body(seed):
    rig = humanoid(names="scrambled", seed=seed, fingers=True, pose="A")
    assert main_bones(rig.model.humanoid) == main_bones(rig.bones)


def main_bones(bones):
    return bones and {name: bones[name] for name in REQUIRED}


def strand(table, name, parent, start, step, count):
    for side, x in (("L", 1), ("R", -1)):
        above = parent
        for n in range(count):
            table[f"{name}{side}{n}"] = above, (np.array(start) + n * np.array(step)) * (x, 1, 1)
            above = f"{name}{side}{n}"


def dressed(table):
    strand(table, "hair", "head", (0.07, 1.7, -0.08), (0.01, -0.15, -0.01), 5)
    strand(table, "skirt", "hips", (0.14, 0.92, 0.08), (0.03, -0.2, 0.03), 4)
    strand(table, "wing", "upperChest", (0.06, 1.38, -0.12), (0.25, 0.1, -0.1), 4)
    strand(table, "tail", "hips", (0.01, 0.93, -0.1), (0, -0.05, -0.15), 6)


def with_controls(table):
    for key, (parent, place) in list(table.items())[1:]:
        table["Ctrl" + key] = parent if parent == "root" else "Ctrl" + parent, place


def hips_carry_only_legs(table):
    table["legs"] = "hips", table["hips"][1] - (0, 0.02, 0)
    for name in ("leftUpperLeg", "rightUpperLeg"):
        table[name] = "legs", table[name][1]


def feet_on_the_root(table):
    for name in ("leftFoot", "rightFoot"):
        table[name] = "root", table[name][1]


@pytest.mark.parametrize("names", ["vrm", "none"])
@pytest.mark.parametrize("change", [dressed, with_controls, hips_carry_only_legs, feet_on_the_root])
def test_other_hierarchies(change, names):
    rig = humanoid(change=change, names=names, fingers=True, seed=3)
    assert rig.model.humanoid == rig.bones


def test_a_lone_chain_under_the_hand_is_no_finger():
    def sockets(table):
        for side in ("left", "right"):
            table[side + "Palm"] = side + "Hand", table[side + "HandEnd"][1]
            table[side + "HandEnd"] = side + "Palm", table[side + "Palm"][1] - (0, 0.03, 0)

    rig = humanoid(change=sockets, names="none", arms=1.3)
    assert rig.model.humanoid == rig.bones


@pytest.mark.parametrize(
    ("name", "parent", "drop", "names"),
    [
        ("lamp", "IndexProximal", 0.35, "none"),
        ("lamp", "ThumbProximal", 0.35, "none"),
        ("handslot", "IndexProximal", 0.03, "vrm"),
    ],
)
def test_props_and_sockets_are_no_fingers(name, parent, drop, names):
    def hold(table):
        table[name] = "right" + parent, table["right" + parent][1] - (0, drop, 0)

    rig = humanoid(change=hold, fingers=True, names=names)
    assert rig.model.humanoid == rig.bones


def test_sides_follow_the_body_and_not_the_names_or_the_stated_front():
    rig = humanoid()
    builder = reopened(rig.model)
    builder.space = replace(builder.space, front="-z")
    for node in builder.nodes:
        node.name = mirrored(node.name)
    assert builder.build().humanoid == rig.bones


def test_a_body_that_cannot_show_its_front_is_doubtful():
    def footless(table):
        del table["leftFootEnd"], table["rightFootEnd"]

    assert not find_humanoid(humanoid().model).doubtful
    assert "leftFoot" in find_humanoid(humanoid(change=footless, toes=False, mesh=False, names="none").model).doubtful


def test_a_clip_shows_the_body_where_the_rest_pose_does_not_stand():
    rig = humanoid(mesh=False, names="none")
    builder, legs = reopened(rig.model), [rig.bones["leftUpperLeg"], rig.bones["rightUpperLeg"]]
    for leg in legs:
        builder.nodes[leg].rotation = (1, 0, 0, 0)
    builder.skins.clear()
    assert builder.build().humanoid is None
    builder.add_clip("stand", [Track(leg, "rotation", [0], [(0, 0, 0, 1)]) for leg in legs])
    assert main_bones(builder.build().humanoid) == main_bones(rig.bones)


def test_a_body_on_all_fours_is_no_humanoid():
    def crouch(table):
        hips = table["hips"][1]
        for key, (parent, place) in table.items():
            if any(part in key for part in ("Arm", "Hand")):
                table[key] = parent, np.array([place[0], place[1] - 0.46, 0.46])
            elif place[1] > hips[1]:
                table[key] = parent, hips + (place - hips)[[0, 2, 1]]

    assert humanoid(pose="down", change=crouch).model.humanoid is None


def test_a_body_among_ten_thousand_bones():
    rig = humanoid(fingers=True, names="none")
    builder = reopened(rig.model)
    for n in range(10_000):
        parent = len(builder.nodes) - 1 if n % 10 else rig.bones["head"]
        builder.add_node("", parent, translation=(np.sin(n // 10) / 50, -0.03, np.cos(n // 10) / 50))
    assert builder.build().humanoid == rig.bones


def test_bones_of_no_length_are_no_humanoid():
    builder = ModelBuilder()
    for n in range(40):
        builder.add_node("", (n - 1) // 3 if n else None)
    assert builder.build().humanoid is None


def with_table(tmp_path, extension, bones):
    """A GLB of nodes in one heap, so that only its table can say what they are."""
    nodes = [{"name": f"n{n}", "children": [n + 1][: n < 19]} for n in range(20)]
    extensions = {extension: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}}
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes, "extensions": extensions}
    text = json.dumps(document | {"extensionsUsed": [extension]}).encode()
    text += b" " * (-len(text) % 4)
    (path := tmp_path / "table.glb").write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text
    )
    return viewer.load(path)


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm", "VRMC_vrm_animation"])
def test_a_files_own_table_is_used_and_kept(tmp_path, extension):
    wanted = {name: 19 - n for n, name in enumerate((*REQUIRED, "leftThumbMetacarpal", "leftThumbProximal"))}
    old = zip((*REQUIRED, "leftThumbProximal", "leftThumbIntermediate"), wanted.values(), strict=True)
    bones = (
        [{"bone": b, "node": n} for b, n in old] if extension == "VRM" else {b: {"node": n} for b, n in wanted.items()}
    )
    model = with_table(tmp_path, extension, bones)
    assert model.humanoid == reopened(model).build().humanoid == wanted
    assert not model.report.findings
    scene = viewer.Scene()
    scene.add(humanoid(names="none").model, parent=scene.add(model), bone="n3")
    for exported in (model, scene):
        viewer.export_glb(exported, tmp_path / "again.glb")
        again = viewer.load(tmp_path / "again.glb")
        assert {bone: again.nodes[n].name for bone, n in again.humanoid.items()} == {
            b: f"n{n}" for b, n in wanted.items()
        }


@pytest.mark.parametrize("bones", [7, {"hips": {"node": 99}}, {name: {"node": 1} for name in REQUIRED}])
def test_a_damaged_table_is_passed_over(tmp_path, bones):
    assert with_table(tmp_path, "VRMC_vrm", bones).humanoid is None


def test_report_and_inspect_say_so(tmp_path, capsys):
    model = humanoid(names="mixamo").model
    assert facts.Fact("Humanoid", "Yes, 22 bones") in facts.about(model)
    viewer.export_glb(model, path := tmp_path / "body.glb")
    main(["report", str(path)])
    assert ["leftLowerArm", "mixamorig:LeftForeArm"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    main(["report", str(path), "--json"])
    assert json.loads(capsys.readouterr().out)["humanoid"]["hips"] == "mixamorig:Hips"


def disguised(model, rng):
    """With no names or table, other bone axes, and another up axis and unit. Nodes keep their indices."""
    builder = reopened(model)
    turns = quaternions.normalize(rng.normal(size=(len(builder.nodes), 4)))
    turns[[node.index for node in model.nodes if node.mesh or np.ptp(model.rest.scales[node.index]) > 1e-3]] = (
        0,
        0,
        0,
        1,
    )
    space = model.space.with_up("-x")
    whole = quaternions.from_matrices(model.space.axes_to(space)[:3, :3])
    back = np.vstack([quaternions.conjugate(turns), whole])[model.hierarchy.parents]
    builder.space, builder.humanoid = space, {}

    def moved(node, name, values):
        if name == "rotation":
            return quaternions.multiply(back[node], quaternions.multiply(values, turns[node]))
        return values @ quaternions.to_matrices(back[node]) * 39.37

    for index, node in enumerate(builder.nodes):
        node.name = ""
        node.translation, node.rotation = (moved(index, key, getattr(node, key)) for key in ("translation", "rotation"))
    for row, skin in enumerate(builder.skins):
        undo = transforms.compose(
            np.zeros((len(turns), 3)), quaternions.conjugate(turns), np.full((len(turns), 3), 39.37)
        )
        builder.skins[row] = replace(skin, inverse_binds=skin.inverse_binds @ undo[skin.joints])
    builder.clips.clear()
    for clip in list(model.clips)[:3]:
        tracks = [track for track in clip.tracks if track.moves_node and track.name != "scale"]
        builder.add_clip("", [Track(t.item, t.name, t.times, moved(t.item, t.name, t.key_values)) for t in tracks])
    return builder.build()


def test_the_corpus_rigs_match_their_labels_even_in_disguise(corpus):
    rigs, wrong = json.loads((corpus / "retarget/rigs.json").read_text("utf-8"))["rigs"], []
    assert len(rigs) >= 25
    for rig in rigs:
        model = viewer.load(corpus / "retarget" / rig["file"])
        lying = replace(model, humanoid_table={}, space=model.space.with_up("-x"))
        for form in (model, lying, disguised(model, np.random.default_rng(0))):
            found = {bone: model.nodes[node].name for bone, node in (form.humanoid or {}).items()}
            wrong += [
                (rig["file"], bone, found.get(bone)) for bone, name in rig["bones"].items() if found.get(bone) != name
            ]
    assert not wrong


@pytest.mark.parametrize(
    "path",
    [
        "gltf/Fox/Fox.glb",
        "gltf/dragon/dragon-animations.glb",
        "gltf/phoenix_bird/phoenix_bird.glb",
        "nwn/creatures/c_a_deer.mdl",
        "xna/xnb/beast/EnemyBeast.xnb",
    ],
)
def test_the_corpus_beasts_are_no_humanoids(corpus, path):
    model = viewer.load(corpus / path)
    assert model.humanoid is None
    assert disguised(model, np.random.default_rng(0)).humanoid is None


def test_the_corpus_props_and_sockets_are_no_fingers(corpus):
    bob, knight = (viewer.load(corpus / path) for path in ("idtech/md5/bob/Bob.md5mesh", "retarget/kaykit_knight.glb"))
    index = [bob.nodes[bob.humanoid["rightIndex" + part]].name for part in ("Proximal", "Intermediate")]
    assert (index, "rightMiddleProximal" in bob.humanoid) == (["fingers.L", "fingerstip.L"], False)
    for form in (knight, disguised(knight, np.random.default_rng(0))):
        assert not [bone for bone in form.humanoid if "Thumb" in bone or "Index" in bone]
