"""What the user has chosen to see, and how large."""

from dataclasses import dataclass

from viewer.gpu.look import Mode
from viewer.gpu.overlays import BACKGROUNDS
from viewer.scene.description import ENVIRONMENT

EXPOSURE_RANGE = (-5.0, 5.0)  # stops
LIGHT_TURN_RANGE = (-180.0, 180.0)  # degrees
BACKGROUND_NAMES = (*BACKGROUNDS, ENVIRONMENT)


@dataclass
class Display:
    mesh: bool = True
    bones: bool = True
    grid: bool = True
    orthographic: bool = False
    follow: bool = False  # the camera travels with the figure; the viewport sets it when a model opens
    side_columns: bool = True
    key_sheet: bool = False
    search_sheet: bool = False
    sway: bool = True
    auto_reload: bool = True
    level_by_distance: bool = False
    tab: str = "inspect"  # the right column's
    mode: Mode = "lit"
    exposure: float = 0.0
    light_turn: float = 0.0
    scene_lights: bool = True
    self_shadows: bool = True
    ambient_occlusion: bool = True
    shadow: bool = True
    background: str = BACKGROUND_NAMES[0]

    def turn_light(self, degrees: float) -> None:
        self.light_turn = round((self.light_turn + degrees + 180) % 360 - 180, 2)


@dataclass
class WindowSize:
    """In logical pixels, when not maximised. None until there is a window, unless one was remembered."""

    width: int | None = None
    height: int | None = None


@dataclass
class PanelSizes:
    left: float = 280.0
    right: float = 300.0
    clips: float | None = None  # fits the list until its splitter is dragged
    entries: float | None = None  # likewise
