"""Dressing a bare player skeleton: which body parts it wears, and where."""

import re
from pathlib import PurePath

from viewer.formats.contract import Request
from viewer.formats.nwn.records import Model
from viewer.model import RenderModel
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


def takes_part(model: RenderModel, file_name: str) -> bool:
    """Whether the file is named like a body part, and `model` is a player's skeleton, bare or dressed."""
    name = PurePath(file_name)
    if name.suffix.lower() != ".mdl" or not _PART.fullmatch(name.stem):
        return False
    if any(finding.code == "player-dressed" for finding in model.report.findings):
        return True
    return not model.triangle_count and any(node.name.lower() == BONES["chest"] for node in model.nodes)


def is_to_dress(model: Model, request: Request) -> bool:
    """Whether it is a bare skeleton, and parts are wanted. Those given to any other model are reported."""
    if BONES["chest"] in _node_names(model) and not any(node.is_drawn for node in model.nodes):
        return request.dress or bool(request.parts)
    for given in request.parts:
        message = f"{request.resource.name} is not a bare skeleton, such as pmh0"
        request.builder.report.add("part-not-worn", given.name, message)
    return False


def dress(skeleton: Model, request: Request) -> None:
    """Fill the builder with it, the request's parts and, if that says `dress`, the first found of every other kind."""
    from viewer.formats.nwn.blueprints.assembling import assemble_pieces
    from viewer.formats.nwn.blueprints.creatures import piece_name
    from viewer.formats.nwn.blueprints.pieces import Piece

    chosen, pieces = _chosen(request), [Piece("Body", request.resource)]
    for kind, part in chosen.items():
        # A part takes the PLT of its own name, if there is one, whatever its meshes ask for.
        texture = _stem(part) if request.resolver.find(_stem(part), (".plt",)) else ""
        pieces.append(Piece(piece_name(kind), part, BONES.get(kind, ""), worn=kind in _GARMENTS, texture=texture))
    assembled = assemble_pieces(pieces, request, skipped="part-not-worn")
    worn = [_stem(piece.file) for piece in assembled[1:] if piece.file]
    names = _node_names(skeleton)
    missing = ", ".join(kind for kind, bone in BONES.items() if bone in names and kind not in chosen)
    message = f"put on {', '.join(worn) or 'nothing'}" + (f"; found no {missing}" if missing else "")
    request.builder.report.add("player-dressed", request.resource.name, message)


def _node_names(model: Model) -> set[str]:
    return {node.name.lower() for node in model.nodes}


def _stem(resource: Resource) -> str:
    return PurePath(resource.name).stem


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
