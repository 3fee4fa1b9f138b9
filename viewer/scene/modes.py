"""The display modes. Shaders and descriptions both name them, and a plain picture needs no description."""

from typing import Literal

Mode = Literal[
    "lit",
    "unlit",
    "clay",
    "wireframe",  # over the lit model
    "normals",
    "uv-checker",
    "vertex-colors",
    "weights",  # of `Look.bones`
    "bone-colors",
    "influences",  # how many bones move each vertex
    "cap-distance",  # how far `ModelInstance.influence_cap` moves each vertex
    "base-color",
    "alpha",
    "metallic",
    "roughness",
    "normal-map",
    "occlusion",
    "emissive",
]
