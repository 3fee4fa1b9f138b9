import numpy as np
import pytest
from PIL import Image, ImageSequence

from viewer.resources import films


def gif(path, frames):
    films.write_gif(path, frames, 30)
    with Image.open(path) as film:
        return np.array([np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(film)]).astype(int)


@pytest.mark.parametrize("fps", [24, 29.97, 30, 50])
def test_gif_delays_never_drift(fps):
    delays = np.array(films.delays(500, fps, 10))
    assert (delays % 10 == 0).all()
    assert delays.min() >= 20
    np.testing.assert_allclose(delays.cumsum(), np.arange(1, 501) * 1000 / fps, atol=5.001)


def test_the_palette_serves_every_frame(tmp_path):
    frames = np.full((3, 16, 256, 4), (0, 0, 0, 255), np.uint8)
    for channel in range(3):
        frames[channel, :8, :, channel] = np.arange(256)
    assert np.abs(gif(tmp_path / "a.gif", frames) - frames).max() <= 5


def test_a_transparent_gif_leaves_no_trail(tmp_path):
    frames = np.zeros((3, 4, 12, 4), np.uint8)
    for number, frame in enumerate(frames):
        frame[:, 4 * number : 4 * number + 4] = (200, 0, 0, 255)
    np.testing.assert_array_equal(gif(tmp_path / "a.gif", frames)[..., 3], frames[..., 3])


def test_a_lone_frame(tmp_path):
    frames = np.full((1, 4, 4, 4), 255, np.uint8)
    np.testing.assert_array_equal(gif(tmp_path / "a.gif", frames), frames)
