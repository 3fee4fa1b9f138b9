"""Converting skin clusters to per-vertex joints and weights."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from viewer.formats.fbx.document import Object
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.model import ModelBuilder, Report
from viewer.model.meshes import MAX_INFLUENCES


@dataclass(frozen=True, eq=False)
class Binding:
    name: str
    bones: list[Object]
    inverse_binds: list[Floats]  # from the space of the mesh's node to each bone's
    joints: Ints  # (points, lanes): positions in `bones`, or one past them for the mesh's own node
    weights: Floats
    dq_weights: "Floats | None"  # (points,)

    def add_to(self, builder: ModelBuilder, nodes: Mapping[Object, int], model: Object) -> int:
        bones, binds = self.bones, self.inverse_binds
        if (self.joints == len(bones)).any():
            bones, binds = [*bones, model], [*binds, np.eye(4)]
        return builder.add_skin(self.name, [nodes.get(bone, -1) for bone in bones], np.array(binds))


def read_binding(geometry: Object, used: Ints, count: int, report: Report) -> Binding | None:
    """`used` lists which of the geometry's `count` points its polygons use."""
    skins = [skin for skin in geometry.sources("Deformer", "Skin") if skin.sources("Deformer", "Cluster")]
    if not skins:
        return None
    skin, where = skins[0], geometry.destinations("Model")[0].name
    if len(skins) > 1:
        report.add("skin-dropped", where, f"the mesh has {len(skins)} skins; only the first is used")
    bones: list[Object] = []
    binds, pulls = [], []
    for cluster in skin.sources("Deformer", "Cluster"):
        points, weights = cluster.record.ints("Indexes"), cluster.record.floats("Weights")
        if not (linked := cluster.sources("Model")) or len(points) != len(weights):
            if len(points) or len(weights):
                message = f"cluster {cluster.name!r} has no bone, or not one weight for each vertex, and is ignored"
                report.add("weights-invalid", where, message)
            continue
        valid = (points >= 0) & (points < count) & np.isfinite(weights)
        if not valid.all():
            message = f"{(~valid).sum()} weights of {linked[0].name!r} are not finite or name no vertex; ignored"
            report.add("weights-invalid", where, message)
        valid &= weights > 0
        pulls.append((points[valid], np.full(valid.sum(), len(bones)), weights[valid]))
        bones.append(linked[0])
        # A bind that is missing is left not finite, for the builder to take from the rest pose.
        bind = cluster.record.floats("Transform")
        binds.append(bind.reshape(4, 4) if len(bind) == 16 else np.full((4, 4), np.nan))
    if not bones:
        return None

    joints, weights = _lanes(count, *(np.concatenate(column) for column in zip(*pulls, strict=True)))
    loose = used[weights[used, 0] == 0]
    joints[loose, 0] = len(bones)  # with no weight, so the builder reports them, and they follow the mesh's node
    return Binding(skin.name or where, bones, binds, joints, weights, _dq_weights(skin, count, where, report))


def _dq_weights(skin: Object, count: int, where: str, report: Report) -> "Floats | None":
    """A blended skin lists the points that have a share of dual-quaternion skinning."""
    method = skin.record.text("SkinningType")
    if method != "Blend":
        return np.ones(count) if method == "DualQuaternion" else None
    shares, points, weights = np.zeros(count), skin.record.ints("Indexes"), skin.record.floats("BlendWeights")
    if len(points) == len(weights) and ((points >= 0) & (points < count)).all():
        shares[points] = weights
    elif len(weights):
        report.add("weights-invalid", where, "its blend weights do not fit its vertices, so it is skinned linearly")
    return shares


def _lanes(count: int, points: Ints, joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Strongest first. One lane past the most that are drawn stays, so that the builder reports the loss."""
    order = np.lexsort((-weights, points))
    points, joints, weights = points[order], joints[order], weights[order]
    pulls = np.bincount(points, minlength=count)
    lanes = concatenated_ranges(0, pulls)
    width = min(int(pulls.max(initial=1)), MAX_INFLUENCES + 1)
    kept = lanes < width
    joint_lanes, weight_lanes = np.zeros((count, width), np.int32), np.zeros((count, width), np.float32)
    joint_lanes[points[kept], lanes[kept]], weight_lanes[points[kept], lanes[kept]] = joints[kept], weights[kept]
    return joint_lanes, weight_lanes
