"""The formats that can be opened. Each is told by its content, then its extension, and imported only when met."""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple, cast

from viewer.formats.contract import BodyParts, Dialect, Loader, NameLookup, Request
from viewer.loading import recognisers as signs
from viewer.model import ModelError, Report
from viewer.resources.archives import neverwinter
from viewer.resources.locations import Location, Resource

_HEADS = (1 << 12, 1 << 18)  # bytes; the second gets past a long opening comment


class Extra(NamedTuple):
    """An optional dependency. `scripts/view` knows the extensions that need each."""

    name: str  # in pyproject.toml
    module: str  # one that it installs, at the top level


class Format(NamedTuple):
    """A row of the registry. Its modules are named relative to `viewer.formats`, and imported on first use."""

    name: str
    package: str  # a `Loader`
    extensions: tuple[str, ...]  # for dialogs, folders, bare names and ties
    recognises: signs.Recogniser
    default_places: Callable[[Report], list[Location]] | None = None  # its game's folders, searched last
    parts: str | None = None  # a `BodyParts`
    names: str | None = None  # a `NameLookup`
    dialect: str | None = None  # a `Dialect`
    resembles: signs.Recogniser | None = None  # a weaker sign, asked only when no format recognises a file
    if_named: signs.Recogniser | None = None  # the weakest, which counts only with the format's extension
    extra: Extra | None = None  # which its package cannot be imported without
    streams: bool = False  # its loader reads the file in blocks, so it is never in memory whole

    def data_of(self, resource: Resource) -> bytes:
        return b"" if self.streams else resource.read()

    def loader(self) -> Loader:
        if self.extra and find_spec(self.extra.module) is None:
            raise ModelError(f'{self.name} files need an extra: pip install "rigscope[{self.extra.name}]"')
        return cast(Loader, _module(self.package))

    def loader_for(self, request: Request) -> Loader:
        """The dialect's loader if it claims the file, else the format's own."""
        claimed = cast(Dialect, _module(self.dialect)).loader_for(request) if self.dialect else None
        return claimed or self.loader()

    def body_parts(self) -> BodyParts | None:
        return cast(BodyParts, _module(self.parts)) if self.parts else None


def _module(name: str) -> object:
    return import_module(f"viewer.formats.{name}")


# Of several matches that the extension does not settle the first wins, so
# formats with a signature come before those with a mere look.
FORMATS = (
    Format("XNB", "xna", (".xnb",), signs.starts(b"XNB"), names="xna.assets"),
    Format("GLB", "gltf", (".glb", ".vrm", ".vrma"), signs.starts(b"glTF")),
    Format("FBX", "fbx", (".fbx",), signs.is_fbx),
    Format(
        "USD",
        "usd",
        (".usd", ".usda", ".usdc", ".usdz"),
        signs.is_usd,
        if_named=signs.starts(rb"PK\x03\x04"),
        extra=Extra("usd", "pxr"),
    ),
    Format("MD2", "doomsday", (".md2",), signs.starts(b"IDP2")),
    Format("DMD", "doomsday", (".dmd",), signs.starts(b"DMDM")),
    Format("MD3", "idtech.md3", (".md3",), signs.starts(b"IDP3")),
    Format("LWO2", "idtech.props", (".lwo",), signs.starts(b"FORM.{4}LWO2")),
    Format("PLY", "ply", (".ply",), signs.is_ply),
    Format("BVH", "bvh", (".bvh",), signs.is_bvh, streams=True),
    Format("STEP", "step", (".step", ".stp"), signs.is_step, extra=Extra("cad", "cascadio")),
    Format("STL", "stl", (".stl",), signs.is_stl, resembles=signs.has_stl_facet, if_named=signs.may_be_stl),
    Format("ASE", "idtech.props", (".ase",), signs.is_ase),
    Format("MD5", "idtech.md5", (".md5mesh", ".md5anim"), signs.is_md5),
    Format("COLLADA", "collada", (".dae",), signs.is_collada),
    Format("glTF", "gltf", (".gltf",), signs.is_gltf, resembles=signs.is_json),
    Format("CNJ", "xna", (".cnj", ".skinnedmodel.json", ".model.json"), signs.is_cnj, resembles=signs.is_json),
    Format("NWN binary MDL", "nwn", (".mdl",), signs.is_binary_mdl, neverwinter.default_places, parts="nwn.players"),
    Format("NWN ASCII MDL", "nwn", (".mdl",), signs.is_ascii_mdl, neverwinter.default_places, parts="nwn.players"),
    Format(
        "NWN blueprint",
        "nwn.blueprints",
        tuple(neverwinter.BLUEPRINTS),
        signs.starts(rb"(UT[CIPD]|BIC) V\d\.\d"),
        neverwinter.default_places,
    ),
    Format(
        "NWN JSON blueprint",
        "nwn.blueprints",
        tuple(f"{extension}.json" for extension in neverwinter.BLUEPRINTS),
        signs.is_json_blueprint,
        neverwinter.default_places,
        resembles=signs.is_json,
    ),
    Format("OBJ", "obj", (".obj",), signs.is_obj, if_named=signs.is_empty_obj, dialect="idtech.obj_dialect"),
    Format("id Tech 4 definitions", "idtech.defs", (".def",), signs.is_def, names="idtech.defs"),
    Format("DED", "doomsday.ded", (".ded",), signs.is_ded),
)
EXTENSIONS = tuple(dict.fromkeys(extension for row in FORMATS for extension in row.extensions))


def name_lookups() -> Iterator[NameLookup]:
    """In the order of `FORMATS`. Each is imported only when it is reached."""
    return (cast(NameLookup, _module(row.names)) for row in FORMATS if row.names)


def identify(resource: Resource) -> Format:
    """The format of a file, by its content and then its extension. Raises `ModelError`."""
    named = [row for row in FORMATS if resource.name.lower().endswith(row.extensions)]
    for most in _HEADS:
        sample = signs.Sample(resource.read(most), resource.size)
        if not sample.head:
            raise ModelError("the file is empty; export or copy it again")
        if what := signs.lookalike(sample):
            raise ModelError(f"this is {what}")
        # Most files are what their name says, which spares compiling every other format's patterns.
        matches = [row for row in named if row.recognises(sample)] or [row for row in FORMATS if row.recognises(sample)]
        if matches or len(sample.head) < most:
            break
    matches = matches or [row for row in FORMATS if row.resembles and row.resembles(sample)]
    matches = matches or [row for row in named if row.if_named and row.if_named(sample)]
    if not matches:
        known = ", ".join(row.name for row in FORMATS)
        raise ModelError(
            f"not a model in a known format (it starts {sample.head[:12]!r}); export it as one of: {known}"
        )
    return next((row for row in matches if row in named), matches[0])
