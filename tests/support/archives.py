"""BioWare's archives and module descriptions, built byte by byte."""

import struct
import zlib

TYPES = {"tga": 3, "plt": 6, "mdl": 2002, "ifo": 2014, "txi": 2022, "dds": 2033, "ncs": 2010}
TYPES |= {"2da": 2017, "bic": 2015, "uti": 2025, "utc": 2027, "utd": 2042, "utp": 2044}


def xres(data, algorithm=1):
    body = {0: data, 1: struct.pack("<I", 1) + zlib.compress(data), 2: bytes(8) + data}[algorithm]
    return b"XRES" + struct.pack("<3I", 3, algorithm, len(data)) + body


def _key(name):
    stem, extension = name.split(".")
    return stem.encode("latin-1"), TYPES[extension]


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def write_erf(path, files, signature=b"HAK ", pack=None):
    """With `pack`, a function that compresses a member, the version is E1.0."""
    gap = b"\xee" * 7
    keys = b""
    for number, (stem, kind) in enumerate(map(_key, files)):
        keys += struct.pack("<16sIHH", stem, number, kind, 0) + (b"\xaa" * 20 if pack else b"")
    spans_at = 160 + len(keys) + len(gap)
    data_at = spans_at + len(files) * (16 if pack else 8)
    spans = body = b""
    for data in files.values():
        packed = pack(data) if pack else data
        spans += struct.pack("<II", data_at + len(body), len(packed))
        spans += struct.pack("<II", 1, len(data)) if pack else b""
        body += packed
    header = signature + (b"E1.0" if pack else b"V1.0") + struct.pack("<6I", 0, 0, len(files), 160, 160, spans_at)
    return _write(path, header.ljust(160, b"\0") + keys + gap + spans + body)


def write_key(install, key, bifs, pack=None):
    """`bifs` maps each BIF's path below `install` to its files. The key spells those paths in upper case."""
    version = b"E1  " if pack else b"V1  "
    table = names = keys = b""
    for which, (bif, files) in enumerate(bifs.items()):
        rows = body = b""
        for row, (name, data) in enumerate(files.items()):
            stem, kind = _key(name)
            packed = pack(data) if pack else data
            at = 20 + len(files) * (24 if pack else 16) + len(body)
            rows += struct.pack("<4I", row, at, len(packed), kind) + (struct.pack("<II", 1, len(data)) if pack else b"")
            body += packed
            keys += struct.pack("<16sHI", stem, kind, which << 20 | row) + (b"\xaa" * 20 if pack else b"")
        _write(install / bif, b"BIFF" + version + struct.pack("<3I", len(files), 0, 20) + rows + body)
        spelled = bif.upper().replace("/", "\\").encode() + b"\0"
        table += struct.pack("<IIHH", 0, 64 + 12 * len(bifs) + len(names), len(spelled), 1)
        names += spelled
    counts = struct.pack("<4I", len(bifs), sum(map(len, bifs.values())), 64, 64 + len(table) + len(names))
    return _write(install / key, (b"KEY " + version + counts).ljust(64, b"\0") + table + names + keys)


def module_ifo(haks, old_hak=""):
    """The top structure has fields 0 and 1, and each hak a structure of one field."""
    structures = struct.pack("<3I", 0xFFFFFFFF, 0, 2)
    fields = struct.pack("<6I", 10, 0, 0, 15, 1, 0)
    texts = struct.pack("<I", len(old_hak)) + old_hak.encode()
    for number, hak in enumerate(haks):
        structures += struct.pack("<3I", 8, 2 + number, 1)
        fields += struct.pack("<3I", 10, 0, len(texts))
        texts += struct.pack("<I", len(hak)) + hak.encode()
    labels = struct.pack("16s16s", b"Mod_Hak", b"Mod_HakList")
    members = struct.pack(f"<{1 + len(haks)}I", len(haks), *range(1, 1 + len(haks)))
    header, body = b"IFO V3.2", b""
    for section, unit in (
        (structures, 12),
        (fields, 12),
        (labels, 16),
        (texts, 1),
        (struct.pack("<II", 0, 1), 1),
        (members, 1),
    ):
        header += struct.pack("<II", 56 + len(body), len(section) // unit)
        body += section
    return header + body


def marked_model(marker, supermodel="NULL", clip=""):
    """An ASCII model whose second node is called `marker`, which shows which copy was read."""
    animation = (
        f"newanim {clip} m\nlength 1\nnode dummy {marker}\nparent m\nposition 0 0 1\nendnode\ndoneanim {clip} m\n"
    )
    return (
        f"newmodel m\nsetsupermodel m {supermodel}\nbeginmodelgeom m\nnode dummy m\nparent NULL\nendnode\n"
        f"node dummy {marker}\nparent m\nendnode\nendmodelgeom m\n{animation if clip else ''}donemodel m\n"
    ).encode()
