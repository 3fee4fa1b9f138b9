"""What the curves panel shows."""

from dataclasses import dataclass

from viewer.app.tools.posing.state import Channel


@dataclass
class Graph:
    curves: bool = False  # whether the panel is open
    quaternion: bool = False
    height: float = 220.0
    channel: Channel = "rotation"
    solo: int | None = None  # the one component that is drawn, and fills the height
