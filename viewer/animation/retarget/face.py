"""A VRM animation's expressions and gaze, as tracks for an avatar."""

import numpy as np

from viewer.animation.curves import Curves
from viewer.animation.modifiers.expressions import angles_of, face_of
from viewer.animation.retarget.sides import twin_expression
from viewer.maths import Floats, quaternions
from viewer.model import Clip, RenderModel, Track
from viewer.model.clips import Interpolation

_RATE = 120  # samples a second: the frames of 24, 30 and 60 all fall on them
_MOST_SAMPLES = 100_000


def face_nodes(source: RenderModel, model: RenderModel) -> set[int]:
    """The source's nodes that drive the avatar's expressions or gaze."""
    if source.avatar is None or model.avatar is None:
        return set()
    nodes = {node for name, node in source.avatar.expression_nodes.items() if name in model.expressions}
    gaze = source.avatar.gaze_node
    return nodes | {gaze} if gaze is not None and model.avatar.look_at else nodes


def face_tracks(source: RenderModel, clip: Clip, model: RenderModel, *, mirror: bool) -> list[Track]:
    """The result is baked into morphs, materials and eye bones, so it blends and exports as any track does.

    The expressions' weights go along, for when an instance holds one of them over the clip.
    """
    if source.avatar is None or model.avatar is None:
        return []
    face, moves = face_of(model), {(track.item, track.name): track for track in clip.tracks if track.moves_node}
    drivers = {
        twin_expression(model, name) if mirror else model.expressions.index(name): moves[node, "translation"]
        for name, node in source.avatar.expression_nodes.items()
        if name in model.expressions and (node, "translation") in moves
    }
    node = source.avatar.gaze_node
    gaze = moves.get((node, "rotation")) if node is not None and model.avatar.look_at else None
    inputs = [*drivers.values(), *filter(None, [gaze])]
    if not inputs:
        return []
    grid = np.arange(min(int(clip.duration * _RATE), _MOST_SAMPLES) + 1) / _RATE
    times = np.unique(np.concatenate([grid, *(track.times for track in inputs)]))
    given = {row: Curves([track], rotations=False).sample(times)[:, 0, 0] for row, track in drivers.items()}
    rotations: dict[int, Floats] = {}
    if gaze:
        ahead = quaternions.rotate(Curves([gaze], rotations=True).sample(times)[:, 0], np.array([0.0, 0.0, 1.0]))
        rotations, looks = face.gaze(*angles_of(ahead * (-1, 1, 1) if mirror else ahead))
        given |= looks
    weights = np.zeros((len(times), len(model.expressions)))
    for row, curve in given.items():
        weights[:, row] = curve
    outputs, bound = face.outputs(weights), face.bound_by(given)
    # A texture that flips between two cells of an atlas must never show what lies between them.
    jumps = any(model.expressions[row].binary for row in given) or any(t.interpolation == "step" for t in inputs)
    how: Interpolation = "step" if jumps else "linear"

    def keys(values: Floats) -> tuple[Floats, Floats]:
        """Without those inside a stretch that holds still."""
        changes = np.diff(values, axis=0).any(axis=1)
        kept = np.append(True, changes) | np.append(changes, True)
        return times[kept], values[kept]

    morphs = zip(face.morphs, face.morph_weights(outputs).T, strict=True)
    materials = face.material_values(outputs, bound).items()
    return [
        *(Track(eye, "rotation", *keys(turns), how) for eye, turns in rotations.items()),
        *(Track(at[0], "weights", *keys(w[:, None]), how, first_channel=at[1]) for at, w in morphs if at in bound),
        *(Track(target.item, target.name, *keys(values), how, "material") for target, values in materials),
        *(Track(row, "weight", *keys(curve[:, None]), how, "expression") for row, curve in given.items()),
    ]
