"""Making a repair, and the ghost that shows what it changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewer.animation import ModelInstance
from viewer.animation.instance import preview_springs
from viewer.app.shell.commands import show_tab
from viewer.app.state.document import AppliedEdit
from viewer.app.state.state import State
from viewer.editing.edits import Edit


@dataclass
class Before:
    """The subject as it was before one of its edits. It goes when that edit does, or the file is read again."""

    applied: AppliedEdit | None = None
    instance: ModelInstance | None = None


def show_before(state: State, applied: AppliedEdit | None) -> None:
    state.put(before := Before(applied, ModelInstance(applied.before) if applied else None))
    if before.instance is not None:
        preview_springs(before.instance)
    state.redraw = True


def repair(state: State, edits: Sequence[Edit]) -> None:
    """Edit the subject, and show the result against a ghost of before."""
    name, first = state.subject.name, len(state.subject.edits)

    def show() -> None:
        show_before(state, next((one for one in state.documents[name].applied[first:] if one.changed), None))

    state.add_edits(*edits, then=show)
    show_tab(state, "findings")


def remove_edit(state: State, number: int) -> None:
    """One of the subject's. Those after it are applied again without it."""
    edits = state.subject.edits
    state.change(edits=edits[:number] + edits[number + 1 :])
