"""Drawing a picture, and saving it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.output import files
from viewer.cli.output.failures import CommandError
from viewer.scene.description import TRANSPARENT, LookDescription, SceneDescription, Source

if TYPE_CHECKING:
    from viewer.gpu import Renderer
    from viewer.maths import Pixels
    from viewer.model import RenderModel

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


def draw(model: RenderModel, size: tuple[int, int], setting: SceneDescription) -> Pixels:
    """A model that is already loaded, alone in a `setting` that has no objects."""
    from viewer.filming.offscreen import OffscreenScene

    offscreen = OffscreenScene(setting.added(Source(Path(model.name))), lambda _: model)
    with renderer(size) as opened:
        return offscreen.draw(opened)


def thumbnail(model: RenderModel, side: int) -> Pixels:
    from viewer.animation import telling_time

    time, look = telling_time(model, model.default_clip), LookDescription(background=TRANSPARENT)
    return draw(model, (side, side), SceneDescription(time=time, look=look))


def save(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    from viewer.resources import marks
    from viewer.resources.output import replacing

    picture = Image.fromarray(pixels if has_alpha(path) else pixels[..., :3])
    options = FORMATS[path.suffix.lower()]
    # Pillow raises ValueError for a size that the format cannot hold.
    with files.writing(path, ValueError, remedy="try PNG"), replacing(path) as file:
        picture.save(file, **options | marks.save_options(options["format"]))
