"""Blueprints in their three file forms, 2DA tables and talk tables, built byte by byte.

Fields are a dict by label. An int is an `int`, a float a `float`, a str a `cexostring`, a dict a struct (with its id
under `__struct_id`) and a list a list of structs. For any other type give a pair, such as `("byte", 3)`,
`("resref", "sword")` or `("cexolocstring", (strref, {0: "Guard"}))`.
"""

import base64
import json
import struct

NO_STRREF = 0xFFFFFFFF
TYPES = "byte char word short dword int dword64 int64 float double cexostring resref cexolocstring void struct list"
LAYOUTS = dict(zip(TYPES.split(), "BbHhIiQqfd", strict=False))


def named(text="", strref=NO_STRREF):
    return "cexolocstring", (strref, {0: text} if text else {})


def equipped(slot, resref):
    return {"__struct_id": slot, "EquippedRes": ("resref", resref)}


def _typed(fields):
    plain = {int: "int", float: "float", str: "cexostring", bytes: "void", dict: "struct", list: "list"}
    for label, value in fields.items():
        if label != "__struct_id":
            yield label[:16], *(value if isinstance(value, tuple) else (plain[type(value)], value))


def _counted(data, layout="<I"):
    return struct.pack(layout, len(data)) + data


def _field_data(kind, value):
    if kind in LAYOUTS:
        return struct.pack("<" + LAYOUTS[kind], value)
    if kind == "cexolocstring":
        strref, texts = value
        strings = (struct.pack("<I", language) + _counted(text.encode("cp1252")) for language, text in texts.items())
        return _counted(struct.pack("<II", strref, len(texts)) + b"".join(strings))
    return _counted(value if kind == "void" else value.encode("cp1252"), "<B" if kind == "resref" else "<I")


def gff_blocks(kind, structs=b"", fields=b"", labels=b"", data=b"", field_indices=b"", list_indices=b""):
    header, body = kind.ljust(4).encode() + b"V3.2", b""
    for block, unit in ((structs, 12), (fields, 12), (labels, 16), (data, 1), (field_indices, 1), (list_indices, 1)):
        header += struct.pack("<II", 56 + len(body), len(block) // unit)
        body += block
    return header + body


def gff(kind, root):
    """Binary GFF. Unused bytes hold junk, as in real files."""
    structs, fields, labels = [], [], {}
    data, field_indices, list_indices = bytearray(), bytearray(), bytearray()

    def append(block, content):
        block.extend(content)
        return struct.pack("<I", len(block) - len(content))

    def add_field(label, its_type, value):
        if its_type == "struct":
            slot = struct.pack("<I", add_struct(value))
        elif its_type == "list":
            slot = append(list_indices, struct.pack(f"<{len(value) + 1}I", len(value), *map(add_struct, value)))
        else:
            content = _field_data(its_type, value)
            inline = its_type in LAYOUTS and len(content) <= 4
            slot = content.ljust(4, b"\xcd") if inline else append(data, content)
        fields.append(struct.pack("<II", TYPES.split().index(its_type), labels.setdefault(label, len(labels))) + slot)
        return struct.pack("<I", len(fields) - 1)

    def add_struct(members):
        number = len(structs)
        structs.append(b"")
        own = [add_field(*field) for field in _typed(members)]
        slot = append(field_indices, b"".join(own)) if len(own) > 1 else own[0] if own else b"\xff" * 4
        struct_id = members.get("__struct_id", 0 if number else 0xFFFFFFFF)
        structs[number] = struct.pack("<I4sI", struct_id, slot, len(own))
        return number

    add_struct(root)
    spelled = b"".join(struct.pack("16s", label.encode()) for label in labels)
    return gff_blocks(kind, b"".join(structs), b"".join(fields), spelled, data, field_indices, list_indices)


def _json_struct(members):
    made = {"__struct_id": members.get("__struct_id", 0)}
    for label, kind, value in _typed(members):
        field = made[label] = {"type": kind, "value": value}
        if kind == "struct":
            field["value"] = _json_struct(value)
        elif kind == "list":
            field["value"] = list(map(_json_struct, value))
        elif kind == "cexolocstring":
            field.update({"value": value[1]} if value[0] == NO_STRREF else {"value": value[1], "id": value[0]})
        elif kind == "void":
            made[label] = {"type": kind, "value64": base64.b64encode(value).decode()}
    return made


def gff_json(kind, root):
    return json.dumps({"__data_type": kind.ljust(4), **_json_struct(root)}, indent=1, ensure_ascii=False).encode()


def rollnw_json(components=None, about=None, **groups):
    """Such as `rollnw_json(PlaceableState={"appearance": 1})`."""
    document = {f"nwn1.propsets.{name}": values for name, values in groups.items()}
    return json.dumps({"components": components or {}, **document, "object": about or {}}).encode()


def two_da(rows, default=None):
    """`rows` is a list of dicts by column, or a dict of them by row number. What is left out is `****`."""
    rows = rows if isinstance(rows, dict) else dict(enumerate(rows))
    columns = list(dict.fromkeys(column for row in rows.values() for column in row)) or ["LABEL"]
    lines = ["2DA V2.0", "" if default is None else f"DEFAULT: {default}", "  " + " ".join(columns)]
    for number in range(max(rows, default=-1) + 1):
        cells = (str(rows.get(number, {}).get(column, "")) or "****" for column in columns)
        lines.append(f"{number} " + " ".join(f'"{cell}"' if " " in cell else cell for cell in cells))
    return "\r\n".join(lines).encode("cp1252")


def tlk(lines):
    """A talk table of `lines`, a dict of texts by number."""
    count, rows, texts = max(lines) + 1, b"", b""
    for number in range(count):
        text = lines.get(number, "").encode("cp1252")
        rows += struct.pack("<I16s4If", bool(text), b"", 0, 0, len(texts), len(text), 0)
        texts += text
    return b"TLK V3.0" + struct.pack("<3I", 0, count, 20 + 40 * count) + rows + texts
