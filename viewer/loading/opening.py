"""Opening a model file of any format."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from viewer.formats.contract import EntryLister, Loader, Request
from viewer.loading.encodings import report_assumed
from viewer.loading.registry import FORMATS, Format, identify
from viewer.loading.sources import Source, contained_models, is_bare_name, locate, no_file
from viewer.model import ModelBuilder, ModelError, RenderModel, Report
from viewer.model.errors import NO_MEMORY, unknown_name
from viewer.resources.dependencies import files_read
from viewer.resources.locations import Folder, Resource, file_at, split_member
from viewer.resources.naming import Typed, shown
from viewer.resources.resolver import Resolver
from viewer.resources.text import assumed_texts, text_encoding

if TYPE_CHECKING:
    from viewer.animation.retarget.bone_map import BoneMap
    from viewer.formats.doomsday.ded.records import Definitions

PathName: TypeAlias = str | os.PathLike[str]


def load(
    path: PathName,
    *,
    entry: str | int | None = None,
    search_paths: Iterable[PathName] = (),
    allowed_folders: Iterable[PathName] = (),
    clips_from: Iterable[PathName] = (),
    bone_map: "BoneMap | PathName | None" = None,
    own_translations: bool = False,
    parts: Iterable[PathName] = (),
    dress: bool = False,
    encoding: str | None = None,
) -> RenderModel:
    """Read a model, or raise `ModelError`.

    `path` is a file, an archive, a game's folder, a model's bare name in its game, or an asset name
    such as `Content/tank`. `entry` is one of `entries(path)` or its number.
    `search_paths` are folders, archives and installs to look in, after the
    model's own, for textures and other companion files. A model reads nothing outside those places, except what it
    names in `allowed_folders`, which are not searched. `parts` are models for its skeleton to wear, bone by name,
    or a game's own body parts; with `dress` it also wears those of other kinds that can be found, as in the window.

    `clips_from` are files or folders whose clips are added, and retargeted on first use where they must be.
    A file in an archive is named through it: `moves.zip/walk.bvh`.
    `bone_map`, a `BoneMap` or its file, corrects that. With `own_translations` the model keeps its own bone lengths
    below the top joint that moves, even under a clip that is copied.

    `encoding`, such as "gbk", is for text that does not state its own. An unknown one raises `ValueError`.
    """
    searched, allowed, lenders, worn = map(unique_paths, (search_paths, allowed_folders, clips_from, parts))
    with Typed.among([Path(path), searched, allowed, lenders, worn]).naming():
        with files_read() as used:
            model, file = _read(path, searched, allowed, encoding, entry=entry, worn=worn, dress=dress)
        if not lenders and bone_map is None:
            return model

        from viewer.animation.retarget.bone_map import BoneMap
        from viewer.loading.external_clips import borrow_clips

        def read(lender: Path, listing: bool) -> RenderModel:
            with Typed.among([lender, searched, allowed, lenders]).naming():
                holder, member = split_member(lender)
                return _read(holder, searched, [*allowed, *lenders], encoding, entry=member, listing=listing)[0]

        bone_map = BoneMap.read(bone_map) if isinstance(bone_map, str | os.PathLike) else bone_map
        return borrow_clips(
            model, lenders, read, bone_map=bone_map, own_translations=own_translations, itself=file, used=used
        )


def _read(
    path: PathName,
    searched: list[Path],
    allowed: list[Path],
    encoding: str | None,
    *,
    entry: str | int | None = None,
    worn: Sequence[Path] = (),
    dress: bool = False,
    listing: bool = False,
) -> tuple[RenderModel, Path | None]:
    """The model, and its file unless that lies in an archive."""
    with blaming(path), _guarding_limits(), text_encoding(encoding):
        builder = ModelBuilder()
        source = locate(Path(path), entry, searched, builder.report, entries_in)
        inner = source.inner if source.entries or entry is None else entry
        native = [part for part in worn if _is_games_own(part, source)]
        loader, request = _request(source, inner, native, builder)
        request.resolver.allow(allowed)
        with blaming(path if source.resource.path == Path(path) else source.resource.where):
            if inner is not None and not isinstance(loader, EntryLister):
                raise ModelError(unknown_name("entry", inner, []))
            with assumed_texts() as assumed:
                loader.load(replace(request, dress=dress, listing=listing))
            if source.entries:
                builder.entries, builder.entry, builder.entry_kind = source.entries, source.entry, "model"
            model = builder.build()
        report_assumed(model, assumed)
        if encoding:  # clips that wait for their first use would read their bones' names without it
            _ = [clip.tracks for clip in model.clips]
        if others := [part for part in worn if part not in native]:
            model = _wearing(
                model, others, partial(load, search_paths=searched, allowed_folders=allowed, encoding=encoding)
            )
    request.resolver.report = model.report  # some pictures are sought only when an export wants them
    return model, source.resource.path


def entries(path: PathName, *, search_paths: Iterable[PathName] = (), encoding: str | None = None) -> list[str]:
    """What `load` can pick with `entry`: the models of an archive or install, or the scenes of a glTF file."""
    searched = unique_paths(search_paths)
    with Typed.among([Path(path), searched]).naming(), blaming(path), _guarding_limits(), text_encoding(encoding):
        if (models := contained_models(Path(path), searched, entries_in)) is not None:
            return models
        return entries_in(locate(Path(path), None, searched, Report()))


def is_native_part(model: RenderModel, path: PathName) -> bool:
    """Whether the model's own format puts this file on it, as Neverwinter Nights does a player's. It is not read."""
    parts = next((row.body_parts() for row in FORMATS if row.name == model.format), None)
    return parts is not None and parts.takes_part(model, Path(path).name)


def load_definitions(path: Path, entry: str | None, search_paths: Sequence[Path], report: Report) -> "Definitions":
    """The definitions of a DED file, a pack or one `entry` of a pack, without their models. Raises `ModelError`."""
    from viewer.formats.doomsday import ded

    with blaming(path):
        if entry is None and (members := contained_models(path, search_paths, None)) is not None:
            names = ded.top_files(members)
            return ded.pack_definitions(names, locate(path, names[0], search_paths, report).places, report)
        source = locate(path, entry, search_paths, report, entries_in)
        return ded.file_definitions(source.resource, source.places, report, lambda file: identify(file).name == "DED")


def entries_in(source: Source) -> list[str]:
    loader, request = _request(source, None, (), ModelBuilder())
    return loader.entries(request) if isinstance(loader, EntryLister) else []


@contextmanager
def blaming(path: PathName) -> Iterator[None]:
    """Name the model in errors that do not name a file yet."""
    try:
        yield
    except ModelError as error:
        error.file = error.file or shown(path)
        raise


@contextmanager
def _guarding_limits() -> Iterator[None]:
    """A file's numbers may overflow, which the builder reports, or ask for more memory or stack than there is."""
    try:
        with np.errstate(all="ignore"):
            yield
    except MemoryError as error:
        raise ModelError(NO_MEMORY) from error
    except RecursionError as error:
        raise ModelError("nests more deeply than can be read; export it again") from error


