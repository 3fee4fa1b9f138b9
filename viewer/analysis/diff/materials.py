"""Changes to materials and variants. A material that no mesh uses has no effect."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from viewer.analysis.diff.matching import given_name, pair_by
from viewer.analysis.diff.records import Change
from viewer.analysis.diff.values import differing, effective_values, value_changes
from viewer.model import RenderModel

_Item = tuple["_Side", int]


class _Side:
    def __init__(self, model: RenderModel) -> None:
        self.names = [material.name for material in model.materials]
        self.given = [given_name(name) for name in self.names]
        self.users: dict[int, str] = {}  # the first node to use each material
        for placed in model.placements:
            for part in placed.mesh.parts:
                for material in (part.material, *part.variants.values()) if part.count else ():
                    self.users.setdefault(material, model.nodes[placed.node].name)
        self.driven: defaultdict[int, set[str]] = defaultdict(set)
        for track in (track for clip in model.clips for track in clip.tracks if track.owner == "material"):
            self.driven[track.item].add(track.name)
        metres = float(model.space.metres_per_unit or 1.0)
        self.values = [effective_values(one, metres, self.driven[row]) for row, one in enumerate(model.materials)]

    def identity(self, row: int) -> Hashable:
        return self.given[row], repr(self.values[row])


class MaterialPairs:
    """Materials pair by name; values and users tell those of one name apart, and find the renamed."""

    def __init__(self, a: RenderModel, b: RenderModel) -> None:
        self.old, self.new = _Side(a), _Side(b)

        def name(item: _Item) -> Hashable:
            return item[0].given[item[1]]

        def user(item: _Item) -> Hashable:
            return item[0].users.get(item[1])

        def look(item: _Item) -> Hashable:
            return repr(item[0].values[item[1]])

        olds, news = ([(side, row) for row in range(len(side.names))] for side in (self.old, self.new))
        pairs = pair_by(
            olds,
            news,
            lambda item: (name(item), look(item), user(item)),
            lambda item: (name(item), look(item), user(item) is None),
            lambda item: (name(item), user(item)),
            lambda item: (name(item), user(item) is None),
            name,
            lambda item: item if user(item) is None else look(item),
        )
        self.pairs = {old: new for (_, old), (_, new) in pairs.items()}
        self.variants: dict[int | None, int | None] = {None: None}  # None is the default set
        self.variants |= {row: b.variants.index(v.name) for row, v in enumerate(a.variants) if v.name in b.variants}

    def same(self, old: int, new: int) -> bool:
        """Whether a face has kept its material. Two of one name and one look are one."""
        if self.pairs.get(old) == new:
            return True
        return self.old.given[old] == self.new.given[new] and not differing(self.old.values[old], self.new.values[new])

    def changes(self) -> Iterator[Change]:
        old, new = self.old, self.new
        in_old, in_new = ({side.identity(row) for row in side.users} for side in (old, new))
        for row in sorted(old.users):
            if (other := self.pairs.get(row)) is None:
                if old.identity(row) not in in_new:
                    yield Change("material-removed", old.names[row], "")
            elif old.given[row] != new.given[other]:
                yield Change("material-renamed", old.names[row], f"now {new.names[other]}")
            elif other in new.users and (details := list(value_changes(old.values[row], new.values[other]))):
                yield Change("material-changed", old.names[row], "; ".join(details))
        for row in sorted(new.users.keys() - self.pairs.values()):
            if new.identity(row) not in in_old:
                yield Change("material-added", new.names[row], "")


def variant_changes(a: RenderModel, b: RenderModel) -> Iterator[Change]:
    yield from (Change("variant-removed", one.name, "") for one in a.variants if one.name not in b.variants)
    yield from (Change("variant-added", one.name, "") for one in b.variants if one.name not in a.variants)
