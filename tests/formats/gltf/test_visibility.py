"""KHR_node_visibility: a node shows only if it and all above it are visible."""

import numpy as np
import pytest

import viewer
from tests.support.gltf import Gltf
from tests.support.round_trip import exported

TIMES = np.arange(0, 4.1, 0.25)


def chain(path, flags, keys):
    """A triangle on each node, each the child of the one before. `keys` has times and values, by node."""
    gltf = Gltf()
    for index, flag in enumerate(flags):
        below = {"children": [index + 1]} if index + 1 < len(flags) else {}
        own = {} if flag is None else {"extensions": {"KHR_node_visibility": {"visible": flag}}}
        gltf.add("nodes", name=f"n{index}", mesh=gltf.mesh(), **below, **own)
    samplers, channels = [], []
    for node, (times, values) in keys.items():
        pointer = {"KHR_animation_pointer": {"pointer": f"/nodes/{node}/extensions/KHR_node_visibility/visible"}}
        channels.append({"sampler": len(samplers), "target": {"path": "pointer", "extensions": pointer}})
        samplers.append({"input": gltf.accessor(times), "output": gltf.accessor(values, "u1"), "interpolation": "STEP"})
    gltf.add("animations", name="blink", samplers=samplers, channels=channels)
    return viewer.load(gltf.write(path))


def triangle_counts(model):
    instance, counts = viewer.ModelInstance(model), []
    for time in TIMES:
        instance.seek(0, time)
        counts.append(len(instance.triangles()))
    return counts


def test_a_parent_that_goes_hides_a_child_with_a_visibility_of_its_own(tmp_path):
    assert triangle_counts(chain(tmp_path / "a.gltf", [True, True], {0: ([0, 1], [1, 0])})) == [2] * 4 + [0] * 13


def test_a_child_cannot_show_under_a_hidden_parent(tmp_path):
    model = chain(tmp_path / "a.gltf", [False, False], {1: ([0, 4], [1, 1])})
    assert (set(triangle_counts(model)), model.clips[0].duration) == ({0}, 4)


@pytest.mark.parametrize("seed", range(30))
def test_any_chain_follows_the_rule_and_survives_an_export(tmp_path, seed):
    random = np.random.default_rng(seed)
    flags = [[None, True, True, False][pick] for pick in random.integers(4, size=4)]
    keys = {
        node: ([0, *sorted(random.choice([0.5, 1, 2, 3], 2, replace=False)), 4], random.random(4) < 0.7)
        for node in random.choice(4, random.integers(1, 4), replace=False).tolist()
    }

    def on(node, time):
        if node not in keys:
            return flags[node] is not False
        return [value for key, value in zip(*keys[node], strict=True) if key <= time][-1]

    expected = [sum(all(on(above, time) for above in range(node + 1)) for node in range(4)) for time in TIMES]
    model = chain(tmp_path / "a.gltf", flags, keys)
    back, losses = exported(model, tmp_path / "b.glb")
    assert triangle_counts(model) == triangle_counts(back) == expected
    assert not losses and not viewer.diff(model, back).changes


def test_a_damaged_track_is_reported_and_its_sibling_plays(tmp_path):
    model = chain(tmp_path / "a.gltf", [True, True], {0: ([0, 1, 2], [1, 0]), 1: ([0, 1], [1, 0])})
    assert triangle_counts(model) == [2] * 4 + [1] * 13
    assert [finding.code for finding in model.report.findings] == ["track-dropped"]
