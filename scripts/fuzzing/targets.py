"""What is fuzzed: a file to change, beside the model that reads it, and what must hold for any content."""

import json
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from fuzzing.jobs import JOBS, require_finite, write_seeds
from viewer import ModelError, ModelInstance, RenderModel, entries, load
from viewer.formats.nwn.tables import Table
from viewer.loading import ARCHIVE_EXTENSIONS, EXTENSIONS
from viewer.loading.registry import identify
from viewer.loading.titles import entry_titles
from viewer.model import Report
from viewer.resources import images
from viewer.resources.archives.kinds import CONTAINERS, search_places
from viewer.resources.locations import file_at
from viewer.resources.radiance import read_radiance

LARGEST_SEED = 120_000  # bytes
MOST_TARGETS = 256  # of one parser, since one byte picks among them
OPENED = (*EXTENSIONS, *ARCHIVE_EXTENSIONS, *images.EXTENSIONS, ".hdr", ".2da")
PILLOWS = tuple(set(images.EXTENSIONS) - {".dds", ".ktx2"})


class Target(NamedTuple):
    """Has a folder to itself. Both paths start there."""

    opened: str  # a model, an archive or a picture
    changed: str  # the same file, or one that it leads to


def exercise(path: Path) -> None:
    """Raises `ModelError` for a bad file. Any other exception is a fault."""
    if path.suffix.lower() == ".hdr":
        require_finite(read_radiance(path))
    elif path.suffix.lower() == ".2da":
        table = Table(path.read_bytes(), path.name)
        require_finite(np.array([table.number(row, "label") or 0 for row in range(len(table))]))
    elif path.suffix.lower() in images.EXTENSIONS:
        images.decode_image(path.read_bytes())
    elif path.suffix.lower() in ARCHIVE_EXTENSIONS:
        _read_members(path)
        entry_titles(path)
        with suppress(ModelError):  # many hold no model
            _pose(load(path, entry=0))
    else:
        entries(path)
        _pose(load(path, dress=True))


def _read_members(archive: Path) -> None:
    for place in search_places([archive], Report()):
        for member in filter(None, (place.exact(name.split("/")) for name in islice(place.names(), 16))):
            with suppress(ModelError):
                member.read()


def _pose(model: RenderModel) -> None:
    model.prepare()
    instance = ModelInstance(model)
    for clip in (None, *islice(model.clips, 2)):
        instance.seek(clip, clip.duration / 2 if clip else 0)
        require_finite(instance.triangles())


def read_targets(folder: Path) -> list[Target]:
    listing = folder / "targets.json"
    return [Target(*row) for row in json.loads(listing.read_text())] if listing.exists() else []


def plant(seeds: Path, campaign: Path) -> None:
    """Gives each parser a folder in `campaign`, with targets and first inputs from the small files under `seeds`."""
    with tempfile.TemporaryDirectory() as name:
        small = Path(name)
        _copy(
            [path for path in seeds.rglob("*") if path.is_file() and path.stat().st_size <= LARGEST_SEED], seeds, small
        )
        found = defaultdict(dict)
        for opened, used in _tried(small):
            for changed in used:
                if changed == opened or not changed.name.lower().endswith(PILLOWS):
                    with suppress(ModelError):  # of no known format
                        found[_parser(opened, changed)].setdefault(changed.read_bytes(), (opened, changed, used))
        for parser, by_content in found.items():
            folder, targets = campaign / parser, read_targets(campaign / parser)
            (folder / "inputs").mkdir(parents=True, exist_ok=True)
            for content, (opened, changed, used) in by_content.items():
                target = Target(str(opened.relative_to(small)), str(changed.relative_to(small)))
                if target not in targets and (number := len(targets)) < MOST_TARGETS:
                    _copy(used, small, folder / str(number))
                    (folder / "inputs" / f"seed-{number}").write_bytes(bytes([number]) + content)
                    targets.append(target)
            (folder / "targets.json").write_text(json.dumps(targets))


def plant_jobs(campaign: Path) -> None:
    """Jobs need no seeds but their own."""
    for name, job in JOBS.items():
        if not read_targets(folder := campaign / name):
            write_seeds(folder / "0")
            (folder / "inputs").mkdir(exist_ok=True)
            (folder / "inputs" / "seed-0").write_bytes(b"\0" + (folder / "0" / job.changed).read_bytes())
            (folder / "targets.json").write_text(json.dumps([Target(job.changed, job.changed)]))


def _copy(paths: list[Path], top: Path, new_top: Path) -> None:
    for path in paths:
        copy = new_top / path.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _tried(folder: Path) -> list[tuple[Path, list[Path]]]:
    """Each file of a known kind, with all the files that are read for it. Those that are refused come last."""
    sound, refused = [], []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name.lower().endswith(OPENED):
            with mock.patch.object(Path, "open", autospec=True, side_effect=Path.open) as spy:
                try:
                    exercise(path)
                    group = sound
                except ModelError:
                    group = refused
            read = {call.args[0].resolve() for call in spy.call_args_list}
            group.append((path, sorted(file for file in read if file.is_relative_to(folder))))
    return sound + refused


def _parser(opened: Path, changed: Path) -> str:
    """Such as `nwn-ascii-mdl`, or `nwn.txi` for a companion file."""
    suffix = changed.suffix.lower()
    if not opened.name.lower().endswith(EXTENSIONS):
        kinds = (row.name.lower() for row in CONTAINERS if suffix in row.extensions)
        return "pictures" if suffix in PILLOWS else next(kinds, suffix[1:])
    kind = identify(file_at(opened))
    if changed == opened:
        return kind.name.lower().replace(" ", "-")
    return kind.package.partition(".")[0] + suffix
