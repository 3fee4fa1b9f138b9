"""Keys as glTF wants them: at strictly rising 32-bit times, from 0 to the clip's end."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from viewer.animation.curves import Curves
from viewer.maths import Floats, quaternions
from viewer.model import Track

Curve = Callable[[Floats], Floats]  # (n,) times to (n, width) values

_TOLERANCE = 1e-4  # of a baked value, or of 1 if that is more
_HALVINGS = 10


def curve(track: Track) -> Curve:
    curves = Curves([track], rotations=track.turns_node)
    return lambda times: curves.sample(times)[:, 0]


def baked(name: str, values_at: Curve, sources: Sequence[Track], duration: float) -> Track:
    """Linear keys that follow a function of these tracks: at their keys, and between them wherever it bends."""
    jumps = [t.times[1:] if t.interpolation == "step" else t.times[1:][np.diff(t.times) == 0] for t in sources]
    times = np.concatenate([*(track.times for track in sources), *map(_just_before, jumps)])
    times = np.unique(times.astype(np.float64).clip(0, duration))
    values = values_at(times)
    for _ in range(_HALVINGS):
        spans = np.flatnonzero(times[:-1] < _just_before(_just_before(times[1:])))
        bent = np.zeros(len(spans), bool)
        for share in (0.3, 0.5) if len(spans) else ():  # an S-shaped curve crosses the straight line halfway
            middles = times[spans] + share * (times[spans + 1] - times[spans])
            exact, straight = values_at(middles), (1 - share) * values[spans] + share * values[spans + 1]
            bent |= (np.abs(exact - straight) > _TOLERANCE * np.abs(exact).clip(min=1)).any(axis=1)
        if not bent.any():
            break
        after = spans[bent] + 1
        times, values = np.insert(times, after, middles[bent]), np.insert(values, after, exact[bent], axis=0)
    return Track(0, name, times, values)


def switched(track: Track, duration: float) -> Track:
    """A visibility track as steps between 0 and 1."""
    if track.interpolation == "cubic":
        track = baked(track.name, curve(track), [track], duration)
    times, values = track.times.astype(np.float64), track.values[:, 0]
    shown = values > 0.5
    flips = np.flatnonzero(shown[1:] != shown[:-1])
    share = 1 if track.interpolation == "step" else (0.5 - values[flips]) / (values[flips + 1] - values[flips])
    moments = np.concatenate([times[:1], times[flips] + share * (times[flips + 1] - times[flips])])
    return Track(0, track.name, moments, shown[np.concatenate([[0], flips + 1]), None].astype(float), "step")


def trimmed(track: Track, duration: float) -> Track:
    """Without keys outside the clip."""
    if track.times[0] >= 0 and track.times[-1] <= duration * (1 + 1e-6):
        return track
    if track.interpolation == "cubic":
        return baked(track.name, curve(track), [track], duration)
    inside = (track.times > 0) & (track.times <= duration)
    first, last = curve(track)(np.array([0.0, duration]))
    times = np.concatenate([[0.0], track.times[inside], [duration]])
    return replace(track, times=times, values=np.vstack([first, track.values[inside], last]))


def held(track: Track, duration: float) -> Track:
    """With its last key repeated at the clip's end: a glTF clip is as long as its keys."""
    values = np.concatenate([track.values, track.values[-1:]])
    if track.interpolation == "cubic":
        values[-2, 2] = values[-1, 0] = 0
    return replace(track, times=np.append(track.times, duration), values=values)


def rising(track: Track) -> tuple[Track, bool]:
    """With no two keys at one time, and whether a jump had to be spread to get there."""
    times = track.times.astype(np.float32)
    differs = np.diff(times) > 0
    if differs.all():
        return replace(track, times=times), False
    firsts, lasts = np.flatnonzero(np.append(True, differs)), np.flatnonzero(np.append(differs, True))
    moments = times[lasts]
    earlier = np.maximum(_just_before(moments), (np.append(0, moments[:-1]) + moments) / 2).astype(np.float32)
    changes = (track.values[firsts] != track.values[lasts]).reshape(len(lasts), -1).any(axis=1)
    room = (earlier < moments) & (earlier > np.append(-1, moments[:-1]))
    jumps = changes & room & (track.interpolation != "step")
    times[firsts[jumps]] = earlier[jumps]
    kept = np.union1d(firsts[jumps], lasts)
    return replace(track, times=times[kept], values=track.values[kept]), bool(jumps.any())


def unit_rotations(track: Track) -> Floats:
    """The values at unit length and, for importers that blend them as plain numbers, on the shorter arcs."""
    values: Floats = np.array(track.values, np.float64)
    if track.interpolation == "cubic":
        values[:, 1] = quaternions.normalize(values[:, 1])
        return values
    values[1:] *= np.cumprod(np.where(np.vecdot(values[1:], values[:-1]) < 0, -1, 1))[:, None]
    values = quaternions.normalize(values)
    # A long track is in 32 bits already, and mostly needs no copy.
    as_it_is = track.values.dtype == np.float32 and np.abs(values - track.values).max() < 2e-7
    return track.values if as_it_is else values


def _just_before(times: Floats) -> Floats:
    """Too little earlier to be seen, and enough to differ in 32 bits."""
    return times - 1e-5 - 1e-6 * np.abs(times)
