"""Writing a file so that a failure never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """The first of `stem`, `stem-2` and so on that nothing in the folder is called, not even a broken link."""
    paths = (folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def write_durably(path: Path, data: bytes) -> None:
    """A reader, or a power cut, finds the old file or the new one and never a part."""
    with replacing(path) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that becomes `path` when the block ends, as `drafting` says."""
    with drafting(path) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def drafting(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Where to write what becomes `path` when the block ends. After an exception `path` is as it was.

    An `OSError` names `path`. A link is written through, and a device or a pipe directly.
    """
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    # Not in a temporary folder: on Windows a file moved out of one keeps its owner-only permissions.
    draft = target.with_name(f".rigscope-{os.urandom(8).hex()}.tmp")
    try:
        yield draft
        with suppress(OSError):  # a new target, or a file system without permissions
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
