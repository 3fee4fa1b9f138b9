"""LOD groups as detail levels. A group shows one child at a time, and all groups switch together."""

from collections.abc import Sequence

from viewer.formats.fbx.document import Object
from viewer.formats.fbx.targets import Extent, Target
from viewer.model import DetailLevel

_FIRST_SWITCH = 10  # model sizes away, where the file gives no distance; each later level starts twice as far


class Levels:
    def __init__(self, targets: Sequence[Target]) -> None:
        """`targets` has parents first."""
        by_model = {target.model: target for target in targets}
        self._groups: dict[Target, list[Target]] = {}
        for group in (target for target in targets if target.model.kind == "LodGroup"):
            linked = (by_model.get(model) for model in dict.fromkeys(group.model.sources("Model")))
            if len(children := [child for child in linked if child and child.parent is group]) > 1:
                self._groups[group] = children
        self._count = count = max(map(len, self._groups.values()), default=0)

        # A group with fewer levels than another keeps showing its last.
        own = {
            child: range(level, count if child is children[-1] else level + 1)
            for children in self._groups.values()
            for level, child in enumerate(children)
        }
        self._levels: dict[Target | None, range] = {}
        for target in targets:
            if ranges := [one for one in (own.get(target), self._levels.get(target.parent)) if one is not None]:
                self._levels[target] = range(max(one.start for one in ranges), min(one.stop for one in ranges))

    def of(self, target: Target) -> Sequence[int | None]:
        """The levels that show `target`; just None if it is in no group."""
        return self._levels.get(target, [None])

    def lowered(self, extent: Extent) -> list[DetailLevel]:
        """Each starts where the last of the groups would switch to it."""
        levels, distance = [], 0.0
        for level in range(self._count):
            if level:
                groups = (group for group, children in self._groups.items() if level < len(children))
                stated = max(_distance(group, level, extent) for group in groups)
                distance = stated if stated > distance else 2 * distance or _FIRST_SWITCH * extent.size
            levels.append(DetailLevel(f"level {level}", distance))
        return levels


def _distance(group: Target, level: int, extent: Extent) -> float:
    """Beyond which `level` shows, in the scene's units; 0 if the file does not say."""
    attribute: Object = next(iter(group.model.sources("NodeAttribute")), group.model)
    threshold = attribute.properties.number(f"Thresholds|Level{level - 1}")
    if threshold > 0 and attribute.properties.flag("ThresholdsUsedAsPercentage"):
        return extent.size * 100 / threshold  # of the screen's height, in a view as high as it is deep
    return threshold if attribute.properties.flag("WorldSpace", True) else threshold * extent.unit(group)
