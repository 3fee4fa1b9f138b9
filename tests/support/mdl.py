"""Writes one description of a Neverwinter Nights model as binary or as ASCII MDL.

    model = Model("thing", [Node("bone", position=(0, 0, 1)), mesh("body", bitmap="skin")])
    path = write(folder, model, "binary")

It shares nothing with the parsers, and fills what a reader must ignore with misleading values.
"""

import math
import struct
from dataclasses import dataclass, field

import numpy as np

import viewer

ENCODINGS = ("binary", "ascii")
UNUSED = 0xFFFF
TRIANGLE = ((0, 0, 0), (1, 0, 0), (0, 0, 1))

_NO_RAW = 0xFFFFFFFF
_KINDS = {  # the kind's number, and the node's size
    "dummy": (0x001, 112), "light": (0x003, 204), "emitter": (0x005, 328),
    "reference": (0x011, 180), "trimesh": (0x021, 624), "skin": (0x061, 724),
    "animmesh": (0x0A1, 680), "danglymesh": (0x121, 648), "aabb": (0x221, 628),
}  # fmt: skip
_CONTROLLERS = {
    "position": 8, "orientation": 20, "scale": 36, "selfillumcolor": 100, "alpha": 128,
    "color": 76, "radius": 88, "multiplier": 140,
    "alphaend": 80, "alphastart": 84, "birthrate": 88, "colorend": 96, "colorstart": 108,
    "fps": 128, "frameend": 132, "framestart": 136, "lifeexp": 144, "mass": 148, "randvel": 164,
    "sizestart": 168, "sizeend": 172, "spread": 184, "velocity": 192, "xsize": 196, "ysize": 200,
}  # fmt: skip
_FIELDS = {  # offset and layout
    "diffuse": (172, "3f"), "ambient": (184, "3f"), "specular": (196, "3f"),
    "shininess": (208, "f"), "render": (220, "I"), "transparencyhint": (224, "I"),
    "bitmap": (232, "64s"), "materialname": (424, "64s"), "sampleperiod": (624, "f"),
    "displacement": (636, "f"), "tightness": (640, "f"), "period": (644, "f"),
    "refmodel": (112, "64s"), "ambientonly": (180, "I"),
}  # fmt: skip
_EMITTER_FIELDS = {
    "xgrid": (124, "I"), "ygrid": (128, "I"), "spawntype": (132, "I"), "update": (136, "32s"),
    "render": (168, "32s"), "blend": (200, "32s"), "texture": (232, "64s"), "loop": (316, "I"),
}  # fmt: skip
_MESH_DEFAULTS = {"diffuse": (1, 1, 1), "ambient": (1, 1, 1), "shininess": 1, "render": 1}


class Node:
    """Other keywords are ASCII statements: `position=(0, 0, 1)`, `bitmap="skin"`.

    `positionkey` and `positionbezierkey` take rows that start with a time. Orientations are an axis
    and an angle. `weights` has a row of (slot, weight) for each vertex, and `bones` is the slot
    table: node names, or in binary any number. `animverts` and `animtverts` are lists of sets.
    Only binary has `indices` and `table_size`; only ASCII has `smoothing` and `tfaces`.
    """

    def __init__(
        self, name, children=(), *, kind="dummy", verts=(), faces=(), tverts=(), normals=(),
        tangents=(), weights=(), bones=(), constraints=(), animverts=(), animtverts=(),
        indices=None, table_size=17, smoothing=None, tfaces=None, **statements,
    ):  # fmt: skip
        self.name, self.children, self.kind = name, list(children), kind
        self.verts, self.faces, self.tverts, self.normals = verts, faces, tverts, normals
        self.tangents, self.weights, self.bones = tangents, weights, bones
        self.constraints, self.animverts, self.animtverts = constraints, animverts, animtverts
        self.indices, self.table_size = indices, table_size
        self.smoothing, self.tfaces, self.statements = smoothing, tfaces, statements

    def walk(self, parent=None):
        """Each node and its parent, depth first."""
        yield self, parent
        for child in self.children:
            yield from child.walk(self)


@dataclass
class Clip:
    name: str
    nodes: list = field(default_factory=list)
    length: float = 1.0
    events: tuple = ()  # (time, name)


@dataclass
class Model:
    """`nodes` are the children of a root that has the model's name and the `root` statements."""

    name: str
    nodes: list = field(default_factory=list)
    clips: list = field(default_factory=list)
    supermodel: str = "NULL"
    animation_scale: float = 1.0
    root: dict = field(default_factory=dict)

    def tree(self):
        return Node(self.name, self.nodes, **self.root)


