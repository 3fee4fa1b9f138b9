"""Work that is done on every frame, whichever panels are shown."""

from typing import Protocol

from viewer.app.state.state import State
from viewer.app.tools.compare.task import Comparing
from viewer.app.tools.findings.checking import Checking
from viewer.app.tools.mixing.task import Attaching, Fading
from viewer.app.tools.posing.task import Poser
from viewer.app.tools.sway.task import Swaying


class FrameTask(Protocol):
    """Also called while there is no document. To get another frame, set `state.redraw`."""

    def before_input(self, state: State, seconds: float) -> None:
        """Playback has moved on by `seconds` of real time, and the instance is posed."""

    def after_panels(self, state: State) -> None:
        """Keys and panels have had their say, and may have moved the playhead or changed the clip."""


# A row per task, in the order they run, under the name that a message about its failure uses.
FRAME_TASKS: dict[str, type[FrameTask]] = {
    "cross-fade": Fading,
    "attaching": Attaching,
    "comparing": Comparing,
    "posing": Poser,
    "sway": Swaying,
    "rig check": Checking,
}
