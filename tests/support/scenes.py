"""Small models whose pictures can be worked out by hand."""

import numpy as np

from viewer import Camera, Geometry, Material, ModelBuilder, ModelInstance, Primitive

# A square from -1 to 1 that faces +Z, with the image upright on it.
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
INDICES = np.array([0, 1, 2, 0, 2, 3])
NORMALS = np.tile((0.0, 0.0, 1.0), (4, 1))

# Both see from -2 to 2 at Z = 0, so the square is the middle half of a square picture.
FRONT = Camera((0, 0, 2), (0, 0, 0), fov=90)
BACK = Camera((0, 0, -2), (0, 0, 0), fov=90)


def square(material=None, *, space=None, node=None, **streams):
    builder = ModelBuilder(space=space)
    geometry = Geometry(**{"positions": CORNERS, "uvs": [UVS], **streams})
    primitive = Primitive(geometry, INDICES, builder.add_material(material or Material()))
    builder.add_node("square", mesh=builder.add_mesh("square", [primitive]), **(node or {}))
    return ModelInstance(builder.build())


def unlit(*color, **fields):
    return Material(unlit=True, base_color=(*color, 1.0)[:4], **fields)


def middle(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2].astype(int)


def srgb(linear):
    """Levels from 0 to 255, by IEC 61966-2-1."""
    linear = np.asarray(linear, float)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
