"""Telling which nodes of two models are the same bone."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import product

from viewer.model import RenderModel
from viewer.words import composed

_MOST = 0.8  # of a rig's bones must start with a prefix for it to be ignored
_LONGEST_PREFIX = 32


def match_nodes(donor: RenderModel, model: RenderModel) -> dict[int, int]:
    """For nodes of `donor`, the node of `model` of that name, whatever the case, namespace or rig-wide prefix."""
    theirs, ours = _keyed(donor), _keyed(model)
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
