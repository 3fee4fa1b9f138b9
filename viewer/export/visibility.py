"""Visibility. glTF hides a node's children with it, and rigscope does not."""

from collections import defaultdict

import numpy as np

from viewer.export import keys
from viewer.maths import Bools, Floats
from viewer.model import RenderModel, Track


class Visibility:
    def __init__(self, model: RenderModel) -> None:
        self.shown: list[bool] = model.rest.visible.astype(bool).tolist()  # at rest
        switches: defaultdict[int, dict[int, Track]] = defaultdict(dict)  # by node, then by clip
        for clip in model.clips:
            for track in clip.tracks:
                is_switch = (track.owner, track.name) == ("node", "visible")
                if is_switch and ((track.key_values > 0.5) != self.shown[track.item]).any():
                    switches[track.item][clip.index] = keys.switched(track, clip.duration)
        self._switches = dict(switches)
        self._leads = [True] * len(model.nodes)
        for node in reversed(model.nodes):
            if node.parent and not (self._leads[node.index] and self._follows(node.index, node.parent.index)):
                self._leads[node.parent.index] = False

    def ever_hidden(self, node: int) -> bool:
        return node in self._switches or not self.shown[node]

    def ever_shown(self, node: int) -> bool:
        return node in self._switches or self.shown[node]

    def hides_its_branch(self, node: int) -> bool:
        """Whether it is ever hidden, and all below it are hidden whenever it is."""
        return self.ever_hidden(node) and self._leads[node]

    def _follows(self, node: int, parent: int) -> bool:
        """Whether it is hidden whenever its parent is."""
        if self.shown[node] and not self.shown[parent]:
            return False
        own, above = self._switches.get(node, {}), self._switches.get(parent, {})
        for clip in own.keys() | above.keys():
            times = np.concatenate([tracks[clip].times for tracks in (own, above) if clip in tracks])
            times = np.append(times, -np.inf)
            if (self._shown_at(node, clip, times) & ~self._shown_at(parent, clip, times)).any():
                return False
        return True

    def _shown_at(self, node: int, clip: int, times: Floats) -> Bools:
        if (track := self._switches.get(node, {}).get(clip)) is None:
            return np.full(len(times), self.shown[node])
        shown: Bools = track.key_values[(np.searchsorted(track.times, times, side="right") - 1).clip(0), 0] > 0.5
        return shown
