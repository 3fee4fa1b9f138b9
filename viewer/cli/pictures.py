"""Drawing a pose and saving it, for `render` and for the preview."""

from __future__ import annotations

import errno
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.failures import CommandError

if TYPE_CHECKING:
    from viewer.cli.shot import Shot
    from viewer.maths import Pixels
    from viewer.model import Clip, RenderModel

_JPEG = {"format": "JPEG", "quality": 92, "subsampling": 0}
# By file extension: the arguments of Pillow's `save`.
FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG"},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 92},
}


def has_alpha(path: Path) -> bool:
    return path.suffix.lower() in (".png", ".webp")


def draw(model: RenderModel, clip: Clip | None, time: float, shot: Shot) -> Pixels:
    from viewer.cli.stage import Stage
    from viewer.gpu import GraphicsError, Renderer

    stage = Stage(model, shot)
    stage.pose(clip, time)
    try:
        with Renderer(size=shot.size) as renderer:
            return stage.draw(renderer)
    except GraphicsError as error:
        raise CommandError(str(error)) from error


def save(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    from viewer.resources.output import replacing

    picture = Image.fromarray(pixels if has_alpha(path) else pixels[..., :3])
    try:
        with replacing(path) as file:
            picture.save(file, **FORMATS[path.suffix.lower()])
    except (OSError, ValueError) as error:  # the latter for a size that the format cannot hold
        raise CommandError(f"cannot write {path}: {cause_and_remedy(error)}") from error


def cause_and_remedy(error: Exception) -> str:
    if not isinstance(error, OSError) or error.errno is None:
        return f"{error}; try PNG"
    if error.errno == errno.ENOENT:
        return "its folder does not exist; make it first"
    return f"{str(error.strerror).lower()}; choose another place"