def mesh(name, children=(), *, kind="trimesh", verts=TRIANGLE, **rest):
    """A mesh whose vertices, by default, go in threes and face -Y."""
    rest.setdefault("faces", [(i, i + 1, i + 2) for i in range(0, len(verts) - 2, 3)])
    rest.setdefault("normals", [(0, -1, 0)] * len(verts))
    rest.setdefault("tverts", [(x, z) for x, _, z in verts])
    return Node(name, children, kind=kind, verts=verts, **rest)


def write(folder, model, encoding):
    path = folder / f"{model.name}.mdl"
    path.write_bytes({"binary": as_binary, "ascii": as_ascii}[encoding](model))
    return path


def as_ascii(model):
    name = model.name
    lines = [f"newmodel {name}", f"setsupermodel {name} {model.supermodel}"]
    lines += ["classification Character", f"setanimationscale {model.animation_scale}"]
    lines += [f"beginmodelgeom {name}", *_tree_lines(model.tree()), f"endmodelgeom {name}"]
    for clip in model.clips:
        lines += [f"newanim {clip.name} {name}", f"  length {clip.length}", "  transtime 0.25"]
        lines += [f"  animroot {name}", *(f"  event {_words(event)}" for event in clip.events)]
        lines += [*_tree_lines(Node(name, clip.nodes)), f"doneanim {clip.name} {name}"]
    return "\n".join([*lines, f"donemodel {name}", ""]).encode("latin-1")


def _row(value):
    return [value] if np.isscalar(value) else list(value)


def _words(value):
    return " ".join(map(str, _row(value)))


def _tree_lines(root):
    for node, parent in root.walk():
        yield f"node {node.kind} {node.name}"
        yield f"  parent {parent.name if parent else 'NULL'}"
        lists = {key: rows for key, rows in node.statements.items() if key.endswith("key")}
        yield from (f"  {k} {_words(v)}" for k, v in node.statements.items() if k not in lists)
        for keyword, rows in (lists | _mesh_lists(node)).items():
            if len(rows):
                yield f"  {keyword} {len(rows)}"
                yield from (f"    {_words(row)}" for row in rows)
        yield "endnode"


def _mesh_lists(node):
    masks = node.smoothing or [1] * len(node.faces)
    faces = zip(node.faces, masks, node.tfaces or node.faces, strict=True)
    return {
        "verts": node.verts,
        "faces": [(*face, mask, *uv, 1) for face, mask, uv in faces],
        "tverts": [(*uv, 0) for uv in node.tverts],
        "normals": node.normals,
        "tangents": node.tangents,
        "weights": [[f"{node.bones[slot]} {weight}" for slot, weight in row if slot != UNUSED] for row in node.weights],
        "constraints": node.constraints,
        "animverts": [point for sample in node.animverts for point in sample],
        "animtverts": [(*uv, 0) for sample in node.animtverts for uv in sample],
    }


def as_binary(model):
    return _Compiler(model).file()


def _quaternion(x, y, z, angle):
    length = math.hypot(x, y, z)
    if not length:
        return (0, 0, 0, 1)
    return (*(v / length * math.sin(angle / 2) for v in (x, y, z)), math.cos(angle / 2))


def _floats(values):
    return np.asarray(values, "<f4").tobytes()


