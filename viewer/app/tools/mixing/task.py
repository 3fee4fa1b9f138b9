"""The work that fades and attachments need on every frame."""

from viewer.animation.attachment import Attachment
from viewer.app.files.background import SecondModel
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.name_matching import namesake
from viewer.app.state.state import State
from viewer.app.tools.objects.state import Prop

_LONGEST_STEP = 0.1  # seconds; the first frame after a sleep must not swallow a fade


class Fading:
    def before_input(self, state: State, seconds: float) -> None:
        state.mix.advance(min(seconds, _LONGEST_STEP), state.playback)

    def after_panels(self, state: State) -> None:
        state.redraw |= state.mix.fading


class Attaching:
    """Reads a chosen model off the UI thread, and gives it to the bone that was selected."""

    def __init__(self) -> None:
        self._carried = SecondModel()

    def before_input(self, state: State, seconds: float) -> None:
        if (path := state.props.wanted) is not None:
            state.props.wanted = None
            self._carried.read(state, path)
        for document in self._carried.arrived(state):
            _attach(state, document)

    def after_panels(self, state: State) -> None:
        state.redraw |= self._carried.reading


def _attach(state: State, carried: Document) -> None:
    host, props = state.document, state.props
    if host is None or props.bone is None or (bone := namesake(props.bone, host.model.nodes)) is None:
        return  # another file was opened meanwhile
    if not (carried.model.placements or carried.model.emitters):
        state.announce(Banner("error", f"{carried.path.name} has no mesh to attach"))
        return
    props.attached.append(Prop(carried.path, Attachment(carried.model, host.model, bone)))
    state.display.tab, state.display.side_columns = "props", True
