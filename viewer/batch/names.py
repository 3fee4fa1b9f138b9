"""Names for what a batch writes. Those in an archive are anyone's text, so none is used as it comes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from viewer.batch.jobs import Job
from viewer.loading import EXTENSIONS
from viewer.resources.locations import fold
from viewer.scene.workspace import SUFFIX

MAX_BYTES = 180  # of one name, leaving room for a number and an extension
_CLIP_BYTES = 100  # less, as it may stand beside a model's
_UNSAFE = re.compile('[\x00-\x1f\x7f-\x9f<>:"|?*%#{}\u2028-\u202e\u2066-\u2069\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def output_names(jobs: Sequence[Job]) -> list[str]:
    """A relative path for each job, without an extension. No two are alike, even where letter case is ignored."""
    stems = [_safe_path(_without_extension(job.name)) for job in jobs]
    uses = Counter(map(fold, stems))
    taken = {stem for stem, times in uses.items() if times == 1}
    names = []
    for job, name in zip(jobs, stems, strict=True):
        if uses[fold(name)] > 1:
            whole = _safe_path(job.name)
            numbered = (whole if number == 1 else f"{whole}-{number}" for number in count(1))
            name = next(free for free in numbered if fold(free) not in taken)
            taken.add(fold(name))
        names.append(name)
    return names


def clip_file_names(clips: Iterable[str]) -> list[str]:
    """One part of a path for each clip's name. No two are alike, even where letter case is ignored."""
    names = [_safe_part(re.sub(r"[/\\]", "_", clip or "clip"), _CLIP_BYTES) for clip in clips]
    taken, uses = set(map(fold, names)), Counter[str]()
    for index, name in enumerate(names):
        uses[key := fold(name)] += 1
        if uses[key] > 1:
            numbered = (f"{name}-{number}" for number in count(uses[key]))
            names[index] = next(free for free in numbered if fold(free) not in taken)
            taken.add(fold(names[index]))
    return names


def _without_extension(name: str) -> str:
    known = (*EXTENSIONS, SUFFIX)
    return next((name[: -len(extension)] for extension in known if name.lower().endswith(extension)), name)


def _safe_path(name: str) -> str:
    return "/".join(_safe_part(part) for part in re.split(r"[/\\]", name) if part) or "_"


def _safe_part(part: str, most_bytes: int = MAX_BYTES) -> str:
    part = _UNSAFE.sub("_", part).encode()[:most_bytes].decode(errors="ignore").strip(". ") or "_"
    return f"_{part}" if _WINDOWS_DEVICE.fullmatch(part) else part
