"""The kinds and display names of the blueprints among an archive's entries."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from viewer.formats.nwn.blueprint_files import NAME_LABELS, read_blueprint
from viewer.loading.sources import contained_blueprints
from viewer.model import ModelError
from viewer.resources.archives.gff import LocalizedText
from viewer.resources.archives.neverwinter import TalkTables, blueprint_kind
from viewer.resources.locations import Resource
from viewer.resources.text import text_encoding

_COLOUR_TOKEN = re.compile(r"<c...>|</c>", re.DOTALL)  # the three characters are red, green and blue
_LONGEST = 200  # characters


class Title(NamedTuple):
    kind: str  # creature, item, placeable or door
    name: str  # as the game shows it; may be empty


def entry_titles(path: Path, search_paths: Sequence[Path] = (), encoding: str | None = None) -> dict[str, Title]:
    """By entry, for blueprints only. One that cannot be read has no name, and gives its error when it is opened."""
    with text_encoding(encoding):
        if not (blueprints := contained_blueprints(path, search_paths)):
            return {}
        talk = TalkTables(path, search_paths)
        return {entry: Title(blueprint_kind(entry), _display_name(file, talk)) for entry, file in blueprints.items()}


def _display_name(file: Resource | None, talk: TalkTables) -> str:
    with suppress(ModelError):
        if file:
            fields = read_blueprint(file.read(), only=NAME_LABELS).root
            names = (talk.text(name) for label in NAME_LABELS if isinstance(name := fields.get(label), LocalizedText))
            return " ".join(_COLOUR_TOKEN.sub("", " ".join(names)).split())[:_LONGEST]
    return ""
