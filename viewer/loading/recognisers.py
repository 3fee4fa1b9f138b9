"""Telling formats apart by how their files start, without importing their loaders."""

import re
import struct
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

from viewer.model.lean_dataclass import dataclass
from viewer.resources.text import keyword_text

_ASSET = r'"asset"\s*:\s*\{'

# Files that could be taken for a format that is read, by how they start.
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
    (
        rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"rigscope-workspace"',
        "a workspace, not a model; open it in the window, or name one of its model files",
    ),
    (rb"([\t-~]\0){48}|(\0[\t-~]){48}", "UTF-16 text without a byte order mark; save it as UTF-8"),
)


@dataclass(frozen=True)
class Sample:
    head: bytes  # the start of a file, cut anywhere
    size: int  # of the whole file

    @cached_property
    def text(self) -> str:
        return keyword_text(self.head)


Recogniser: TypeAlias = Callable[[Sample], bool]


def lookalike(sample: Sample) -> str | None:
    """What the file is and what to do with it, if it is of a kind that is known not to be read."""
    return next((what for start, what in _LOOKALIKES if re.match(start, sample.head, re.DOTALL)), None)


def starts(signature: bytes) -> Recogniser:
    """The signature is a pattern, in which a dot is any byte."""
    return lambda sample: re.match(signature, sample.head, re.DOTALL) is not None


def is_binary_mdl(sample: Sample) -> bool:
    """Four zero bytes, then the size of the model."""
    return sample.head.startswith(bytes(4)) and any(sample.head[4:8])


def is_ascii_mdl(sample: Sample) -> bool:
    opening = r"(?im)^[ \t]*(newmodel|beginmodelgeom|filedependancy|#[ \t]*MAXMODEL)\b"
    return re.search(opening, sample.text.replace("\r", "\n")) is not None


def is_fbx(sample: Sample) -> bool:
    opening = r"(?:\s|;[^\r\n]*)*+(FBXHeaderExtension|GlobalSettings|Definitions|Objects)\s*:\s*\{|\s*; FBX \d"
    return sample.head.startswith(b"Kaydara FBX Binary") or re.match(opening, sample.text) is not None


def is_step(sample: Sample) -> bool:
    return re.match(r"(?s)(?:\s|/\*.*?\*/)*+ISO-10303-21\s*;", sample.text) is not None


def is_usd(sample: Sample) -> bool:
    """A crate, a text layer, or a ZIP archive whose first member is a layer."""
    first_member = sample.head[30 : 30 + int.from_bytes(sample.head[26:28], "little")].lower()
    is_package = sample.head.startswith(b"PK\3\4") and first_member.endswith((b".usd", b".usda", b".usdc"))
    return is_package or re.match(rb"PXR-USDC|(\xef\xbb\xbf)?#usda ", sample.head) is not None


def is_ase(sample: Sample) -> bool:
    opening = r"(?i)\s*\*(3DSMAX_ASCIIEXPORT|COMMENT|SCENE|MATERIAL_LIST|GEOMOBJECT)\b"
    return re.match(opening, sample.text) is not None


def is_ply(sample: Sample) -> bool:
    return re.match(r"(?i)\s*ply[ \t]*[\r\n]", sample.text) is not None


def is_bvh(sample: Sample) -> bool:
    return re.match(r"(?i)\s*HIERARCHY\s+ROOT\b", sample.text) is not None


def is_stl(sample: Sample) -> bool:
    """A binary file has no signature, but its count of facets gives its size."""
    facets = int.from_bytes(sample.head[80:84], "little")
    if facets and sample.size == 84 + 50 * facets:
        return True
    return re.match(r"(?is)\s*solid.{0,1000}?\b(facet\s+normal|endsolid)\b", sample.text) is not None


def has_stl_facet(sample: Sample) -> bool:
    """A binary STL file of the wrong size: its first facet has a normal, or zeros, and three plausible corners."""
    if len(sample.head) < 134:
        return False
    x, y, z, *corners = struct.unpack_from("<12f", sample.head, 84)
    square = x * x + y * y + z * z
    plausible = all(abs(value) < 1e9 for value in corners) and max(map(abs, corners)) > 1e-9
    return plausible and (square == 0 or abs(square - 1) < 1e-3)


