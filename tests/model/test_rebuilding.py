"""A model that is put back into a builder comes out the same."""

import json

import numpy as np
import pytest

import viewer
from tests.support.effects import effect
from tests.support.outfit import figure
from tests.support.rigs import TRIANGLE, one_mesh, scattered_rig
from tests.support.swaying import hanging
from viewer.model.rebuilding import reopened


def far_skin():
    builder = viewer.ModelBuilder("far")
    geometry = viewer.Geometry(TRIANGLE + 5e6 + 0.1, joints=[[0]] * 3, weights=[[0.5]] * 3)
    mesh = builder.add_mesh("mesh", [viewer.Primitive(geometry)])
    builder.add_node("joint", translation=(5e6, 0, 0), mesh=mesh, skin=builder.add_skin("skin", [0]))
    return builder.build()


def assert_same(model):
    again = reopened(model).build()
    assert not viewer.diff(model, again).changes
    assert [(node.name, node.source_index, node.synthetic) for node in again.nodes] == [
        (node.name, node.source_index, node.synthetic) for node in model.nodes
    ]
    assert [[part.primitive for part in mesh.parts] for mesh in again.meshes] == [
        [part.primitive for part in mesh.parts] for mesh in model.meshes
    ]
    assert again.images == model.images
    assert [skin.origin for skin in again.skins] == [skin.origin for skin in model.skins]
    assert {finding.code for finding in again.report.findings} == {finding.code for finding in model.report.findings}
    assert again.report.counters["skinned_primitive_count"] == model.report.counters["skinned_primitive_count"]
    for ours, theirs in zip(model.blocks, again.blocks, strict=True):
        if ours.given_weights:
            np.testing.assert_allclose(theirs.given_weights.sums, ours.given_weights.sums, rtol=2e-4)


def first(made):
    return made[0] if isinstance(made, tuple) else getattr(made, "model", made)


@pytest.mark.parametrize(
    "make",
    [
        figure,
        far_skin,
        lambda: scattered_rig(200, 8),
        lambda: hanging(viewer.Sway([10], 1.0)),
        effect,
        lambda: one_mesh(
            viewer.Primitive(viewer.Geometry([1, 2])), viewer.Primitive(viewer.Geometry(TRIANGLE))
        ).build(),
    ],
)
def test_a_round_trip_changes_nothing(make):
    assert_same(first(make()))


def test_a_round_trip_changes_nothing_in_the_first_models_of_each_family(corpus):
    count = 0
    for listing in sorted(corpus.glob("*/expected.json")):
        for case in json.loads(listing.read_text("utf-8"))["cases"][:3]:
            search = [listing.parent / place for place in case.get("search", [])]
            try:
                model = viewer.load(listing.parent / case["file"], search_paths=search)
            except viewer.ModelError:
                continue
            assert_same(model)
            count += 1
    assert count > 10
