"""What can be found: every row of the menus, the performer's clips and the subject's bones."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from viewer.app.shell import menus
from viewer.app.shell.commands import MENUS, Command, issue
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.quick_find.matching import Name, Rank, menu_name, rank, words_of
from viewer.app.ui.wording import name_or_number

MOST_LISTED = 250


class Result(NamedTuple):
    name: str  # what it is marked as, in its menu or its list
    label: str
    kind: str  # "Bone", "Clip", or the way to it through the menus
    act: Callable[[], object] | menus.Slider  # a slider has to be shown
    key: str = ""
    enabled: bool = True
    checked: bool = False


class _Index:
    """A model's bones or clips. They may be many, so they are ranked once for each query."""

    def __init__(self, kind: str, names: Iterable[tuple[int, str]]) -> None:
        self.labels = {index: name_or_number(name, kind, index) for index, name in names}
        self._names = {index: Name.of(label, kind) for index, label in self.labels.items()}
        self.best = lru_cache(maxsize=1)(self._best)

    def _best(self, words: tuple[str, ...]) -> tuple[list[tuple[Rank, int, int]], int]:
        """The ranks, lengths and indices of those to list, and how many match."""
        found = [
            (ranked, len(name.text) if words else 0, index)
            for index, name in self._names.items()
            if (ranked := rank(name, words)) is not None
        ]
        return heapq.nsmallest(MOST_LISTED, found), len(found)


_bones = per_document(lambda model: _Index("bone", ((bone, model.nodes[bone].name) for bone in model.bones.tolist())))
_clips = per_document(lambda model: _Index("clip", ((clip.index, clip.name) for clip in model.clips)))


def find(state: State, query: str) -> tuple[list[Result], int]:
    """The best matches first, and how many there are in all. Of equals, what is enabled and then what is short."""
    words, found = words_of(query), []
    for menu in MENUS:
        for result in _in_menu(state, menus.rows_of(state, menu), menu):
            if (ranked := rank(menu_name(result.label, f"{result.kind} {result.key}"), words)) is not None:
                found.append((ranked, not result.enabled, len(result.label) if words else 0, result))
    count = len(found)
    for kind, document, index_of, act, current in (
        ("Clip", state.performer, _clips, _play, state.playback.clip),
        ("Bone", state.document, _bones, _select, state.selection.node),
    ):
        if document is not None:
            names = index_of(document)
            best, matches = names.best(words)
            count += matches
            for ranked, length, index in best:
                name, label = f"{kind.lower()}:{index}", names.labels[index]
                result = Result(name, label, kind, partial(act, state, index), checked=index == current)
                found.append((ranked, False, length, result))
    found.sort(key=lambda match: match[:3])
    return [match[3] for match in found[:MOST_LISTED]], count


def _in_menu(state: State, rows: Iterable[menus.Row], path: str, *, enabled: bool = True) -> Iterator[Result]:
    for row in rows:
        match row:
            case Command():
                checked, act = row.is_checked(state), partial(issue, state, row.name)
                yield Result(f"item:{row.name}", row.label, path, act, row.shortcut, row.enabled(state), checked)
            case menus.Item():
                yield Result(row.name, row.label, path, row.act, enabled=enabled, checked=enabled and row.checked)
            case menus.Slider():
                yield Result(f"slider:{row.attribute}", row.label, path, row)
            case menus.Submenu():
                yield from _in_menu(state, row.rows(), f"{path} › {row.label}", enabled=enabled and row.enabled)
            case menus.Choice():
                yield from _in_menu(state, map(row.item, (None, *range(len(row.rows)))), path)


def _play(state: State, clip: int) -> None:
    state.choose_clip(clip)
    state.playback.playing = True


def _select(state: State, bone: int) -> None:
    """As a click in the tree does: a tool that waits for a bone keeps its tab."""
    if state.on_select is None:
        state.display.tab = "inspect"
    state.select(bone)
