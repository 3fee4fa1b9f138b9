"""Autodesk FBX, binary or text, versions 6.1 to 7.7."""

from viewer.formats.contract import Request
from viewer.formats.fbx.animation import add_clips
from viewer.formats.fbx.document import read
from viewer.formats.fbx.scene import add_scene, report_omissions, space

__all__ = ["load"]


def load(request: Request) -> None:
    document, builder = read(request.data), request.builder
    builder.space = space(document.settings)
    report_omissions(document, builder.report)
    add_clips(document, add_scene(document, request), builder)
