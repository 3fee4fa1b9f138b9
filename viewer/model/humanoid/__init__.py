"""Which of a model's nodes are the bones of a human body."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from viewer.model.humanoid.bones import BONES, PARENTS, REQUIRED, mirrored
from viewer.model.lean_dataclass import dataclass

if TYPE_CHECKING:
    from viewer.model.render_model import RenderModel

__all__ = ["BONES", "PARENTS", "REQUIRED", "Humanoid", "find_humanoid", "mirrored"]


@dataclass(frozen=True)
class Humanoid:
    bones: dict[str, int]  # node indices in the order of `BONES`, with all of `REQUIRED`
    doubtful: frozenset[str] = frozenset()  # the bones for which another node fits nearly as well


_found: "WeakKeyDictionary[RenderModel, Humanoid | None]" = WeakKeyDictionary()


def find_humanoid(model: "RenderModel") -> Humanoid | None:
    """From the file's own table, else from the shape of the skeleton. The result is cached."""
    if model not in _found:
        _found[model] = _find(model)
    return _found[model]


def _find(model: "RenderModel") -> Humanoid | None:
    if model.humanoid_table:
        return Humanoid(_ordered(model.humanoid_table))
    if len(model.nodes) < len(REQUIRED):
        return None
    from viewer.model.humanoid.body import match_body
    from viewer.model.humanoid.skeleton import Skeleton

    with np.errstate(all="ignore"):  # bones of no length score NaN, which fails every comparison
        found = match_body(Skeleton(model))
    return Humanoid(_ordered(found[0]), frozenset(found[1])) if found else None


def _ordered(bones: Mapping[str, int]) -> dict[str, int]:
    return {name: bones[name] for name in BONES if name in bones}
