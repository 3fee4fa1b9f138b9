"""Dressing a bare player skeleton: each body part's nodes are grafted on, and the whole is imported as one model."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from viewer.formats.contract import Request
from viewer.formats.nwn.controllers import TRANSFORM
from viewer.formats.nwn.reading import parse
from viewer.formats.nwn.records import Model, Node
from viewer.model import ModelError, RenderModel
from viewer.resources.locations import Resource

# The bone that each kind of part hangs on, by the word in its file's name.
BONES = {
    "head": "head_g",
    "neck": "neck_g",
    "chest": "torso_g",
    "pelvis": "pelvis_g",
    "belt": "belt_g",
    **{
        word + side: f"{side}{bone}_g"
        for word, bone in {
            "sho": "shoulder",
            "bicep": "bicep",
            "fore": "forearm",
            "hand": "hand",
            "leg": "thigh",
            "shin": "shin",
            "foot": "foot",
        }.items()
        for side in "lr"
    },
}
_GARMENTS = ("robe", "cloak")  # these bring a copy of the skeleton, and are worn only when asked for
_PART = re.compile(rf"\w+_({'|'.join([*BONES, *_GARMENTS])})_?(\d{{1,9}})", re.IGNORECASE)
_NO_NODE = 0x7FFF_FFFF


def takes_part(model: RenderModel, file_name: str) -> bool:
    """Whether the file is named like a body part, and `model` is a player's skeleton, bare or dressed."""
    name = PurePath(file_name)
    if name.suffix.lower() != ".mdl" or not _PART.fullmatch(name.stem):
        return False
    if any(finding.code == "player-dressed" for finding in model.report.findings):
        return True
    return not model.triangle_count and any(node.name.lower() == BONES["chest"] for node in model.nodes)


def dressed(model: Model, request: Request) -> Model:
    """`model` wearing the request's parts and, if it says `dress`, the first of every other kind that is found."""
    report = request.builder.report
    bones = {node.name.lower(): index for index, node in reversed(list(enumerate(model.nodes)))}
    if BONES["chest"] not in bones or any(map(_is_drawn, model.nodes)):
        for given in request.parts:
            report.add("part-not-worn", given.name, f"{request.resource.name} is not a bare skeleton, such as pmh0")
        return model
    if not (request.dress or request.parts):
        return model

    nodes, chosen, worn = list(model.nodes), _chosen(request), []
    for kind, resource in chosen.items():
        try:
            if kind in BONES and BONES[kind] not in bones:
                raise ModelError(f"the skeleton has no node named {BONES[kind]} to hang it on")
            part = parse(resource.read())
        except ModelError as error:
            report.add("part-not-worn", resource.name, str(error))
            continue
        coloured = _coloured(part.nodes, _stem(resource), request)
        if kind in BONES:
            _graft(nodes, coloured, bones[BONES[kind]], {})
        else:
            _graft(nodes, coloured, 0, {**bones, part.nodes[0].name.lower(): 0})
        worn.append(_stem(resource))

    missing = ", ".join(kind for kind, bone in BONES.items() if bone in bones and kind not in chosen)
    message = f"put on {', '.join(worn) or 'nothing'}" + (f"; found no {missing}" if missing else "")
    report.add("player-dressed", request.resource.name, message)
    return replace(model, nodes=nodes)


def _stem(resource: Resource) -> str:
    return PurePath(resource.name).stem


def _is_drawn(node: Node) -> bool:
    return node.mesh is not None and len(node.mesh.faces) > 0 and node.kind != "aabb" and node.number("render", 1) != 0


def _chosen(request: Request) -> dict[str, Resource]:
    """By kind. Of two that were asked for, the later wins."""
    chosen = _found(request) if request.dress else {}
    for part in request.parts:
        if match := _PART.fullmatch(_stem(part)):
            chosen[match[1].lower()] = part
        else:
            message = "its name does not say which part it is; name it like pmh0_chest001.mdl"
            request.builder.report.add("part-not-worn", part.name, message)
    return chosen


def _found(request: Request) -> dict[str, Resource]:
    """The lowest number of each kind among the parts named after the skeleton."""
    resolver, found = request.resolver, dict[str, Resource]()
    names = resolver.names(_stem(request.resource) + "_", ".mdl")
    for match in sorted(filter(None, map(_PART.fullmatch, names)), key=lambda match: int(match[2])):
        if match[1] in BONES and match[1] not in found and (resource := resolver.find(match[0], (".mdl",))):
            found[match[1]] = resource
    return found


def _coloured(nodes: list[Node], name: str, request: Request) -> list[Node]:
    """A part takes the PLT of its own name, if there is one, whatever its meshes ask for."""
    return textured(nodes, name) if request.resolver.find(name, (".plt",)) else nodes


def textured(nodes: list[Node], name: str) -> list[Node]:
    """With this bitmap on every mesh that is drawn."""
    return [replace(n, statements={**n.statements, "bitmap": (name,)}) if _is_drawn(n) else n for n in nodes]


def _graft(nodes: list[Node], part: list[Node], under: int, shared: Mapping[str, int]) -> None:
    """Append a part's nodes. One named in `shared` is that bone, and adds only what it draws."""
    first = len(nodes)
    places: list[int] = []  # where each of the part's nodes ends up
    for node in part:
        bone = shared.get(node.name.lower())
        places.append(len(nodes) if bone is None else bone)
        if bone is None:
            nodes.append(replace(node, parent=under if node.parent is None else places[node.parent]))
        elif _is_drawn(node):
            controllers = {key: keys for key, keys in node.controllers.items() if key not in TRANSFORM.values()}
            nodes.append(replace(node, parent=bone, controllers=controllers))
    nodes[first:] = [_renumbered(node, places) for node in nodes[first:]]


def _renumbered(node: Node, places: list[int]) -> Node:
    """A binary skin gives its bones by index; one that was out of range stays so."""
    if node.mesh is None or (skin := node.mesh.skin) is None:
        return node
    indices = [entry for entry in skin.table if not isinstance(entry, str)]
    table = [index if index < 0 else places[index] if index < len(places) else _NO_NODE for index in indices]
    return replace(node, mesh=replace(node.mesh, skin=replace(skin, table=table or skin.table)))
