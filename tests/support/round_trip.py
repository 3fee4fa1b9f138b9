"""Comparing a model with its export, loaded back."""

import numpy as np

import viewer


def upright(model, points):
    return points @ model.space.upright()[:3, :3] * (model.space.metres_per_unit or 1)


def shown(instance):
    """Triangles' centres and corners, each axis sorted: cutting a skin into parts may reorder them."""
    triangles = upright(instance.model, instance.triangles())
    return np.sort(np.concatenate([triangles.reshape(-1, 3), triangles.mean(axis=1)]), axis=0)


def assert_same_poses(model, back, *, shares=(0, 0.313, 0.771, 1), clips=None, tolerance=1e-3, surfaces=True):
    assert [clip.name for clip in back.clips] == [clip.name for clip in model.clips]
    ours, theirs = viewer.ModelInstance(model), viewer.ModelInstance(back)
    by_source = {node.source_index: node.index for node in back.nodes}
    twins = [by_source[node.index] for node in model.nodes]
    chosen = list(model.clips)[:: max(1, len(model.clips) // clips) if clips else 1]
    for clip, time in [(None, 0), *((clip.index, share * clip.duration) for clip in chosen for share in shares)]:
        if clip is not None:
            assert abs(back.clips[clip].duration - model.clips[clip].duration) < 1e-4
        ours.seek(clip, time)
        theirs.seek(clip, time)
        expected, actual = upright(model, ours.node_positions()), upright(back, theirs.node_positions())[twins]
        if surfaces:
            expected, actual = np.concatenate([expected, shown(ours)]), np.concatenate([actual, shown(theirs)])
        reach = np.linalg.norm(np.ptp(expected, axis=0)) or 1
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * reach, err_msg=f"clip {clip} at {time}")
