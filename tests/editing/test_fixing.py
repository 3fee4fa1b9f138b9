import numpy as np
import pytest

import viewer
from tests.support.faults import TIP, UPPER, CleanRig
from tests.support.walker import turns, walker
from tests.test_corpus import cases, load
from viewer.editing import edits, motion_repairs
from viewer.editing.fixing import repair_all
from viewer.editing.repairs import REPAIRS, repairs_for
from viewer.model.clip_list import draft_of, with_clip_drafts


def faults(model):
    return {finding.code for finding in viewer.check(model) if finding.severity != "info"}


def faulty_rig():
    rig = CleanRig()
    rig.weights[5] *= 0.5
    rig.weights[9] = 0
    rig.rotations[12] = turns([100])[0]
    rig.triangles = np.concatenate([rig.triangles, [(0, 0, 1), (2, 3, 3)]])
    rig.nodes[TIP]["name"] = "upper"
    return rig


PLANTED = {
    "weights-not-normalized",
    "vertex-unweighted",
    "rotation-jump",
    "triangles-degenerate",
    "node-name-duplicate",
}


@pytest.mark.parametrize("model", [CleanRig().build(), walker()])
def test_a_sound_model_is_returned_itself(model):
    assert viewer.fix(model) == (model, [])
    assert viewer.fix(model, REPAIRS) == (model, [])


def test_every_planted_fault_goes_and_the_mesh_moves_as_the_clean_one(tmp_path):
    model = faulty_rig().build()
    fixed, changes = viewer.fix(model)
    assert faults(model) == {change.code for change in changes} == PLANTED
    assert faults(fixed) == set()
    ours, clean = viewer.ModelInstance(fixed), viewer.ModelInstance(CleanRig().build())
    for frame in range(31):
        ours.seek(0, frame / 30)
        clean.seek(0, frame / 30)
        np.testing.assert_allclose(ours.triangles(), clean.triangles(), atol=0.02 * 2)
    viewer.export_glb(fixed, tmp_path / "fixed.glb")
    for once in (fixed, viewer.load(tmp_path / "fixed.glb")):
        assert viewer.fix(once) == (once, [])


@pytest.mark.parametrize("code", sorted(PLANTED))
def test_only_the_named_finding_is_repaired(code):
    assert faults(viewer.fix(faulty_rig().build(), [code])[0]) == PLANTED - {code}


def test_a_code_without_a_repair_is_refused():
    with pytest.raises(ValueError, match="loop-pop"):
        viewer.fix(CleanRig().build(), ["loop-pops"])


def test_info_is_repaired_only_when_it_is_named():
    rig = CleanRig()
    rig.nodes += [{"name": "prop"}, {"name": "prop"}]
    model = rig.build()
    assert viewer.fix(model) == (model, [])
    assert len({node.name for node in viewer.fix(model, ["node-name-duplicate"])[0].nodes}) == len(model.nodes)


def test_influences_are_limited_to_the_budget():
    fixed, (change,) = viewer.fix(CleanRig().build(), max_influences=1)
    assert change.edit == edits.LimitInfluences(1)
    assert (np.count_nonzero(fixed.vertices.weights, axis=1) == 1).all()


def test_a_repair_that_leaves_its_fault_is_not_kept(monkeypatch):
    model = faulty_rig().build()
    monkeypatch.setitem(motion_repairs.APPLY, edits.SmoothJumps, lambda *_: (faulty_rig().build(), "in vain"))
    assert viewer.fix(model, ["rotation-jump"]) == (model, [])
    assert [one.message for one in repair_all(model, ["rotation-jump"], None).misfits] == ["the fault would remain"]


def test_a_repair_that_raises_another_fault_is_not_kept(monkeypatch):
    model, popping = faulty_rig().build(), CleanRig()
    popping.rotations[-1] = turns([40], axis=2)[0]
    monkeypatch.setitem(motion_repairs.APPLY, edits.SmoothJumps, lambda *_: (popping.build(), "at a price"))
    fixed, _, (refused,) = repair_all(model, ["rotation-jump"], None)
    assert (fixed, refused.message) == (model, "it would add to loop-pop")


def test_a_finding_leads_to_every_clip_that_has_it_and_a_place_to_one():
    rig = CleanRig()
    builder = rig.builder()
    jumping = faulty_rig().rotations
    for number in range(102):  # more than a finding lists
        builder.add_clip(f"take {number}", [viewer.Track(UPPER, "rotation", rig.times, jumping)])
    model = builder.build()
    (finding,) = viewer.check(model)
    assert repairs_for(model, finding) == [edits.SmoothJumps(f"take {number}") for number in range(102)]
    assert repairs_for(model, finding, finding.places[3]) == [edits.SmoothJumps("take 3")]


@pytest.mark.parametrize("lender", ["", "supermodel"])
def test_an_inherited_clips_slide_is_left_to_its_own_model_in_an_export_too(tmp_path, lender):
    model = walker(left=0.3)
    model = with_clip_drafts(model, [draft_of(model.clips[0], lender=lender)])
    viewer.export_glb(model, tmp_path / "walker.glb")
    assert faults(model) == faults(viewer.load(tmp_path / "walker.glb")) == (set() if lender else {"foot-slide"})


@pytest.mark.parametrize(("family", "case"), cases("loads"))
def test_fixing_the_corpus_raises_no_finding_and_settles(corpus, tmp_path, family, case):
    model = load(corpus / family, case)
    fixed, changes = viewer.fix(model)
    assert (fixed is model) == (not changes)
    viewer.export_glb(fixed, path := tmp_path / "fixed.glb")
    for once in (fixed, viewer.load(path)):
        assert faults(once) <= faults(model)
        assert viewer.fix(once)[1] == []
    path.unlink()
