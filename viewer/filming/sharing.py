"""Writing the review page: choosing its frames, drawing them, and projecting the joints onto them."""

import base64
import io
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from viewer.analysis.checks import check
from viewer.animation import ModelInstance, telling_time
from viewer.filming import film
from viewer.filming.offscreen import OffscreenScene
from viewer.gpu.camera import View, world_in
from viewer.gpu.overlays.skeleton import Skeleton, is_static
from viewer.maths import Ints, Pixels
from viewer.model import Clip, UnknownNameError
from viewer.model.errors import unknown_name
from viewer.model.name_matching import labels
from viewer.model.report import Place
from viewer.resources.films import FilmError
from viewer.resources.output import replacing
from viewer.review import player
from viewer.review.player import FindingRow, Page, Reel
from viewer.scene import evaluation
from viewer.scene.description import TRANSPARENT, LookDescription, Mix, SceneDescription
from viewer.scene.evaluation import Reader
from viewer.scene.notes import Review
from viewer.scene.scene import SceneObject
from viewer.words import counted

SIZE = (720, 720)
MAX_FRAMES = 2400  # about 30 MB, which a phone still opens
RATES = (60, 30, 20, 15, 12, 10, 8, 6)  # frames a second, of which the first that fits is the most that a clip keeps
_QUALITY = 84

Progress = Callable[[float], object]  # takes the share that is done, and may raise to cancel


class TooLongError(FilmError):
    """The clips do not fit in a page, even thinned."""


@dataclass(frozen=True)
class _Take:
    """A clip that is yet to be drawn."""

    description: SceneDescription  # in which `subject` plays it
    subject: SceneObject
    clip: Clip | None
    opens: bool  # whether it was the one on show

    @property
    def key(self) -> tuple[str, str | None]:
        return self.subject.name, labels(self.subject.model.clips)[self.clip.index] if self.clip else None

    def step(self, rate: float) -> int:
        return max(math.ceil(self.clip.fps / rate - 0.01), 1) if self.clip else 1

    def count(self, rate: float) -> int:
        return math.ceil(self.clip.frame_count / self.step(rate)) + 1 if self.clip else 1


def share_for_review(
    description: SceneDescription, review: Review, path: Path, places: Mapping[str, Any], progress: Progress
) -> None:
    """The window's scene, with each clip framed afresh. `places` are `read_source`'s options."""
    framed = replace(description, camera=replace(description.camera, target=None, distance=None))
    try:
        write_page([(framed, review)], path, evaluation.cached_reader(**places), progress)
    except TooLongError as error:
        raise TooLongError(f"{error}; save a workspace, and choose with `rigscope review --only CLIP`") from error


def write_page(
    scenes: Sequence[tuple[SceneDescription, Review]],
    path: Path,
    read: Reader,
    progress: Progress,
    *,
    only: Sequence[str] = (),
    size: tuple[int, int] = SIZE,
    max_frames: int = MAX_FRAMES,
) -> list[Reel]:
    """Every clip of each scene, or `only` some. Raises `TooLongError` before it draws anything."""
    scenes = list(_named_apart(scenes))
    review = Review(
        tuple(note for _, one in scenes for note in one.notes),
        tuple(verdict for _, one in scenes for verdict in one.verdicts),
    )
    takes = [take for description, _ in scenes for take in _takes(description, review, read)]
    if only:
        takes = _chosen(takes, only)
        keys = {take.key for take in takes}
        review = Review(
            tuple(note for note in review.notes if (note.model, note.clip) in keys),
            tuple(verdict for verdict in review.verdicts if (verdict.model, verdict.clip) in keys),
        )
    rate = _rate(takes, max_frames)
    with replacing(path) as file:  # opened first, so that a bad place is refused before the slow part
        findings = list(_findings(takes))
        frames = [_frames(take, rate, review, findings) for take in takes]
        total, done = sum(map(len, frames)), itertools.count(1)
        reels = [
            _draw(take, numbers, take.step(rate), read, size, lambda: progress(next(done) / total))
            for take, numbers in zip(takes, frames, strict=True)
        ]
        title = ", ".join(dict.fromkeys(reel.model for reel in reels))
        start = next((number for number, take in enumerate(takes) if take.opens), 0)
        file.write(player.render(Page(title, reels, start, findings, review), path.stem).encode(errors="replace"))
    return reels


