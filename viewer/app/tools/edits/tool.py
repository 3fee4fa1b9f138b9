"""Applies the description's edits off the UI thread, says what came of them, and draws the ghost of before."""

from concurrent.futures import Future
from dataclasses import dataclass, replace

from viewer.animation.instance import catch_up_springs
from viewer.app.files.background import in_background
from viewer.app.shell.errors import describe
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.edits.panel import title_of
from viewer.app.tools.edits.state import Before, show_before
from viewer.app.viewport.context import ViewportContext
from viewer.gpu.overlays import Ghost
from viewer.gpu.scene_view import ghost_over
from viewer.scene.description import ObjectDescription, SceneDescription
from viewer.words import counted

_OPACITY = 0.55
_CATCH_UP = 0.01  # seconds of each frame, for the ghost's spring bones


@dataclass(frozen=True)
class _Work:
    described: ObjectDescription
    document: Document
    result: Future[Document]


class Editing:
    """One object is edited at a time. It stays on show as it was until the result is there."""

    def __init__(self) -> None:
        self._work: _Work | None = None
        self._warnings: list[Banner] = []  # each is announced once, and withdrawn when it no longer holds

    def before_input(self, state: State, seconds: float) -> None:
        if (work := self._work) is not None and work.result.done():
            self._work, state.redraw = None, True
            _take(state, work)

    def after_panels(self, state: State) -> None:
        if self._work is None and (waiting := state.editing):
            one, document = waiting[0], state.documents[waiting[0].name]
            self._work = _Work(one, document, in_background("edits", lambda: document.following(one).measured()))
        state.redraw |= self._work is not None
        self._warn(state)
        before = state.of(Before)
        if before.instance is not None:
            if state.document is None or before.applied not in state.document.applied:
                show_before(state, None)
            else:
                state.redraw |= catch_up_springs(before.instance, _CATCH_UP)

    def _warn(self, state: State) -> None:
        warnings = [warning for document in state.documents.values() if (warning := _misfits(document))]
        if warnings != self._warnings:
            state.banners = [banner for banner in state.banners if banner in warnings or banner not in self._warnings]
            for warning in warnings:
                if warning not in self._warnings:
                    state.announce(warning)
            self._warnings, state.redraw = warnings, True


def _take(state: State, work: _Work) -> None:
    """A result is dropped if its object was read again or edited otherwise meanwhile."""
    name, old = work.described.name, work.document
    if state.documents.get(name) is not old or state.description[name].edits != work.described.edits:
        return
    try:
        new = work.result.result()
    except Exception as error:  # it would fail again on every frame
        state.edit(state.description.changed(name, edits=old.edits))
        state.announce(Banner("error", f"The edit of {old.title} failed, and was taken back. {describe(error)}"))
        return
    state.put_document(name, new)
    if said := [one.message for one in new.applied if one.fits and one.edit not in old.edits]:
        more = f" (and {counted(len(said) - 1, 'more edit')})" if said[1:] else ""
        state.announce(Banner("info", said[0] + more))


def _misfits(document: Document) -> Banner | None:
    if not (misfits := [one for one in document.applied if not one.fits]):
        return None
    more = f" (and {counted(len(misfits) - 1, 'other edit')})" if misfits[1:] else ""
    what = f"“{title_of(misfits[0].edit)}”{more} does not fit {document.title}"
    return Banner("warning", f"{what}, and is kept but not applied: {misfits[0].message}")


def _ghost(context: ViewportContext) -> Ghost | None:
    """The model hides it, so it shows only where the edit moved something."""
    state, before = context.state, context.state.of(Before)
    subject = state.scene.get(state.subject.name)
    if not (subject and before.instance and before.applied in context.document.applied and context.alone):
        return None
    ghost = ghost_over(subject, before.instance, state.scene.space, context.scale)
    return replace(ghost, layer="under", opacity=_OPACITY)


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    """Only the edits that are on show: one that does not fit would stop a film or a command."""
    for one in description.objects:
        if one.edits:
            shown = tuple(applied.edit for applied in state.documents[one.name].applied if applied.fits)
            description = description.changed(one.name, edits=shown)
    return description


def _escape(state: State) -> bool:
    shown = state.of(Before).instance is not None
    show_before(state, None)
    return shown


TOOL = Tool(tasks={"edits": Editing}, describe=_describe, overlays=(_ghost,), escape=_escape)
