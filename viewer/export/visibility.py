"""Visibility. glTF hides a node's children with it, and rigscope does not."""

from collections import defaultdict
from collections.abc import Hashable

from viewer.model import RenderModel


class Visibility:
    def __init__(self, model: RenderModel) -> None:
        self.shown: list[bool] = model.rest.visible.astype(bool).tolist()  # at rest
        switches: defaultdict[int, list[Hashable]] = defaultdict(list)
        for clip in model.clips:
            for track in clip.tracks:
                is_switch = (track.owner, track.name) == ("node", "visible")
                if is_switch and ((track.key_values > 0.5) != self.shown[track.item]).any():
                    keys = track.interpolation, track.times.tobytes(), track.values.tobytes()
                    switches[track.item].append((clip.index, keys))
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
        alike = self.shown[node] == self.shown[parent] and self._switches.get(node) == self._switches.get(parent)
        return alike or not self.ever_shown(node)
