from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.faults import UPPER, CleanRig
from tests.support.rigs import TRIANGLE
from tests.support.strider import write_strider
from tests.support.walker import HEAD, LEFT_FOOT, RIGHT_FOOT, TIMES, nod, turns, walker
from viewer.analysis.checks import check
from viewer.analysis.checks.clips import clip_findings, clip_summaries
from viewer.resources.bundled import bundled

SWING = np.sin(np.pi * TIMES) ** 2


def only_place(model, code):
    (finding,) = check(model)
    assert (finding.code, finding.severity, finding.count) == (code, "warning", 1)
    assert finding.advice
    return finding.places[0]


@pytest.mark.parametrize(
    "options",
    [{}, {"speed": 0}, {"frames": 30}, {"head": 90 * TIMES}, {"speed": 0, "left": 0, "right": 0, "heading": 10}],
    ids=["travelling", "in place", "no repeated frame", "not a loop", "turning"],
)
def test_sound_walks_are_quiet(options):
    assert list(clip_findings(walker(**options))) == []


def test_the_sample_is_quiet():
    assert list(clip_findings(viewer.load(bundled("assets") / "sample.glb"))) == []


@pytest.mark.parametrize("frame", [1, 12, 29])
def test_a_stray_key_is_a_jump(frame):
    head = nod()
    head[frame] += 60
    place = only_place(walker(head=head), "rotation-jump")
    assert (place.node, place.clip, place.time) == (HEAD, 0, pytest.approx(frame / 30))
    assert place.value == pytest.approx(60, abs=5)


def test_a_negated_quaternion_is_no_jump():
    rig = CleanRig()
    rig.rotations[7] *= -1
    assert check(rig.build()) == []


def test_a_drift_pops_at_the_end_though_the_root_travels():
    place = only_place(walker(head=nod() + 15 * TIMES), "loop-pop")
    assert (place.node, place.time, place.value) == (HEAD, 1, pytest.approx(15, abs=0.01))


def test_a_wrong_last_key_pops():
    rig = CleanRig()
    rig.rotations[-1] = 0, 0, np.sin(np.radians(10)), np.cos(np.radians(10))
    place = only_place(rig.build(), "loop-pop")
    assert (place.node, place.value) == (UPPER, pytest.approx(20, abs=0.01))


@pytest.mark.parametrize("scale", [1, 100])
def test_a_short_stride_slides(scale):
    place = only_place(walker(left=0.4, scale=scale), "foot-slide")
    assert (place.node, place.value) == (LEFT_FOOT, pytest.approx(0.3 * scale, rel=0.01))
    assert 0 < place.time < 0.5


def test_a_root_that_outruns_the_stride_slides_both_feet():
    (finding,) = check(walker(speed=2))
    assert {place.node: round(place.value, 2) for place in finding.places} == {LEFT_FOOT: 0.5, RIGHT_FOOT: 0.5}


def test_feet_that_disagree_slide_in_place_too():
    assert [finding.code for finding in check(walker(speed=0, left=0.2, right=1.4))] == ["foot-slide"]


@pytest.mark.parametrize("heading", [90, -180])
def test_feet_that_swing_round_with_the_body_are_quiet(heading):
    assert "foot-slide" not in [f.code for f in check(turner(body=heading))]


@pytest.mark.parametrize("degrees", [90, -120])
def test_feet_on_a_ground_that_the_game_turns_are_quiet(degrees):
    assert "foot-slide" not in [f.code for f in check(turner(feet=degrees))]


@pytest.mark.parametrize("turn", [{"body": 90}, {"feet": 90}])
def test_a_foot_that_skates_outwards_in_a_turn_slides(turn):
    slides = next(f for f in check(turner(**turn, skate=1.6)) if f.code == "foot-slide")
    assert LEFT_FOOT in [place.node for place in slides.places]


def turner(body=0, feet=0, skate=0.0):
    """Feet 0.8 apart that stand by turns. `body` and `feet` are degrees a second, of the hips and of a planted foot."""
    builder = viewer.ModelBuilder()
    for index, (parent, y) in enumerate([(None, 1), (0, 0.8), (0, -0.4), (2, -0.6), (0, -0.4), (4, -0.6)]):
        builder.add_node(f"b{index}", parent=parent, translation=(0, y, 0))
    tracks = [viewer.Track(0, "rotation", TIMES, turns(body * TIMES, axis=1))]
    for foot, phase, side, speed in ((LEFT_FOOT, TIMES, 1, skate), (RIGHT_FOOT, (TIMES + 0.5) % 1, -1, 0)):
        down = 0.5 - abs(phase - 0.5)
        angle, radius = np.radians(feet) * (down - 0.25), side * (0.4 + speed * down)
        height = 0.15 * np.maximum(-np.sin(2 * np.pi * phase), 0) - 0.6
        places = np.column_stack([radius * np.cos(angle), height, radius * np.sin(angle)])
        tracks.append(viewer.Track(foot, "translation", TIMES, places))
    builder.add_clip("turn", tracks)
    return builder.build()


def test_a_slide_in_an_inherited_clip_is_not_the_models():
    lender, builder = walker(left=0.4), viewer.ModelBuilder()
    for node in lender.nodes:
        builder.add_node(node.name, node.parent and node.parent.index, translation=lender.rest.translations[node.index])
    builder.add_clip("own", lender.clips[0].tracks)
    builder.add_clip("inherited", lender.clips[0].tracks, lender="parent")
    assert [row.findings for row in clip_summaries(builder.build())] == [{"foot-slide": 1}, {}]


