"""Stanford PLY, ASCII or binary in either byte order: a mesh or a point cloud."""

from viewer.formats.contract import Request
from viewer.formats.ply.elements import read_elements
from viewer.formats.ply.header import read_header
from viewer.formats.ply.mesh import add_mesh


def load(request: Request) -> None:
    header, body = read_header(request.data)
    add_mesh(request, read_elements(header, body, request.builder.report), header.textures)
