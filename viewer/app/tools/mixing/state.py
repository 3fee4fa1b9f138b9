"""Edits of the performer's mix, and the cross-fade from one clip into the next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from viewer.animation.blending import Blend, Layer
from viewer.animation.rig import sampler_of
from viewer.app.state.document import Document
from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.model import Clip, RenderModel
from viewer.model.name_matching import labels
from viewer.scene.description import Mix

FADE_RANGE = (0.05, 2.0)  # seconds
_FAINTEST = 1e-3  # a layer that has faded below this is dropped, or quick changes would pile them up


@dataclass
class Mixing:
    offered: bool = False  # the Mix tab is shown even while nothing is mixed
    cross_fade: bool = False
    fade_seconds: float = 0.3
    _performer: Document | None = None
    _shown: tuple[Blend, float] | None = None  # and its time
    _leaving: tuple[Layer, ...] = ()  # by a time that is 0 now
    _faded: float = 0.0  # from 0 to 1

    @property
    def fading(self) -> bool:
        return bool(self._leaving)

    def advance(self, seconds: float, playback: Playback) -> None:
        """Move a fade on. What is leaving plays on meanwhile."""
        self._faded += seconds / self.fade_seconds
        step = seconds * playback.speed * (-1 if playback.reverse else 1)
        self._leaving = tuple(
            _ahead(layer, step) for layer in self._leaving if self._faded < 1 and layer.weight > _FAINTEST
        )

    def faded(self, state: State, blend: Blend) -> Blend:
        """For `State.reblend`. A fade starts when the clip is not the one that it was last given."""
        playback, same = state.playback, state.performer is self._performer
        if not (same and self.cross_fade and playback.playing) or blend.mask:  # a blend has one mask only
            self._leaving = ()
        elif self._shown is not None and self._shown[0].clip is not blend.clip:
            shown, time = self._shown
            self._leaving = tuple(_ahead(one, time)._replace(loops=one.loops or playback.loop) for one in shown.layers)
            self._faded = 0.0
        if self._leaving:
            share = self._faded**2 * (3 - 2 * self._faded)
            leaving = tuple(_ahead(layer, -playback.time) for layer in self._leaving)
            blend = replace(blend, layers=(*_sharing(blend.layers, share), *_sharing(leaving, 1 - share)))
        self._performer, self._shown = state.performer, (blend, playback.time)
        return blend


def _ahead(layer: Layer, seconds: float) -> Layer:
    return layer._replace(start=layer.start + layer.rate * seconds)


def _sharing(layers: tuple[Layer, ...], share: float) -> list[Layer]:
    total = sum(layer.weight for layer in layers)
    return [layer._replace(weight=share * layer.weight / total) for layer in layers]


def tab_is_open(state: State) -> bool:
    """It is while anything is mixed, so that no mix goes on unseen."""
    if state.performer is None:
        return False
    return state.of(Mixing).offered or bool(state.performing.mix.weights or state.performing.mix.layers)


def change_mix(state: State, **fields: Any) -> None:
    state.edit(state.description.changed(state.performing.name, mix=replace(state.performing.mix, **fields)))


def end_mix(state: State) -> None:
    change_mix(state, weights={}, bones=(), layers=())


def set_share(state: State, label: str, weight: float = 0.0, *, layered: bool = False) -> None:
    """Mix a clip in by weight, or layer it, or with neither take it out."""
    mix = state.performing.mix
    weights = {other: share for other, share in {**mix.weights, label: weight}.items() if share > 0}
    layers = tuple(other for other in mix.layers if other != label)
    change_mix(state, weights=weights, layers=(*layers, label) if layered else layers)


def is_mixed(mix: Mix, label: str) -> bool:
    return label in mix.weights or label in mix.layers


def flip_clip(state: State, model: RenderModel, index: int) -> None:
    """Take a clip out of the mix, or add it: as a layer if it changes nothing that those playing do, else at half."""
    known, mix = labels(model.clips), state.performing.mix
    playing = {state.playback.clip, *map(known.find, (*mix.weights, *mix.layers))}
    if is_mixed(mix, known[index]):
        set_share(state, known[index])
    elif state.put_off(model.clips[index], lambda: flip_clip(state, model, index)):
        return
    elif any(_overlap(model, model.clips[index], model.clips[other]) for other in playing if other is not None):
        set_share(state, known[index], 0.5)
    else:
        set_share(state, known[index], layered=True)


def _overlap(model: RenderModel, one: Clip, other: Clip) -> bool:
    columns = np.intersect1d(sampler_of(model, one).changed_columns, sampler_of(model, other).changed_columns)
    ours, theirs = ({track.target for track in clip.tracks if track.owner != "node"} for clip in (one, other))
    return bool(len(columns) or ours & theirs)