def test_a_slide_in_a_clip_that_the_user_borrows_is_found(tmp_path):
    viewer.export_glb(walker(), tmp_path / "own.glb")
    viewer.export_glb(walker(left=0.4), tmp_path / "other.glb")
    model = viewer.load(tmp_path / "own.glb", clips_from=[tmp_path / "other.glb"])
    assert [row.findings for row in clip_summaries(model)] == [{}, {"foot-slide": 1}]


def test_a_clip_is_summed_up():
    (row,) = clip_summaries(walker(head=nod() + 15 * TIMES))
    assert (row.name, row.file, row.frames, row.fps, row.findings) == ("walk", "", 31, 30, {"loop-pop": 1})
    assert (row.root_travel, row.loop_error) == pytest.approx((1, 15), abs=0.01)


def test_a_borrowed_clip_names_its_file_and_unmatched_bones(tmp_path):
    own = write_strider(tmp_path)
    other = tmp_path / "other.bvh"
    other.write_text(own.read_text().replace("Foot", "Paw"))
    first, second = clip_summaries(viewer.load(own, clips_from=[other]))
    assert (first.unmatched_bones, second.file) == ((), "other.bvh")
    assert "Paw" in second.unmatched_bones


def test_lending_files_of_one_name_keep_their_own_unmatched_bones(tmp_path):
    own = write_strider(tmp_path)
    lenders = [tmp_path / limb / "move.bvh" for limb in ("Paw", "Hoof")]
    for path in lenders:
        path.parent.mkdir()
        path.write_text(own.read_text().replace("Foot", path.parent.name))
    _, paws, hooves = clip_summaries(viewer.load(own, clips_from=lenders))
    assert "Paw" in paws.unmatched_bones
    assert "Hoof" in hooves.unmatched_bones


def arm_clips(*elbows, interpolation="linear", mesh_on=None):
    """In each clip a shoulder swings out and comes to rest where it began, while its elbow turns as given."""
    builder = viewer.ModelBuilder("arm")
    for index in range(4):
        builder.add_node(f"b{index}", parent=index - 1 if index else None, translation=(0, 1, 0))
    if mesh_on is not None:
        builder.add_node(
            "sleeve", mesh_on, mesh=builder.add_mesh("sleeve", [viewer.Primitive(viewer.Geometry(TRIANGLE))])
        )
    for number, elbow in enumerate(elbows):
        tracks = [
            viewer.Track(1, "rotation", TIMES, turns(90 * SWING)),
            viewer.Track(2, "rotation", np.linspace(0, 1, len(elbow)), turns(elbow), interpolation),
        ]
        builder.add_clip(f"c{number}", tracks)
    return builder.build()


def test_a_bone_that_falls_short_on_its_way_back_pops():
    assert only_place(arm_clips(60 * SWING + 15 * TIMES), "loop-pop").node == 2


def test_a_bone_pops_only_if_it_moves_something_drawn():
    elbow = 60 * SWING + 15 * TIMES
    assert only_place(arm_clips(elbow, mesh_on=3), "loop-pop").node == 2
    assert check(arm_clips(elbow, mesh_on=1)) == []


def test_a_short_move_that_passes_near_its_start_is_no_loop():
    builder = viewer.ModelBuilder("lever")
    builder.add_node("arm", builder.add_node("base"), translation=(0, 1, 0))
    builder.add_clip("land", [viewer.Track(1, "rotation", TIMES[:5], turns(np.array([0, 46, 60, 52, 29])))])
    assert check(builder.build()) == []


def test_a_move_that_leaves_a_bone_elsewhere_is_no_loop():
    assert check(arm_clips(20 * TIMES)) == []


def test_a_move_from_a_shared_stance_is_no_loop():
    assert check(arm_clips(60 * SWING + 15 * TIMES, 10 * SWING, 20 * SWING, 30 * SWING)) == []


def test_step_keys_may_jump_at_the_seam_too():
    assert check(arm_clips(np.array([0, 40, 80, 50, 20, 20]), interpolation="step")) == []


def test_a_limb_held_high_at_rest_is_no_foot():
    assert check(walker(left=0.4, left_rest=0.6)) == []


SOUND = [
    *(f"gltf/{name}/{name}.glb" for name in ("Fox", "Xbot", "CesiumMan", "Soldier", "RobotExpressive", "RiggedFigure")),
    "gltf/InterpolationTest/InterpolationTest.gltf",
    "xna/cnj2/InterpolationTest/InterpolationTest.cnj",
    "xna/xnb/dude/dude.xnb",
    "idtech/md5/bob/Bob.md5mesh",
    "nwn/creatures/Badger.mdl",
]


@pytest.mark.parametrize("path", SOUND)
def test_well_known_models_are_quiet(corpus, path):
    model = viewer.load(corpus / path)
    assert len(model.clips) > 0
    assert list(clip_findings(model)) == []


def test_a_creature_that_gets_up_slides_no_tentacle(corpus):
    findings = clip_findings(viewer.load(corpus / "nwn/creatures/c_mindflayer.mdl"))
    assert "foot-slide" not in [finding.code for finding in findings]


def test_a_bone_that_drifts_away_in_a_gait_pops():
    assert only_place(walker(head=15 * TIMES, twist=90 * SWING), "loop-pop").node == HEAD


@pytest.mark.parametrize(
    ("metres", "said"), [(None, "0.3 units"), (1, "30 cm"), (0.01, "3 mm"), (3.333, "1 m"), (1e4, "3,000 m")]
)
def test_a_slide_is_told_in_the_unit_that_the_model_states(metres, said):
    place = only_place(replace(walker(left=0.4), space=viewer.Space(metres_per_unit=metres)), "foot-slide")
    assert place.message.startswith(f"slides {said} in ") and place.value == pytest.approx(0.3, rel=0.01)
