"""Fuzz the parsers with atheris, one after another. Needs Linux and `pip install atheris`.

The seeds are the small models under the folders, and the files that they read. The tests leave good ones:

    pytest tests/formats tests/resources --basetemp seeds
    python scripts/fuzz.py seeds [FOLDER...] [--seconds 10] [--only gltf nwn] [--keep faults]

An input must load and pose with finite numbers, or raise ModelError, in 1 s of CPU time and 1 GiB.
Each other outcome is printed once, and the input is kept beside copies of the other files that its model reads.
"""

import argparse
import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest import mock

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space

import atheris
import numpy as np

import viewer
from viewer.loading import ARCHIVE_EXTENSIONS, EXTENSIONS
from viewer.loading.registry import identify
from viewer.resources.places import Resource, file_at

LARGEST_SEED = 40_000  # bytes
MOST_MODELS = 40  # of one parser
NO_PARSERS = ("viewer.animation", "viewer.maths", "viewer.model")  # instrumenting is slow
PICTURES = (".png", ".jpg", ".tga", ".pcx")  # Pillow parses these
NUMBERS = b"0 1 -1 2 255 65536 9999999 40000000 4294967296 1e38 -1e308 1e-320 nan inf 0.5".split()
NUMBERS += [b"9" * 20, b"9" * 5000, "\N{SUPERSCRIPT TWO}".encode()]
WORDS = (0, 1, 2, 0xFFFF, 10**7, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)


class Target(NamedTuple):
    model: Path
    file: Path  # the one to change
    used: list[Path]  # all that the model reads


class TooSlow(BaseException):
    """Not an `Exception`, so that no loader takes it for damage."""


def copy_small(folder: Path, copy: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file() and path.stat().st_size <= LARGEST_SEED:
            to = copy / path.relative_to(folder)
            to.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, to)


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVE_EXTENSIONS and path.is_file()


def load(path: Path) -> viewer.RenderModel:
    return viewer.load(path, entry=0 if is_archive(path) else None)


def models_by_parser(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if is_archive(path):
            found["archives"].append(path)
        elif path.name.lower().endswith(EXTENSIONS) and (file := file_at(path)):
            with suppress(viewer.ModelError):
                found[identify(file).package].append(path)
    return found


def targets_of(models: list[Path], scratch: Path) -> list[Target]:
    targets, read = [], Resource.read
    for model in random.sample(models, min(len(models), MOST_MODELS)):
        with suppress(viewer.ModelError), mock.patch.object(Resource, "read", autospec=True, side_effect=read) as spy:
            load(model)
            used = sorted({call.args[0].path for call in spy.call_args_list} - {None} | {model})
            used = [path for path in used if path.is_relative_to(scratch)]
            targets += [Target(model, path, used) for path in used if path.suffix.lower() not in PICTURES][:4]
    return targets[:256]


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """The first byte picks the target. Whole numbers, words and lines get further than libFuzzer's bytes alone."""
    rng, head, body = random.Random(seed), data[:1], data[1:]
    at = rng.randrange(len(body) + 1)
    kind = rng.choice(("bytes", "field", "field") if b"\0" in body else ("bytes", "number", "number", "word", "line"))
    patterns = {"number": rb"-?\d[\d.]*", "word": rb"[\w.#-]+", "line": rb"[^\n,>]+[\n,>]"}
    if kind == "field":
        body = body[:at] + rng.choice(WORDS).to_bytes(4, rng.choice(("little", "big"))) + body[at + 4 :]
    elif kind in patterns and (pieces := list(re.finditer(patterns[kind], body))):
        old, other = rng.choice(pieces), rng.choice(pieces)[0]
        new = rng.choice(NUMBERS if kind == "number" else (b"", other, other + old[0]))
        body = body[: old.start()] + new + body[old.end() :]
    else:
        body = atheris.Mutate(body, len(body) + 64)
    return (head + body)[:most]


def exercise(path: Path) -> None:
    try:
        model = load(path)
    except viewer.ModelError as error:
        if isinstance(error.__cause__, MemoryError):  # no small file should need so much
            raise error.__cause__ from None
        return
    model.prepare()
    instance = viewer.ModelInstance(model)
    for clip in (None, *islice(model.clips, 2)):
        instance.seek(clip, clip.duration / 2 if clip else 0)
        if not np.isfinite(instance.triangles()).all():
            raise ArithmeticError("posed vertices are not finite")


def too_slow(*_: object) -> None:
    raise TooSlow("took over 1 s")


def fault_of(target: Target, data: bytes) -> BaseException | None:
    sound = target.file.read_bytes()
    target.file.write_bytes(data)
    signal.setitimer(signal.ITIMER_PROF, 1)
    try:
        exercise(target.model)
    except (Exception, TooSlow) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        target.file.write_bytes(sound)
    return None


def place_of(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).is_relative_to(Path(viewer.__file__).parent)]
    last = (ours or frames)[-1]
    return f"{type(error).__name__} at {last.filename}:{last.lineno}"


def keep(target: Target, data: bytes, folder: Path) -> Path:
    """Returns the copy of the model."""
    top = os.path.commonpath([path.parent for path in target.used])
    for path in target.used:
        copy = folder / path.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(data if path == target.file else path.read_bytes())
    return folder / target.model.relative_to(top)


def fuzz(parser: str, models: list[Path], scratch: Path, options: argparse.Namespace) -> None:
    """Ends the process, with status 1 if there was a fault."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # libFuzzer's log
    with atheris.instrument_imports(include=["viewer"], exclude=NO_PARSERS):
        targets = targets_of(models, scratch)
    seeds = Path(tempfile.mkdtemp(dir=scratch))
    for number, target in enumerate(targets):
        (seeds / str(number)).write_bytes(bytes([number]) + target.file.read_bytes())
    seen, runs, end = set(), 0, time.monotonic() + options.seconds

    def attempt(data: bytes) -> None:
        nonlocal runs
        if not targets or time.monotonic() > end:
            print(f"{parser}: {runs:,} inputs from {len(targets)} seeds, {len(seen)} faults", flush=True)
            os._exit(bool(seen))
        runs += 1
        target = targets[sum(data[:1]) % len(targets)]
        if (error := fault_of(target, data[1:])) and (place := place_of(error)) not in seen:
            seen.add(place)
            copy = keep(target, data[1:], options.keep / f"{parser}-{len(seen)}")
            print(f"{copy}: {place}: {error!s:.150}", flush=True)

    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    flags = [str(seeds), "-mutate_depth=2", f"-artifact_prefix={options.keep}/{parser}-"]
    atheris.Setup([sys.argv[0], *flags], attempt, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("folders", nargs="+", type=Path)
    arguments.add_argument("--seconds", type=float, default=10, help="for each parser")
    arguments.add_argument("--only", nargs="+", help="packages under viewer.formats, or archives")
    arguments.add_argument("--keep", type=Path, default=Path("faults"))
    options = arguments.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    statuses = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for number, folder in enumerate(options.folders):
            copy_small(folder, scratch / str(number))
        for parser, models in models_by_parser(scratch).items():
            if parser in (options.only or [parser]):
                child = multiprocessing.get_context("fork").Process(
                    target=fuzz, args=(parser, models, scratch, options)
                )
                child.start()
                child.join()
                statuses.append(child.exitcode)
                if child.exitcode not in (0, 1):
                    print(f"{parser}: died with status {child.exitcode}; see {options.keep}", flush=True)
    return int(any(statuses) or not statuses)


if __name__ == "__main__":
    sys.exit(main())
