"""A cache of models by asset name, after XNA's `ContentManager`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from viewer.loading.opening import load, unique_paths
from viewer.model import ModelError, RenderModel
from viewer.resources.locations import fold
from viewer.resources.naming import Typed, shown

_ANCHORED = re.compile(r"[\\/]|[A-Za-z]:")


class ContentManager:
    """The models under a content folder, by name.

    Textures and other companion files are sought beside a model, then in `root`, then in `search_paths`.
    """

    def __init__(self, root: str | os.PathLike[str], *, search_paths: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._root = Path(root).absolute()
        given = [Path(root), *unique_paths(search_paths)]
        self._search_paths, self._typed = [path.absolute() for path in given], Typed.among(given)
        self._models: dict[str, RenderModel] = {}

    @property
    def root(self) -> Path:
        return self._root

    def load(self, name: str | os.PathLike[str]) -> RenderModel:
        """The first of `name.xnb`, `name`, `name.cnj`, `name.gltf` and `name.glb`. Raises `ModelError`.

        Letter case and the kind of slash do not matter. Until `unload`, a name gives the same model each time,
        and a renderer keeps one set of buffers for it.
        """
        with self._typed.naming():
            return self._load(os.fspath(name))

    def _load(self, name: str) -> RenderModel:
        from viewer.formats.xna.assets import asset_in, asset_parts, missing_asset

        parts = asset_parts(name)
        if _ANCHORED.match(name) or ".." in parts:
            raise ModelError(f"lies outside {shown(self._root)}; give a name inside that folder", file=name)
        key = fold("/".join(parts))
        if key not in self._models:
            path = asset_in(self._root, parts)
            if path is None:
                raise ModelError(missing_asset(self._root, parts), file=name)
            self._models[key] = load(path, search_paths=self._search_paths)
        return self._models[key]

    def unload(self) -> None:
        """Empty the cache. A model that is still held stays valid, and the next `load` reads a new one."""
        self._models.clear()
