"""Name matching: what a name means in one model, and which nodes of two models are the same bone."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

from viewer.model.collection import Collection
from viewer.model.errors import UnknownNameError, unknown_name
from viewer.model.render_model import RenderModel
from viewer.words import composed, spelled_as

_MOST = 0.8  # of a rig's bones must start with a prefix for it to be ignored
_LONGEST_PREFIX = 32


class Labels:
    """A distinct text for each of some named things, which still finds it when its file is read again.

    It is the name; or for the second of a name `name#2`, and for the first that has none `#1`.
    """

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self.kind, listed = kind, list(names)
        taken, seen = set(listed), Counter[str]()
        self._indices: dict[str, int] = {}
        for index, name in enumerate(listed):
            seen[name] += 1
            label = name if name and seen[name] == 1 else f"{name}#{seen[name]}"
            while label != name and label in taken:
                label += "#"
            taken.add(label)
            self._indices[label] = index
        self._labels = list(self._indices)

    def __getitem__(self, index: int) -> str:
        return self._labels[index]

    def find(self, label: str) -> int | None:
        """The index of a label in any Unicode normal form, or else of a number."""
        if label in self._indices or (label := spelled_as(label, self._indices)) in self._indices:
            return self._indices[label]
        return int(label) if label.isdecimal() and float(label) < len(self._labels) else None

    def index(self, label: str) -> int:
        """As `find`, but raises `UnknownNameError`."""
        if (index := self.find(label)) is None:
            raise UnknownNameError(self.unknown(label))
        return index

    def unknown(self, label: str) -> str:
        """What to say of a label that is not found."""
        if label.isdecimal() and self._labels:
            return f"there is no {self.kind} {label}; they are numbered from 0 to {len(self._labels) - 1}"
        return unknown_name(self.kind, label, self._labels)


_labels: WeakKeyDictionary[Collection[Any], Labels] = WeakKeyDictionary()


def labels(items: Collection[Any]) -> Labels:
    """Those of a model's nodes, clips, materials or the like."""
    if items not in _labels:
        _labels[items] = Labels("bone" if items.kind == "node" else items.kind, (item.name for item in items))
    return _labels[items]


def morph_channels(model: RenderModel) -> dict[str, list[tuple[int, int]]]:
    """The node and channel of every morph, by label. A face, its teeth and its lashes often share one."""
    groups: dict[tuple[str, int, int | None], list[tuple[int, int]]] = {}
    names: list[str] = []
    for placed in model.placements:
        seen = Counter[str]()
        for index, channel in enumerate(placed.mesh.channels):
            name = composed(channel.name) if channel.name.strip() else f"morph {index}"
            # A number is no name: it says nothing of what another mesh's channel does.
            unnamed = name in (str(index), f"morph {index}", f"target {index}")
            key = (name, seen[name], placed.mesh.index if unnamed else None)
            seen[name] += 1
            if key not in groups:
                owner = model.nodes[placed.node].name or placed.mesh.name
                names.append(f"{owner} · {name}" if unnamed and owner else name)
            groups.setdefault(key, []).append((placed.node, index))
    distinct = Labels("morph", names)
    return {distinct[number]: channels for number, channels in enumerate(groups.values())}


def match_nodes(source: RenderModel, model: RenderModel) -> dict[int, int]:
    """For nodes of `source`, the node of `model` of that name, whatever the case, namespace or rig-wide prefix."""
    theirs, ours = _keyed(source), _keyed(model)
    pairings = ({node: own[key] for key, node in lent.items() if key in own} for lent, own in product(theirs, ours))
    return max(pairings, key=len)


def _keyed(model: RenderModel) -> list[dict[str, int]]:
    """The nodes by name, once for each prefix that might be dropped. Of equal names, a bone wins."""
    bones = model.bones.tolist()
    names = {
        node: re.split(r"[:|]", composed(model.nodes[node].name))[-1].casefold()
        for node in (*bones, *range(len(model.nodes)))
    }
    return [
        {name.removeprefix(prefix): node for node, name in reversed(names.items()) if name}
        for prefix in _common_prefixes(names[bone] for bone in bones)
    ]


def _common_prefixes(names: Iterable[str]) -> list[str]:
    """Shortest first, from the empty one."""
    listed = list(names)
    counts = Counter(name[:length] for name in listed for length in range(1, min(len(name), _LONGEST_PREFIX)))
    return ["", *(prefix for prefix, count in counts.items() if count >= max(2, _MOST * len(listed)))]