# Choosing the clips and their frames.


def _named_apart(scenes: Sequence[tuple[SceneDescription, Review]]) -> Iterator[tuple[SceneDescription, Review]]:
    """Notes go by an object's name, so one that an earlier scene has used is numbered, as within a scene."""
    used: set[str] = set()
    for description, review in scenes:
        own, names = {one.name for one in description.objects}, dict[str, str]()
        for name in sorted(own & used):
            names[name] = next(new for n in range(2, len(used | own) + 3) if (new := f"{name} {n}") not in used | own)
            used.add(names[name])
        used |= own
        yield (
            description.renamed(names),
            Review(
                tuple(replace(note, model=names.get(note.model, note.model)) for note in review.notes),
                tuple(replace(one, model=names.get(one.model, one.model)) for one in review.verdicts),
            ),
        )


def _takes(description: SceneDescription, review: Review, read: Reader) -> Iterator[_Take]:
    """The clips of each shown object that the timeline can play; and its rest pose, if that is all or has a note."""
    look = description.look
    description = replace(
        description,
        look=replace(look, background=LookDescription.background) if look.background == TRANSPARENT else look,
        overlays=replace(description.overlays, bones=False),  # the page draws them
    )
    scene = OffscreenScene(description, read).scene
    performers = dict.fromkeys(evaluation.performer_of(scene, one.name) for one in scene.objects)
    subject = evaluation.subject_of(scene, description.subject)
    for one in [one for one in performers if one and one.shown] or scene.objects[:1]:
        staged = description
        if one is not subject:  # these name bones of the subject
            shading = replace(staged.look, mode="lit", weights=()) if staged.look.weights else staged.look
            staged = replace(staged, subject=one.name, look=shading, overlays=replace(staged.overlays, trails=()))
        if not len(one.model.clips) or review.notes_on(one.name, None) or review.verdict(one.name, None):
            pose = "bind" if staged[one.name].pose == "bind" else "rest"
            yield _Take(staged.changed(one.name, pose=pose), one, None, opens=False)
        for clip in one.model.clips:
            alone = staged.changed(one.name, clip=labels(one.model.clips)[clip.index], pose="clip", mix=Mix())
            yield _Take(alone, one, clip, opens=one is scene.performer and clip is one.instance.clip)


def _chosen(takes: Sequence[_Take], only: Sequence[str]) -> list[_Take]:
    def is_called(take: _Take, label: str) -> bool:
        return take.clip is not None and labels(take.subject.model.clips).find(label) == take.clip.index

    for label in only:
        if not any(is_called(take, label) for take in takes):
            raise UnknownNameError(unknown_name("clip", label, [take.key[1] for take in takes if take.key[1]]))
    return [take for take in takes if any(is_called(take, label) for label in only)]


def _rate(takes: Sequence[_Take], max_frames: int) -> float:
    for rate in (math.inf, *RATES):
        if (count := sum(take.count(rate) for take in takes)) <= max_frames:
            return rate
    raise TooLongError(
        f"{counted(len(takes), 'clip')} would take {count:,} frames even at {RATES[-1]} a second, "
        f"and a page holds {max_frames:,}"
    )


def _frames(take: _Take, rate: float, review: Review, findings: Sequence[FindingRow]) -> list[int]:
    """Thinning spares the last frame, and each that a note or a finding points at."""
    if take.clip is None:
        return [0]
    first, last, key = take.clip.first_frame, take.clip.last_frame, take.key
    marked = [frame for note in review.notes_on(*key) for frame in (note.frame, note.last)]
    marked += [row.frame for row in findings if (row.model, row.clip) == key]
    spared = (frame for frame in marked if frame is not None and first <= frame <= last)
    return sorted({*range(first, last, take.step(rate)), last, *spared})


