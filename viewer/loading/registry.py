"""The formats that can be opened. Each is told by its content, and imported only when met."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, cast

from viewer.formats.contract import Loader
from viewer.model import ModelError, Report
from viewer.resources.archives import neverwinter
from viewer.resources.places import Place
from viewer.resources.text import decode_text

HEAD_BYTES = 4096  # how much of a file its format is told by
_SPACING = r"(?:\s|//[^\r\n]*|/\*.*?\*/)*+"  # with comments


class Format(NamedTuple):
    name: str
    package: str  # under viewer.formats
    extensions: tuple[str, ...]  # for dialogs, folders and bare names only
    recognises: Callable[[bytes], bool]
    default_places: Callable[[Report], list[Place]] | None = None  # its game's folders, searched last
    wears_parts: bool = False

    def loader(self) -> Loader:
        return cast(Loader, import_module(f"viewer.formats.{self.package}"))


def _is_binary_mdl(head: bytes) -> bool:
    """Four zero bytes, then the size of the model."""
    return head.startswith(bytes(4)) and any(head[4:8])


def _is_ascii_mdl(head: bytes) -> bool:
    opening = r"(?im)^[ \t]*(newmodel|beginmodelgeom|filedependancy|#[ \t]*MAXMODEL)\b"
    return re.search(opening, decode_text(head).replace("\r", "\n")) is not None


def _is_ase(head: bytes) -> bool:
    opening = r"(?i)\s*\*(3DSMAX_ASCIIEXPORT|COMMENT|SCENE|MATERIAL_LIST|GEOMOBJECT)\b"
    return re.match(opening, decode_text(head)) is not None


def _is_md5(head: bytes) -> bool:
    return re.match(rf"(?is){_SPACING}MD5Version\b", decode_text(head)) is not None


def _is_def(head: bytes) -> bool:
    opening = rf"(?ism)(?:^|}})[ \t]*(?:entityDef|model|export)\s+[^\s{{}}]+{_SPACING}{{"
    return re.search(opening, decode_text(head).replace("\r", "\n")) is not None


def _is_ded(head: bytes) -> bool:
    """Outside comments, a kind of definition opens its block, or a file is included."""
    text = re.sub(r"(?s)#>.*?(<#|$)|#[^\n]*", " ", decode_text(head))
    block = r"(header|model|state|thing|flag|light|generator|sprite|sound)\s*\{"
    return (
        re.search(rf'(?im)(^|[*;}}]|\bcopy)[ \t]*({block}|(include|modelpath)\s*"|(include|skip)if\s)', text)
        is not None
    )


def _is_cnj(head: bytes) -> bool:
    """JSON with members that glTF lacks. Those of the envelope may come too late in a long file to be seen."""
    text = decode_text(head).lstrip()
    first = r'\{\s*"(type|bones|skeleton|parts|lights|materialVariantNames|gltfImportReport)"'
    anywhere = r'"(cnjVersion|vertexStride)"\s*:|"clip"\s*:\s*"[^"]*\.(cnj|bin)"'
    if not text.startswith("{") or re.search(r'"asset"\s*:\s*\{', text):
        return False
    return bool(re.match(first, text) or re.search(anywhere, text))


# The first match wins, so formats with a signature come before those with a mere look.
FORMATS = (
    Format("XNB", "xna", (".xnb",), lambda head: head.startswith(b"XNB")),
    Format("GLB", "gltf", (".glb", ".vrm"), lambda head: head.startswith(b"glTF")),
    Format("MD2", "doomsday", (".md2",), lambda head: head.startswith(b"IDP2")),
    Format("DMD", "doomsday", (".dmd",), lambda head: head.startswith(b"DMDM")),
    Format("MD3", "idtech.md3", (".md3",), lambda head: head.startswith(b"IDP3")),
    Format("LWO2", "idtech.props", (".lwo",), lambda head: head.startswith(b"FORM") and head[8:12] == b"LWO2"),
    Format("ASE", "idtech.props", (".ase",), _is_ase),
    Format("MD5", "idtech.md5", (".md5mesh", ".md5anim"), _is_md5),
    Format("CNJ", "xna.cnj", (".cnj", ".skinnedmodel.json", ".model.json"), _is_cnj),
    Format("glTF", "gltf", (".gltf",), lambda head: decode_text(head).lstrip().startswith("{")),
    Format("NWN binary MDL", "nwn", (".mdl",), _is_binary_mdl, neverwinter.default_places, wears_parts=True),
    Format("NWN ASCII MDL", "nwn", (".mdl",), _is_ascii_mdl, neverwinter.default_places, wears_parts=True),
    Format("id Tech 4 definitions", "idtech.defs", (".def",), _is_def),
    Format("DED", "doomsday.ded", (".ded",), _is_ded),
)
EXTENSIONS = tuple(dict.fromkeys(extension for row in FORMATS for extension in row.extensions))

# Files that could be taken for one of the above, by how they start.
_LOOKALIKES = (
    (rb"IDPO", "a Quake model, which is not read; convert it to glTF"),
    (rb"IDS[TQ]", "a Half-Life or Source model, which is not read; convert it to glTF"),
    # It starts as an NWN model does, but its compilers leave their own addresses in the header.
    (
        rb"\0{4}.{8}(\x70\x36\x41|\x10\x63\x41|\x10\xed\x40|\xb0\x65\x41)\0",
        "a Knights of the Old Republic model, which is not read; convert it to glTF",
    ),
    (rb"FORM.{4}(LWOB|LWLO|LWO3|LXOB)", "a LightWave or Modo object of a version that is not read; save it as LWO2"),
    (rb"BIFF[VE]1", "a BIF file, which holds no names; open its .key file or the install folder"),
)


def identify(head: bytes) -> Format:
    """The format of a file that starts with `head`. Raises `ModelError`."""
    if not head:
        raise ModelError("the file is empty; export or copy it again")
    for start, what in _LOOKALIKES:
        if re.match(start, head, re.DOTALL):
            raise ModelError(f"this is {what}")
    for row in FORMATS:
        if row.recognises(head):
            return row
    known = ", ".join(row.name for row in FORMATS)
    raise ModelError(f"not a model in a known format (it starts {head[:12]!r}); export it as one of: {known}")
