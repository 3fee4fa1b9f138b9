"""Resolving what the user named to a file: a path, a model in an archive, or a name in its game."""

import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from viewer.loading.browsing import models_in
from viewer.loading.registry import EXTENSIONS, FORMATS, name_lookups
from viewer.model import ModelError, Report
from viewer.model.errors import unknown_name
from viewer.model.lean_dataclass import dataclass
from viewer.resources.archives import packs
from viewer.resources.archives.archive import Archive
from viewer.resources.archives.kinds import Container, container_at, search_places
from viewer.resources.archives.neverwinter import BLUEPRINTS, blueprint_kind
from viewer.resources.listings import Listing
from viewer.resources.locations import Folder, Location, Resource, file_at, fold, unreadable
from viewer.resources.naming import shown
from viewer.resources.resolver import Resolver
from viewer.resources.shared_reads import read_once, sharing_reads

# The formats whose models go by a bare name, as they do in their game.
_NAMED = tuple(dict.fromkeys(extension for row in FORMATS if row.default_places for extension in row.extensions))
# A creature and an item may share a name, so a blueprint's entry keeps its extension.
_BLUEPRINTS = tuple(filter(blueprint_kind, _NAMED))
_MODELS = tuple(extension for extension in _NAMED if extension not in _BLUEPRINTS)
_KINDS = ("", *BLUEPRINTS.values())  # in the order of the entries


class EntryNeeded(ModelError):
    """An archive or install holds several models, and none was picked. `entries` are their names."""

    def __init__(self, entries: Sequence[str]) -> None:
        super().__init__(f"holds {len(entries):,} models; pick one as the entry")
        self.entries = list(entries)


@dataclass(frozen=True)
class Source:
    resource: Resource
    places: list[Location]  # its own, then the search paths
    entries: tuple[str, ...] = ()  # the models of its archive
    entry: str | None = None
    inner: str | None = None  # what the entry picks inside `resource`, if it is an actor or an entity


Lister = Callable[[Source], list[str]]  # gives the entries inside one file


def is_container(path: Path) -> bool:
    """Whether `path` is an archive or a game's folder, whose models are its entries."""
    try:
        return _container(path) is not None
    except ModelError:
        return False


def is_bare_name(path: Path) -> bool:
    """Whether `path` could be a model's name in its game, such as `c_aribeth` or `guard.utc`."""
    return str(path) == path.name and (not path.suffix or path.name.lower().endswith(_NAMED))


def can_find(path: Path, search_paths: Sequence[Path]) -> bool:
    """Whether a path or a name leads to one file. The file is not read."""
    try:
        locate(path, None, search_paths, Report())
    except ModelError:
        return False
    return True


def contained_models(path: Path, search_paths: Sequence[Path], lister: Lister | None) -> list[str] | None:
    """None if `path` is no container."""
    container = _container(path)
    if container is None:
        return None
    places = container.places(path, None, search_paths)
    return list(_contents(places, places + search_places(search_paths, Report()), lister).entries)


def contained_blueprints(path: Path, search_paths: Sequence[Path]) -> dict[str, Resource | None]:
    """The file of each entry that is a blueprint, or None where it cannot be reached."""
    container = _container(path)
    places = container.places(path, Report(), search_paths) if container else []
    return {
        name: next(filter(None, (place.any_case(name.split("/")) for place in places)), None)
        for name in filter(blueprint_kind, _models(name for place in places for name in place.names()).values())
    }


def locate(
    path: Path, entry: str | int | None, search_paths: Sequence[Path], report: Report, lister: Lister | None = None
) -> Source:
    searched = search_places(search_paths, report)
    if container := _container(path):
        # Damage to what was opened is an error here, and a warning in the places kept for its companions.
        strict = container.places(path, None, search_paths)
        places = container.places(path, report, search_paths) + searched
        contents = _contents(strict, places, lister)
        name = entry if isinstance(entry, str) and entry in contents.members else _pick(contents.entries, entry)
        member, inner = contents.members[name]
        return replace(_member(member, strict, places), entries=contents.entries, entry=name, inner=inner)
    if resource := file_at(path):
        return _loose(resource, path, searched)
    if is_bare_name(path) and (source := _by_name(path, searched, report)):
        return source
    for lookup in name_lookups():
        if found := lookup.find_named(path, search_paths, searched):
            if found.entry is None and found.resource.path:
                return _loose(found.resource, found.resource.path, searched)
            return Source(found.resource, searched, inner=found.entry)
    if is_bare_name(path) and not path.is_dir() and (advice := _advice(path, searched, report)):
        raise ModelError("; ".join(["there is no such file", *advice]))
    raise no_file(path)


def _loose(resource: Resource, path: Path, searched: list[Location]) -> Source:
    # The companions of a link may lie beside it or beside its target.
    own = [path.parent, path.resolve().parent] if path.is_symlink() else [path.parent]
    return Source(resource, [*map(Folder, own), *searched])


def _container(path: Path) -> Container | None:
    container = container_at(path)
    # A folder of loose models stays one, whatever lies below it.
    return None if container and not container.extensions and models_in(path) else container


