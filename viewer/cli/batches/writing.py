"""Batch output: `-o` as a pattern, and a file for each model of a folder or an archive."""

from __future__ import annotations

import argparse
import glob
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.batches import running
from viewer.cli.options import common
from viewer.cli.output import files, terminal
from viewer.cli.output.failures import CommandError
from viewer.resources.listings import fold
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.batch import Job
    from viewer.model import Clip

NAME, CLIP = "{name}", "{clip}"

Command = Callable[[argparse.Namespace], int]
Written = tuple[list[str], dict[str, Any]]  # a command's notes, and what it printed for --json


def add_arguments(
    parser: argparse.ArgumentParser, suffixes: Sequence[str], kinds: str, *, by_clip: bool = False
) -> None:
    """`suffixes` are those of the files that `-o` takes, and `kinds` says so in words. `by_clip` allows `{clip}`."""
    common.add_model(parser)
    meaning = f"{kinds}; for a folder or archive of models, a folder or a pattern such as out/{NAME}{suffixes[0]}"
    meaning += f"; with {CLIP} in it, a file for each clip" if by_clip else ""
    output = partial(_output, suffixes, by_clip)
    parser.add_argument("-o", "--output", metavar="FILE", type=output, required=True, help=meaning)
    files.add_overwrite(parser)
    parser.set_defaults(guard=None, by_clip=by_clip, rivals=())
    running.add_arguments(parser)


def _output(suffixes: Sequence[str], by_clip: bool, text: str) -> Path:
    """A folder becomes a pattern with no extension."""
    if by_clip and text.endswith(CLIP):
        text += suffixes[0]
    path = Path(text)
    if path.name.endswith(NAME):
        return path
    is_folder = not path.suffix or (path.suffix.lower() not in suffixes and os.path.isdir(path))  # noqa: PTH112
    if NAME not in text and (is_folder or text.endswith(("/", os.sep))):
        return path / NAME
    return files.path_ending(suffixes, text)


def completed(output: Path, suffix: str) -> Path:
    """What `-o` was given, with `suffix` if it names no kind of file."""
    return output.with_name(output.name + suffix) if output.name.endswith(NAME) else output


def is_by_clip(args: argparse.Namespace) -> bool:
    return bool(args.by_clip) and CLIP in str(args.output)


def clip_paths(args: argparse.Namespace, clips: Iterable[Clip]) -> list[Path]:
    """A file for each of a model's clips. A name that another model of the run might take gets brackets."""
    from viewer.batch.names import clip_file_names

    def as_regex(pattern: Path) -> re.Pattern[str]:
        return re.compile(".+".join(map(re.escape, fold(str(pattern)).split(CLIP))))

    def path(name: str) -> Path:
        return Path(str(args.output).replace(CLIP, name))

    rivals = list(map(as_regex, args.rivals))
    names = clip_file_names(clip.name for clip in clips)
    contested = [any(rival.fullmatch(fold(str(path(name)))) for rival in rivals) for name in names]
    names = clip_file_names(f"({name})" if risk else name for name, risk in zip(names, contested, strict=True))
    return list(map(path, names))


def _rivals(names: dict[Job, str]) -> dict[Job, list[Job]]:
    """For each model, those whose names start or end with its own: `hero` + `old_run` may spell `hero_old` + `run`."""
    named = {fold(name): job for job, name in names.items()}
    rivals: dict[Job, list[Job]] = {job: [] for job in names}
    for name, job in named.items():
        for end in {end for cut in range(1, len(name)) for end in (name[:cut], name[cut:]) if end in named}:
            rivals[named[end]].append(job)
    return rivals


def write(args: argparse.Namespace, command: Command, suffix: str) -> int:
    """Run a command that writes `args.output` from `args.model`, for each model if many are meant.

    `suffix` is that of the files written to a plain folder.
    """
    from viewer.batch import output_names
    from viewer.loading import is_container

    pattern = str(completed(args.output, suffix))
    if NAME not in pattern:
        if os.path.isdir(args.model) and not is_container(args.model):  # noqa: PTH112 (Path.is_dir can raise)
            raise CommandError(f"{args.model} is a folder, so give -o a folder, or a pattern like out/{NAME}{suffix}")
        return command(args)
    fixed = pattern.partition(NAME)[0].partition(CLIP if is_by_clip(args) else NAME)[0]
    jobs = running.find([args.model], args, skip=[Path(fixed + "_").parent])
    names = dict(zip(jobs, output_names(jobs), strict=True))
    paths = {job: Path(pattern.replace(NAME, name)) for job, name in names.items()}
    rivals = _rivals(names) if is_by_clip(args) else {}
    with running.workers(args) as each:
        # A lone model's own inputs are known once it is read.
        at_risk = _files_like(paths.values()) if len(jobs) > 1 else []
        guarded = files.guard_for_run(at_risk, partial(_survey, each, jobs, args), overwrite=args.overwrite)
        tasks = {
            job: running.narrowed(
                args, job, output=output, guard=guarded, rivals=[*map(paths.get, rivals.get(job, ()))]
            )
            for job, output in paths.items()
        }
        results = each(partial(_write_one, command), tasks)
    return _report(running.of_models(results, [args.model]), paths, as_json=getattr(args, "json", False))


def _files_like(paths: Iterable[Path]) -> list[Path]:
    """The files of these kinds in these folders, since a series' names are not known until its model is read."""
    found: list[Path] = []
    for folder, suffix in {(path.parent, path.suffix.lower()) for path in paths}:
        for each in glob.iglob(glob.escape(str(folder)).replace(CLIP, "*")):  # noqa: PTH207 (it may be absolute)
            with suppress(OSError, ValueError):
                found += (file for file in Path(each).iterdir() if file.suffix.lower() == suffix)
    return found


def _survey(each: running.Each, jobs: list[Job], args: argparse.Namespace) -> Iterator[tuple[str, list[Path]]]:
    for job, read in each(files.files_read, {job: running.narrowed(args, job) for job in jobs}).items():
        yield str(job), [job.path, *([] if isinstance(read, running.Failure) else read)]


def make_folder(path: Path) -> None:
    """The one that a file of a pattern goes in."""
    with files.writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)


def _write_one(command: Command, args: argparse.Namespace) -> Written:
    """Holds back what the command prints, which would garble the progress line and not say whose it is."""
    if not is_by_clip(args):
        make_folder(args.output)
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as notes:
        status = command(args)
    record = json.loads(printed.getvalue()) if getattr(args, "json", False) else {}
    if status and is_by_clip(args):
        record["error"] = "not all of its files were written"
    return [line.removeprefix("rigscope: ") for line in notes.getvalue().splitlines()], record


def _report(results: dict[Job, Written | running.Failure], paths: dict[Job, Path], *, as_json: bool) -> int:
    rows = []
    for job, result in results.items():
        error, (notes, record) = (result.message, ([], {})) if isinstance(result, running.Failure) else (None, result)
        for line in [error] if error else (f"{job}: {note}" for note in notes):
            terminal.note(line)
        output = None if error else str(paths[job])
        rows.append({"file": str(job.path), "entry": job.entry, "output": output, "error": error} | record)
    failed = sum(row["error"] is not None for row in rows)
    if as_json:
        terminal.write_json({"files": rows})
    else:
        written = counted(len(rows) - failed, "model")
        terminal.write([f"{written} written" + (f", {failed:,} failed." if failed else ".")])
    return 1 if failed else 0