def may_be_stl(sample: Sample) -> bool:
    """A solid with nothing in it, or a binary header and any number of whole facets."""
    if re.fullmatch(r"(?i)\s*solid\b[^\r\n]*\s*", sample.text):
        return True
    return sample.size >= 84 and (sample.size - 84) % 50 == 0 and b"\0" in sample.head[80:134]


def is_empty_obj(sample: Sample) -> bool:
    """Nothing but comments, and statements that give no vertex."""
    statement = r"\s*(#|$|(o|g|s|usemtl|mtllib|vt|vn|f|l|p)(\s|$))"
    return all(re.match(statement, line) for line in sample.text.splitlines())


def is_collada(sample: Sample) -> bool:
    return sample.text.lstrip().startswith("<") and re.search(r"<(\w+:)?COLLADA[\s>]", sample.text) is not None


def is_md5(sample: Sample) -> bool:
    return re.match(r"(?is)(?:\s|//[^\r\n]*|/\*.*?\*/)*+MD5Version\b", sample.text) is not None


def is_obj(sample: Sample) -> bool:
    """It opens with a comment or a statement, and a line gives a vertex or names a material library."""
    text = sample.text.replace("\r", "\n")
    opens = re.match(r"\s*(#|[a-z_]+\d?\s)", text) is not None
    return opens and re.search(r"(?m)^[ \t]*(v([ \t]+[-+.,\d]\S*){3}|mtllib[ \t]+\S)", text) is not None


def is_def(sample: Sample) -> bool:
    """Outside comments, a named declaration opens its block. An entity with no type word opens with a key."""
    pieces = r'(?s)("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|$)'  # a quoted text holds no comment
    text = re.sub(pieces, lambda piece: piece[1] or " ", sample.text.replace("\r", "\n"))
    typed = r"(entityDef|model|export)\s+[^\s{}]++\s*{"
    bare = r'[^\s{}]++\s*{\s*"[^"\n]*"[ \t]*"'
    return re.search(rf"(?im)(^|}})[ \t]*({typed}|{bare})", text) is not None


def is_ded(sample: Sample) -> bool:
    """Outside comments, a kind of definition opens its block, or a file is included."""
    text = re.sub(r"(?s)#>.*?(<#|$)|#[^\n]*", " ", sample.text.replace("\r", "\n"))
    block = r"(header|model|state|thing|flag|light|generator|sprite|sound)\s*\{"
    return (
        re.search(rf'(?im)(^|[*;}}]|\bcopy)[ \t]*({block}|(include|modelpath)\s*"|(include|skip)if\s)', text)
        is not None
    )


def is_cnj(sample: Sample) -> bool:
    """JSON with members that glTF lacks. Those of the envelope may come too late in a long file to be seen."""
    text = sample.text.lstrip()
    first = r'\{\s*"(type|bones|skeleton|parts|lights|materialVariantNames|gltfImportReport)"'
    anywhere = r'"(cnjVersion|vertexStride)"\s*:|"clip"\s*:\s*"[^"]*\.(cnj|bin)"'
    if not text.startswith("{") or re.search(_ASSET, text):
        return False
    return bool(re.match(first, text) or re.search(anywhere, text))


def is_json_blueprint(sample: Sample) -> bool:
    """The key of GFF JSON or a group of rollnw's. Sorted keys put `__data_type` late, so a typed field counts too."""
    keys = r'"__data_type"\s*:|"nwn1\.propsets\.\w+"\s*:|"type"\s*:\s*"(cexolocstring|cexostring|resref)"'
    return is_json(sample) and not re.search(_ASSET, sample.text) and re.search(keys, sample.text) is not None


def is_gltf(sample: Sample) -> bool:
    return is_json(sample) and re.search(rf'{_ASSET}|"(accessors|bufferViews)"\s*:', sample.text) is not None


def is_json(sample: Sample) -> bool:
    return sample.text.lstrip().startswith("{")
