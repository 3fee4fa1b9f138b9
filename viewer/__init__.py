"""rigscope: open a rigged model, pose it and draw it.

Every name here is imported on first use, so `import viewer` loads no GL library and no format.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer import analysis, batch
    from viewer.analysis.checks import check
    from viewer.analysis.diff import diff
    from viewer.animation import AnimationPlayer, Crowd, ModelInstance, sample
    from viewer.compose import Combiner, shapes
    from viewer.export import export_glb
    from viewer.gpu import Camera, GraphicsError, Look, Renderer
    from viewer.loading import ContentManager, entries, load
    from viewer.model import (
        Caption,
        DetailLevel,
        Emitter,
        Event,
        Geometry,
        Image,
        Lens,
        Light,
        Material,
        ModelBuilder,
        ModelError,
        MorphChannel,
        MorphTarget,
        Primitive,
        RenderModel,
        Space,
        Sway,
        Texture,
        Track,
    )

__version__ = "0.1.0"

__all__ = [
    "AnimationPlayer",
    "Camera",
    "Caption",
    "Combiner",
    "ContentManager",
    "Crowd",
    "DetailLevel",
    "Emitter",
    "Event",
    "Geometry",
    "GraphicsError",
    "Image",
    "Lens",
    "Light",
    "Look",
    "Material",
    "ModelBuilder",
    "ModelError",
    "ModelInstance",
    "MorphChannel",
    "MorphTarget",
    "Primitive",
    "RenderModel",
    "Renderer",
    "Space",
    "Sway",
    "Texture",
    "Track",
    "analysis",
    "batch",
    "check",
    "diff",
    "entries",
    "export_glb",
    "load",
    "sample",
    "shapes",
]

# Lowest layer first: a name is found before any heavier package is imported.
_PACKAGES = ("model", "animation", "loading", "compose", "analysis.checks", "analysis.diff", "export", "gpu")
_MODULES = {"analysis": "viewer.analysis", "batch": "viewer.batch", "shapes": "viewer.compose.shapes"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(_MODULES[name])
    if name in __all__:
        for package in _PACKAGES:
            module = import_module(f"viewer.{package}")
            if name in module.__all__:
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module 'viewer' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
