"""Trails, onion skins and the root's path, as layers of the viewport."""

from viewer.analysis.motion import RootMotion, root_motion
from viewer.app.ui import theme, widgets
from viewer.app.viewport.annotations import NOTE_PADDING, draw_note
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import OnionSkins, RootPath, Trails
from viewer.model import RenderModel

_MARGIN = 10.0


def trails(context: ViewportContext) -> Trails | None:
    nodes = tuple(context.state.selection.nodes)
    if not (context.state.motion.trails and nodes and context.alone):
        return None
    return Trails(context.document.instance, nodes, context.scale)


def onion_skins(context: ViewportContext) -> OnionSkins | None:
    wanted, instance = context.state.motion, context.document.instance
    if not (wanted.onion_skins and context.alone):
        return None
    motion = root_motion(instance.model, instance.clip)
    stays = wanted.in_place or motion is None or not motion.travels
    return OnionSkins(instance, wanted.onion_count, wrap=stays and context.state.playback.loop, scale=context.scale)


def root_path(context: ViewportContext) -> RootPath | None:
    if not (context.state.motion.root_path and context.alone):
        return None
    return RootPath(context.document.instance, context.document.ground.centre[1], context.scale)


def draw_notes(context: ViewportContext, projection: Projection) -> None:
    """The root's speed, and why a switch that is on shows nothing, at the foot of the picture."""
    left, _, right, bottom = context.area
    for name, text in _notes(context).items():
        room = right - left - 2 * (_MARGIN + NOTE_PADDING)
        # Digits are measured as zeros, so that the plate keeps still while the speed changes.
        width = min(widgets.text_width("".join("0" if one.isdigit() else one for one in text)) + 2, room)
        x, y = round((left + right - width) / 2) - NOTE_PADDING, bottom - _MARGIN - theme.ROW
        widgets.rectangles[f"motion:{name}"] = draw_note(x, y, width, text, theme.TEXT, room)
        bottom -= theme.ROW + 4


def speed_note(model: RenderModel, motion: RootMotion, time: float) -> str:
    metres = model.space.metres_per_unit
    factor, unit = (metres, "m") if metres else (1.0, "units")
    speed = f"{model.nodes[motion.node].name} · {motion.speed_at(time) * factor:.2f} {unit}/s"
    if not motion.travels:
        return f"{speed} · stays in place"
    return f"{speed} · {motion.distance * factor:.2f} {unit} in {motion.times[-1]:.2f} s"


def _notes(context: ViewportContext) -> dict[str, str]:
    wanted, instance, notes = context.state.motion, context.document.instance, {}
    if instance.clip is None or not context.alone:
        return {}
    if wanted.root_path and (motion := root_motion(instance.model, instance.clip)):
        notes["speed"] = speed_note(instance.model, motion, instance.time)
    if wanted.in_place:
        notes["in_place"] = "Playing in place"
    if wanted.trails and not context.state.selection.nodes:
        notes["hint"] = "Select a bone to see its trail"
    return notes
