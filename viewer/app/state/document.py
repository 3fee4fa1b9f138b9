"""What has been opened: a model with what was worked out about it, or a panorama."""

from __future__ import annotations

from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.animation import ModelInstance
from viewer.app.files.external_clips import Borrowed
from viewer.app.state.requests import Reopen
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.gpu.overlays import Grid
from viewer.resources.dependencies import FileDependencies

if TYPE_CHECKING:
    from viewer.gpu.shading.environment import Environment
    from viewer.model import Finding, RenderModel, Space
    from viewer.model.scene_graph import Axis


@dataclass(frozen=True, eq=False)
class Document:
    """One opened file. Each opening makes a new one, so a panel can key its caches on identity."""

    path: Path
    model: RenderModel
    instance: ModelInstance  # already posed at the playhead when panels draw
    entry: str | None = None  # the one asked for; None is the file's default
    parts: tuple[Path, ...] = ()  # files dropped on it, to be worn
    borrowed: Borrowed = field(default_factory=Borrowed)
    dependencies: FileDependencies = field(default_factory=FileDependencies)
    reloaded: bool = False  # it replaces an earlier reading of itself, so the view stays
    up: Axis | None = None  # the user's, in place of the file's
    _own_space: Space | None = None
    checked: Future[list[Finding]] = field(default_factory=Future, init=False)  # by the rig check, once shown

    @property
    def own_space(self) -> Space:
        return self._own_space or self.model.space

    @property
    def title(self) -> str:
        return self.path.name if self.entry is None else f"{self.model.entry or self.entry} · {self.path.name}"

    @property
    def request(self) -> Reopen:
        """What reads it again."""
        return Reopen(self.path, self.entry, self.parts, self.borrowed)

    @cached_property
    def figure(self) -> FramingBounds:
        return FramingBounds(self.instance)

    @cached_property
    def ground(self) -> Grid:
        return Grid.under(self.model)

    def measured(self) -> Document:
        """Itself, with the slow part of framing done, which any thread may do before it is shown."""
        self.figure.measure(self.model.default_clip)
        _ = self.ground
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
        instance = ModelInstance(model)
        instance.variant = self.instance.variant
        return replace(self, model=model, instance=instance, up=up, reloaded=False, _own_space=self.own_space)


@dataclass(frozen=True)
class EnvironmentMap:
    """A panorama that lights the model in place of the studio."""

    path: Path
    environment: Environment
