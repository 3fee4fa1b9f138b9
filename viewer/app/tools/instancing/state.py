"""What the user wants of the Many panel, and what it costs."""

from dataclasses import dataclass, field
from typing import Literal

from viewer.compose.levels import Stages
from viewer.compose.scatter import Scatter
from viewer.resources.dependencies import FileDependencies

Kind = Literal["one", "scatter", "crowd"]


@dataclass
class Many:
    offered: bool = False  # the panel has its tab
    kind: Kind = "one"
    scatter: Scatter = field(default_factory=Scatter)
    tint: bool = False
    flying: bool = False
    given: Stages | None = None  # in place of the model's own levels
    dependencies: FileDependencies = field(default_factory=FileDependencies, compare=False)  # of the given stages

    # Measured by the viewport.
    shown: object = field(default=None, compare=False)  # the scatter or crowd that is drawn
    stages: Stages | None = None
    per_stage: list[int] = field(default_factory=list)  # how many copies show each
    draws: int = 0
    triangles: int = 0
    update_seconds: float = 0.0
    problem: str = ""

    def start_over(self) -> None:
        """For another file, whose size and cost are unknown."""
        self.kind, self.scatter, self.flying, self.given = "one", Scatter(), False, None
