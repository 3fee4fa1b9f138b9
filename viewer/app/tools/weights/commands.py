"""The commands of the weight views and the engine preview."""

from viewer.app.shell.commands.command import Command, has_model
from viewer.app.state.state import State
from viewer.app.tools.weights.state import CAPS
from viewer.gpu.look import Mode

_ROUND: dict[Mode, Mode] = {"weights": "bone-colors", "bone-colors": "influences", "influences": "lit"}


def _next_map(state: State) -> None:
    state.display.mode = _ROUND.get(state.display.mode, "weights")


def _shows_weights(state: State) -> bool:
    return state.display.mode == "weights"


def _flip_weights(state: State) -> None:
    state.display.mode = "lit" if _shows_weights(state) else "weights"


def _next_cap(state: State) -> None:
    caps = (None, *CAPS)
    preview_cap(state, caps[(caps.index(state.weighting.cap) + 1) % len(caps)])


def preview_cap(state: State, cap: int | None) -> None:
    """The map comes and goes with the preview; in between, any shading may be chosen."""
    if cap is not None and state.weighting.cap is None:
        state.display.mode = "cap-distance"
    elif cap is None and state.display.mode == "cap-distance":
        state.display.mode = "lit"
    state.weighting.cap = cap


ROWS = (
    Command("bone_weights", "Weights of selected bones", "Tools/weights", (), _flip_weights, has_model, _shows_weights),
    Command("weight_maps", "Next weight map", "Tools/weights", ("Shift+W",), _next_map, has_model),
    Command("engine_preview", "Engine preview: 4, 2, 1 influences", "Tools/weights", ("Shift+E",), _next_cap, has_model,
            lambda state: state.weighting.cap is not None),
)  # fmt: skip
