"""Saves a picture of the window under a name that says what it shows."""

import os
import re
from pathlib import Path

from PIL import Image

from viewer.app.state.state import State
from viewer.resources import marks
from viewer.resources.output import free_path, replacing

_LONGEST_STEM = 60  # characters, of up to four bytes each in a name of at most 255


def clip_stem(state: State) -> str:
    """File and clip, with nothing left in them that a file system would take for more than text."""
    if state.main is None or state.performer is None:
        return "rigscope"
    parts = [state.main.path.stem]
    if state.playback.clip is not None:
        parts.append(state.performer.model.clips[state.playback.clip].name)
    return re.sub(r"\W+", "-", "-".join(parts))[:_LONGEST_STEM].strip("-") or "rigscope"


def screenshot_stem(state: State) -> str:
    return clip_stem(state) + ("" if state.playback.clip is None else f"-{state.playback.frame:03}")


def screenshot_folder() -> Path:
    return Path.cwd() if os.access(".", os.W_OK) else Path.home()


def save_screenshot(pixels: bytes, size: tuple[int, int], folder: Path, stem: str) -> Path:
    """`pixels` are RGB, bottom row first. No file is ever replaced."""
    target = free_path(folder, stem, ".png")
    with replacing(target) as file:
        picture = Image.frombytes("RGB", size, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        picture.save(file, **marks.save_options("PNG"))
    return target
