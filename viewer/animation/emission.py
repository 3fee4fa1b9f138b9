"""When an emitter's particles are born during a clip, and where the emitter is at the time."""

from weakref import WeakKeyDictionary

import numpy as np

from viewer.animation.curves import Curves
from viewer.animation.evaluation import pose_chunks
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.model import Clip, Emitter, RenderModel, Track

MOST_PARTICLES = 2000  # alive from one emitter; beyond it they are thinned evenly
_STEP = 1 / 60  # seconds between the poses that an emitter's path is made of
_MOST_STEPS = 600
_MOST_BURSTS = 64  # alive at once
_HIGHEST_RATE = 1e6
_ENDLESS_LEAD = 10.0  # seconds for which a steady fountain of undying particles is taken to have run


class Emission:
    """One node's emitter through one clip. It refers to neither model nor clip, so both can be freed."""

    def __init__(self, emitter: Emitter, node: int, tracks: list[Track], clip: Clip | None, path: Floats) -> None:
        self.emitter, self.node = emitter, node
        self._curves = {track.name: Curves([track], rotations=False) for track in tracks}
        self._duration = clip.duration if clip else 0.0
        self._path = path
        keys = {track.name: track.times for track in tracks}

        events = [event.time for event in (clip.events if clip else ()) if event.name.lower() == emitter.event.lower()]
        self._bursts = np.unique([*events, *keys.get("trigger", ())])
        edges = [np.linspace(0, self._duration, len(path)), keys.get("rate", ()), keys.get("life", ())]
        self._edges = np.unique(np.concatenate(edges).clip(0, self._duration))
        lives = self.value("life", self._edges)
        self._longest_life = np.inf if lives.min() < 0 else float(lives.max())

        # The midpoint rule is exact for linear and step keys.
        steps = np.diff(self._edges)
        if emitter.release == "trail":
            steps = np.linalg.norm(np.diff(self.matrices(self._edges)[:, 3, :3], axis=0), axis=1)
        born = self._rate((self._edges[1:] + self._edges[:-1]) / 2) * steps
        self._born = np.concatenate([[0], born.cumsum()])
        # A fountain was running before the clip began, unless the clip is what turns it on.
        self._early_rate = float(self._rate(np.zeros(1))[0]) if emitter.release == "fountain" else 0.0
        if self._duration and any(track.name == "rate" and not track.constant for track in tracks):
            self._early_rate = min(self._early_rate, max(emitter.rate, 0.0))

    def value(self, name: str, times: Floats) -> Floats:
        """(times,) or (times, width): one of the emitter's numbers as the clip has it."""
        rest = np.asarray(getattr(self.emitter, name), np.float64)
        if name not in self._curves:
            return np.broadcast_to(rest, (len(times), *rest.shape))
        return self._curves[name].sample(times.clip(0, self._duration)).reshape(len(times), *rest.shape)

    def matrices(self, times: Floats) -> Floats:
        """(times, 4, 4): the node in model space."""
        last = len(self._path) - 1
        places = (times * (last / (self._duration or 1))).clip(0, last)
        before = np.minimum(places.astype(np.intp), last - 1)
        start, end = self._path[before], self._path[before + 1]
        matrices: Floats = start + (end - start) * (places - before)[:, None, None]
        return matrices

    def velocities(self, times: Floats) -> Floats:
        moved: Floats = self.matrices(times) - self.matrices(times - _STEP)
        return moved[:, 3, :3] / _STEP

    def births(self, time: float) -> tuple[Ints, Floats]:
        """The serial numbers and birth times of the particles that may be alive, oldest first."""
        if self.emitter.release == "single":
            return self._single(time)
        return self._explosions(time) if self.emitter.release == "explosion" else self._stream(time)

    def _rate(self, times: Floats) -> Floats:
        return self.value("rate", times).clip(0, _HIGHEST_RATE)

    def _single(self, time: float) -> tuple[Ints, Floats]:
        life = float(self.value("life", np.zeros(1))[0])
        age = time % life if life > 0 and self.emitter.loop else time
        if life > 0 and not self._duration:
            age = life / 2  # a still pose has no moment, and many particles fade in
        return np.zeros(1, np.int64), np.array([time - age])

    def _explosions(self, time: float) -> tuple[Ints, Floats]:
        alive = np.flatnonzero((self._bursts <= time) & (time - self._bursts <= self._longest_life))[-_MOST_BURSTS:]
        counts = np.minimum(self._rate(self._bursts[alive]).round(), MOST_PARTICLES // max(len(alive), 1)).astype(int)
        within = concatenated_ranges(0, counts)
        return alive.repeat(counts) * MOST_PARTICLES + within, self._bursts[alive].repeat(counts)

    def _stream(self, time: float) -> tuple[Ints, Floats]:
        """Particle n is born as the rate's integral passes n + 1/2; those from before the clip count backwards."""
        lead = self._longest_life if self._longest_life < _HIGHEST_RATE else _ENDLESS_LEAD
        edges = np.concatenate([[-lead], self._edges])
        born = np.concatenate([[-lead * self._early_rate], self._born])
        first, end = np.floor(np.interp([time - self._longest_life, time], edges, born).clip(-1e15, 1e15) + 0.5)
        # A power of two, so that thinning keeps the same particles from one moment to the next.
        stride = 1 << max(int(end - first - 1) // MOST_PARTICLES, 0).bit_length()
        serials = np.arange(-(-int(first) // stride) * stride, int(end), stride, dtype=np.int64)
        return serials, np.minimum(np.interp(serials + 0.5, born, edges), time)


_emissions: WeakKeyDictionary[Clip | RenderModel, list[Emission]] = WeakKeyDictionary()


def emissions_of(model: RenderModel, clip: Clip | None) -> list[Emission]:
    key = model if clip is None else clip
    if key not in _emissions:
        placed = [(node.index, node.emitter) for node in model.nodes if node.emitter is not None]
        duration = clip.duration if clip else 0.0
        times = np.linspace(0, duration, min(int(duration / _STEP), _MOST_STEPS) + 2)
        nodes = [node for node, _ in placed]
        paths = np.concatenate([pose.world[:, nodes] for pose in pose_chunks(model, clip, times)])
        tracks = [track for track in (clip.tracks if clip else ()) if track.owner == "emitter"]
        _emissions[key] = [
            Emission(model.emitters[index], node, [t for t in tracks if t.item == index], clip, paths[:, column])
            for column, (node, index) in enumerate(placed)
        ]
    return _emissions[key]
