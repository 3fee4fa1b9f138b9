"""Reading a model for its card, thumbnail and strip. This runs in the worker process."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from viewer.analysis.checks import check
from viewer.catalog.cache import Cache
from viewer.catalog.cards import PICTURE_SIZE, Card, Order, Result
from viewer.gpu import GraphicsError, Renderer
from viewer.gpu.overlays.skeleton import is_static
from viewer.gpu.scene_view import camera_of, view_of
from viewer.loading import load
from viewer.model import ModelError, RenderModel
from viewer.model.errors import NO_MEMORY
from viewer.resources.dependencies import FileDependencies
from viewer.resources.naming import shown
from viewer.resources.shared_reads import sharing_reads
from viewer.scene import evaluation
from viewer.scene.description import TRANSPARENT, LookDescription, SceneDescription, Source

STRIP_FRAMES = 24
STRIP_SECONDS = 3.0  # of a longer clip, only the start is shown


def make(order: Order, cache: Cache) -> Result:
    """A failure is not cached: more memory, a driver or an extra may mend it with no change to the file."""
    read = FileDependencies()
    try:
        with read.recording(), sharing_reads(cache):
            model = load(
                order.path,
                entry=order.entry,
                search_paths=order.search_paths,
                allowed_folders=order.allowed_folders,
                encoding=order.encoding,
            )
            # A strip follows its card, and the rig check may take longer than its frames.
            card = card_of(model) if order.kind == "card" else Card()
            try:
                result = Result(card, _png(model, [0.0])) if order.kind == "card" else _strip(model)
            except GraphicsError:
                return Result(card)
    except ModelError as error:
        if error.file == shown(order.path):  # the tile names it
            error.file = ""
        return Result(Card(error=str(error)))
    except MemoryError:
        return Result(Card(error=NO_MEMORY))
    except Exception as error:
        return Result(Card(error=f"unexpected {type(error).__name__}: {error}; this is a bug in rigscope"))
    cache.put(order, result, read)
    return result


def card_of(model: RenderModel) -> Card:
    findings = check(model)
    bones = () if is_static(model) else tuple(model.nodes[index].name for index in model.bones.tolist())
    return Card(
        triangles=int(model.triangle_count),
        bones=len(bones),
        clip_names=tuple(clip.name for clip in model.clips),
        bone_names=bones,
        severity=findings[0].severity if findings else None,
        finding=findings[0].title if findings else "",
        findings=len(findings),
    )


def _strip(model: RenderModel) -> Result:
    if model.default_clip is None or not (seconds := min(float(model.default_clip.duration), STRIP_SECONDS)):
        return Result(Card())
    return Result(Card(), _png(model, [seconds * frame / STRIP_FRAMES for frame in range(STRIP_FRAMES)]), seconds)


def _png(model: RenderModel, times: Sequence[float]) -> bytes:
    """The default clip at these times, one below the other, under a steady camera."""
    description = SceneDescription(look=LookDescription(background=TRANSPARENT)).added(Source(Path(model.name)))
    scene = evaluation.realize(description, lambda _: model)
    bounds = evaluation.bounds_over(scene, times, lambda: view_of(scene, description).framing_bounds())
    camera = camera_of(scene, description, 1.0, bounds)
    frames = []
    for time in times:
        evaluation.seek(scene, time)
        frames.append(_renderer().render_view(view_of(scene, description), camera))
    file = io.BytesIO()
    Image.fromarray(np.concatenate(frames)).save(file, "PNG", compress_level=3)
    return file.getvalue()


@cache
def _renderer() -> Renderer:
    return Renderer(size=(PICTURE_SIZE, PICTURE_SIZE))
