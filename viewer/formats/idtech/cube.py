"""The Cube engines' naming convention for an MD3 or MD5 model's texture."""

from viewer.formats.contract import Request
from viewer.model import Material, Texture
from viewer.resources.locations import Resource
from viewer.resources.resolver import file_image


def skin_beside(request: Request) -> Resource | None:
    own = request.resolver.places[:1]
    return request.resolver.first_allowed(place.any_case([name]) for place in own for name in ("skin.png", "skin.jpg"))


def skin_material(request: Request, skin: Resource, name: str) -> Material:
    """For a surface that names no picture, or one that is not there."""
    if name:
        request.builder.report.add("file-substituted", name, f"used {skin.where} for {name!r}")
    return Material(name or "skin", roughness=0.9, textures={"base_color": Texture(file_image(skin.name, skin))})
