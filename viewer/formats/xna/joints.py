"""Finding skinning data's joints among a model's bones, and turning its keys into tracks."""

import numpy as np

from viewer.formats.xna.skinning import KeyedClip, Keys, Skinning
from viewer.formats.xna.xnb import Bone
from viewer.maths import transforms
from viewer.maths.arrays import partition
from viewer.model import ModelBuilder, Track


def place(data: Skinning, bones: list[Bone]) -> list[int]:
    """The bone of each joint. Joints that the bones do not repeat exactly are added to `bones`."""
    twins = _twins(data, bones)
    if twins and _stand_in(data, bones, twins):
        for joint, twin in enumerate(twins):
            bones[twin].matrix = data.bind_pose[joint]
            bones[twin].name = bones[twin].name or (data.names[joint] if data.names else "")
        return twins
    first = len(bones)
    names = data.names or [bones[twin].name for twin in twins]
    for joint, parent in enumerate(data.parents):
        name = names[joint] if names else f"joint {joint}"
        bones.append(Bone(name, data.bind_pose[joint], first + parent if parent >= 0 else None))
    return list(range(first, len(bones)))


def _twins(data: Skinning, bones: list[Bone]) -> list[int]:
    """The bones with the joints' hierarchy, by name or as a run, that are nearest the bind pose; or none."""
    count = len(data.parents)
    by_name = {bone.name: index for index, bone in enumerate(bones)}
    named = [by_name[name] for name in data.names if name in by_name]
    candidates = [
        *([named] if len(set(named)) == count else []),
        *(range(start, start + count) for start in range(len(bones) - count + 1)),
    ]
    fitting = (
        twins
        for twins in candidates
        if all(p < 0 or bones[twin].parent == twins[p] for twin, p in zip(twins, data.parents, strict=True))
    )
    matrices = np.array([bone.matrix for bone in bones])
    return list(min(fitting, key=lambda twins: float(np.abs(matrices[twins] - data.bind_pose).sum()), default=[]))


def _stand_in(data: Skinning, bones: list[Bone], twins: list[int]) -> bool:
    """Joints are posed in model space, so bones can be them only if nothing above them moves them."""
    if not np.allclose([bones[twin].matrix for twin in twins], data.bind_pose, rtol=1e-3, atol=1e-3):
        return False
    seen = set()
    for twin, parent in zip(twins, data.parents, strict=True):
        above = bones[twin].parent if parent < 0 else None
        while above is not None and above not in seen:
            if above in twins or not np.allclose(bones[above].matrix, np.eye(4), atol=1e-5):
                return False
            seen.add(above)
            above = bones[above].parent
    return True


def add_clips(data: Skinning, nodes: list[int], builder: ModelBuilder) -> None:
    for name, clip in data.clips.items():
        if not isinstance(clip, KeyedClip):
            builder.report.add("clip-dropped", name, "it holds no keyframes")
            continue
        known = (clip.keys.joints >= 0) & (clip.keys.joints < len(nodes))
        if not known.all():
            builder.report.add("track-dropped", name, f"{(~known).sum()} keys name a joint outside the {len(nodes)}")
        keys = Keys(clip.keys.joints[known], clip.keys.times[known], clip.keys.matrices[known])
        builder.add_clip(name, _tracks(keys, data, nodes), duration=clip.duration)


def _tracks(keys: Keys, data: Skinning, nodes: list[int]) -> list[Track]:
    """Each key is held until the next, and a joint is in its bind pose until its first."""
    late = np.setdiff1d(keys.joints, keys.joints[keys.times <= 0])
    joints, times = np.concatenate([late, keys.joints]), np.concatenate([np.zeros(len(late)), keys.times])
    if not len(joints):
        return []
    channels = transforms.decompose(np.concatenate([data.bind_pose[late], keys.matrices]))
    tracks = []
    for joint, rows in partition(joints):
        node, own_times = nodes[joint], times[rows]
        for name, values in zip(("translation", "rotation", "scale"), channels, strict=True):
            tracks.append(Track(node, name, own_times, values[rows], "step"))
    return tracks
