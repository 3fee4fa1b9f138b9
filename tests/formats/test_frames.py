import numpy as np
import pytest

import viewer
from tests.support import quake
from tests.support.round_trip import assert_same_poses
from viewer.formats.frames import frame_tracks


def long_clip(folder, count):
    return viewer.load(quake.write(folder, {f"m{count}.md2": quake.md2([f"run{k:04}" for k in range(count)])}))


def test_a_long_clip_blends_through_every_frame(tmp_path):
    instance = viewer.ModelInstance(long_clip(tmp_path, 150))
    for frame in np.arange(0, 149.1, 0.5):
        instance.seek(0, frame / 10)
        assert instance.triangles()[..., 2] == pytest.approx(frame, abs=1e-3)


def test_a_long_clip_is_exported_whole(tmp_path):
    model = long_clip(tmp_path, 150)
    viewer.export_glb(model, tmp_path / "m.glb")
    assert_same_poses(model, viewer.load(tmp_path / "m.glb"), shares=(0, 63.5 / 149, 0.9, 1))


def test_frames_may_come_in_any_order():
    frames, times = [200, 3, 4, 70, 200, 3], np.arange(6.0)
    weights = np.zeros((6, 201))
    for track in frame_tracks(0, frames, times):
        for column, values in enumerate(track.values.T):
            weights[:, track.first_channel + column] = np.interp(times, track.times, values)
    assert np.array_equal(weights, np.eye(201)[frames])


def test_ten_times_the_frames_take_about_ten_times_the_weights(tmp_path):
    few, many = (sum(track.values.size for track in long_clip(tmp_path, n).clips[0].tracks) for n in (128, 1280))
    assert many < 12 * few
