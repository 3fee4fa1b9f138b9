"""Changes to the data that a model carries for its exports: licence, extras, extensions and extra attributes."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from viewer.analysis.diff.attachments import paired_records
from viewer.analysis.diff.clips import ClipPair
from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change, listed
from viewer.model import RenderModel
from viewer.model.carried import UNUSED_COLORS


def carried_changes(pairing: Pairing, clips: list[ClipPair]) -> Iterator[Change]:
    """What a record that only one model has carries is left out: the record has its own change."""
    a, b = pairing.a, pairing.b
    if not (a.carried.attachments or b.carried.attachments):
        return
    in_a = _counterparts(pairing, clips)
    kept = {(table, row) for (table, _), row in in_a.items()}
    olds = a.carried.comparable(lambda table, row: row if (table, row) in kept else _name(a, table, row))
    news = b.carried.comparable(lambda table, row: in_a.get((table, row), _name(b, table, row)))
    paths: defaultdict[Hashable, list[str]] = defaultdict(list)
    for key in olds | news:
        owner, path = key
        if path[-2:] == ("attributes", UNUSED_COLORS):  # colours that tint nothing are not compared
            continue
        if (owner in kept or not isinstance(owner, tuple)) and (olds.get(key), key in olds) != (
            news.get(key),
            key in news,
        ):
            verb = "added" if key not in olds else "removed" if key not in news else "changed"
            paths[owner].append(f"{'.'.join(map(str, path))} {verb}")
    for owner, details in paths.items():
        yield Change("data-changed", _name(a, *owner) if isinstance(owner, tuple) else a.name, listed(details))


def _counterparts(pairing: Pairing, clips: list[ClipPair]) -> dict[tuple[str, int], int]:
    """A's index for each of B's records, by glTF's name for its table."""
    in_a = {("nodes", new.index): old.index for old, new in pairing.nodes.items()}
    in_a |= {(f"{kind}s", new): old for kind, old, new in paired_records(pairing)}
    in_a |= {("animations", new.index): old.index for old, new in clips if old and new}
    for _, first, second in pairing.holders["mesh"]:
        for table, before, after in (("meshes", first.mesh, second.mesh), ("skins", first.skin, second.skin)):
            if before and after:
                in_a.setdefault((table, after.index), before.index)
    return in_a


def _name(model: RenderModel, table: str, row: Any) -> str:
    return str(getattr(model, "clips" if table == "animations" else table)[row].name)
