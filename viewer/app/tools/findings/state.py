"""Going to a finding's place, from the Findings tab or from Inspect."""

from dataclasses import dataclass

from viewer.app.shell.commands import show_tab
from viewer.app.state.state import State
from viewer.app.tools.curves.state import show_slide
from viewer.app.tools.edits.state import repair
from viewer.app.tools.mixing.state import end_mix
from viewer.editing.repairs import repairs_for
from viewer.gpu.look import Tint
from viewer.model import Finding
from viewer.model.report import Place


@dataclass
class Revealing:
    code: str | None = None  # the Findings tab should scroll to it, and then clear this


def leads_somewhere(place: Place) -> bool:
    return place.node is not None or place.clip is not None


def go_to(state: State, place: Place) -> None:
    """Select its bone, pause on its frame and tint its vertices. Only the performer's clips have a playhead."""
    state.select(place.node)
    if place.clip is not None and state.document is state.performer:
        end_mix(state)
        if place.clip != state.playback.clip:
            state.choose_clip(place.clip)
        state.playback.playing = False
        state.playback.seek(place.time or 0.0)
        state.playback.reveal_playhead()
    state.weighting.tints = (Tint(place.node, place.vertices),) if place.node is not None and place.vertices else ()


def show_place(state: State, finding: Finding, number: int) -> None:
    go_to(state, finding.places[number])
    if finding.code == "foot-slide":
        show_slide(state)


def show_finding(state: State, finding: Finding) -> None:
    """Its first place, with its advice beside it."""
    if leads_somewhere(finding.places[0]):
        show_place(state, finding, 0)
    show_tab(state, "findings")
    state.of(Revealing).code = finding.code


def fix(state: State, finding: Finding) -> None:
    """A clip's repair shows only in that clip. If it is on show already, the user's frame and selection stay."""
    if state.document is None or state.editing:  # the finding is of the model before those edits
        return
    repair(state, repairs_for(state.document.model, finding))
    if all(place.clip not in (None, state.playback.clip) for place in finding.places):
        go_to(state, finding.places[0])
