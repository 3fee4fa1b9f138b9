"""Which parts of the state last from one run to the next."""

from pathlib import Path

from viewer.app.shell.tool import all_tools
from viewer.app.state.state import MAX_RECENT, State
from viewer.settings import Settings

_LISTS = {"recent": MAX_RECENT, "search_paths": None}  # of paths, each with the most that it holds


class Preferences:
    """Fills a state from the settings. Only what then changes is saved, so two windows do not undo each other."""

    def __init__(self, settings: Settings, state: State) -> None:
        self._settings, self._state = settings, state
        self._kept = [setting for tool in all_tools() for setting in tool.settings]
        for kept in self._kept:
            part, (section, key) = state.part(kept.part), kept.key.split(".")
            setattr(part, kept.attribute, settings.get(section, key, getattr(part, kept.attribute), kept.valid))
        state.recent = settings.paths("recent")[:MAX_RECENT]
        state.search_paths = tuple(settings.paths("search_paths"))
        self._saved, self._saved_lists = self._values(), self._lists()
        self._told: str | None = None

    def save(self) -> None:
        values, lists = self._values(), self._lists()
        if (values, lists) != (self._saved, self._saved_lists):
            for place, value in values.items():
                if value != self._saved[place]:
                    section, key = place.split(".")
                    self._settings.set(section, key, value)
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

    def _values(self) -> dict[str, object]:
        return {kept.key: getattr(self._state.part(kept.part), kept.attribute) for kept in self._kept}

    def _lists(self) -> dict[str, tuple[Path, ...]]:
        return {"recent": tuple(self._state.recent), "search_paths": self._state.search_paths}
