import numpy as np
import pytest

import viewer
from viewer.analysis.phase import mix_layers, phase_offset

CYCLE = np.linspace(0, 1, 33)


@pytest.fixture
def walker():
    """Two feet swing along Z as sines. `run` is twice as quick, travels, and starts a quarter of a cycle on."""
    builder = viewer.ModelBuilder()
    hips = builder.add_node("hips")
    feet = {side: builder.add_node(f"foot {side}", hips) for side in (1, -1)}
    for name, seconds, start, travel in (("walk", 2, 0, 0), ("run", 1, 0.25, 9)):
        swing = np.outer(np.sin(2 * np.pi * (CYCLE + start)), [0, 0, 1])
        tracks = [
            viewer.Track(foot, "translation", CYCLE * seconds, side * (swing + np.array([1, 0, 0])))
            for side, foot in feet.items()
        ]
        builder.add_clip(name, [*tracks, viewer.Track(hips, "translation", [0, seconds], [[0, 0, 0], [travel, 0, 0]])])
    builder.add_clip("kick", [viewer.Track(feet[1], "translation", [0, 1], [[0, 0, 0], [0, 0, 5]])])
    builder.add_clip("glide", [viewer.Track(hips, "translation", [0, 1], [[0, 0, 0], [0, 0, 5]])])
    return builder.build()


def test_the_offset_is_that_of_the_swing_wherever_the_body_goes(walker):
    assert (phase_offset(walker, "walk", "run"), phase_offset(walker, "run", "walk")) == (0.75, 0.25)


@pytest.mark.parametrize("clip", ["kick", "glide", None])
def test_what_is_no_cycle_is_not_shifted(walker, clip):
    assert phase_offset(walker, "walk", clip) == 0


@pytest.mark.parametrize(("in_phase", "reach"), [(True, 1), (False, 0.7 - 0.3)])
def test_in_phase_a_mix_keeps_the_whole_stride(walker, in_phase, reach):
    instance = viewer.ModelInstance(walker)
    instance.blend(mix_layers(walker, "walk", 0.5, {"run": 0.3}, in_phase=in_phase))
    assert instance.node_positions()[1, 2] == pytest.approx(reach)


def test_xbot_walks_and_runs_with_the_same_foot_forward(corpus):
    model = viewer.load(corpus / "gltf/Xbot/Xbot.glb")
    left, right = (model.nodes.index(f"mixamorig:{side}Foot") for side in ("Left", "Right"))
    layers = [mix_layers(model, "walk", time, {"run": 0.5}) for time in CYCLE * model.clips["walk"].duration]
    places = [viewer.sample(model, clip, [at[n][1] for at in layers]) for n, clip in enumerate(("walk", "run"))]
    assert np.corrcoef([world[:, left, 3, 2] - world[:, right, 3, 2] for world in places])[0, 1] > 0.9
