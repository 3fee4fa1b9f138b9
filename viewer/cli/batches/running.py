"""Runs a task for each model of a batch, in worker processes or on a cluster."""

from __future__ import annotations

import argparse
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from viewer.cli.batches.progress import progress
from viewer.cli.options import common
from viewer.cli.output import failures
from viewer.cli.output.failures import CommandError

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from viewer.batch import Job

Value = TypeVar("Value")


class Failure(NamedTuple):
    message: str
    holds_no_model: bool = False


class Each(Protocol):
    def __call__(
        self, work: Callable[[argparse.Namespace], Value], tasks: dict[Job, argparse.Namespace], /
    ) -> dict[Job, Value | Failure]:
        """The result of each task, in their order. Progress goes to standard error."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("folders and archives").add_mutually_exclusive_group()
    group.add_argument(
        "--jobs", metavar="N", type=common.positive, help="how many models at once; the default is one a core"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="work on a Dask cluster that sees the same files")


def find(paths: Sequence[Path], args: argparse.Namespace, skip: Sequence[Path] = ()) -> list[Job]:
    from viewer.batch import Job, find_jobs

    args.allowed_folders = [path for path in paths if os.path.isdir(path)]  # noqa: PTH112 (their models may read them)
    if args.entry is not None:
        return [Job(path, args.entry, args.entry) for path in dict.fromkeys(paths)]
    if jobs := find_jobs(paths, search_paths=common.search_paths(args), skip=skip, encoding=args.encoding):
        return jobs
    raise CommandError(f"no models in {', '.join(map(str, paths))}; `rigscope formats` lists what opens")


def narrowed(args: argparse.Namespace, job: Job, **changes: object) -> argparse.Namespace:
    """The arguments as if this one model had been named."""
    return argparse.Namespace(**vars(args) | {"model": job.path, "entry": job.entry, "paths": None} | changes)


@contextmanager
def workers(args: argparse.Namespace) -> Iterator[Each]:
    """The processes or the cluster that the arguments ask for."""
    from viewer.cli.batches import cluster

    with nullcontext() if args.scheduler is None else cluster.connected(args.scheduler) as executor:
        yield partial(_each, executor, args.jobs)


def _each(
    executor: Executor | None,
    processes: int | None,
    work: Callable[[argparse.Namespace], Value],
    tasks: dict[Job, argparse.Namespace],
) -> dict[Job, Value | Failure]:
    from viewer.batch import run
    from viewer.resources.signals import unwinding

    if len(tasks) == 1 and not executor:
        return {job: _attempt(work, (job, task)) for job, task in tasks.items()}
    # The largest go first, so that no core is left alone with one at the end.
    queue = [(job, _anchored(tasks[job]) if executor else tasks[job]) for job in sorted(tasks, key=_size)[::-1]]
    outcomes = run(partial(_attempt_in_turn, os.urandom(16), work), queue, workers=processes, executor=executor)
    results: dict[Job, Value | Failure] = {}
    with unwinding(), closing(outcomes), progress(len(tasks), sys.stderr) as advance:
        for outcome in outcomes:
            job, cause = outcome.job[0], str(outcome.error) or type(outcome.error).__name__
            results[job] = Failure(f"{job}: {cause}") if outcome.value is None else outcome.value
            advance(str(job))
    return {job: results[job] for job in tasks}


def of_models(results: dict[Job, Value | Failure], named: Sequence[Path]) -> dict[Job, Value | Failure]:
    """Without the textures and clips that a folder holds under a model's extension, unless there is nothing else."""

    def is_stray(job: Job, result: Value | Failure) -> bool:
        return isinstance(result, Failure) and result.holds_no_model and (job.path not in named or bool(job.entry))

    return {job: result for job, result in results.items() if not is_stray(job, result)} or results


def _attempt(work: Callable[[argparse.Namespace], Value], task: tuple[Job, argparse.Namespace]) -> Value | Failure:
    """Errors come back as text: not every exception survives pickling."""
    from viewer.model.errors import NotAModel
    from viewer.resources.naming import shown

    job, args = task
    with args.typed.naming():
        try:
            return work(args)
        except Exception as error:
            if os.environ.get("RIGSCOPE_DEBUG"):
                failures.show(error)
            message = failures.describe(error).removeprefix(f"{shown(args.model)}: ")
            return Failure(f"{job}: {message}", isinstance(error, NotAModel))


def _attempt_in_turn(
    run: bytes, work: Callable[[argparse.Namespace], Value], task: tuple[Job, argparse.Namespace]
) -> Value | Failure:
    """A cluster's worker may have many threads, but a process has one GL context, which belongs to one of them."""
    from viewer.resources.shared_reads import sharing_reads

    attempt = sharing_reads(run)(_attempt)
    if threading.current_thread() is threading.main_thread():
        return attempt(work, task)
    return _only_thread().submit(attempt, work, task).result()


@cache
def _only_thread() -> Executor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1)


def _size(job: Job) -> int:
    with suppress(OSError, ValueError):
        return job.path.stat().st_size if job.entry is None else 0
    return 0


def _anchored(args: argparse.Namespace) -> argparse.Namespace:
    """With absolute paths, for workers that have another working folder."""
    from viewer.loading.sources import is_bare_name

    def anchor(value: object) -> object:
        if isinstance(value, dict):
            return {key: anchor(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(anchor, value))
        return value.absolute() if isinstance(value, Path) and (value.exists() or not is_bare_name(value)) else value

    return argparse.Namespace(**{name: anchor(value) for name, value in vars(args).items()})
