"""What posing needs of a model, worked out once and shared by all its instances."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation.bounds import BoundsTable
from viewer.animation.deform import Skinning
from viewer.animation.pose import Pose, PoseLayout
from viewer.animation.sampler import ClipSampler
from viewer.maths import Floats
from viewer.maths.arrays import box_around
from viewer.model import Clip, RenderModel

ClipKey = Clip | str | int | None

_NOTHING = 1e-37  # a coordinate nearer 0 than this is lost in single precision

# No value refers to its model, or the model could never be freed.
_layouts: WeakKeyDictionary[RenderModel, PoseLayout] = WeakKeyDictionary()
_tables: WeakKeyDictionary[RenderModel, dict[Skinning | None, BoundsTable]] = WeakKeyDictionary()
_samplers: WeakKeyDictionary[Clip, ClipSampler] = WeakKeyDictionary()


def find_clip(model: RenderModel, clip: ClipKey) -> Clip | None:
    return None if clip is None else model.clips[model.clips.index(clip)]


def layout_of(model: RenderModel) -> PoseLayout:
    if (layout := _layouts.get(model)) is None:
        layout = _layouts[model] = PoseLayout(model)
    return layout


def rest_pose(model: RenderModel) -> Pose:
    layout = layout_of(model)
    return Pose(layout, layout.rest.astype(np.float64))


def sampler_of(model: RenderModel, clip: Clip) -> ClipSampler:
    if (sampler := _samplers.get(clip)) is None:
        sampler = _samplers[clip] = ClipSampler(clip, layout_of(model))
    return sampler


def mesh_bounds(
    model: RenderModel, pose: Pose, cap: int | None = None, skinning: Skinning | None = None
) -> "Floats | None":
    """(2, 3) around the meshes drawn, if any are."""
    tables = _tables.setdefault(model, {})
    if skinning not in tables:
        tables[skinning] = BoundsTable(model, skinning)
    return tables[skinning].of(model, pose, cap)


def bounds_of(
    model: RenderModel,
    pose: Pose,
    extras: Sequence[Floats] = (),
    cap: int | None = None,
    skinning: Skinning | None = None,
) -> Floats:
    """(2, 3) around the meshes drawn and some (n, 3) arrays of points. With neither, the bones are the model."""
    bounds = mesh_bounds(model, pose, cap, skinning)
    if bounds is None or extras:
        positions = np.concatenate([np.empty((0, 3)) if bounds is None else bounds, *extras])
        bounds = box_around(positions if len(positions) else pose.world[model.bones, 3, :3])
    bounds[np.abs(bounds) < _NOTHING] = 0  # so that a size is 0, or safe to divide by
    return bounds
