import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

from viewer.resources import films, marks


def gif(path, frames):
    films.write_gif(path, frames, 30)
    with Image.open(path) as film:
        return np.array([np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(film)]).astype(int)


@pytest.mark.parametrize("fps", [24, 29.97, 30, 50])
def test_gif_delays_never_drift(fps):
    delays = np.fromiter(films.delays(fps, 10), int, 500)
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


def test_what_stands_still_keeps_its_colour_when_the_palette_changes(tmp_path):
    random = np.random.default_rng(0)
    frames = np.full((3, 32, 64, 4), (0, 0, 0, 255), np.uint8)
    frames[:, :, :32, :3] = random.integers(0, 60, (32, 32, 3))
    for channel in range(3):
        frames[channel, :, 32:, channel] = random.integers(128, 256, (32, 32))
    shown = gif(tmp_path / "a.gif", frames)
    assert (shown[:, :, :32] == shown[0, :, :32]).all()
    assert np.abs(shown - frames).max() < 20


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_opaque_clear_and_repeated_frames_reads_back(tmp_path, suffix, seed):
    random, frames = np.random.default_rng(seed), []
    for _ in range(12):
        frame = np.full((21, 33, 4), (90, 90, 90, random.choice([0, 255]) if frames else 0), np.uint8)
        x, y = random.integers(0, 14, 2)
        frame[y : y + 7, x : x + 7] = (200, 200, 200, 255)
        frames += [frame] * random.integers(1, 3)
    films.WRITERS[suffix](path := tmp_path / f"a{suffix}", iter(frames), 25)
    with Image.open(path) as film:
        assert (film.n_frames, film.info["loop"], marks.is_marked(path)) == (len(frames), 0, True)
        for shown, frame in zip(ImageSequence.Iterator(film), frames, strict=True):
            pixels = np.asarray(shown.convert("RGBA")).astype(int)
            assert shown.info["duration"] == 40
            assert (pixels[..., 3] == frame[..., 3]).all()
            assert np.abs(pixels - frame)[frame[..., 3] > 0].max() < 16


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_frames_are_written_as_they_come_and_not_held(tmp_path, suffix):
    random, alive, sizes = np.random.default_rng(0), [], []

    def frames():
        for _ in range(12):
            frame = np.full((160, 160, 4), 255, np.uint8)
            frame[..., :3] = random.integers(0, 200, (160, 160, 1))
            alive.append(weakref.ref(frame))
            assert sum(one() is not None for one in alive) <= 5
            sizes.append(sum(file.stat().st_size for file in tmp_path.iterdir()))
            yield frame

    films.WRITERS[suffix](path := tmp_path / f"a{suffix}", frames(), 25)
    assert sizes[-1] > 0.7 * path.stat().st_size
