"""Cameras and lights."""

import math
from xml.etree.ElementTree import Element

from viewer.formats.collada.document import child, floats, name, number, text
from viewer.model import Lens, Light
from viewer.model.optics import LightKind

_KINDS: dict[str, LightKind] = {"directional": "directional", "point": "point", "spot": "spot"}


def read_lens(camera: Element) -> Lens:
    optics = child(camera, "optics/technique_common/*")
    near, far, stated = (number(text(optics, key), 0.0) for key in ("znear", "zfar", "aspect_ratio"))
    aspect = stated or 1.0
    if optics.tag == "orthographic":
        height = number(text(optics, "ymag"), number(text(optics, "xmag"), 1.0) / aspect)
        shape = number(text(optics, "xmag"), height * aspect) / height if height else 0.0
        return Lens(name(camera), orthographic=True, half_height=height, near=near, far=far, aspect=shape)
    across = math.radians(number(text(optics, "xfov"), 45.0))
    implied = math.degrees(2 * math.atan(math.tan(across / 2) / aspect))
    return Lens(
        name(camera), fov=math.radians(number(text(optics, "yfov"), implied)), near=near, far=far, aspect=stated
    )


def read_light(light: Element) -> Light | None:
    """None for ambient light, for which the environment stands."""
    source = child(light, "technique_common/*")
    if source.tag not in _KINDS:
        return None
    color = floats(child(source, "color"), 3)
    peak = max(float(color.max()), 1.0)
    cone = math.radians(min(number(text(source, "falloff_angle"), 180.0), 180.0)) / 2
    return Light(name(light), _KINDS[source.tag], tuple((color / peak).tolist()), peak, outer_cone=cone)
