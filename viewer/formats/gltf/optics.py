"""Cameras and punctual lights."""

import math
from dataclasses import replace

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.model import Lens, Light, ModelBuilder, ModelError
from viewer.model.optics import LightKind

_KINDS: dict[str, LightKind] = {"directional": "directional", "point": "point", "spot": "spot"}


class Optics:
    """Adds each camera and light when a node first names it. A damaged one costs a finding, not the model."""

    def __init__(self, document: Document, builder: ModelBuilder) -> None:
        self.cameras: dict[int, int] = {}  # the builder's index for each
        self.lights: dict[int, int] = {}
        self._document = document
        self._builder = builder

    def camera(self, node: Fields) -> int | None:
        if "camera" not in node:
            return None
        try:
            index = self._document.index(node, "camera", "cameras")
            if index not in self.cameras:
                source = self._document.table("cameras")[index]
                self.cameras[index] = self._builder.add_camera(_lens(source, node.name(f"camera {index}")))
        except ModelError as error:
            self._builder.report.add("camera-dropped", error.where, error.message)
            return None
        return self.cameras[index]

    def light(self, node: Fields) -> int | None:
        use = node.extension(extensions.LIGHTS)
        if use is None:
            return None
        try:
            index = self._document.index(use, "light", "lights")
            if index not in self.lights:
                source = self._document.table("lights")[index]
                self.lights[index] = self._builder.add_light(_light(source, node.name(f"light {index}")))
        except ModelError as error:
            self._builder.report.add("light-dropped", error.where, error.message)
            return None
        return self.lights[index]


def _lens(source: Fields, fallback_name: str) -> Lens:
    name = source.name(fallback_name)
    if source.choice("type", {"perspective": False, "orthographic": True}):
        view = source.child("orthographic")
        height = abs(view.number("ymag", 1.0))
        aspect = abs(view.number("xmag", height)) / height if height else 0.0
        lens = Lens(name, orthographic=True, half_height=height, aspect=aspect)
    else:
        view = source.child("perspective")
        lens = Lens(name, fov=view.number("yfov", Lens.fov), aspect=view.number("aspectRatio", 0.0))
    return replace(lens, near=view.number("znear", 0.0), far=view.number("zfar", 0.0))


def _light(source: Fields, fallback_name: str) -> Light:
    red, green, blue = source.numbers("color", (1.0, 1.0, 1.0))
    spot = source.child("spot")
    return Light(
        source.name(fallback_name),
        source.choice("type", _KINDS),
        color=(red, green, blue),
        intensity=source.number("intensity", 1.0),
        range=source.number("range", 0.0),
        inner_cone=spot.number("innerConeAngle", 0.0),
        outer_cone=spot.number("outerConeAngle", math.pi / 4),
    )
