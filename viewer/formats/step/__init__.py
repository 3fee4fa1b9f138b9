"""STEP (ISO 10303-21) parts and assemblies, which OpenCASCADE turns into triangles."""

import io
from dataclasses import replace

from viewer.formats.contract import Request
from viewer.formats.step import exchange
from viewer.formats.step.tessellation import tessellate
from viewer.model import Material, Space
from viewer.model.rebuilding import reopened
from viewer.resources.locations import Resource

_SPACE = Space(up="+z", front="-y", metres_per_unit=1.0)  # the file does not say which way is up; this is as for STL
_ROUGHNESS = 0.5


def load(request: Request) -> None:
    assert request.read_alone  # `loading` gives every request one
    glb, own = tessellate(exchange.prepared(request.data)), request.resource
    meshed = reopened(request.read_alone(request, Resource(own.name, own.where, "", len(glb), lambda: io.BytesIO(glb))))

    builder = request.builder
    builder.space, builder.root = _SPACE, meshed.root
    builder.nodes += [replace(node, name=node.name or builder.name) for node in meshed.nodes]
    builder.meshes += meshed.meshes
    builder.materials += map(_paint, meshed.materials)
    for finding in meshed.report.findings:
        builder.report.include(finding)


def _paint(material: Material) -> Material:
    """STEP gives only a colour, and glTF's default for the rest is bare metal."""
    return replace(material, metallic=0.0, roughness=_ROUGHNESS, double_sided=True)
