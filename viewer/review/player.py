"""The review page: clips to scrub, with their notes and findings. These records are the data that player.js reads."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path

from viewer.resources.naming import shown
from viewer.review import pages
from viewer.scene import notes
from viewer.scene.notes import Review

JOINT_SCALE = 4096  # a joint's place, from the top left, is in these parts of the picture's width and height
UNSEEN = -32768  # the place of a joint behind the camera

# The folders of a path that starts at a drive, a root, a home or a parent.
_FOLDERS = re.compile(r"""(?<![\w.])(?:[A-Za-z]:|~|…|\.\.)?[\\/]+(?=\S)(?:[^\\/\n;:"]+[\\/]+)*""")
_RELATIVE_FOLDERS = re.compile(
    r"""(?<![^\s'"(])(?:[^\s\\/'"(]+[\\/]+)+(?=[^\s\\/]*\.[A-Za-z])"""
)  # before a file's name


@dataclass(frozen=True)
class Reel:
    """One clip's pictures."""

    model: str  # the object's name
    clip: str | None  # its label; None is the rest pose
    fps: float
    step: int  # 1 unless it is thinned
    cycles: bool  # its last pose is its first
    frames: Sequence[int]  # of each picture, as the timeline counts them
    pictures: Sequence[str]  # WebP in base 64
    bones: Sequence[str]  # the joints' labels
    links: Sequence[Sequence[int]]  # pairs of indices into `bones`
    joints: str  # (pictures, bones, 2) little-endian int16, in base 64


@dataclass(frozen=True)
class FindingRow:
    model: str
    in_clip: bool  # or else it is about the whole model
    clip: str | None
    frame: int | None
    bone: str | None
    severity: str
    code: str
    title: str
    text: str


@dataclass(frozen=True)
class Page:
    title: str
    reels: Sequence[Reel]
    start: int  # the reel that it opens on
    findings: Sequence[FindingRow]
    review: Review


def without_folders(text: str, sources: Iterable[Path]) -> str:
    """A finding's text with each path cut to its file's name. `sources` lie in folders that it may spell relatively."""
    spellings = {spell(source.parent) for source in sources if source.parent.name for spell in (str, shown)}
    for folder in sorted(spellings, key=len, reverse=True):
        text = re.sub(rf"(?<![\w./\\]){re.escape(folder + os.sep)}", "", text)
    return _RELATIVE_FOLDERS.sub("", _FOLDERS.sub("", text))


def render(page: Page, stem: str) -> str:
    """The reader's notes are saved under the name `stem`."""
    script = files("viewer.review").joinpath("templates", "player.js").read_text(encoding="utf-8")
    # A browser keeps the reader's work under this, so a verdict never passes to another version of the clips.
    identity = hashlib.sha256(repr([(reel.model, reel.clip, reel.joints) for reel in page.reels]).encode())
    for reel in page.reels:
        identity.update("".join(reel.pictures).encode())
    data = {
        "id": identity.hexdigest()[:16],
        "file_name": stem + notes.SUFFIX,
        "file_header": {"format": notes.FORMAT, "version": notes.VERSION},
        "joint_scale": JOINT_SCALE,
        "start": page.start,
        "review": notes.to_data(Review(page.review.notes, page.review.verdicts)),
        "findings": [asdict(row) for row in page.findings],
        "reels": [vars(reel) for reel in page.reels],
    }
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.render("player.html", title=page.title, data=data, script=script, script_hash=script_hash)
