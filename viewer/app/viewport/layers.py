"""What the viewport shows besides the model and its bones: a row for each thing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from viewer.app.state.display import SKY
from viewer.app.tools.compare import overlay as compared
from viewer.app.tools.motion import overlay as motion
from viewer.app.tools.posing.manipulator import Manipulator
from viewer.app.tools.posing.overlay import draw_names, draw_reminders
from viewer.app.tools.weights.cards import draw_weight_cards
from viewer.app.ui import theme
from viewer.app.viewport.annotations import draw_axes, draw_ground_line, draw_label
from viewer.app.viewport.compass import draw_compass
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import BACKGROUNDS, GroundShadow, Sky
from viewer.gpu.passes.overlay import Overlay


def _background(context: ViewportContext) -> Overlay:
    name = context.state.display.background
    return Sky(look=context.state.look, space=context.document.model.space) if name == SKY else BACKGROUNDS[name]


def _grid(context: ViewportContext) -> Overlay | None:
    if not context.state.display.grid:
        return None
    orbit = context.navigator.orbit
    return replace(context.document.ground.around(orbit.target, orbit.height), scale=context.scale)


def _shadow(context: ViewportContext) -> Overlay | None:
    display, document = context.state.display, context.document
    if not (display.shadow and context.shows_mesh):
        return None
    return GroundShadow((context.thing, *context.props), document.ground, display.light_turn)


def _ground_line(context: ViewportContext, projection: Projection) -> None:
    orbit, (_, top, _, bottom) = context.navigator.orbit, context.area
    if context.state.display.grid and projection.view.orthographic and orbit.pitch == 0:
        below = (orbit.target[1] - context.document.ground.centre[1]) / orbit.height
        draw_ground_line(top + (bottom - top) * (0.5 + below), context.area)


def _bone_names(context: ViewportContext, projection: Projection) -> None:
    selected, hovered = context.state.selection.node, context.state.selection.hovered
    nodes, world = context.document.model.nodes, context.document.instance.pose.world
    plain = context.state.posing.tool is None  # a gizmo takes the place of axes and name
    if plain and selected is not None and np.isfinite(place := projection.places(world[[selected], 3, :3])[0]).all():
        draw_axes(place, world[selected, :3, :3] @ projection.view.view[:3, :3])
        draw_label(nodes[selected].name, place, theme.SELECTION, context.area, clear_of_axes=True)
    if hovered is not None and hovered != selected:
        draw_label(nodes[hovered].name, projection.places(world[[hovered], 3, :3])[0], theme.TEXT, context.area)


def _compass(context: ViewportContext, projection: Projection) -> None:
    draw_compass(context.navigator, context.area)


# Painted into the picture. It is painted again when an overlay differs from the last frame's, so they compare by value.
OVERLAYS: tuple[Callable[[ViewportContext], Overlay | None], ...] = (
    _background,
    _grid,
    _shadow,
    motion.onion_skins,
    compared.ghost,
    motion.root_path,
    motion.trails,
)

# Drawn over the picture by ImGui, the last on top. An item made here takes the pointer from the camera.
ANNOTATIONS: tuple[Callable[[ViewportContext, Projection], None], ...] = (
    _ground_line,
    motion.draw_notes,
    draw_names,
    _bone_names,
    Manipulator(),
    draw_reminders,
    draw_weight_cards,
    _compass,
)