def _models(names: Iterable[str]) -> dict[str, str]:
    """The file name of each model, under its name as an entry, in order. Blueprints come last, by kind."""
    files = sorted({name for name in map(fold, names) if name.endswith(EXTENSIONS)})
    files.sort(key=lambda name: _KINDS.index(blueprint_kind(name)))
    return {name.rpartition(".")[0] if name.endswith(_MODELS) else name: name for name in files}


class _Contents(NamedTuple):
    members: Mapping[str, tuple[str, str | None]]  # of each entry, with what it picks in that member
    entries: tuple[str, ...]
    declaring: tuple[str, ...] = ()  # the members whose actors or entities are entries too


def _files(names: Iterable[str]) -> _Contents:
    files = {name: (member, None) for name, member in _models(names).items()}
    return _Contents(files, tuple(files), tuple(filter(packs.declares_models, files)))


@lru_cache(maxsize=8)
def _archived_files(*listings: Listing) -> _Contents:
    """Kept, because a batch opens each model of an archive in turn."""
    return _files(name for listing in listings for name in listing.names)


def _contents(own: list[Location], places: list[Location], lister: Lister | None) -> _Contents:
    """Actors and entities come before files."""
    listings = [place.listing for place in own if isinstance(place, Archive)]
    only_archives = len(listings) == len(own)
    files = _archived_files(*listings) if only_archives else _files(name for one in own for name in one.names())
    if not (files.declaring and lister):
        return files
    key = lister, len(own), *(place.location for place in places)
    return read_once(key, partial(_with_declared, files, own, places, lister))


@sharing_reads()  # each definition file consults all the others
def _with_declared(files: _Contents, own: list[Location], places: list[Location], lister: Lister) -> _Contents:
    declared: dict[str, tuple[str, str | None]] = {}
    for member in files.declaring:
        # A member that cannot be listed stays an entry, and gives its error when it is opened.
        with suppress(ModelError):
            for inner in lister(_member(member, own, places)):
                declared.setdefault(inner, (member, inner))
    members = {**declared, **files.members}
    return _Contents(members, tuple(members))


def _member(member: str, own: list[Location], places: list[Location]) -> Source:
    for place in own:
        if found := place.any_case(member.split("/")):
            return Source(found, packs.member_places(place, member) + places)
    raise ModelError(f"{member} is not a file; pick another entry")


def _pick(entries: Sequence[str], entry: str | int | None) -> str:
    if not entries:
        raise ModelError("holds no models; to take textures from it, name it with --search")
    if entry is None:
        models = [name for name in entries if not blueprint_kind(name)]
        likely = list(filter(packs.loads_by_itself, entries)) or models or entries
        if len(likely) > 1:
            raise EntryNeeded(entries)
        return likely[0]
    name = fold(str(entry)).replace("\\", "/")
    if isinstance(entry, str):
        spellings = {fold(known): known for known in entries}
        for spelling in (name, *(name.removesuffix(extension) for extension in _MODELS), f"{name}.json"):
            if spelling in spellings:
                return spellings[spelling]
    if name in map(str, range(len(entries))):
        return entries[int(name)]
    if blueprints := [name + extension for extension in _BLUEPRINTS if name + extension in entries]:
        return blueprints[0]
    raise ModelError(unknown_name("model", entry, entries))


def _by_name(path: Path, searched: list[Location], report: Report) -> Source | None:
    """Looks in the working folder, the search paths and the games' own folders."""
    here = Folder(Path())
    stem, groups = _meanings(path)
    for extensions in groups:
        if resource := Resolver([here], report).find(stem, extensions):
            return Source(resource, [here, *searched])
        if resource := Resolver([*searched, *_game_places(report)], report).find(stem, extensions):
            return Source(resource, searched)
    return None


def _meanings(path: Path) -> tuple[str, list[tuple[str, ...]]]:
    """A bare name's stem, and the extensions to seek. With none given, a model anywhere comes before a blueprint."""
    given = next((extension for extension in _NAMED if path.name.lower().endswith(extension)), None)
    if given is None:
        return path.name, [_MODELS, _BLUEPRINTS]
    return path.name[: -len(given)], [tuple(extension for extension in _NAMED if extension.startswith(given))]


def _game_places(report: Report) -> list[Location]:
    return [place for row in FORMATS if row.default_places for place in row.default_places(report)]


def _advice(path: Path, searched: list[Location], report: Report) -> list[str]:
    """What to say of a bare name that led nowhere."""
    resolver = Resolver([Folder(Path()), *searched, *_game_places(Report())], report)
    stem, groups = _meanings(path)
    known = [name for extension in groups[0] for name in resolver.names("", extension)]
    advice = [unknown_name(blueprint_kind(path.name) or "model", stem, known)] if known else []
    advice += [f"{finding.where}: {finding.message}" for finding in report.findings]
    if not advice and not path.suffix:
        return ["check the path, or for a game's model name the install with --search or NWN_ROOT"]
    if not advice and blueprint_kind(path.name):
        return ["check the path, or name the module or hak that holds it with --module or --search"]
    return advice


def no_file(path: Path) -> ModelError:
    """Why `path` is not a file that can be read."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return ModelError("there is no such file; check the path")
    except OSError as error:
        return unreadable(shown(path), error)
    if stat.S_ISDIR(mode):
        return ModelError("this is a folder; name a model file inside it")
    return ModelError("this is a pipe or a device; save the model to a file first")
