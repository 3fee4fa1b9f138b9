"""Which files may be replaced where rigscope, and not the user, chooses the name."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.options import common
from viewer.cli.output import files as outputs
from viewer.cli.output.failures import CommandError
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.resources.dependencies import FileDependencies

Survey = Callable[[], Iterable[tuple[str, Iterable[Path]]]]  # each model of a run, and the files that it reads


@dataclass(frozen=True)
class Guard:
    """Allows only rigscope's own files that no model of the run reads, or with `overwrite` any but a model's inputs."""

    overwrite: bool = False
    readers: Mapping[str, str] = field(default_factory=dict)  # by `_key`: a model that reads the file

    def objection(self, path: Path, inputs: FileDependencies) -> str | None:
        """Why the model that was read from `inputs` may not be written to `path`."""
        from viewer.resources.marks import is_marked

        if not os.path.lexists(path) or os.path.isdir(path):  # noqa: PTH112 (writing to a folder fails by itself)
            return None
        name, remedy = shown(path), "write to another place"
        if inputs.includes(path):
            return f"{name} is among the inputs, and is never overwritten; {remedy}"
        if self.overwrite:
            return None
        if reader := self.readers.get(_key(path)):
            return f"{name} is kept, because {reader} reads it; {remedy}, or add --overwrite"
        if not is_marked(path):
            return f"{name} is kept, because rigscope did not write it; {remedy}, or add --overwrite"
        return None

    def check(self, path: Path, inputs: FileDependencies) -> None:
        if objection := self.objection(path, inputs):
            raise CommandError(objection)


def add_argument(parser: argparse.ArgumentParser) -> None:
    meaning = "where rigscope chooses a name, replace even a file that it did not write, or that another model reads"
    parser.add_argument("--overwrite", action="store_true", help=meaning)


def check_output(args: argparse.Namespace, inputs: FileDependencies) -> None:
    """`args.guard` is None where the user typed the name, and so may replace anything but an input."""
    if args.guard is None:
        outputs.refuse_input(args.output, inputs)
    else:
        args.guard.check(args.output, inputs)


def for_run(at_risk: Iterable[Path], survey: Survey, *, overwrite: bool) -> Guard:
    """A guard that knows who reads the files `at_risk`. The survey loads every model, so it is made only if needed."""
    from viewer.resources.marks import is_marked

    paths = list(at_risk)
    if overwrite or not any(map(is_marked, paths)):
        return Guard(overwrite)
    readers = {found: model for model, files in survey() for found in map(_identity, files) if found}
    return Guard(readers={_key(path): readers[found] for path in paths if (found := _identity(path)) in readers})


def files_read(args: argparse.Namespace) -> list[Path]:
    """Those of `args.model`, as far as it loads."""
    with outputs.reading() as inputs, suppress(Exception):  # a failure is told when the model's own turn comes
        common.load(args.model, args)
    return inputs.files()


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _key(path: Path) -> str:
    from viewer.resources.locations import fold

    return fold(str(path.absolute()))
