"""Output files: which may be replaced, and a failure to write as one line with a remedy."""

from __future__ import annotations

import argparse
import errno
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from viewer.cli.options import common, objects
from viewer.cli.output.failures import CommandError
from viewer.resources.dependencies import FileDependencies, identity, is_among
from viewer.resources.listings import fold
from viewer.resources.naming import shown

PAGE_SUFFIXES = (".html", ".htm")


def path_ending(suffixes: Collection[str], text: str) -> Path:
    """An argument's type, once it is given its `suffixes`."""
    if Path(text).suffix.lower() not in suffixes:
        raise argparse.ArgumentTypeError(f"{text!r} must end in {' or '.join(suffixes)}")
    return Path(text)


@contextmanager
def writing(path: Path, *refusals: type[Exception], remedy: str = "") -> Iterator[None]:
    """`refusals` are how an encoder turns down what it is given, and `remedy` is what to do then."""
    from viewer.resources.signals import unwinding

    caught: tuple[type[Exception], ...] = (OSError, *refusals)
    try:
        with unwinding():
            yield
    except caught as error:
        if not isinstance(error, OSError) or error.errno is None:
            why = "; ".join(filter(None, (str(error), remedy)))
        elif error.errno == errno.ENOENT:
            why = "its folder does not exist; make it first"
        else:
            why = f"{str(error.strerror).lower()}; choose another place"
        raise CommandError(f"cannot write {shown(path)}: {why}") from error


@contextmanager
def reading() -> Iterator[FileDependencies]:
    """The files that are read meanwhile, for `refuse_input`."""
    inputs = FileDependencies()
    with inputs.recording():
        yield inputs


def refuse_input(path: Path, inputs: FileDependencies) -> None:
    if inputs.includes(path):
        raise _among_inputs(path, "-o another name")


def refuse_model(path: Path, models: Iterable[Path], option: str) -> None:
    if is_among(path, models):
        raise _among_inputs(path, f"{option} another name")


def _among_inputs(path: Path, instead: str) -> CommandError:
    return CommandError(f"{shown(path)} is among the inputs, and is never overwritten; give {instead}")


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


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    meaning = "where rigscope chooses a name, replace even a file that it did not write, or that another model reads"
    parser.add_argument("--overwrite", action="store_true", help=meaning)


def check_output(args: argparse.Namespace, inputs: FileDependencies) -> None:
    """`args.guard` is None where the user typed the name, and so may replace anything but an input."""
    if args.guard is None:
        refuse_input(args.output, inputs)
    else:
        args.guard.check(args.output, inputs)


def guard_for_run(at_risk: Iterable[Path], survey: Survey, *, overwrite: bool) -> Guard:
    """A guard that knows who reads the files `at_risk`. The survey loads every model, so it is made only if needed."""
    from viewer.resources.marks import is_marked

    paths = list(at_risk)
    if overwrite or not any(map(is_marked, paths)):
        return Guard(overwrite)
    readers = {found: model for model, files in survey() for found in map(identity, files) if found}
    return Guard(readers={_key(path): readers[found] for path in paths if (found := identity(path)) in readers})


def files_read(args: argparse.Namespace) -> list[Path]:
    """Those of `args.model` and the objects that go with it, as far as they load."""
    with reading() as inputs, suppress(Exception):  # a failure is told when the model's own turn comes
        if hasattr(args, "later"):
            read = common.reader(args)
            for one in objects.describe(args, objects.part_test(read)).objects:
                read(one.source)
        else:
            common.load(args.model, args)
    return inputs.files()


def _key(path: Path) -> str:
    return fold(str(path.absolute()))
