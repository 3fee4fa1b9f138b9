"""What has been opened: a model with what was worked out about it, or a panorama."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.animation import ModelInstance
from viewer.animation.instance import preview_springs
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.gpu.scene_view import ground_of
from viewer.resources.dependencies import FileDependencies

if TYPE_CHECKING:
    from viewer.gpu.shading.environment import Environment
    from viewer.model import Finding, RenderModel, Space
    from viewer.model.scene_graph import Axis
    from viewer.scene.description import Source


@dataclass(frozen=True, eq=False)
class Document:
    """One reading of a file, for one object. Each makes a new one, so a panel can key its caches on identity."""

    source: Source
    instance: ModelInstance  # already posed at the playhead when panels draw
    titles: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # the display names of its file's entries
    dependencies: FileDependencies = field(default_factory=FileDependencies)
    up: Axis | None = None  # the user's, in place of the file's
    _own_space: Space | None = None
    checked: Future[list[Finding]] = field(default_factory=Future, init=False)  # by the rig check, once shown

    def __post_init__(self) -> None:
        preview_springs(self.instance)

    @property
    def model(self) -> RenderModel:
        return self.instance.model

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def own_space(self) -> Space:
        return self._own_space or self.model.space

    @property
    def title(self) -> str:
        entry = self.source.entry
        return self.path.name if entry is None else f"{self.model.entry or entry} · {self.path.name}"

    @cached_property
    def figure(self) -> FramingBounds:
        return FramingBounds(self.instance)

    def measured(self) -> Document:
        """Itself, with the slow part of framing done, which any thread may do before it is shown."""
        self.figure.measure(self.model.default_clip)
        ground_of(self.model)
        return self

    @cached_property
    def hidden_meshes(self) -> list[int]:
        """The nodes whose mesh the file hides at rest."""
        return [placed.node for placed in self.model.placements if not self.model.rest.visible[placed.node]]

    @cached_property
    def cameras(self) -> list[int]:
        """The nodes that carry one."""
        return [node.index for node in self.model.nodes if node.camera is not None]

    def stood_up(self, up: Axis | None) -> Document:
        """The same file with another axis pointing up, or with its own again."""
        model = replace(self.model, space=self.own_space if up is None else self.own_space.with_up(up))
        return replace(self, instance=ModelInstance(model), up=up, _own_space=self.own_space)


@dataclass(frozen=True)
class EnvironmentMap:
    """A panorama that lights the model in place of the studio."""

    path: Path
    environment: Environment