def _findings(takes: Sequence[_Take]) -> Iterator[FindingRow]:
    """A row for each place in a clip that is on the page, and one for each finding's other places."""
    keys = {take.key for take in takes}
    for one, description in {take.subject: take.description for take in takes}.items():
        model, source = one.model, description[one.name].source
        plain = partial(player.without_folders, sources=(source.path, *source.parts, *source.clips_from))
        for finding in check(model):
            row = FindingRow(one.name, False, None, None, None, finding.severity, finding.code, finding.title, "")
            if general := [place for place in finding.places if place.clip is None]:
                more = (finding.count if len(general) == len(finding.places) else len(general)) - 1
                text = ": ".join(map(plain, filter(None, (general[0].where, _cause(general[0])))))
                yield replace(row, text=f"{text} (and {more:,} more)" if more else text)
            for place in finding.places:
                if place.clip is not None and (one.name, label := labels(model.clips)[place.clip]) in keys:
                    clip = model.clips[place.clip]
                    frame = None if place.time is None else clip.first_frame + round(place.time * clip.fps)
                    bone = None if place.node is None else labels(model.nodes)[place.node]
                    text = ": ".join(filter(None, (bone, plain(_cause(place)))))
                    yield replace(row, in_clip=True, clip=label, frame=frame, bone=bone, text=text)


def _cause(place: Place) -> str:
    """Without the folders that were searched or could be, which are of no use to the page's reader."""
    if place.folder:
        return place.message.partition("; ")[0]
    return f"{place.missing} was not found" if place.missing else place.message


# Drawing.


def _draw(
    take: _Take, frames: list[int], step: int, read: Reader, size: tuple[int, int], advance: Callable[[], object]
) -> Reel:
    offscreen, clip = OffscreenScene(take.description, read), take.clip
    instance = evaluation.subject_of(offscreen.scene, take.subject.name).instance
    if clip is None:
        fps, cycles, times = film.DEFAULT_FPS, False, [telling_time(instance.model, None)]
    else:
        fps, times = clip.fps, [min((frame - clip.first_frame) / clip.fps, clip.duration) for frame in frames]
        cycles = clip.duration > 0 and film.playing(instance.model, clip, fps / step, turntable=False).loops
    skeleton = Skeleton.shown(instance)
    joints = skeleton.joints[:0] if is_static(instance.model) else skeleton.joints
    order = {node: number for number, node in enumerate(joints.tolist())}
    links = np.column_stack([skeleton.heads, skeleton.tails])[~skeleton.tethers].tolist()
    pictures, places = [], []
    with closing(film.frames(offscreen, film.Film(times, fps / step, False, cycles), size)) as drawn:
        for pixels in drawn:
            assert offscreen.last_view is not None
            pictures.append(_webp(pixels))
            places.append(_projected(instance, joints, offscreen.last_view))
            advance()
    return Reel(
        *take.key,
        fps=fps,
        step=step,
        cycles=cycles,
        frames=frames,
        pictures=pictures,
        bones=[labels(instance.model.nodes)[node] for node in order],
        links=[(order[head], order[tail]) for head, tail in links if head in order and tail in order],
        joints=base64.b64encode(b"".join(places)).decode(),
    )


def _webp(pixels: Pixels) -> str:
    Image.fromarray(pixels[..., :3]).save(buffer := io.BytesIO(), "WEBP", quality=_QUALITY, method=2)
    return base64.b64encode(buffer.getvalue()).decode()


def _projected(instance: ModelInstance, joints: Ints, view: View) -> bytes:
    with np.errstate(all="ignore"):  # a joint may lie in the eye's plane, or be no number
        clip = instance.pose.world[joints, 3] @ world_in(view.space, instance) @ view.view_projection
        places = (clip[:, :2] / clip[:, 3:] + 1) / 2 * player.JOINT_SCALE
        seen = (clip[:, 3:] > 0) & (np.abs(places) < -player.UNSEEN - 1).all(axis=1, keepdims=True)
    return bytes(np.where(seen, places.round(), player.UNSEEN).astype("<i2").tobytes())
