"""The formats that can be opened. Each is told by its content, then its extension, and imported only when met."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, cast

from viewer.formats.contract import Loader
from viewer.loading import recognisers as signs
from viewer.model import ModelError, Report
from viewer.resources.archives import neverwinter
from viewer.resources.locations import Location, Resource

_HEADS = (1 << 12, 1 << 18)  # bytes; the second gets past a long opening comment


class Format(NamedTuple):
    name: str
    package: str  # under viewer.formats
    extensions: tuple[str, ...]  # for dialogs, folders, bare names and ties
    recognises: signs.Recogniser
    default_places: Callable[[Report], list[Location]] | None = None  # its game's folders, searched last
    wears_parts: bool = False
    resembles: signs.Recogniser | None = None  # a weaker sign, asked only when no format recognises a file
    if_named: signs.Recogniser | None = None  # the weakest, which counts only with the format's extension

    def loader(self) -> Loader:
        return cast(Loader, import_module(f"viewer.formats.{self.package}"))


# Of several matches that the extension does not settle the first wins, so
# formats with a signature come before those with a mere look.
FORMATS = (
    Format("XNB", "xna", (".xnb",), signs.starts(b"XNB")),
    Format("GLB", "gltf", (".glb", ".vrm"), signs.starts(b"glTF")),
    Format("FBX", "fbx", (".fbx",), signs.is_fbx),
    Format("MD2", "doomsday", (".md2",), signs.starts(b"IDP2")),
    Format("DMD", "doomsday", (".dmd",), signs.starts(b"DMDM")),
    Format("MD3", "idtech.md3", (".md3",), signs.starts(b"IDP3")),
    Format("LWO2", "idtech.props", (".lwo",), signs.starts(b"FORM.{4}LWO2")),
    Format("PLY", "ply", (".ply",), signs.is_ply),
    Format("BVH", "bvh", (".bvh",), signs.is_bvh),
    Format("STL", "stl", (".stl",), signs.is_stl, resembles=signs.has_stl_facet, if_named=signs.may_be_stl),
    Format("ASE", "idtech.props", (".ase",), signs.is_ase),
    Format("MD5", "idtech.md5", (".md5mesh", ".md5anim"), signs.is_md5),
    Format("COLLADA", "collada", (".dae",), signs.is_collada),
    Format("glTF", "gltf", (".gltf",), signs.is_gltf, resembles=signs.is_json),
    Format("CNJ", "xna", (".cnj", ".skinnedmodel.json", ".model.json"), signs.is_cnj, resembles=signs.is_json),
    Format("NWN binary MDL", "nwn", (".mdl",), signs.is_binary_mdl, neverwinter.default_places, wears_parts=True),
    Format("NWN ASCII MDL", "nwn", (".mdl",), signs.is_ascii_mdl, neverwinter.default_places, wears_parts=True),
    Format("OBJ", "obj", (".obj",), signs.is_obj, if_named=signs.is_empty_obj),
    Format("id Tech 4 definitions", "idtech.defs", (".def",), signs.is_def),
    Format("DED", "doomsday.ded", (".ded",), signs.is_ded),
)
EXTENSIONS = tuple(dict.fromkeys(extension for row in FORMATS for extension in row.extensions))


def identify(resource: Resource) -> Format:
    """Raises `ModelError`."""
    for most in _HEADS:
        sample = signs.Sample(resource.read(most), resource.size)
        if not sample.head:
            raise ModelError("the file is empty; export or copy it again")
        if what := signs.lookalike(sample):
            raise ModelError(f"this is {what}")
        matches = [row for row in FORMATS if row.recognises(sample)]
        if matches or len(sample.head) < most:
            break
    matches = matches or [row for row in FORMATS if row.resembles and row.resembles(sample)]
    named = [row for row in FORMATS if resource.name.lower().endswith(row.extensions)]
    matches = matches or [row for row in named if row.if_named and row.if_named(sample)]
    if not matches:
        known = ", ".join(row.name for row in FORMATS)
        raise ModelError(
            f"not a model in a known format (it starts {sample.head[:12]!r}); export it as one of: {known}"
        )
    return next((row for row in matches if row in named), matches[0])
