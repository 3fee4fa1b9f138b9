"""The overlays of a `Shot` that show motion."""

import numpy as np

from viewer.animation import ModelInstance
from viewer.cli.commands.render.shot import Shot
from viewer.gpu.overlays import Grid, OnionSkins, RootPath, Trails
from viewer.gpu.passes.overlay import Overlay
from viewer.maths import Floats
from viewer.maths.arrays import box_around


def motion_overlays(
    instance: ModelInstance, shot: Shot, trailed: tuple[int, ...], bounds: Floats
) -> tuple[list[Overlay], Floats]:
    """The overlays, and the (2, 3) `bounds` widened to hold them."""
    overlays: list[Overlay] = []
    points = [bounds]
    if shot.onion:
        overlays.append(skins := OnionSkins(instance, shot.onion, shot.onion_step))
        points += [ghost.instance.bounds() for ghost in skins.ghosts()]
    if shot.root_path:
        overlays.append(path := RootPath(instance, Grid.under(instance.model).centre[1]))
        points.append(path.points())
    if trailed:
        overlays.append(trails := Trails(instance, trailed))
        points.append(trails.points()[1].reshape(-1, 3))
    return overlays, box_around(np.concatenate(points))
