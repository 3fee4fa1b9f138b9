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
    from viewer.editing.fixing import fix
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
    from viewer.scene.scene import Scene
    from viewer.scene.workspace_files import load_workspace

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
    "Scene",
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
    "fix",
    "load",
    "load_workspace",
    "sample",
    "shapes",
]

# Where each name lives, so that using one imports no other's package. The rest are in `model`.
_PACKAGES = {
    "analysis.checks": ("check",),
    "analysis.diff": ("diff",),
    "animation": ("AnimationPlayer", "Crowd", "ModelInstance", "sample"),
    "compose": ("Combiner",),
    "editing.fixing": ("fix",),
    "export": ("export_glb",),
    "gpu": ("Camera", "GraphicsError", "Look", "Renderer"),
    "loading": ("ContentManager", "entries", "load"),
    "scene.scene": ("Scene",),
    "scene.workspace_files": ("load_workspace",),
}
_MODULES = {"analysis": "viewer.analysis", "batch": "viewer.batch", "shapes": "viewer.compose.shapes"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(_MODULES[name])
    if name not in __all__:
        raise AttributeError(f"module 'viewer' has no attribute {name!r}")
    package = next((package for package, names in _PACKAGES.items() if name in names), "model")
    globals()[name] = getattr(import_module(f"viewer.{package}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
