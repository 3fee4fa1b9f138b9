"""What the viewport shows besides the model and its bones: a row for each thing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from viewer.app import theme
from viewer.app.display import SKY
from viewer.app.viewport import compared, motion
from viewer.app.viewport.annotations import draw_axes, draw_ground_line, draw_label
from viewer.app.viewport.gizmo import draw_gizmo
from viewer.app.viewport.manipulator import Manipulator
from viewer.app.viewport.posing_notes import draw_names, draw_reminders
from viewer.app.viewport.stage import Projection, Stage
from viewer.app.viewport.weight_cards import draw_weight_cards
from viewer.gpu.overlays import BACKGROUNDS, GroundShadow, Sky
from viewer.gpu.passes.overlay import Overlay


def _background(stage: Stage) -> Overlay:
    name = stage.state.display.background
    return Sky(look=stage.state.look, space=stage.document.model.space) if name == SKY else BACKGROUNDS[name]


def _grid(stage: Stage) -> Overlay | None:
    if not stage.state.display.grid:
        return None
    orbit = stage.navigator.orbit
    return replace(stage.document.ground.around(orbit.target, orbit.height), scale=stage.scale)


def _shadow(stage: Stage) -> Overlay | None:
    display, document = stage.state.display, stage.document
    if not (display.shadow and stage.shows_mesh):
        return None
    return GroundShadow((stage.thing, *stage.props), document.ground, display.light_turn)


def _ground_line(stage: Stage, projection: Projection) -> None:
    orbit, (_, top, _, bottom) = stage.navigator.orbit, stage.area
    if stage.state.display.grid and projection.view.orthographic and orbit.pitch == 0:
        below = (orbit.target[1] - stage.document.ground.centre[1]) / orbit.height
        draw_ground_line(top + (bottom - top) * (0.5 + below), stage.area)


def _bone_names(stage: Stage, projection: Projection) -> None:
    selected, hovered = stage.state.selection.node, stage.state.selection.hovered
    nodes, world = stage.document.model.nodes, stage.document.instance.pose.world
    plain = stage.state.posing.tool is None  # a gizmo takes the place of axes and name
    if plain and selected is not None and np.isfinite(place := projection.places(world[[selected], 3, :3])[0]).all():
        draw_axes(place, world[selected, :3, :3] @ projection.view.view[:3, :3])
        draw_label(nodes[selected].name, place, theme.SELECTION, stage.area, clear_of_axes=True)
    if hovered is not None and hovered != selected:
        draw_label(nodes[hovered].name, projection.places(world[[hovered], 3, :3])[0], theme.TEXT, stage.area)


def _compass(stage: Stage, projection: Projection) -> None:
    draw_gizmo(stage.navigator, stage.area)


# Painted into the picture. It is painted again when an overlay differs from the last frame's, so they compare by value.
OVERLAYS: tuple[Callable[[Stage], Overlay | None], ...] = (
    _background,
    _grid,
    _shadow,
    motion.onion_skins,
    compared.ghost,
    motion.root_path,
    motion.trails,
)

# Drawn over the picture by ImGui, the last on top. An item made here takes the pointer from the camera.
ANNOTATIONS: tuple[Callable[[Stage, Projection], None], ...] = (
    _ground_line,
    motion.draw_notes,
    draw_names,
    _bone_names,
    Manipulator(),
    draw_reminders,
    draw_weight_cards,
    _compass,
)
