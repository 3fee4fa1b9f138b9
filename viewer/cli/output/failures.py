"""Errors as one line on standard error."""

import os

from viewer.cli.output import terminal

ENTRIES_SHOWN = 5


class CommandError(Exception):
    """A request that cannot be met. The message names the cause and the remedy."""


def show(error: Exception) -> None:
    if os.environ.get("RIGSCOPE_DEBUG"):
        import traceback

        traceback.print_exception(error)
    terminal.note(describe(error))


def describe(error: Exception) -> str:
    # Before the import below, which needs numpy. Ctrl+C while a compiled module loads also arrives as this.
    if isinstance(error, ImportError):
        cause = str(error).strip().rpartition("\n")[2]
        return f"a library could not be loaded ({cause}); if this happens again, reinstall rigscope"

    from viewer.loading import EntryNeeded
    from viewer.model import ModelError, UnknownNameError

    if isinstance(error, EntryNeeded):
        some = ", ".join(error.entries[:ENTRIES_SHOWN]) + (", ..." if len(error.entries) > ENTRIES_SHOWN else "")
        return (
            f"{error.file}: holds {len(error.entries):,} models ({some}); "
            "pick one with --entry NAME, or list them with `rigscope entries`"
        )
    if isinstance(error, CommandError | ModelError | UnknownNameError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; close other programs, or try a smaller model or picture"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error}; this is a bug in rigscope, and RIGSCOPE_DEBUG=1 shows where"
