"""Which clips are mixed into the current one, and which are fading out of it."""

from dataclasses import dataclass, field

from viewer.analysis.phase import mix_layers
from viewer.animation import ModelInstance
from viewer.animation.rig import ClipKey, find_clip
from viewer.app.state.name_matching import namesakes
from viewer.app.state.playback import Playback
from viewer.model import Clip, Node, RenderModel

FADE_RANGE = (0.05, 2.0)  # seconds
_FAINTEST = 1e-3  # a layer that has faded below this is dropped, or quick changes would pile them up

Layers = list[tuple[Clip | None, float, float]]


@dataclass
class Mix:
    offered: bool = False  # its tab is shown
    weights: dict[Clip, float] = field(default_factory=dict)  # the current clip gets what these leave of 1
    subtree: list[Node] = field(default_factory=list)  # the tops of what is mixed; none is the whole model
    in_phase: bool = True
    cross_fade: bool = False
    fade_seconds: float = 0.3
    _model: RenderModel | None = None
    _shown: Layers = field(default_factory=list)  # the current clip first
    _leaving: Layers = field(default_factory=list)
    _faded: float = 0.0  # from 0 to 1

    @property
    def fading(self) -> bool:
        return bool(self._leaving)

    def start_over(self) -> None:
        self.weights, self.subtree, self._shown, self._leaving = {}, [], [], []

    def set_weight(self, clip: Clip, weight: float) -> None:
        if weight > 0:
            self.weights[clip] = weight
        else:
            self.weights.pop(clip, None)

    def others(self, current: int | None) -> dict[ClipKey, float]:
        return {clip: weight for clip, weight in self.weights.items() if clip.index != current}

    def advance(self, seconds: float, playback: Playback) -> None:
        """Move a fade on. What is leaving plays on meanwhile."""
        self._faded += seconds / self.fade_seconds
        step = seconds * playback.speed * (-1 if playback.reverse else 1)
        self._leaving = [
            (clip, (time + step) % clip.duration if clip and clip.duration and playback.loop else time + step, weight)
            for clip, time, weight in self._leaving
            if self._faded < 1 and weight > _FAINTEST
        ]

    def pose(self, instance: ModelInstance, playback: Playback) -> None:
        self._adopt(model := instance.model)
        others = self.others(playback.clip)
        mask = self.subtree if others and self.subtree else None
        if not (self.cross_fade and playback.playing) or mask:  # a blend has one mask, and a fade is of the whole
            self._leaving = []
        elif self._shown and self._shown[0][0] is not find_clip(model, playback.clip):
            self._leaving, self._faded = self._shown, 0.0
        layers = mix_layers(model, playback.clip, playback.time, others, in_phase=self.in_phase)
        if self._leaving:
            share = self._faded**2 * (3 - 2 * self._faded)
            layers = [*_sharing(layers, share), *_sharing(self._leaving, 1 - share)]
        self._shown = layers
        if len(layers) == 1:
            instance.seek(playback.clip, playback.time)
        else:
            instance.blend(layers, mask=mask)

    def _adopt(self, model: RenderModel) -> None:
        """A mix outlasts a reload."""
        if model is not self._model:
            self._model, self._shown, self._leaving = model, [], []
            self.weights = {new: self.weights[old] for old, new in namesakes(self.weights, model.clips).items()}
            self.subtree = list(namesakes(self.subtree, model.nodes).values())


def _sharing(layers: Layers, share: float) -> Layers:
    total = sum(weight for _, _, weight in layers)
    return [(clip, time, share * weight / total) for clip, time, weight in layers]
