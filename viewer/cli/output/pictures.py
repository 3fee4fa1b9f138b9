"""Drawing a picture, and saving it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.output import files
from viewer.cli.output.failures import CommandError

if TYPE_CHECKING:
    from viewer.cli.commands.render.shot import Shot
    from viewer.gpu import Renderer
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


@contextmanager
def renderer(size: tuple[int, int]) -> Iterator[Renderer]:
    from viewer.gpu import GraphicsError, Renderer

    try:
        with Renderer(size=size) as opened:
            yield opened
    except GraphicsError as error:
        raise CommandError(str(error)) from error


def draw(model: RenderModel, clip: Clip | None, time: float, shot: Shot) -> Pixels:
    from viewer.cli.commands.render.stage import Stage

    stage = Stage(model, shot)
    stage.pose(clip, time)
    with renderer(shot.size) as opened:
        return stage.draw(opened)


def save(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    from viewer.resources import marks
    from viewer.resources.output import replacing

    picture = Image.fromarray(pixels if has_alpha(path) else pixels[..., :3])
    options = FORMATS[path.suffix.lower()]
    # Pillow raises ValueError for a size that the format cannot hold.
    with files.writing(path, ValueError, remedy="try PNG"), replacing(path) as file:
        picture.save(file, **options | marks.save_options(options["format"]))
