"""COLLADA 1.4 and 1.5."""

from viewer.formats.collada.animation import add_clips
from viewer.formats.collada.document import Document, number, text
from viewer.formats.collada.scene import Scene
from viewer.formats.contract import Request
from viewer.model import Space

_SPACES = {"Z_UP": Space(up="+z", front="-y"), "X_UP": Space(up="+x", front="+z")}


def load(request: Request) -> None:
    document = Document(request.data)
    builder = request.builder
    builder.space = _space(document)
    scenes = document.all("visual_scene")
    chosen = request.chosen(_scene_names(document), "scene")
    if chosen is None:
        instance = document.root.find("scene/instance_visual_scene")
        default = None if instance is None else document.find(instance.get("url", ""), "visual_scene")
        chosen = 0 if default is None else scenes.index(default)
        if len(scenes) > 1:
            builder.report.add("other-scenes", "scenes", f"there are {len(scenes)} scenes; pick one with --entry")
    scene = Scene(document, request)
    scene.add(scenes[chosen] if scenes else None)
    add_clips(document, scene, builder)
    for kind in ("physics_scene", "kinematics_scene"):
        if document.root.find(f"library_{kind}s/{kind}/*[@url]") is not None:
            builder.report.add("extension-ignored", kind, "physics and kinematics are not simulated")


def entries(request: Request) -> list[str]:
    return _scene_names(Document(request.data))


def _scene_names(document: Document) -> list[str]:
    names = [scene.get("name") or scene.get("id") or "scene" for scene in document.all("visual_scene")]
    return names if len(set(names)) == len(names) else [f"{name} {index}" for index, name in enumerate(names)]


def _space(document: Document) -> Space:
    axes = _SPACES.get(text(document.root, "asset/up_axis").upper(), Space())
    unit = document.root.find("asset/unit")
    metres = number("" if unit is None else unit.get("meter", ""), 1.0)
    return Space(up=axes.up, front=axes.front, metres_per_unit=metres if metres > 0 else None)
