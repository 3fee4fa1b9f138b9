"""Cameras, which look along their node's +X, and lights, which shine along its -Y."""

import math

from viewer.formats.fbx.document import Object, Properties
from viewer.model import Lens, Light, ModelBuilder
from viewer.model.optics import LightKind

_KINDS: dict[int, LightKind] = {0: "point", 1: "directional", 2: "spot"}
_BOTH_ANGLES, _HORIZONTAL, _VERTICAL = range(3)  # aperture modes; the last is the focal length
_MILLIMETRES_PER_INCH = 25.4
_ORTHO_WIDTH = 30.0  # at a zoom of 1, as in Maya


def add_camera(model: Object, builder: ModelBuilder) -> int | None:
    values = _attribute(model, "Camera", builder)
    if values is None:
        return None
    width, height = values.number("FilmWidth", 0.816), values.number("FilmHeight", 0.612)
    shape = height / width if width > 0 else 1.0
    mode = values.integer("ApertureMode", _VERTICAL)
    if mode in (_BOTH_ANGLES, _HORIZONTAL, _VERTICAL):
        angle = values.number("FieldOfViewY" if mode == _BOTH_ANGLES else "FieldOfView", 40.0)
        slope = math.tan(math.radians(angle) / 2) * (shape if mode == _HORIZONTAL else 1)
    else:
        slope = height * _MILLIMETRES_PER_INCH / 2 / (values.number("FocalLength") or 35.0)
    lens = Lens(
        model.name,
        orthographic=values.flag("CameraProjectionType"),
        fov=2 * math.atan(slope),
        half_height=values.number("OrthoZoom", 1.0) * _ORTHO_WIDTH * shape / 2,
        forward="+x",
        near=values.number("NearPlane"),
        far=values.number("FarPlane"),
        aspect=1 / shape if shape > 0 else 0.0,
    )
    return builder.add_camera(lens)


def add_light(model: Object, builder: ModelBuilder) -> int | None:
    values = _attribute(model, "Light", builder)
    if values is None:
        return None
    kind = _KINDS.get(values.integer("LightType"))
    if kind is None:
        builder.report.add("light-approximated", model.name, "an area or volume light is drawn as a point")
    # An intensity of 100 is taken as one lux, a metre away.
    metres = 1.0 if kind == "directional" else builder.space.metres_per_unit or 1.0
    intensity = values.number("Intensity", 100.0) / 100 / metres / metres
    red, green, blue = values.vector("Color", (1.0, 1.0, 1.0)).tolist()
    outer = values.number("OuterAngle", values.number("Cone angle", 45.0))
    light = Light(
        model.name,
        kind or "point",
        color=(red, green, blue),
        intensity=intensity if values.flag("CastLightOnObject", True) else 0.0,
        inner_cone=math.radians(values.number("InnerAngle", values.number("HotSpot"))) / 2,
        outer_cone=math.radians(outer) / 2,
        forward="-y",
    )
    return builder.add_light(light)


def _attribute(model: Object, kind: str, builder: ModelBuilder) -> Properties | None:
    attributes = model.sources("NodeAttribute", kind)
    if attributes and any(name == "LookAtProperty" for _, name in model.incoming):
        builder.report.add("constraint-ignored", model.name, "it is not turned towards its target; bake it into keys")
    return attributes[0].properties if attributes else None
