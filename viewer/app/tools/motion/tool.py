"""Motion in space: trails, onion skins, the root's path, and playing in place."""

from dataclasses import dataclass

from viewer.analysis.motion import RootMotion, root_motion
from viewer.app.shell.commands import Command, has_model, switch
from viewer.app.shell.tool import Setting, Tool
from viewer.app.state.state import State
from viewer.app.ui import theme
from viewer.app.ui.theme import Icon
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.model import RenderModel
from viewer.model.name_matching import labels
from viewer.scene.description import SceneDescription

MOST_ONION_SKINS = 4  # on each side of the playhead


@dataclass
class Motion:
    trails: bool = False
    onion_skins: bool = False
    onion_count: int = 2  # on each side of the playhead
    root_path: bool = False


def _describe(state: State, description: SceneDescription) -> SceneDescription:
    wanted, document = state.of(Motion), state.document
    trails = (
        (labels(document.model.nodes)[node] for node in state.selection.nodes) if document and wanted.trails else ()
    )
    onion = wanted.onion_count if wanted.onion_skins else 0
    return description.with_overlays(trails=tuple(trails), onion=onion, root_path=wanted.root_path)


def draw_notes(context: ViewportContext, projection: Projection) -> None:
    """The root's speed, and why a switch that is on shows nothing, at the foot of the picture."""
    for name, text in _notes(context).items():
        context.foot.note(f"motion:{name}", text, theme.TEXT)


def speed_note(model: RenderModel, motion: RootMotion, time: float) -> str:
    metres = model.space.metres_per_unit
    factor, unit = (metres, "m") if metres else (1.0, "units")
    speed = f"{model.nodes[motion.node].name} · {motion.speed_at(time) * factor:.2f} {unit}/s"
    if not motion.travels:
        return f"{speed} · stays in place"
    return f"{speed} · {motion.distance * factor:.2f} {unit} in {motion.times[-1]:.2f} s"


def _notes(context: ViewportContext) -> dict[str, str]:
    wanted, instance, notes = context.state.of(Motion), (context.state.performer or context.document).instance, {}
    if instance.clip is None or not context.alone:
        return {}
    if wanted.root_path and (motion := root_motion(instance.model, instance.clip)):
        notes["speed"] = speed_note(instance.model, motion, instance.time)
    if _in_place(context.state):
        notes["in_place"] = "Playing in place"
    if wanted.trails and not context.state.selection.nodes:
        notes["hint"] = "Select a bone to see its trail"
    return notes


_MENU = "Playback/motion"


def _in_place(state: State) -> bool:
    return state.performer is not None and state.performing.in_place


def _flip_in_place(state: State) -> None:
    state.edit(state.description.changed(state.performing.name, in_place=not _in_place(state)))


def _more_onion_skins(state: State) -> None:
    state.of(Motion).onion_count = state.of(Motion).onion_count % MOST_ONION_SKINS + 1


_COMMANDS = (
    switch("trails", "Trails of selected bones", _MENU, "T", part=Motion),
    switch("root_path", "Root path and speed", _MENU, "Shift+T", part=Motion),
    switch("onion_skins", "Onion skins", _MENU, "O", part=Motion),
    Command(
        "more_skins", "More onion skins", _MENU, ("Shift+O",), _more_onion_skins, lambda s: s.of(Motion).onion_skins
    ),
    Command("in_place", "Play in place", _MENU, ("I",), _flip_in_place, has_model, _in_place),
)


TOOL = Tool(
    commands=_COMMANDS,
    submenus={_MENU: "Motion in space"},
    toolbar={"trails": Icon.TRAIL, "onion_skins": Icon.ONION_SKIN},
    describe=_describe,
    cards=(draw_notes,),
    settings=(
        Setting("motion.trails", Motion, "trails"),
        Setting("motion.onion_skins", Motion, "onion_skins"),
        Setting("motion.root_path", Motion, "root_path"),
        Setting("motion.onion_count", Motion, "onion_count", lambda n: type(n) is int and 1 <= n <= MOST_ONION_SKINS),
    ),
)
