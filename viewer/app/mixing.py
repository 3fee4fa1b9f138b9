"""The work that fades and attachments need on every frame."""

from pathlib import Path

from viewer.animation.attachment import Attachment
from viewer.app.banner import Banner
from viewer.app.catalogue import Catalogue
from viewer.app.document import Document
from viewer.app.mix import namesake
from viewer.app.opener import Failure, Opener, is_there
from viewer.app.props import Prop
from viewer.app.state import State

_LONGEST_STEP = 0.1  # seconds; the first frame after a sleep must not swallow a fade


class Fading:
    def before_input(self, state: State, seconds: float) -> None:
        state.mix.advance(min(seconds, _LONGEST_STEP), state.playback)

    def after_panels(self, state: State) -> None:
        state.redraw |= state.mix.fading


class Attaching:
    """Reads a chosen model off the UI thread, and gives it to the bone that was selected."""

    def __init__(self) -> None:
        self._opener = Opener(wake=lambda: None)  # frames keep coming while it reads
        self._reading: Path | None = None

    def before_input(self, state: State, seconds: float) -> None:
        if state.props.wanted is not None:
            self._reading, state.props.wanted = state.props.wanted, None
            self._opener.search_in((*state.given_search_paths, *filter(is_there, state.search_paths)))
            self._opener.load(self._reading)
        for outcome in self._opener.outcomes():
            match outcome:
                case Document():
                    _attach(state, outcome)
                case Catalogue():
                    state.announce(Banner("error", f"{outcome.path.name} holds many models; attach a file of one"))
                case Failure():
                    state.announce(Banner("error", outcome.message))
            self._reading = None

    def after_panels(self, state: State) -> None:
        state.redraw |= self._reading is not None


def _attach(state: State, carried: Document) -> None:
    host, props = state.document, state.props
    if host is None or props.bone is None or (bone := namesake(props.bone, host.model.nodes)) is None:
        return  # another file was opened meanwhile
    if not (carried.model.placements or carried.model.emitters):
        state.announce(Banner("error", f"{carried.path.name} has no mesh to attach"))
        return
    props.attached.append(Prop(carried.path, Attachment(carried.model, host.model, bone)))
    state.display.tab, state.display.side_columns = "props", True
