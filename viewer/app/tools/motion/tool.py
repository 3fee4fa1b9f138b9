"""Motion in space: trails, onion skins, the root's path, and playing in place."""

from dataclasses import dataclass

from viewer.analysis.motion import RootMotion, root_motion
from viewer.app.shell.commands import Command, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.state import State
from viewer.app.ui import theme, widgets
from viewer.app.viewport.annotations import NOTE_PADDING, draw_note
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import OnionSkins, RootPath, Trails
from viewer.model import RenderModel

MOST_ONION_SKINS = 4  # on each side of the playhead


@dataclass
class Motion:
    trails: bool = False
    onion_skins: bool = False
    onion_count: int = 2  # on each side of the playhead
    root_path: bool = False


_MARGIN = 10.0


def trails(context: ViewportContext) -> Trails | None:
    nodes = tuple(context.state.selection.nodes)
    if not (context.state.of(Motion).trails and nodes and context.alone):
        return None
    return Trails(context.document.instance, nodes, context.scale)


def onion_skins(context: ViewportContext) -> OnionSkins | None:
    wanted, instance = context.state.of(Motion), context.document.instance
    if not (wanted.onion_skins and context.alone):
        return None
    motion = root_motion(instance.model, instance.clip)
    stays = context.state.playback.in_place or motion is None or not motion.travels
    return OnionSkins(instance, wanted.onion_count, wrap=stays and context.state.playback.loop, scale=context.scale)


def root_path(context: ViewportContext) -> RootPath | None:
    if not (context.state.of(Motion).root_path and context.alone):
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
    wanted, instance, notes = context.state.of(Motion), context.document.instance, {}
    if instance.clip is None or not context.alone:
        return {}
    if wanted.root_path and (motion := root_motion(instance.model, instance.clip)):
        notes["speed"] = speed_note(instance.model, motion, instance.time)
    if context.state.playback.in_place:
        notes["in_place"] = "Playing in place"
    if wanted.trails and not context.state.selection.nodes:
        notes["hint"] = "Select a bone to see its trail"
    return notes


_MENU = "Playback/motion"


def _more_onion_skins(state: State) -> None:
    state.of(Motion).onion_count = state.of(Motion).onion_count % MOST_ONION_SKINS + 1


_COMMANDS = (
    switch("trails", "Trails of selected bones", _MENU, "T", part=Motion),
    switch("root_path", "Root path and speed", _MENU, "Shift+T", part=Motion),
    switch("onion_skins", "Onion skins", _MENU, "O", part=Motion),
    Command(
        "more_skins", "More onion skins", _MENU, ("Shift+O",), _more_onion_skins, lambda s: s.of(Motion).onion_skins
    ),
    switch("in_place", "Play in place", _MENU, "I", part="playback"),
)


TOOL = Tool(
    commands=_COMMANDS,
    submenus={_MENU: "Motion in space"},
    overlays=(onion_skins, root_path, trails),
    annotations=(draw_notes,),
    settings=(
        Setting("motion.trails", Motion, "trails"),
        Setting("motion.onion_skins", Motion, "onion_skins"),
        Setting("motion.root_path", Motion, "root_path"),
        Setting("motion.onion_count", Motion, "onion_count", lambda n: type(n) is int and 1 <= n <= MOST_ONION_SKINS),
    ),
)
