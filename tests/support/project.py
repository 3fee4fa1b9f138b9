"""An animator's folder: a character with faults to fix, and a file of each kind that work on it reads."""

from dataclasses import replace

import numpy as np

import viewer
from tests.support import gltf, mocap
from tests.support.humanoids import humanoid
from tests.support.walker import turns
from viewer.animation.retarget.bone_map import ANY_RIG, BoneMap
from viewer.editing import edits
from viewer.model.rebuilding import edit_primitives, reopened
from viewer.scene import notes
from viewer.scene.description import (
    CameraDescription,
    LookDescription,
    Mix,
    Offset,
    OverlayDescription,
    SceneDescription,
    Source,
)
from viewer.scene.workspace import Workspace, write_workspace

BONE_MAP = BoneMap({"chest": "upperChest", "jaw": None}, {ANY_RIG: {"neck": "Neck"}}, mirror=True, arm_spread=5.0)
CAMERA = CameraDescription(10.0, 20.0, (0.0, 1.0, 0.0), 3.0)
REVIEW = notes.Review(
    (
        notes.Note("a", "hero", "walk", 3, "The foot slides", 9, "reviewer", "leftFoot", CAMERA),
        notes.Note("b", "gone", None, 0, "骨"),
    ),
    (notes.Verdict("hero", "walk", "redo", "reviewer", "c"),),
)
EDITS = (  # one of each kind, and each fits the hero
    *(edits.SmoothJumps("walk"), edits.CloseLoop("walk"), edits.PinFeet("walk"), edits.BakeInPlace("walk")),
    *(edits.FillWeights(), edits.NormalizeWeights(), edits.ReweightStrays(), edits.LimitInfluences(1)),
    *(edits.RemoveWeight("body", 9, "spine"), edits.RemoveDegenerates(), edits.RenameDuplicates()),
    *(edits.RenameClip("walk", "stroll"), edits.DeleteClip("nod"), edits.MirrorClip("walk")),
    *(edits.TrimClip("walk", 2, 20), edits.SplitClip("walk", 10)),
)


def hero(frames=31, **body):
    """Its walk has a stray key and does not loop. It has a triangle without area, and two nodes of one name."""
    times = np.arange(frames) / 30
    swing, bend = np.sin(2 * np.pi * times), np.cos(2 * np.pi * times)
    arm = 20 * swing
    arm[frames // 2] += 70
    moves = {"leftUpperArm": turns(arm), "head": turns(np.linspace(0, 25, frames), axis=1)}
    for side, sign in (("left", 1), ("right", -1)):
        moves[f"{side}UpperLeg"] = turns(25 * sign * swing)
        moves[f"{side}LowerLeg"] = turns(5 + 40 * (-sign * bend).clip(0))
    rig = humanoid(**body).with_clip("walk", times, moves, travel=np.outer(times, (0, 0, 1)))
    builder = reopened(rig.with_clip("nod", [0, 1], {"head": turns(np.array([0, 5]))}).model)
    builder.add_node("headEnd", rig.nodes["head"])

    def damaged(primitive):
        weights = np.tile([1.0, 0.0], (len(primitive.geometry.positions), 1))
        weights[9] = 0.6, 0.4
        joints = np.column_stack([primitive.geometry.joints[:, 0], np.full(len(weights), 20)])
        geometry = replace(primitive.geometry, joints=joints, weights=weights)
        return replace(primitive, geometry=geometry, indices=np.append(primitive.indices, [0, 0, 1]))

    edit_primitives(builder, damaged)
    return builder.build()


def write_project(folder):
    """Returns the workspace's path. It names every other file but the notes and the bone map, and holds both."""
    folder.mkdir(parents=True, exist_ok=True)
    viewer.export_glb(hero(), folder / "hero.glb")
    viewer.export_glb(humanoid(pose="A", arms=1.2).model, folder / "coat.glb")
    gltf.arm().write(folder / "prop.glb")
    mocap.bvh(folder / "take.bvh")
    BONE_MAP.save(folder / "hero.bonemap.json")
    (folder / f"hero{notes.SUFFIX}").write_text(notes.dumps(REVIEW), "utf-8")
    scene = SceneDescription(
        time=0.5,
        camera=CAMERA,
        look=LookDescription(weights=("head",), exposure=0.5, light_turn=10.0),
        overlays=OverlayDescription(bones=True, trails=("leftHand",), onion=1, onion_step=2),
    )
    scene = scene.added(
        Source(folder / "hero.glb", clips_from=(folder / "take.bvh",), bone_map=BONE_MAP),
        edits=(edits.SmoothJumps("walk"), edits.TrimClip("nod", 0, 1)),
        clip="take",
        mix=Mix({"walk": 0.25}, ("spine",), layers=("nod",)),
        bones={"neck": {"translation": (0.0, 0.2, 0.0), "rotation": (0.0, 0.6, 0.0, 0.8), "scale": (1.0, 2.0, 1.0)}},
        branches={"leftHand": False},
        look_at=(0.0, 1.0, 2.0),
        influence_cap=2,
    )
    scene = scene.added(Source(folder / "coat.glb"), parent="hero", worn=True)
    offset = Offset((0.0, 0.1, 0.0), (0.0, 90.0, 0.0), 0.2)
    scene = scene.added(Source(folder / "prop.glb"), parent="hero", bone="rightHand", offset=offset)
    write_workspace(Workspace(scene, REVIEW), path := folder / "hero.rigscope")
    return path
