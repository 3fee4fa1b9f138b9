"""What has been opened: a model with what was worked out about it, or a panorama."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
    from viewer.editing.edits import Edit
    from viewer.gpu.shading.environment import Environment
    from viewer.model import Finding, RenderModel, Space
    from viewer.model.scene_graph import Axis
    from viewer.scene.description import ObjectDescription, Source


@dataclass(frozen=True, eq=False)
class AppliedEdit:
    """An edit, and what came of it."""

    edit: Edit
    before: RenderModel
    after: RenderModel  # `before` itself, if it had nothing to do or does not fit
    message: str
    fits: bool = True

    @property
    def changed(self) -> bool:
        return self.after is not self.before


def _applied(edit: Edit, model: RenderModel) -> AppliedEdit:
    from viewer.editing.applying import apply_edits

    after, changes, misfits = apply_edits(model, [edit])
    messages = [*(one.message for one in changes), *(one.message for one in misfits), "There is nothing to change"]
    return AppliedEdit(edit, model, after, messages[0], fits=not misfits)


@dataclass(frozen=True, eq=False)
class Document:
    """One reading of a file, for one object, with its edits.

    Each reading and each edit makes a new one, so a panel can key its caches on identity.
    """

    source: Source
    instance: ModelInstance  # already posed at the playhead when panels draw
    titles: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # the display names of its file's entries
    dependencies: FileDependencies = field(default_factory=FileDependencies)
    up: Axis | None = None  # the user's, in place of the file's
    applied: tuple[AppliedEdit, ...] = ()  # they may lag behind the description's edits
    _as_read: RenderModel | None = None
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
    def as_read(self) -> RenderModel:
        """With the file's own up axis, and no edit."""
        return self._as_read or self.model

    @property
    def own_space(self) -> Space:
        return self.as_read.space

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(one.edit for one in self.applied)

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
        _ = self.model.humanoid  # Inspect asks in the first frame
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
        """The same file with another axis pointing up, or with its own again. Its edits have to be applied anew."""
        model = self.as_read if up is None else replace(self.as_read, space=self.own_space.with_up(up))
        return replace(self, instance=ModelInstance(model), up=up, applied=(), _as_read=self.as_read)

    def edited(self, edits: Sequence[Edit]) -> Document:
        """With these edits. Those that it has already are not applied again; the rest may be slow, on any thread."""
        if tuple(edits) == self.edits:
            return self
        kept = next((n for n, one in enumerate(self.edits) if n == len(edits) or edits[n] != one), len(self.applied))
        applied = list(self.applied[:kept])
        model = self.applied[kept].before if kept < len(self.applied) else self.model
        for edit in edits[kept:]:
            applied.append(_applied(edit, model))
            model = applied[-1].after
        return replace(self, instance=ModelInstance(model), applied=tuple(applied), _as_read=self.as_read)

    def following(self, described: ObjectDescription, *, quickly: bool = False) -> Document:
        """Stood up and edited as described. `quickly` takes the last edits off, but applies none."""
        document, edits = self if self.up == described.up else self.stood_up(described.up), described.edits
        return document if quickly and document.edits[: len(edits)] != edits else document.edited(edits)


@dataclass(frozen=True)
class EnvironmentMap:
    """A panorama that lights the model in place of the studio."""

    path: Path
    environment: Environment
