"""STL, binary or ASCII. Facets are shaded flat by their corners, since stored normals are so often wrong."""

from viewer.formats.contract import REMEDY, Request
from viewer.formats.stl import ascii_solids, binary_solid
from viewer.model import Material, ModelError, Primitive, Space
from viewer.model.materials import DEFAULT_MATERIAL

_CAD_SPACE = Space(up="+z", front="-y")  # the file does not say, but printers build along Z


def load(request: Request) -> None:
    builder, data = request.builder, request.data
    builder.space = _CAD_SPACE
    if binary_solid.fits_exactly(data) or not ascii_solids.is_text(data):
        solids = [("", binary_solid.read(data, builder.report))]
    else:
        solids = list(ascii_solids.read(data, builder.report))
    solids = [(name or builder.name, geometry) for name, geometry in solids if len(geometry.positions)]
    if not solids:
        raise ModelError(f"the file has no facets; {REMEDY}")
    base_color = DEFAULT_MATERIAL.base_color if solids[0][1].colors is None else (1.0, 1.0, 1.0, 1.0)
    material = builder.add_material(Material("default", base_color=base_color, double_sided=True))
    parent = builder.add_node(builder.name) if len(solids) > 1 else None
    for name, geometry in solids:
        builder.add_node(name, parent, mesh=builder.add_mesh(name, [Primitive(geometry, material=material)]))
