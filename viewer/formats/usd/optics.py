"""Cameras and lights. Both point along their prim's -Z."""

import math

from pxr import Gf, Usd, UsdGeom, UsdLux

from viewer.formats.usd.stage import Stage
from viewer.model import Lens, Light
from viewer.model.optics import LightKind


def read_camera(stage: Stage, prim: Usd.Prim) -> int | None:
    camera = UsdGeom.Camera(prim).GetCamera(stage.time)
    width, height = camera.horizontalAperture, camera.verticalAperture
    lens = Lens(
        prim.GetName(),
        orthographic=camera.projection == Gf.Camera.Orthographic,
        fov=2 * math.atan2(height / 2, camera.focalLength),
        half_height=height * Gf.Camera.APERTURE_UNIT / 2,
        near=camera.clippingRange.min,
        far=camera.clippingRange.max,
        aspect=width / height if height > 0 else 0.0,
    )
    return stage.builder.add_camera(lens)


def read_light(stage: Stage, prim: Usd.Prim) -> int | None:
    def number(name: str, default: float) -> float:
        older = prim.GetAttribute(name)  # before 21.02 the names had no namespace
        attribute = prim.GetAttribute(f"inputs:{name}")
        if older and not (attribute and attribute.HasAuthoredValue()):
            attribute = older
        value = attribute.Get(stage.time) if attribute else None
        return float(value) if isinstance(value, int | float) else default

    where, shape = str(prim.GetPath()), prim.GetTypeName()
    if shape.startswith("DomeLight"):
        stage.report.add("ambient-light-ignored", where, "a dome light is not drawn")
        return None
    # A light's intensity is the luminance of its surface, so its candela are that times the area seen from in front.
    radius = number("radius", 0.5)
    areas = {
        "SphereLight": math.pi * radius * radius,
        "DiskLight": math.pi * radius * radius,
        "RectLight": number("width", 1.0) * number("height", 1.0),
        "CylinderLight": 2 * radius * number("length", 1.0),
    }
    intensity = number("intensity", 1.0) * 2 ** min(number("exposure", 0.0), 64.0)
    cone = math.radians(number("shaping:cone:angle", 180.0))
    kind: LightKind
    if shape == "DistantLight":
        kind = "directional"
        if not number("normalize", 0) and (angle := number("angle", 0.53)) > 0:
            intensity *= math.pi * math.sin(math.radians(min(angle, 180.0)) / 2) ** 2
    elif shape in areas:
        one_sided = shape in ("DiskLight", "RectLight")
        kind = "spot" if one_sided or cone <= math.pi / 2 else "point"
        if not number("normalize", 0):
            intensity *= areas[shape] or 1.0
        elif not one_sided:  # it is divided by the whole surface, of which only a share is seen
            intensity /= 4 if shape == "SphereLight" else math.pi
        if shape != "SphereLight":
            stage.report.add("light-approximated", where, f"a {shape} is drawn as a {kind} light")
    else:
        stage.report.add("light-dropped", where, f"a {shape or 'prim'} that gives light is not drawn as a light")
        return None

    color = Gf.Vec3f(UsdLux.LightAPI(prim).GetColorAttr().Get(stage.time) or (1, 1, 1))
    if number("enableColorTemperature", 0):
        color = Gf.CompMult(color, UsdLux.BlackbodyTemperatureAsRgb(number("colorTemperature", 6500.0)))
    outer = min(cone, math.pi / 2)
    softness = number("shaping:cone:softness", 0.0) if cone <= math.pi / 2 else 1.0
    light = Light(
        prim.GetName(),
        kind,
        color=(color[0], color[1], color[2]),
        intensity=intensity,
        inner_cone=outer * (1 - min(max(softness, 0.001), 1.0)),
        outer_cone=outer,
    )
    return stage.builder.add_light(light)