def unique_paths(names: Iterable[PathName]) -> list[Path]:
    return [Path(names)] if isinstance(names, str | os.PathLike) else list(dict.fromkeys(map(Path, names)))


def _request(
    source: Source, entry: str | int | None, parts: Sequence[Path], builder: ModelBuilder
) -> tuple[Loader, Request]:
    resource = source.resource
    kind = identify(resource)
    builder.name, builder.format = Path(resource.name).stem, kind.name
    beside_parts = [Folder(part.parent) for part in parts if file_at(part)]
    defaults = kind.default_places(builder.report) if kind.default_places else []
    resolver = Resolver([*source.places, *beside_parts, *defaults], builder.report, resource.name)
    builder.report.note_resource(resource.name, resource.where, "")
    if resource.path:
        for folder in (resource.path.parent, Path(os.path.realpath(resource.path)).parent):
            resolver.allow_beside(folder)
    worn = tuple(_part(part, kind, resolver) for part in parts)
    for part in worn:
        builder.report.note_resource(part.name, part.where, resource.name)
    request = Request(resource, kind.data_of(resource), entry, resolver, builder, worn, read_alone=_read_alone)
    return kind.loader_for(request), request


def _read_alone(request: Request, resource: Resource) -> RenderModel:
    """A file as its own format reads it, with a report of its own."""
    builder = ModelBuilder()
    resolver = request.resolver.guessing([Folder(resource.path.parent)] if resource.path else [], builder.report)
    kind = identify(resource)
    data = request.data if resource == request.resource else kind.data_of(resource)
    kind.loader().load(replace(request, resource=resource, data=data, entry=None, resolver=resolver, builder=builder))
    request.builder.report.include_resources(builder.report.resources)
    return builder.build()


def _is_games_own(part: Path, source: Source) -> bool:
    """Whether the model's format puts the part on. Only its game knows a name that is no file."""
    if not (kind := identify(source.resource)).parts:
        return False
    with blaming(part):
        return (resource := file_at(part)) is None or identify(resource).package == kind.package


def _part(path: Path, kind: Format, resolver: Resolver) -> Resource:
    with blaming(path):
        resource = file_at(path) or (resolver.find(path.stem, kind.extensions) if is_bare_name(path) else None)
        if resource is None:
            raise no_file(path)
        if (its_kind := identify(resource)).package != kind.package:
            raise ModelError(f"a {its_kind.name} file cannot be a part of a {kind.name} model; open it by itself")
        return resource


def _wearing(model: RenderModel, parts: Sequence[Path], read: Callable[[Path], RenderModel]) -> RenderModel:
    from viewer.animation.assembly.joining import Member, assemble

    return assemble([Member(model), *(Member(read(part), parent=0, worn=True) for part in parts)])
