"""Finding a pack's root folder, and finding and reading the files that its definitions name."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from viewer.formats.contract import Request
from viewer.formats.doomsday.md2 import Md2, parse
from viewer.formats.doomsday.skins import Skins
from viewer.model import Image, ModelError, Report
from viewer.resources.locations import Folder, Resource, folders_above
from viewer.resources.resolver import Resolver
from viewer.words import without_root

STATES_FILE = "Objects.ded"
_GAMES = ("jDoom", "jHeretic", "jHexen")
_MODEL_EXTENSIONS = (".dmd", ".md2")
_DEEPEST = 6  # folders from a file up to Defs, as in Defs/jDoom/Auto/Monsters
_UNMARKED = 3  # as from Models/Items/Key to the game's folder
_PACK_FOLDERS = ("data", "defs", "models")


class ModelFile(NamedTuple):
    name: str
    folder: str  # from one of the places searched
    model: Md2


class PackFiles:
    """Searches as the engine does, taking each place, and each folder above the DED, for the pack's root."""

    def __init__(self, request: Request, model_paths: Sequence[str]) -> None:
        self._report = request.builder.report
        resource, places = request.resource, request.resolver.places
        self._named = request.resolver  # messages leave out the folders that are only guessed at
        self._resolver = _pack_resolver(resource, request.resolver, self._report)
        self._pictures = Skins(self._resolver)
        roots = [f"{place.location}/" for place in places if place.holds(resource) and not resource.path]
        member = resource.location.removeprefix(min(roots, key=len)) if roots else ""
        self._own_folders = [".", *map(str, PurePosixPath(member).parents[:-1])]
        self._model_folders = [*model_paths, *(f"Data/{game}/Models" for game in _GAMES), "Models", *self._own_folders]
        self._files: dict[str, ModelFile | None] = {}
        self._images: dict[str, Image] = {}
        self._skins: dict[ModelFile, list[Image]] = {}

    def states_file(self, game: str) -> Resource | None:
        """The game's own definitions, if they are within reach."""
        folders = [*self._own_folders, "Defs", *([f"Defs/{game}", game] if game else [])]
        found = self._find(folders, [STATES_FILE])
        return found[0] if found else None

    def has_model(self, name: str) -> bool:
        return self._find_model(name) is not None

    def model(self, name: str, asked_by: str) -> ModelFile | None:
        """None, with a finding, if it is missing or unreadable."""
        if name.casefold() not in self._files:
            self._files[name.casefold()] = self._read(name, asked_by)
        return self._files[name.casefold()]

    def skins(self, file: ModelFile) -> list[Image]:
        """Those that the file lists."""
        if file not in self._skins:
            images = self._pictures.listed(file.model.skins, file.name, file.folder)
            self._skins[file] = [self._images.setdefault(image.origin or image.name, image) for image in images]
        return self._skins[file]

    def image(self, name: str, file: ModelFile, asked_by: str) -> Image:
        path = _without_scheme(name)
        listed = self._find(self._model_folders, _spellings(path, (".png", ".tga", ".jpg", ".pcx")))
        image = self._pictures.find(path, listed[1] if listed else file.folder)
        if image is None:
            self._named.miss("texture-missing", path, asked_by)
            image = Image(without_root(path), None, sought=self._named.sought)
        return self._images.setdefault(image.origin or image.name, image)

    def _read(self, name: str, asked_by: str) -> ModelFile | None:
        found = self._find_model(name)
        if found is None:
            message = (
                f"{without_root(_without_scheme(name))!r} was not found; name the pack's Models folder with --search"
            )
            self._report.add("submodel-missing", asked_by, message)
            return None
        resource, folder = found
        try:
            return ModelFile(resource.name, folder, parse(resource.read()))
        except ModelError as error:
            self._report.add("submodel-unreadable", resource.where, str(error))
            return None

    def _find_model(self, name: str) -> tuple[Resource, str] | None:
        """By its whole path, then by ever shorter endings of it."""
        parts = _without_scheme(name).split("/")[-16:]
        tails = (_spellings("/".join(parts[first:]), _MODEL_EXTENSIONS) for first in range(len(parts)))
        return next(filter(None, (self._find(self._model_folders, tail) for tail in tails)), None)

    def _find(self, folders: Sequence[str], names: Sequence[str]) -> tuple[Resource, str] | None:
        """A file, and its folder as a path from the place that has it."""
        for place in self._resolver.places:
            for folder in folders:
                for name in names:
                    parts = [part for part in f"{folder}/{name}".split("/") if part not in ("", ".", "..")]
                    if parts and (resource := self._resolver.first_allowed([place.any_case(parts)])):
                        return resource, "/".join(parts[:-1])
        return None


def game_of(paths: Sequence[str]) -> str:
    """The game that the first telling one of these paths names, or nothing."""
    return next((game for path in paths for game in _GAMES if game.lower() in path.lower()), "")


def _without_scheme(name: str) -> str:
    return re.sub(r"^\w+:", "", name)


def _spellings(path: str, extensions: Sequence[str]) -> list[str]:
    stem = path.removesuffix(PurePosixPath(path).suffix)
    return list(dict.fromkeys([path, *(stem + extension for extension in extensions)]))


def pack_root(file: Resource) -> list[Folder]:
    """The folder that holds the file's Defs folder, if there is one."""
    above = folders_above(file.path) if file.path else []
    depth = _defs_depth(above)
    return [] if depth is None else [Folder(above[min(depth + 1, len(above) - 1)])]


def _pack_resolver(file: Resource, resolver: Resolver, report: Report) -> Resolver:
    """Also looks in the folders above: up to the pack's root if a Defs folder tells where that is, else in a few.

    Those few may be anything, such as a folder of downloads, so only what a pack keeps in them may be read.
    """
    above = folders_above(file.path) if file.path else []
    depth = _defs_depth(above)
    guessed = above[1 : _UNMARKED + 1 if depth is None else depth + 2]
    wider = resolver.guessing([Folder(path) for path in guessed], report)
    for folder in above[: len(guessed)]:
        wider.allow_beside(folder, _PACK_FOLDERS)
    return wider


def _defs_depth(folders: list[Path]) -> int | None:
    return next((depth for depth, path in enumerate(folders[:_DEEPEST]) if path.name.lower() == "defs"), None)
