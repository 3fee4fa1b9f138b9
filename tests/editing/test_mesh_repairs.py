"""Each fault is planted in a clean rig; after its repair it is gone, and the mesh moves as the clean one does."""

from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.faults import BODY, TIP, CleanRig
from viewer.analysis.surface import SkinnedSurface
from viewer.analysis.weights import bone_weights
from viewer.editing import edits
from viewer.editing.mesh_repairs import APPLY
from viewer.model.rebuilding import edit_primitives, reopened


@pytest.fixture
def rig():
    return CleanRig()


def applied(model, edit):
    return APPLY[type(edit)](model, edit)


def codes(model, **budgets):
    return {finding.code for finding in viewer.check(model, **budgets)}


def mended(model, edit, code, **budgets):
    before = codes(model, **budgets)
    assert code in before
    repaired, said = applied(model, edit)
    assert codes(repaired, **budgets) == before - {code}
    assert "moved" in said
    assert applied(repaired, edit)[0] is repaired
    return repaired


def gap(clean, other, node=BODY):
    """The farthest that a vertex is from the clean one's in any clip, as a share of the mesh's size."""
    worst, instances = 0, [viewer.ModelInstance(clean), viewer.ModelInstance(other)]
    size = np.ptp(instances[0].vertices(node), axis=0).max()
    for clip in clean.clips:
        for share in (0.25, 0.7):
            for instance in instances:
                instance.seek(clip.index, share * clip.duration)
            worst = max(worst, np.linalg.norm(instances[0].vertices(node) - instances[1].vertices(node), axis=1).max())
    return worst / size


def unwelded(rig):
    corners = rig.triangles.ravel()
    rig.positions, rig.joints, rig.weights = rig.positions[corners], rig.joints[corners], rig.weights[corners]
    rig.triangles = np.arange(len(corners)).reshape(-1, 3)
    return corners


@pytest.mark.parametrize("kind", [kind for kind in APPLY if kind is not edits.RemoveWeight])
def test_a_sound_model_is_left_alone(rig, kind):
    model = rig.build()
    assert applied(model, kind())[0] is model


@pytest.mark.parametrize("seams", [False, True])
@pytest.mark.parametrize("weight", [0.4, 1])
def test_a_stray_weight(rig, weight, seams):
    planted = np.flatnonzero((unwelded(rig) if seams else np.arange(20)) == 1)
    clean = rig.build()
    rig.weights[planted] = 1 - weight, 0, weight
    model = rig.build()
    ((place,),) = [finding.places for finding in viewer.check(model)]
    assert (place.node, place.vertices, place.value) == (BODY, tuple(planted), pytest.approx(weight))
    repaired = mended(model, edits.ReweightStrays(), "weights-stray")
    assert gap(clean, repaired) < 0.02 < gap(clean, model)
    others = np.setdiff1d(np.arange(len(rig.weights)), planted)
    assert np.array_equal(repaired.vertices.weights[others], model.vertices.weights[others])


@pytest.mark.parametrize("rescaled", [True, False])
@pytest.mark.parametrize("bare", [[7], [9, 10], [4, 5, 6, 7]])
def test_unweighted_vertices(rig, bare, rescaled):
    rig.normalize_weights = rescaled
    rig.weights[bare] = 0
    assert gap(CleanRig().build(), mended(rig.build(), edits.FillWeights(), "vertex-unweighted")) < 0.02


def test_a_loose_piece_takes_the_nearest_weights(rig):
    rig.positions = np.vstack([rig.positions, 0.1 * np.eye(3) + (0, 2.2, 0)])
    rig.joints, rig.weights = np.pad(rig.joints, ((0, 3), (0, 0))), np.pad(rig.weights, ((0, 3), (0, 0)))
    rig.triangles = np.vstack([rig.triangles, (20, 21, 22)])
    repaired = mended(rig.build(), edits.FillWeights(), "vertex-unweighted")
    assert bone_weights(repaired, BODY, TIP)[20:].tolist() == [1, 1, 1]


