"""The Cube engines' naming convention for an MD3 or MD5 model's texture."""

from functools import partial

from viewer.formats.contract import Request
from viewer.model import Image, Material, Texture
from viewer.resources.locations import Resource
from viewer.resources.resolver import decode_file


def skin_beside(request: Request) -> Resource | None:
    own = request.resolver.places[:1]
    return request.resolver.first_allowed(place.any_case([name]) for place in own for name in ("skin.png", "skin.jpg"))


def skin_material(request: Request, skin: Resource, name: str) -> Material:
    """For a surface that names no picture, or one that is not there."""
    if name:
        request.builder.report.add("file-substituted", name, f"used {skin.where} for {name!r}")
    image = Image(skin.name, partial(decode_file, skin), origin=skin.where, original=skin.read)
    return Material(name or "skin", roughness=0.9, textures={"base_color": Texture(image)})
