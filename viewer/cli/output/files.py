"""What every command that writes a file keeps to: it spares its inputs, and a failure is one line with a remedy."""

from __future__ import annotations

import argparse
import errno
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.output.failures import CommandError
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.resources.dependencies import FileDependencies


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
    from viewer.resources.dependencies import FileDependencies

    inputs = FileDependencies()
    with inputs.recording():
        yield inputs


def refuse_input(path: Path, inputs: FileDependencies) -> None:
    if inputs.includes(path):
        raise _among_inputs(path, "-o another name")


def refuse_model(path: Path, models: Iterable[Path], option: str) -> None:
    if path.exists() and any(model.exists() and model.samefile(path) for model in models):
        raise _among_inputs(path, f"{option} another name")


def _among_inputs(path: Path, instead: str) -> CommandError:
    return CommandError(f"{shown(path)} is among the inputs, and is never overwritten; give {instead}")