class _Compiler:
    def __init__(self, model):
        self.model, self.data, self.raw = model, bytearray(), bytearray()
        self.names = [node.name for node, _ in model.tree().walk()]

    def file(self):
        model = self.model
        self.header(232, 2, model.name, model.tree())
        self.put(114, "BB", 4, 1)
        self.put(164, "f64s", model.animation_scale, model.supermodel)
        self.pointers(120, [self.clip(clip) for clip in model.clips])
        return struct.pack("<3I", 0, len(self.data), len(self.raw)) + self.data + self.raw

    def add(self, block):
        self.data += block
        return len(self.data) - len(block)

    def put(self, at, layout, *values):
        values = [v.encode("latin-1") if isinstance(v, str) else v for v in values]
        struct.pack_into("<" + layout, self.data, at, *values)

    def array(self, at, block, count):
        self.put(at, "3I", self.add(block) if count else 0, count, count)

    def pointers(self, at, values):
        self.array(at, struct.pack(f"<{len(values)}I", *values), len(values))

    def stream(self, block):
        self.raw += block
        return len(self.raw) - len(block) if block else _NO_RAW

    def header(self, size, kind, name, root):
        at = self.add(bytes(size))
        self.put(at + 8, "64sII", name, self.node(root), len(self.names) + 7)
        self.put(at + 108, "B", kind)
        return at

    def clip(self, clip):
        at = self.header(196, 5, clip.name, Node(self.model.name, clip.nodes))
        self.put(at + 112, "ff64s", clip.length, 0.25, self.model.name)
        events = [struct.pack("<f32s", time, name.encode()) for time, name in clip.events]
        self.array(at + 184, b"".join(events), len(events))
        return at

    def node(self, node):
        kind, size = _KINDS[node.kind]
        at = self.add(bytes(816 if node.kind == "skin" and node.table_size == 64 else size))
        part = len(self.names) - self.names.index(node.name) if node.name in self.names else -1
        self.put(at + 28, "i32s", part, node.name)
        self.put(at + 108, "I", kind)
        fields = _EMITTER_FIELDS if node.kind == "emitter" else _FIELDS
        controllers = {}
        for keyword, value in ((_MESH_DEFAULTS if kind & 0x20 else {}) | node.statements).items():
            if keyword in fields:
                self.put(at + fields[keyword][0], fields[keyword][1], *_row(value))
            else:
                controllers[keyword] = value
        if kind & 0x20:
            self.mesh(at, node)
        self.controllers(at, controllers)
        self.pointers(at + 72, [self.node(child) for child in node.children])
        return at

    def controllers(self, at, controllers):
        records, pool = b"", []
        for keyword, value in controllers.items():
            name = keyword.removesuffix("key").removesuffix("bezier")
            rows = value if keyword.endswith("key") else [(0, *_row(value))]
            values = [_quaternion(*row[1:]) if name == "orientation" else row[1:] for row in rows]
            columns = len(values[0]) // 3 | 0x10 if "bezier" in keyword else len(values[0])
            starts = len(pool), len(pool) + len(rows)
            records += struct.pack("<I3H2B", _CONTROLLERS[name], len(rows), *starts, columns, 0xCD)
            pool += [row[0] for row in rows] + [number for row in values for number in row]
        self.array(at + 84, records, len(controllers))
        self.array(at + 96, _floats(pool), len(pool))

    def mesh(self, at, node):
        faces = [struct.pack("<4fI3h3H", 0, 0, 1, 0, 1, -1, -1, -1, *f) for f in node.faces]
        self.array(at + 120, b"".join(faces), len(faces))
        self.put(at + 556, "IHH", self.stream(_floats(node.verts)), len(node.verts), 0)
        self.put(at + 562, "H", bool(len(node.tverts)))
        self.put(at + 564, "12I", *[_NO_RAW] * 12)
        tangents = np.reshape(node.tangents, (-1, 4))
        streams = {564: node.tverts, 580: node.normals, 600: tangents[:, :3], 608: tangents[:, 3]}
        for offset, values in streams.items():
            self.put(at + offset, "I", self.stream(_floats(values)))
        indices = np.asarray(node.faces if node.indices is None else node.indices, "<u2")
        self.put(at + 548, "B", 3)
        if indices.size:
            self.pointers(at + 516, [indices.size])
            self.pointers(at + 528, [self.stream(indices.tobytes())])
        if node.kind == "skin":
            self.skin(at, node)
        if node.kind == "danglymesh":
            self.array(at + 624, _floats(node.constraints), len(node.constraints))
        for offset, sets in ((664, node.animverts), (668, node.animtverts)):
            if len(sets):
                self.put(at + offset, "I", self.add(_floats(np.swapaxes(sets, 0, 1))))
                self.put(at + offset + 8, "I", len(sets))

    def skin(self, at, node):
        rows = np.array([[*row, *[(UNUSED, 0)] * (4 - len(row))] for row in node.weights])
        self.put(at + 636, "I", self.stream(_floats(rows[..., 1])))
        self.put(at + 640, "I", self.stream(rows[..., 0].astype("<u2").tobytes()))
        table = [self.names.index(bone) if isinstance(bone, str) else bone for bone in node.bones]
        count = len(self.names)
        slots = [table.index(index) if index in table else -1 for index in range(count)]
        self.put(at + 644, "II", self.add(struct.pack(f"<{count}h", *slots)), count)
        self.array(at + 652, _floats([(0.5, 0.5, 0.5, 0.5)] * count), count)  # wrong on purpose
        self.array(at + 664, _floats([(9, 9, 9)] * count), count)
        size = 18 if node.table_size == 17 else 64  # two junk bytes follow the short table
        self.put(at + 688, f"{size}h", *table, *[0x7ABC] * (size - len(table)))


def load(folder, encoding, model, *companions):
    for companion in companions:
        write(folder, companion, encoding)
    return viewer.load(write(folder, model, encoding))


def posed(model, clip=None, time=0.0):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    return instance


def said(model, code=None):
    """The text of the findings with one code, or of all the errors and warnings."""
    findings = [f for f in model.report.findings if (f.code == code if code else f.severity != "info")]
    return "\n".join(f"{place.where}: {place.message}" for finding in findings for place in finding.places)
