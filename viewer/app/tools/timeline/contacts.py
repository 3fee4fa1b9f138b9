"""When each foot is planted and where it slides, as the rig check sees it, for the ruler and the curves."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from viewer.analysis.checks.clips.feet import contacts
from viewer.analysis.checks.clips.sampling import sample
from viewer.app.files.background import OnDemand
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.timeline.ticks import Scale
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.model import RenderModel
from viewer.words import length_in_words

PLANTED = theme.rgb(0x4FC3B0)
SLIDING = theme.ERROR


class Span(NamedTuple):
    """One contact."""

    node: int  # the foot's bone that is stillest in it
    bones: frozenset[int]  # that one, its parent and its children: ankle, ball and toe share a contact
    start: float  # seconds
    end: float
    slide: str | None  # the distance in words, if it is a fault

    def pixels(self, scale: Scale) -> tuple[int, int] | None:
        """Its left and right edge, as far as it is in view."""
        start, end = max(self.start, scale.start), min(self.end, scale.start + scale.duration)
        return (round(scale.x(start)), round(scale.x(end)) + 1) if start < end else None


Feet = Sequence[Sequence[Span]]


def feet_of(model: RenderModel, clip: int) -> Feet:
    """As in the rig check, an inherited clip's slides are not this model's faults."""
    played = model.clips[clip]
    if (frames := sample(model, played)) is None:
        return ()
    return [
        [
            Span(
                int(model.bones[stance.column]),
                _with_neighbours(model, int(model.bones[stance.column])),
                float(frames.times[stance.start]),
                float(frames.times[stance.end]),
                length_in_words(distance, model.space.metres_per_unit) if slides and not played.inherited else None,
            )
            for stance, distance, slides in foot
        ]
        for foot in contacts(model, frames)
    ]


def _with_neighbours(model: RenderModel, node: int) -> frozenset[int]:
    parents = model.hierarchy.parents
    return frozenset([node, int(parents[node]), *(parents == node).nonzero()[0].tolist()])


_found = per_document(lambda model: OnDemand[int, Feet]("foot contacts", partial(feet_of, model)))


class FindingContacts:
    """Asks for those of the clip on show."""

    def before_input(self, state: State, seconds: float) -> None:
        pass

    def after_panels(self, state: State) -> None:
        if state.performer is not None and state.playback.clip is not None and state.loading is None:
            _found(state.performer).ask(state, state.playback.clip)


def shown_feet(state: State) -> Feet:
    """Empty until they have been found."""
    if state.performer is None or state.playback.clip is None:
        return ()
    return _found(state.performer).get(state.playback.clip) or ()


def paint_contacts(feet: Feet, scale: Scale, lane: Rectangle) -> None:
    """A row for each foot. Bars are marked as "contact:FOOT:LEFT" or "slide:FOOT:LEFT", by their left pixel."""
    _, top, _, bottom = lane
    height = (bottom - top) / max(len(feet), 1)
    for row, foot in enumerate(feet):
        upper = round(top + row * height)
        lower = max(round(top + (row + 1) * height) - (height >= 4), upper + 1)
        for span in foot:
            if edges := span.pixels(scale):
                bar, slides = (edges[0], upper, edges[1], lower), span.slide is not None
                draw_cache.box(*bar, theme.faded(SLIDING, 0.7) if slides else theme.faded(PLANTED, 0.35))
                widgets.mark(f"{'slide' if slides else 'contact'}:{row}:{edges[0]}", bar)


def explain_contact(state: State, model: RenderModel, feet: Feet, scale: Scale, lane: Rectangle) -> None:
    """A tooltip for the bar under the pointer."""
    (_, top, _, bottom), pointer = lane, imgui.get_mouse_pos()
    if not feet or not top <= pointer.y < bottom:
        return
    time = scale.time(pointer.x)
    for span in feet[int((pointer.y - top) / (bottom - top) * len(feet))]:
        if span.start <= time <= span.end:
            first, last = (state.playback.nearest_frame(edge) for edge in (span.start, span.end))
            what = "is planted" if span.slide is None else f"slides {span.slide}"
            widgets.tooltip(f"{model.nodes[span.node].name} {what} · frames {first} to {last}")
