"""Files of any size, in the formats that have no skeleton."""

import numpy as np
from formats import Torus
from sized_rigs import Size, rows

from tests.support import props, quake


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


def md2(size: Size) -> bytes:
    """A clip is a run of frames whose names differ only in a final number."""
    stems = [str(clip).translate(str.maketrans("0123456789", "abcdefghij")) for clip in range(size.clips)]
    return quake.md2([f"{stem}{key}" for stem in stems for key in range(size.keys)])


def md3(size: Size) -> bytes:
    return quake.md3(size.keys, [f"tag_{joint}" for joint in range(size.joints)])
