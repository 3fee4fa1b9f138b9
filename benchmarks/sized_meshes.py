"""Files of any size, in the formats that have no skeleton."""

import struct
from collections.abc import Sequence

import numpy as np
from formats import Torus
from sized_rigs import Size, rows

from tests.support import props


def ascii_stl(mesh: Torus) -> str:
    facet = "facet normal 0 0 1\nouter loop\n" + "vertex %f %f %f\n" * 3 + "endloop\nendfacet"
    return f"solid s\n{rows(facet, mesh.positions[mesh.triangles].reshape(-1, 9))}endsolid s\n"


def ascii_ply(mesh: Torus) -> str:
    return (
        f"ply\nformat ascii 1.0\nelement vertex {len(mesh.positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
        f"{rows('%f %f %f', mesh.positions)}{rows('3 %d %d %d', mesh.triangles)}"
    )


def ase(mesh: Torus) -> str:
    vertices = rows("*MESH_VERTEX %d %f %f %f", range(len(mesh.positions)), mesh.positions)
    faces = rows("*MESH_FACE %d: A: %d B: %d C: %d *MESH_SMOOTHING 1", range(len(mesh.triangles)), mesh.triangles)
    lists = f"*MESH_VERTEX_LIST {{\n{vertices}}}\n*MESH_FACE_LIST {{\n{faces}}}"
    return f'*3DSMAX_ASCIIEXPORT 200\n*GEOMOBJECT {{\n*NODE_NAME "m"\n*MESH {{\n{lists}\n}}\n}}\n'


def lwo(mesh: Torus) -> bytes:
    """Of fewer than 65,280 vertices, so that every index is two bytes."""
    faces = props.words(np.insert(mesh.triangles, 0, 3, axis=1))
    return props.lwo(props.chunk("PNTS", props.floats(mesh.positions)), props.chunk("POLS", b"FACE", faces))


def frame_names(size: Size) -> list[str]:
    """A clip is a run of frames whose names differ only in a final number."""
    stems = [str(clip).translate(str.maketrans("0123456789", "abcdefghij")) for clip in range(size.clips)]
    return [f"{stem}{key}" for stem in stems for key in range(size.keys)]


def _tables(mesh: Torus, names: Sequence[str], normal_bytes: int) -> tuple[bytes, bytes, bytes]:
    """The texture coordinates, triangles and frames that MD2 and DMD share. Of fewer than 65,536 vertices."""
    points = np.pad(mesh.positions * 90 + 127, ((0, 0), (0, normal_bytes))).astype("u1").tobytes()
    frames = (struct.pack("<6f16s", 1, 1, 1, 0, 0, rise, name.encode()) + points for rise, name in enumerate(names))
    return (
        (mesh.uvs * 255).astype("<i2").tobytes(),
        np.tile(mesh.triangles, 2).astype("<u2").tobytes(),
        b"".join(frames),
    )


def md2(size: Size) -> bytes:
    mesh, names = size.mesh(), frame_names(size)
    tables, points = _tables(mesh, names, 1), len(mesh.positions)
    counts = (256, 256, 40 + 4 * points, 0, points, points, len(mesh.triangles), 0, len(names))
    offsets = np.cumsum([68, 0, *map(len, tables), 0])
    return struct.pack("<4s16i", b"IDP2", 8, *counts, *offsets) + b"".join(tables)


def dmd(size: Size) -> bytes:
    """Its second detail level has half of the triangles."""
    mesh, names = size.mesh(), frame_names(size)
    tables, points = _tables(mesh, names, 2), len(mesh.positions)
    texcoords_at, triangles_at, frames_at, levels_at = np.cumsum([80, *map(len, tables)])
    info = (256, 256, 40 + 5 * points, 0, points, points, len(names), 2, 0, texcoords_at, frames_at, levels_at, 0)
    levels = b"".join(struct.pack("<4i", len(mesh.triangles) >> level, 0, triangles_at, 0) for level in (0, 1))
    return struct.pack("<4s4i13i2i", b"DMDM", 1, 0, 1, 52, *info, 0, 0) + b"".join(tables) + levels


def md3(size: Size) -> bytes:
    mesh, points = size.mesh(), len(size.mesh().positions)
    vertices = np.pad(mesh.positions * 64, ((0, 0), (0, 1))).astype("<i2").tobytes() * size.keys
    tables = mesh.triangles.astype("<i4").tobytes(), mesh.uvs.astype("<f4").tobytes(), vertices
    triangles_at, *offsets = np.cumsum([108, *map(len, tables)])
    counts = (0, size.keys, 0, points, len(mesh.triangles))
    surface = struct.pack("<4s64s10i", b"IDP3", b"m", *counts, triangles_at, 0, *offsets) + b"".join(tables)
    tags = b"".join(
        struct.pack("<64s12f", b"tag_%d" % joint, *place, *np.eye(3).flat)
        for place in size.places()
        for joint in range(size.joints)
    )
    offsets = np.cumsum([108, 56 * size.keys, len(tags), len(surface)]).tolist()
    header = struct.pack("<4si64s9i", b"IDP3", 15, b"", 0, size.keys, size.joints, 1, 0, *offsets)
    return header + bytes(56 * size.keys) + tags + surface


def ded(size: Size) -> dict[str, str | bytes]:
    """Each key is a state, with a definition and a frame of its own. Each joint is a submodel."""
    names, text = frame_names(size), []
    for number, name in enumerate(names):
        following = names[number + 1] if (number + 1) % size.keys else ""
        text.append(f'State {{ ID = "M_{name}"; Tics = 2; Next state = "M_{following}" }}')
        text.append(_definition(f"M_{name}", "m", name, submodels=size.joints))
    return {"m.ded": "\n".join(text), "m.md2": md2(size)}


def ded_marks(size: Size) -> dict[str, str | bytes]:
    """Each key is a definition within one long state."""
    marks = (_definition("M", "m", name, mark=key / size.keys) for key, name in enumerate(frame_names(size)))
    return {"m.ded": f'State {{ ID = "M"; Tics = {size.keys} }}\n' + "\n".join(marks), "m.md2": md2(size)}


def ded_files(size: Size) -> dict[str, str | bytes]:
    """Each key shows another file, in a state that no definition times."""
    names, model = frame_names(size), md2(Size())
    text = "\n".join(_definition(f"M_{name}", name, "a0") for name in names)
    return {"m.ded": text} | {f"{name}.md2": model for name in names}


def _definition(state: str, file: str, frame: str, submodels: int = 1, mark: float = 0) -> str:
    sub = f'Sub {{ File = "{file}.md2"; Frame = "{frame}" }}'
    return f'Model {{ State = "{state}"; Inter = {mark:f}; {sub * submodels} }}'
