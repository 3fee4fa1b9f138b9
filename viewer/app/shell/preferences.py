"""Which parts of the state last from one run to the next."""

from pathlib import Path

from viewer.app.state.display import BACKGROUND_NAMES, EXPOSURE_RANGE, LIGHT_TURN_RANGE
from viewer.app.state.state import MAX_RECENT, State
from viewer.app.tools.mixing.state import FADE_RANGE
from viewer.app.tools.motion.state import MOST_ONION_SKINS
from viewer.gpu.look import MODES
from viewer.settings import Check, Settings


def _flag(value: object) -> bool:
    return isinstance(value, bool)


def _number(low: float, high: float) -> Check:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _one_of(names: tuple[str, ...]) -> Check:
    return lambda value: value in names


_LENGTH = _number(1, 100_000)

# A section of the file has the name of a part of the state, and a key that of a field.
_KEPT: dict[str, dict[str, Check]] = {
    "window": dict.fromkeys(("width", "height"), _LENGTH),
    "panels": dict.fromkeys(("left", "right", "clips", "entries"), _LENGTH),
    "mix": {"cross_fade": _flag, "fade_seconds": _number(*FADE_RANGE)},
    "motion": {
        **dict.fromkeys(("trails", "onion_skins", "root_path"), _flag),
        "onion_count": lambda value: type(value) is int and 1 <= value <= MOST_ONION_SKINS,
    },
    "graph": {"quaternion": _flag, "height": _LENGTH},
    "posing": dict.fromkeys(("names", "axes"), _flag),
    "display": {
        **dict.fromkeys(("bones", "grid", "shadow", "orthographic", "side_columns", "scene_lights"), _flag),
        "sway": _flag,
        "auto_reload": _flag,
        "mode": _one_of(MODES),
        "background": _one_of(BACKGROUND_NAMES),
        "exposure": _number(*EXPOSURE_RANGE),
        "light_turn": _number(*LIGHT_TURN_RANGE),
    },
}
_LISTS = {"recent": MAX_RECENT, "search_paths": None}  # of paths, each with the most that it holds


class Preferences:
    """Fills a state from the settings. Only what then changes is saved, so two windows do not undo each other."""

    def __init__(self, settings: Settings, state: State) -> None:
        self._settings, self._state = settings, state
        for section, checks in _KEPT.items():
            part = getattr(state, section)
            for key, valid in checks.items():
                setattr(part, key, settings.get(section, key, getattr(part, key), valid))
        state.recent = settings.paths("recent")[:MAX_RECENT]
        state.search_paths = tuple(settings.paths("search_paths"))
        self._saved, self._saved_lists = self._values(), self._lists()
        self._told: str | None = None

    def save(self) -> None:
        values, lists = self._values(), self._lists()
        if (values, lists) != (self._saved, self._saved_lists):
            for place, value in values.items():
                if value != self._saved[place]:
                    self._settings.set(*place, value)
            for key, paths in lists.items():
                if paths != self._saved_lists[key]:
                    self._settings.change_paths(key, self._saved_lists[key], paths, _LISTS[key])
            self._settings.save()
            self._saved, self._saved_lists = values, lists

    def take_notice(self) -> str | None:
        """What the user has not yet been told about the file."""
        notice = self._settings.notice
        if notice == self._told:
            return None
        self._told = notice
        return notice

    def _values(self) -> dict[tuple[str, str], object]:
        state = self._state
        return {(section, key): getattr(getattr(state, section), key) for section in _KEPT for key in _KEPT[section]}

    def _lists(self) -> dict[str, tuple[Path, ...]]:
        return {key: tuple(getattr(self._state, key)) for key in _LISTS}
