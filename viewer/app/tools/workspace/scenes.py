"""Between the window's state and a workspace's description: the inverse of `describe`."""

from dataclasses import replace

from viewer.app.files.opener import is_panorama
from viewer.app.state.display import BACKGROUND_NAMES
from viewer.app.state.requests import Open
from viewer.app.state.state import State
from viewer.app.tools.compare.state import Comparison
from viewer.app.tools.motion.tool import MOST_ONION_SKINS, Motion
from viewer.app.tools.posing.state import Posing
from viewer.app.tools.sway.tool import SpringDisplay
from viewer.app.viewport.picture import describe
from viewer.gpu.look import MODES
from viewer.model.name_matching import labels
from viewer.scene.description import SceneDescription


def whole_description(state: State) -> SceneDescription:
    """What is on show, and all that waits for a file. `state.description` has the panorama and ghost that do."""
    held = state.description
    if state.document is None:
        return held
    shown = describe(state)
    look = replace(shown.look, environment=held.look.environment or shown.look.environment)
    if held.look.background not in BACKGROUND_NAMES and look.background == BACKGROUND_NAMES[0]:
        look = replace(look, background=held.look.background)  # a colour, which the window has no control for
    return replace(
        shown,
        objects=held.objects,
        time=held.time if state.blocked and state.playback.time == 0 else shown.time,
        look=look,
        overlays=replace(shown.overlays, bones=state.display.bones),
    )


def show_look(state: State) -> None:
    """Set the window's switches from the description."""
    look, overlays, display = state.description.look, state.description.overlays, state.display
    display.mode = next((mode for mode in MODES if mode == look.mode), "lit")
    display.background = next((name for name in BACKGROUND_NAMES if name == look.background), BACKGROUND_NAMES[0])
    for name in ("exposure", "light_turn", "scene_lights", "self_shadows", "ambient_occlusion"):
        setattr(display, name, getattr(look, name))
    for name in ("mesh", "bones", "grid", "shadow"):
        setattr(display, name, getattr(overlays, name))
    display.sway, display.orthographic = state.description.springs, state.description.camera.orthographic
    motion, posing = state.of(Motion), state.of(Posing)
    motion.trails, motion.root_path, motion.onion_skins = bool(overlays.trails), overlays.root_path, overlays.onion > 0
    motion.onion_count = min(overlays.onion, MOST_ONION_SKINS) or motion.onion_count
    posing.names, posing.axes = overlays.bone_names, overlays.bone_axes
    state.of(SpringDisplay).spring_bones = overlays.spring_bones
    state.environment = None


def show_arrived(state: State) -> None:
    """The rest, once the models are read. A panorama or a ghost leaves the description as its tool takes it over."""
    held, document = state.description, state.document
    if document is None:
        return
    look, overlays = held.look, held.overlays
    state.playback.seek(held.time)
    for label in dict.fromkeys((*look.weights, *overlays.trails)):
        if (node := labels(document.model.nodes).find(label)) is not None and node not in state.selection.nodes:
            state.select(node, extend=True)
    look = replace(look, weights=())
    if look.environment is not None and look.environment not in state.blocked and is_panorama(look.environment):
        state.window_requests.append(Open(look.environment))
        look = replace(look, environment=None)
    if overlays.ghost is not None and overlays.ghost.path not in state.blocked:
        state.of(Comparison).wanted = overlays.ghost.path
        overlays = replace(overlays, ghost=None)
    state.navigate(replace(held, look=look, overlays=overlays))
    state.pose()