@pytest.mark.parametrize("rescaled", [True, False])
def test_normalizing_leaves_other_faults_to_be_found(rig, rescaled):
    rig.normalize_weights = rescaled
    rig.weights[9] *= 0.5
    assert gap(CleanRig().build(), mended(rig.build(), edits.NormalizeWeights(), "weights-not-normalized")) < 1e-6
    rig.weights[7] = 0
    mended(rig.build(), edits.NormalizeWeights(), "weights-not-normalized")
    mended(rig.build(), edits.FillWeights(), "vertex-unweighted")


def test_the_strongest_influences_stay(rig):
    rig.weights[6] = 0.72, 0.24, 0.04
    repaired = mended(rig.build(), edits.LimitInfluences(2), "influences-over-budget", max_influences=2)
    assert gap(CleanRig().build(), repaired) < 1e-6


def test_a_weight_is_removed_along_a_seam(rig):
    copies = np.flatnonzero(unwelded(rig) == 5)
    edit = edits.RemoveWeight("body", int(copies[0]), "upper")
    repaired, _ = applied(rig.build(), edit)
    rig.weights[copies] = 1, 0, 0
    assert gap(rig.build(), repaired) < 1e-6
    assert applied(repaired, edit)[0] is repaired


def test_the_only_weight_gives_way_to_the_neighbours(rig):
    repaired, _ = applied(rig.build(), edits.RemoveWeight("body", 17, "tip"))
    assert bone_weights(repaired, BODY, "upper")[17] == 1


@pytest.mark.parametrize(
    "edit", [edits.RemoveWeight("body", 20, "tip"), edits.RemoveWeight("root", 0, "tip"), edits.LimitInfluences(0)]
)
def test_an_edit_that_does_not_fit(rig, edit):
    with pytest.raises(viewer.ModelError):
        applied(rig.build(), edit)


def test_triangles_without_area_go_unless_a_pose_opens_them(rig):
    clean = rig.triangles
    rig.triangles = np.vstack([(0, 4, 4), clean])
    repaired = mended(rig.build(), edits.RemoveDegenerates(), "triangles-degenerate")
    assert repaired.indices.tolist() == clean.ravel().tolist()
    rig.triangles = np.vstack([(0, 4, 8), clean])
    model = rig.build()
    assert applied(model, edits.RemoveDegenerates())[0] is model


def test_a_new_name_is_one_that_is_free(rig):
    rig.nodes[TIP]["name"], rig.nodes[BODY]["name"] = "upper", "upper.001"
    repaired = mended(rig.build(), edits.RenameDuplicates(), "node-name-duplicate")
    assert [node.name for node in repaired.nodes] == ["root", "lower", "upper", "upper.002", "upper.001"]
    assert gap(CleanRig().build(), repaired) == 0


@pytest.mark.parametrize("step", [1, 9], ids=["patch", "scattered"])
def test_wrist_vertices_on_the_spine(corpus, step):
    clean = viewer.load(corpus / "gltf/Xbot/Xbot.glb")
    placement = max(clean.placements, key=lambda each: each.mesh.vertex_count)
    surface = SkinnedSurface(clean, placement)
    names = [clean.nodes[int(node)].name.split(":")[-1].removeprefix("mixamorig") for node in surface.skin.joints]
    wrist = np.linalg.inv(surface.skin.inverse_binds[names.index("LeftHand")])[3, :3]
    planted = np.argsort(np.linalg.norm(surface.positions - wrist, axis=1))[: 14 * step : step]
    joints, weights = surface.joints.copy(), surface.weights.copy()
    weights[planted, :3] *= 0.6 / weights[planted, :3].sum(axis=1, keepdims=True)
    joints[planted, 3], weights[planted, 3] = names.index("Spine"), 0.4
    builder = reopened(clean)
    old = builder.meshes[placement.mesh.index].primitives[0].geometry
    new = replace(old, joints=joints, weights=weights)
    edit_primitives(builder, lambda each: replace(each, geometry=new) if each.geometry is old else each)
    model = builder.build()

    assert "weights-stray" not in codes(clean)
    ((place,),) = [finding.places for finding in viewer.check(model) if finding.code == "weights-stray"]
    assert (place.node, place.vertices) == (placement.node, tuple(sorted(planted)))
    repaired = mended(model, edits.ReweightStrays(), "weights-stray")
    assert gap(clean, repaired, placement.node) < 0.002 < 0.02 < gap(clean, model, placement.node)
