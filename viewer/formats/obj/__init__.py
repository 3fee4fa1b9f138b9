"""Wavefront OBJ, with its MTL libraries."""

from pathlib import PurePath

from viewer.formats.contract import REMEDY, Request
from viewer.formats.obj.elements import Elements, Pools, read_elements, read_pools
from viewer.formats.obj.materials import Library
from viewer.formats.obj.meshes import primitives
from viewer.formats.obj.statements import Statements
from viewer.maths.arrays import partition
from viewer.model import Geometry, ModelError, Primitive


def load(request: Request) -> None:
    builder, stem = request.builder, PurePath(request.resource.name).stem
    statements = Statements(request.data)
    pools = read_pools(statements, builder.report)
    if not len(pools.positions):
        raise ModelError(f"it has no vertices; {REMEDY}")
    for keyword in ("curv", "curv2", "surf"):
        if count := len(statements.texts(keyword)):
            message = f"{count} free-form curves or surfaces are left out; export them as polygons"
            builder.report.add("freeform-dropped", keyword, message)
    library = Library(request, list(statements.texts("mtllib").values()), tinted=pools.colors is not None)
    found = read_elements(statements, pools, builder.report)
    groups = _groups(statements, pools, found, library)
    if not groups and found:
        raise ModelError(f"none of its faces is whole and names vertices that exist; {REMEDY}")
    if not found:
        cloud = Geometry(pools.positions, colors=pools.colors)
        groups = {("", ""): [Primitive(cloud, material=library.index(""), mode="points")]}
    _place(request, stem, groups)


def _groups(
    statements: Statements, pools: Pools, found: list[Elements], library: Library
) -> dict[tuple[str, str], list[Primitive]]:
    """By object and group name."""
    headings: dict[int, tuple[str, str]] = {}
    objects, owner = statements.texts("o"), ""
    for line, name in sorted((objects | statements.texts("g")).items()):
        owner = name if line in objects else owner
        headings[line] = (owner, "" if line in objects else name)
    smoothing = {line: "" if name.lower() in ("off", "0") else name for line, name in statements.texts("s").items()}
    groups: dict[tuple[str, str], list[Primitive]] = {}
    for elements in found:
        names, group = elements.under(headings, ("", ""))
        materials, material = elements.under(statements.texts("usemtl"), "")
        _, smooth = elements.under(smoothing, "")
        for number, rows in partition(group):
            uses = [(library.index(materials[used]), chosen) for used, chosen in partition(material[rows])]
            made = primitives(pools, elements.only(rows), smooth[rows], uses)
            groups.setdefault(names[number], []).extend(made)
    return groups


def _place(request: Request, stem: str, groups: dict[tuple[str, str], list[Primitive]]) -> None:
    """The file is the root, objects are its children, and groups are theirs."""
    builder = request.builder
    meshes = {key: builder.add_mesh(key[1] or key[0] or stem, parts) for key, parts in groups.items()}
    nodes = {"": builder.add_node(stem, mesh=meshes.get(("", "")))}
    for (owner, group), mesh in meshes.items():
        if owner not in nodes:
            nodes[owner] = builder.add_node(owner, nodes[""], mesh=meshes.get((owner, "")))
        if group:
            builder.add_node(group, nodes[owner], mesh=mesh)
