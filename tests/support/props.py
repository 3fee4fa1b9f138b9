"""ASE and LWO2 files, written out piece by piece."""

import struct

import numpy as np


def chunk(kind, *parts, size=">I"):
    data = b"".join(parts)
    return kind.encode() + struct.pack(size, len(data)) + data + bytes(len(data) % 2)


def subchunk(kind, *parts):
    return chunk(kind, *parts, size=">H")


def string(text):
    return text.encode() + bytes(2 - len(text) % 2)


def floats(*values):
    return np.array(values, ">f4").tobytes()


def words(*values):
    return np.array(values, ">u2").tobytes()


def index(value):
    return words(value) if value < 0xFF00 else struct.pack(">I", 0xFF000000 | value)


def polygons(*rings):
    return chunk("POLS", b"FACE", *(words(len(ring)) + b"".join(map(index, ring)) for ring in rings))


def lwo(*chunks):
    return chunk("FORM", b"LWO2", *chunks)


def ase(materials="", mesh="", node=""):
    """A square from (5, 0, 0) to (6, 1, 0), whose two faces have material ids 0 and 3."""
    return f"""*3DSMAX_ASCIIEXPORT 200
*MATERIAL_LIST {{ *MATERIAL_COUNT 9 {materials} }}
*GROUP "a {{ group" {{ *GEOMOBJECT {{
  *NODE_NAME "carré *1"
  {node}
  *MESH {{
    *MESH_VERTEX_LIST {{
      *MESH_VERTEX 0 5 0 0
      *MESH_VERTEX 1 6 0 0
      *MESH_VERTEX 2 6 1 0
      *MESH_VERTEX 3 5 1 0
    }}
    *MESH_FACE_LIST {{
      *MESH_FACE 0: A: 0 B: 1 C: 2 AB: 1 BC: 1 CA: 0 *MESH_SMOOTHING 1,2 *MESH_MTLID 0
      *MESH_FACE 1: A: 0 B: 2 C: 3 *MESH_SMOOTHING *MESH_MTLID 3
    }}
    {mesh}
  }}
}} }}
"""
