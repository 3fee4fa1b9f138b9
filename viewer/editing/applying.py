"""Applying edits to a model, in order. Every scene passes through here, so the rest is imported on first use."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from viewer.model import ModelError, RenderModel
from viewer.model.errors import UnknownNameError

if TYPE_CHECKING:
    from viewer.editing.edits import Edit


class Change(NamedTuple):
    """An edit that changed a model."""

    edit: Edit
    message: str  # what was done, and how far anything moved

    @property
    def code(self) -> str | None:
        """The finding that it repairs; None for an edit that is no repair."""
        from viewer.editing.repairs import mended_code

        return mended_code(self.edit)

    def __str__(self) -> str:
        return self.message


class Misfit(NamedTuple):
    """An edit that does not fit a model, such as one of a clip that has gone."""

    edit: Edit
    error: ModelError | UnknownNameError

    @property
    def message(self) -> str:
        return self.error.message if isinstance(self.error, ModelError) else str(self.error)


class Edited(NamedTuple):
    model: RenderModel  # the given one itself, if nothing changed
    changes: list[Change]
    misfits: list[Misfit]


def apply_edits(model: RenderModel, edits: Iterable[Edit]) -> Edited:
    """Each edit works on what those before it made. One with nothing to do is in neither list."""
    changes, misfits = [], []
    for edit in edits:
        try:
            edited, message = _functions()[type(edit)](model, edit)
        except (ModelError, UnknownNameError) as error:
            misfits.append(Misfit(edit, error.with_traceback(None)))
            continue
        if edited is not model:
            changes.append(change := Change(edit, message))
            model = _without_finding(edited, change.code)
    return Edited(model, changes, misfits)


def _without_finding(model: RenderModel, code: str | None) -> RenderModel:
    """What loading noticed is out of date. If any of the fault is left, the rig check finds it in the model itself."""
    if code is None or all(finding.code != code for finding in model.report.findings):
        return model
    return replace(model, report=model.report.copy(without=[code]))


def _functions() -> dict[type, Callable[[RenderModel, Any], tuple[RenderModel, str]]]:
    from viewer.editing import clip_edits, mesh_repairs, motion_repairs

    return {**motion_repairs.APPLY, **mesh_repairs.APPLY, **clip_edits.APPLY}
