"""What the curves panel has been asked to plot."""

from dataclasses import dataclass
from typing import Literal

from viewer.app.state.state import State
from viewer.scene.description import Channel

Plotted = Channel | Literal["position", "speed", "morphs"]


@dataclass
class Graph:
    curves: bool = False  # whether the panel is open
    quaternion: bool = False
    height: float = 220.0
    channel: Plotted = "rotation"
    solo: int | None = None  # the one component that is drawn, and fills the height
    morph: str | None = None  # the label of the one to plot; None for those that move most


def show_slide(state: State) -> None:
    """Open the selected foot's speed, where its contacts are shaded."""
    if state.keyed_node is not None:
        graph = state.of(Graph)
        graph.curves, graph.channel, graph.solo, state.redraw = True, "speed", None, True
