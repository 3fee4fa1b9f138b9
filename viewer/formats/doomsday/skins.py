"""Finding the skins of an MD2 or DMD file. The paths that it lists are often stale."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from viewer.model import Image
from viewer.resources.images import EXTENSIONS
from viewer.resources.places import Resource
from viewer.resources.resolver import Resolver, decode_file

# Packs replace a PCX with a better picture of the same name, so PCX is not first.
_EXTENSIONS = tuple(dict.fromkeys((".png", ".tga", ".jpg", ".pcx", *EXTENSIONS)))


def find_skin(resolver: Resolver, name: str, folder: str = "") -> Image | None:
    """By its bare name in `folder`, then by its path, then with another extension. Reports nothing.

    `folder` is the model's, as a path from one of the resolver's places.
    """
    path = PureWindowsPath(name)
    if not path.name:
        return None
    stem, suffixes = name.removesuffix(path.suffix), (path.suffix, *_EXTENSIONS)
    found = resolver.asset(f"{folder}/{path.stem}".lstrip("/"), suffixes) or resolver.asset(stem, suffixes)
    return _image(found) if found else None


def skin_images(resolver: Resolver, skins: Sequence[str], model_name: str, folder: str = "") -> list[Image]:
    """An image for each of `skins`, of which a missing one is a warning and has no `origin`.

    If none is found, or none is listed, one that is named like the model's file stands in for the first.
    """
    found = [find_skin(resolver, skin, folder) for skin in skins]
    if not any(found) and (namesake := _namesake(resolver, model_name, folder)):
        found[:1] = [namesake]
    return [image or _missing(resolver, skins[index], model_name) for index, image in enumerate(found)]


def _namesake(resolver: Resolver, model_name: str, folder: str) -> Image | None:
    """`faerie.png` for `faerie.md2`, or failing that `faerie2.png` or `faerie_red.png`."""
    stem = PureWindowsPath(model_name).stem
    if image := find_skin(resolver, stem + _EXTENSIONS[0], folder):
        return image
    longer = (name + extension for extension in _EXTENSIONS for name in resolver.names(stem, extension))
    return next((find_skin(resolver, name, folder) for name in longer if not name[len(stem)].isalpha()), None)


def _image(resource: Resource) -> Image:
    return Image(resource.name, lambda: decode_file(resource), origin=resource.where)


def _missing(resolver: Resolver, name: str, asked_by: str) -> Image:
    resolver.miss("texture-missing", name, asked_by)
    return Image(name, None, sought=resolver.sought)
