"""What a picture should show. It names things without holding them, so one shot serves many models and frames."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.gpu.look import Mode
    from viewer.model.scene_graph import Axis

TRANSPARENT = "transparent"
ENVIRONMENT = "environment"


@dataclass(frozen=True)
class Shot:
    size: tuple[int, int] = (1280, 720)
    camera: str | None = None  # one of the model's, by name or number; None frames the pose
    view: tuple[float, float] | None = None  # the framing's yaw and pitch, in degrees
    up: Axis | None = None
    variant: str | None = None
    level: str | None = None
    morphs: tuple[tuple[str, float], ...] = ()
    blends: tuple[tuple[str, float], ...] = ()  # clips mixed into the one drawn, with their weights
    blend_from: tuple[str, ...] = ()  # the tops of the subtrees that are mixed
    attachments: tuple[tuple[str, Path], ...] = ()  # bones, and the models that they carry
    search_paths: tuple[Path, ...] = ()  # for those models and their textures
    encoding: str | None = None  # of their text
    mode: Mode = "lit"
    weights: tuple[str, ...] = ()  # the bones of the heat map
    max_influences: int | None = None
    exposure: float = 0.0
    light_turn: float = 0.0
    environment: Path | None = None
    scene_lights: bool = True
    background: str | int | None = None  # a name or 0xRRGGBB; None is the window's backdrop
    shadow: bool = False
    grid: bool = False
    bones: bool = False
    bone_names: bool = False
    bone_axes: bool = False
    pose: str = "clip"  # or "rest" or "bind", whatever the clip
    hide: tuple[str, ...] = ()  # bones, each with all below it
    isolate: tuple[str, ...] = ()
    trails: tuple[str, ...] = ()  # nodes, by name or number
    onion: int = 0  # skins on each side
    onion_step: int | None = None  # frames
    root_path: bool = False
    in_place: bool = False
