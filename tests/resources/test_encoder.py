"""ffmpeg is fed through a pipe, and either end may fail."""

import errno
import sys

import numpy as np
import pytest

from viewer.resources import films


def frames(error=None):
    yield np.zeros((256, 256, 4), np.uint8)  # more than a pipe holds
    if error:
        raise error


def test_an_encoder_that_quits_is_reported(monkeypatch, tmp_path):
    monkeypatch.setattr(films, "_ffmpeg", lambda: sys.executable)  # which refuses ffmpeg's arguments
    with pytest.raises(films.FilmError, match="ffmpeg failed"):
        films.write_mp4(tmp_path / "a.mp4", frames(), 10)
    assert not list(tmp_path.iterdir())


def test_another_failure_is_not_blamed_on_the_encoder(tmp_path):
    pytest.importorskip("imageio_ffmpeg")
    with pytest.raises(OSError, match="no more frames"):
        films.write_mp4(tmp_path / "a.mp4", frames(OSError(errno.EIO, "no more frames")), 10)
    assert not list(tmp_path.iterdir())
