"""From files to retargeted clips: the sample character takes generated motion capture."""

import gc
import json
import os
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support import mocap
from tests.support.gltf import arm
from tests.support.rigs import codes
from viewer import ModelError
from viewer.animation.retarget.bone_map import BoneMap, rig_key
from viewer.cli import main
from viewer.formats.bvh import motion
from viewer.loading.external_clips import suits, with_bone_map
from viewer.resources.bundled import bundled
from viewer.scene.command_line import arguments
from viewer.scene.description import SceneDescription, Source

SAMPLE = bundled("assets") / "sample.glb"


def arm_rise(model, clip, side="L"):
    """Degrees above level, after a second."""
    instance = viewer.ModelInstance(model)
    instance.seek(clip, 1)
    shoulder, elbow = (instance.node_positions()[model.nodes.index(f"{b}_{side}")] for b in ("upper_arm", "forearm"))
    return np.degrees(np.arcsin((elbow - shoulder)[1] / np.linalg.norm(elbow - shoulder)))


@pytest.fixture
def take(tmp_path):
    return mocap.bvh(tmp_path / "take.bvh")


@pytest.fixture
def folder(tmp_path):
    for number in range(12):
        mocap.bvh(tmp_path / f"take{number}.bvh", raised=5.0 * number)
    return tmp_path


def test_mocap_with_other_names_is_retargeted_without_a_finding(take):
    model = viewer.load(SAMPLE, clips_from=[take])
    assert [arm_rise(model, "take", side) for side in "LR"] == pytest.approx([60, -70], abs=1)
    assert not codes(model)
    origin = model.clips["take"].origin
    assert origin.source().nodes[origin.source_bones["leftHand"]].name == "LeftHand"
    assert model.nodes[origin.bones["leftHand"]].name == "hand_L"


def test_a_vrma_is_found_in_a_folder_and_opens_by_itself(tmp_path):
    path = mocap.vrma(tmp_path / "greet.vrma")
    assert arm_rise(viewer.load(SAMPLE, clips_from=[tmp_path]), "greet") == pytest.approx(60, abs=1)
    alone = viewer.load(path)
    assert (len(alone.humanoid), len(alone.clips), codes(alone)) == (len(mocap.joints()), 1, set())


def test_any_humanoid_suits_another(take, tmp_path):
    assert suits(viewer.load(take), viewer.load(SAMPLE))
    assert not suits(viewer.load(take), viewer.load(arm().write(tmp_path / "arm.glb")))


def test_a_folder_is_listed_without_its_keys_and_each_clip_is_baked_when_used(folder, monkeypatch):
    parsed, rows = [], motion._read_rows
    monkeypatch.setattr(motion, "_read_rows", lambda *given: parsed.append(1) or rows(*given))
    model = viewer.load(SAMPLE, clips_from=[folder])
    added = [clip for clip in model.clips if clip.origin]
    assert [(clip.duration, clip.fps) for clip in added] == [(pytest.approx(1), 10)] * 12
    assert len(model.bones) and len(parsed) <= 1  # finding the humanoid may look at one take
    assert arm_rise(model, "take9") == pytest.approx(45, abs=1)
    assert [clip.name for clip in added if clip.ready] == ["take9"]
    model.prepare()
    assert all(clip.ready for clip in added)
    gc.collect()
    held = [one for one in gc.get_objects() if type(one) is viewer.RenderModel and one.name[4:].isdecimal()]
    assert len(held) <= 5  # four for baking, and one for pairing


@pytest.mark.parametrize(
    "spoil",
    [Path.unlink, lambda path: mocap.bvh(path, fingers=True), lambda path: path.write_text(path.read_text() + " x")],
)
def test_a_file_spoilt_before_its_first_use_is_one_finding(folder, spoil):
    model = viewer.load(SAMPLE, clips_from=[folder])
    spoil(folder / "take3.bvh")
    model.prepare()
    [finding] = model.report.findings
    assert (finding.code, finding.count, finding.where) == ("clip-dropped", 1, "take3")


def test_one_correction_serves_every_file_of_the_rig(folder):
    limbs = ("Shoulder", "UpperArm", "LowerArm", "Hand")
    slots = {ours + limb: theirs + limb for limb in limbs for ours, theirs in (("left", "Right"), ("right", "Left"))}
    BoneMap().with_slots(rig_key(viewer.load(folder / "take0.bvh")), slots).save(folder / "map.json")
    model = viewer.load(SAMPLE, clips_from=[folder], bone_map=folder / "map.json")
    assert [arm_rise(model, clip, "R") for clip in ("take4", "take8")] == pytest.approx([20, 40], abs=1)


