"""Finding the skins of an MD2 or DMD file. The paths that it lists are often stale."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from viewer.model import Image
from viewer.resources.images import EXTENSIONS
from viewer.resources.locations import fold
from viewer.resources.resolver import Resolver, file_image
from viewer.words import without_root

# Packs replace a PCX with a better picture of the same name, so PCX is not first.
_EXTENSIONS = tuple(dict.fromkeys((".png", ".tga", ".jpg", ".pcx", *EXTENSIONS)))


class Skins:
    """A `folder` is the model's, as a path from one of the resolver's places."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def find(self, name: str, folder: str = "") -> Image | None:
        """By its bare name in `folder`, then by its path, then with another extension. Reports nothing."""
        path = PureWindowsPath(name)
        if not path.name:
            return None
        stems = f"{folder}/{path.stem}".lstrip("/"), name.removesuffix(path.suffix)
        suffixes = (path.suffix, *_EXTENSIONS)
        found = next(filter(None, (self._resolver.asset(stem, suffixes) for stem in dict.fromkeys(stems))), None)
        return None if found is None else file_image(found.name, found)

    def listed(self, names: Sequence[str], model_name: str, folder: str = "") -> list[Image]:
        """An image for each of `names`, of which a missing one is a warning and has no `origin`.

        If none is found, or none is listed, one that is named like the model's file stands in for the first.
        """
        found = [self.find(name, folder) for name in names]
        if not any(found) and (namesake := self._namesake(model_name, folder)):
            found[:1] = [namesake]
        return [image or self._missing(names[index], model_name) for index, image in enumerate(found)]

    def _namesake(self, model_name: str, folder: str) -> Image | None:
        """`faerie.png` for `faerie.md2`, else `faerie2.png` or `faerie_red.png`, else a Cube engine's `skin.jpg`."""
        stem = PureWindowsPath(model_name).stem
        if image := self.find(stem + _EXTENSIONS[0], folder):
            return image
        longer = self._starting_with(fold(stem))
        return self.find(longer or "skin.png", folder)

    def _starting_with(self, start: str) -> str | None:
        """The first picture whose name goes on from `start` with anything but a letter."""
        for extension in _EXTENSIONS:
            for stem in self._resolver.names(start, extension):
                if stem != start and not stem[len(start)].isalpha():
                    return stem + extension
        return None

    def _missing(self, name: str, asked_by: str) -> Image:
        self._resolver.miss("texture-missing", name, asked_by)
        return Image(without_root(name), None, sought=self._resolver.sought)
