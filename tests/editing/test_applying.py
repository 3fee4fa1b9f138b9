import random
from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import viewer
from tests.support import mocap
from tests.support.faults import UPPER, CleanRig
from viewer import load
from viewer.editing.applying import apply_edits
from viewer.editing.edits import DeleteClip, Edit, LimitInfluences, NormalizeWeights, RenameClip, TrimClip
from viewer.editing.spelling import parse_edit, spell
from viewer.model import Finding
from viewer.model.errors import UnknownNameError
from viewer.model.report import Place
from viewer.resources.bundled import bundled
from viewer.scene.description import SceneDescription, Source
from viewer.scene.evaluation import realize
from viewer.scene.workspace import Workspace, read_workspace, write_workspace


def names(model):
    return [clip.name for clip in model.clips]


def test_edits_apply_in_order_and_one_that_does_not_fit_is_passed_over():
    model = CleanRig().build()
    edits = [RenameClip("sway", "wave"), DeleteClip("sway"), NormalizeWeights(), TrimClip("wave", 0, 15)]
    edited, changes, misfits = apply_edits(model, edits)
    assert [change.edit for change in changes] == [edits[0], edits[3]]
    assert [(misfit.edit, "'sway'" in misfit.message) for misfit in misfits] == [(edits[1], True)]
    assert (names(edited), edited.clips[0].duration) == (["wave"], pytest.approx(0.5))
    assert (names(model), model.clips[0].duration) == (["sway"], 1)
    assert edited.vertices is model.vertices
    assert edited.indices is model.indices


def test_other_clips_keep_their_keys_stay_unread_and_stay_the_default():
    rig = CleanRig()
    builder, late = rig.builder(), Finding.at("track-dropped", [Place("late", "found on reading")])
    track = viewer.Track(UPPER, "rotation", rig.times, rig.rotations)
    builder.default_clip = builder.add_clip("late", lambda: [track, late], duration=1)
    model = builder.build()
    edited = apply_edits(model, [DeleteClip("sway")]).model
    assert not model.clips["late"].ready
    assert (edited.default_clip.name, edited.default_clip.index) == ("late", 0)
    assert edited.clips[0].tracks[0] is model.clips["late"].tracks[0]
    assert late in edited.report.findings


def test_only_the_edited_models_report_loses_what_was_mended():
    rig = CleanRig()
    rig.weights[5] *= 0.5
    model = rig.build()
    edited = apply_edits(model, [NormalizeWeights()]).model
    assert [finding.code for finding in model.report.findings] == ["weights-not-normalized"]
    assert edited.report.findings == []


def test_a_description_with_an_edit_that_does_not_fit_is_refused():
    description = SceneDescription().added(Source(Path("rig.glb")), edits=(DeleteClip("walk"),))
    with pytest.raises(UnknownNameError, match="walk"):
        realize(description, lambda _: CleanRig().build())


def test_a_workspace_replays_its_edits_and_says_which_no_longer_fits(tmp_path):
    viewer.export_glb(CleanRig().build(), source := tmp_path / "rig.glb")
    edits = (TrimClip("sway", 15, 30), DeleteClip("gone"), RenameClip("sway", "half"))
    description = SceneDescription().added(Source(source), edits=edits, clip="half")
    write_workspace(Workspace(description), path := tmp_path / "rig.rigscope")
    assert read_workspace(path).description.objects[0].edits == edits
    model = viewer.load_workspace(path).objects[0].model
    assert names(model) == ["half"]
    assert np.isclose(model.clips[0].duration, 0.5)
    (finding,) = model.report.findings
    assert (finding.count, "delete-clip:gone no longer fits" in finding.message) == (1, True)


@pytest.mark.parametrize("kind", get_args(Edit))
def test_an_edit_reads_back_as_it_was_spelt(kind):
    rng = random.Random(1)
    for _ in range(50):
        texts = ("".join(rng.choices("a,:\" é\n\r\\'", k=rng.randrange(5))) for _ in range(9))
        edit = kind(*(rng.randrange(1, 99) if field.type is int else next(texts) for field in fields(kind)))
        assert parse_edit(spell(edit)) == edit


@pytest.mark.parametrize("text", ["trim-clip", "trim-clip:a,1", "trim-clip:a,1,x", "trim-clip:a,1,2,3", 'trim-clip:"a'])
def test_a_misspelt_edit_is_told_its_form(text):
    with pytest.raises(ValueError, match="expected trim-clip:CLIP,FIRST,LAST"):
        parse_edit(text)


def test_an_added_clip_keeps_its_origin_through_a_repair_of_the_mesh(tmp_path):
    model = load(bundled("assets") / "sample.glb", clips_from=[mocap.bvh(tmp_path / "take.bvh")])
    before, after = model.clips["take"], apply_edits(model, [LimitInfluences(1)]).model.clips["take"]
    assert after is not before and after.origin is before.origin is not None