def test_another_map_is_applied_without_reading_the_folder(folder, monkeypatch):
    (folder / "broken.bvh").write_text("HIERARCHY")
    model = viewer.load(SAMPLE, clips_from=[folder])
    with monkeypatch.context() as patch:
        patch.delattr("viewer.formats.bvh.load")
        lame = with_bone_map(model, BoneMap({"leftFoot": None}))
        mirrored = with_bone_map(lame, BoneMap(mirror=True))
    assert "lacks leftFoot" in lame.clips["take9"].origin.doubts[0] and "clip-skeleton-mismatch" in codes(lame)
    assert codes(mirrored) == codes(model) == {"clip-file-skipped"}
    assert [clip.name for clip in mirrored.clips] == [clip.name for clip in model.clips]
    assert [arm_rise(mirrored, "take9", "R"), arm_rise(model, "take9")] == pytest.approx([45, 45], abs=1)


def test_a_bone_that_is_not_there_is_named(take):
    for rig in (None, rig_key(viewer.load(take))):
        with pytest.raises(ModelError, match=r"leftHand: .*no bone is named 'Paw'"):
            viewer.load(SAMPLE, clips_from=[take], bone_map=BoneMap().with_slots(rig, {"leftHand": "Paw"}))


def test_a_clip_that_pairs_with_nothing_is_listed_only_for_mapping_by_hand(tmp_path):
    path = mocap.vrma(tmp_path / "greet.vrma")
    model = viewer.load(SAMPLE, clips_from=[path], bone_map=BoneMap({"hips": None}))
    [finding] = model.report.findings
    assert (finding.code, model.clips["greet"].tracks) == ("clip-skeleton-mismatch", ())
    assert "the character's map lacks hips" in finding.message
    assert codes(viewer.load(arm().write(tmp_path / "arm.glb"), clips_from=[path])) == {"clip-file-skipped"}


def test_added_clips_export_baked_under_the_map_that_a_command_line_spells(take, tmp_path):
    source = Source(SAMPLE, clips_from=(take,), bone_map=BoneMap(mirror=True))
    words = arguments(SceneDescription().added(source), (64, 64))
    spelled = words[words.index("--bone-map") + 1]
    source.bone_map.save(tmp_path / "map.json")
    for number, given in enumerate((spelled, tmp_path / "map.json")):
        output = tmp_path / f"{number}.glb"
        assert main([*map(str, ("export", SAMPLE, "--clips-from", take, "--bone-map", given, "-o", output))]) == 0
        assert [arm_rise(viewer.load(output), "take", side) for side in "LR"] == pytest.approx([-70, 60], abs=1)


def corpus_rigs():
    folder = os.environ.get("RIGSCOPE_CORPUS")
    rigs = json.loads(Path(folder, "retarget/rigs.json").read_text("utf-8"))["rigs"] if folder else []
    sources, characters = [rig for rig in rigs if rig["clip"]], [rig for rig in rigs if rig["mesh"]]
    # Every source and every character at least once.
    pairs = [(sources[n % len(sources)], characters[n % len(characters)]) for n in range(len(rigs))]
    return [
        pytest.param(source, character, id=f"{Path(source['file']).name} on {Path(character['file']).name}")
        for source, character in pairs
        if source is not character
    ] or [pytest.param(None, None, id="no corpus")]


def limbs(model, rig, clip, times):
    """(times, limb, 3), from each upper and lower arm and leg to its end."""
    instance, rows = viewer.ModelInstance(model), []
    chains = (("UpperArm", "LowerArm"), ("LowerArm", "Hand"), ("UpperLeg", "LowerLeg"), ("LowerLeg", "Foot"))
    ends = [[model.nodes.index(rig["bones"][side + end]) for end in c] for side in ("left", "right") for c in chains]
    for time in times:
        instance.seek(clip, time)
        rows.append(np.diff(instance.node_positions()[ends], axis=1)[:, 0])
    return np.array(rows)


def slopes(vectors, rig):
    up = vectors[..., "XYZ".index(rig["up"][1])] * int(rig["up"][0] + "1")
    return np.degrees(np.arcsin((up / np.linalg.norm(vectors, axis=-1)).clip(-1, 1)))


@pytest.mark.parametrize(("source", "character"), corpus_rigs())
def test_corpus_limbs_keep_their_lengths_and_slope_as_the_sources_do(corpus, source, character):
    path = corpus / "retarget" / source["file"]
    lender = viewer.load(path)
    clip = lender.clips[source["clip"]]
    model = viewer.load(corpus / "retarget" / character["file"], clips_from=[path])
    [added] = (one.index for one in model.clips if one.origin and one.origin.clip == clip.index)
    times = np.linspace(0.1, 0.95, 12) * clip.duration
    ours, theirs = limbs(model, character, added, times), limbs(lender, source, clip.index, times)
    stretch = np.linalg.norm(ours, axis=-1) / np.linalg.norm(limbs(model, character, None, [0]), axis=-1)
    assert stretch == pytest.approx(1, abs=0.03)
    assert np.abs(slopes(ours, character) - slopes(theirs, source)).mean() < 12  # room for planting the feet
