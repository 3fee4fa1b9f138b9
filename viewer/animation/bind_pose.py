"""The bind pose: the one in which the skins leave their meshes undeformed."""

import numpy as np

from viewer.animation.pose import Pose
from viewer.animation.rig import layout_of, rest_pose
from viewer.maths import Floats, transforms
from viewer.model import IDENTITY_JOINT, RenderModel, Skin

_FARTHEST = 0.5  # of the skeleton's size: a bind pose that lands farther from the rest pose is in another space


def bind_pose(model: RenderModel) -> Pose:
    """Stood where the rest pose stands. A joint of several skins obeys the first; other nodes ride on their parents."""
    rest, layout = rest_pose(model), layout_of(model)
    bound: dict[int, Floats] = {}
    for skin in model.skins:
        bound = _joint_matrices(model, skin, rest.world, bound) | bound
    local, world = rest.local.copy(), rest.world.copy()
    for node, parent in enumerate(model.hierarchy.parents.tolist()):
        above = world[parent] if parent >= 0 else np.eye(4)
        if node in bound:
            local[node] = bound[node] @ transforms.invert(above)
        world[node] = local[node] @ above
    values, joints = np.array(layout.rest, np.float64), list(bound)
    for name, part in zip(("translation", "rotation", "scale"), transforms.decompose(local[joints]), strict=True):
        # Where scale is not inherited by matrix product, the quotient above is not the node's own scale.
        if name != "scale" or model.inheritance is None:
            layout.per_node(values, name)[joints] = part
    return Pose(layout, values)


def _joint_matrices(model: RenderModel, skin: Skin, rest: Floats, bound: dict[int, Floats]) -> dict[int, Floats]:
    """In model space. Inverse binds start from the mesh's stored axes and units, which need not be the model's."""
    usable = (skin.joints != IDENTITY_JOINT) & (np.linalg.det(skin.inverse_binds) != 0)
    joints, inverses = skin.joints[usable].tolist(), skin.inverse_binds[usable]
    if not joints:
        return {}
    binds = transforms.invert(inverses)
    if shared := bound.keys() & joints:
        return dict(zip(joints, binds @ inverses[joints.index(min(shared))] @ bound[min(shared)], strict=True))
    top = min(joints)
    holders = [placed.node for placed in model.placements if placed.skin is skin]
    holders += [parent.index] if (parent := model.nodes[top].parent) else []
    choices = [binds, *(binds @ rest[node] for node in holders)]
    places = rest[joints, 3, :3]
    misses = [np.linalg.norm(choice[:, 3, :3] - places, axis=1).mean() for choice in choices]
    if min(misses) > _FARTHEST * np.linalg.norm(np.ptp(places, axis=0)):
        return dict(zip(joints, binds @ inverses[joints.index(top)] @ rest[top], strict=True))
    return dict(zip(joints, choices[np.argmin(misses)], strict=True))
