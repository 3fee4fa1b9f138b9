"""Importing the pieces of a blueprint or a dressed player one by one, and joining them as any models are joined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from viewer.animation.assembly.fitting import namesake_fit
from viewer.animation.assembly.joining import Member, assembled
from viewer.animation.rig import rest_pose
from viewer.formats.contract import Request
from viewer.formats.nwn.blueprints.pieces import Piece
from viewer.formats.nwn.importer import SPACE, import_model
from viewer.formats.nwn.reading import read
from viewer.formats.nwn.records import Node
from viewer.maths import transforms
from viewer.model import ModelBuilder, ModelError, RenderModel
from viewer.model.dyes import Dye
from viewer.model.errors import PastLimit
from viewer.model.rebuilding import edit_dyes, edit_tracks, reopened


def assemble_pieces(pieces: Sequence[Piece], request: Request, *, skipped: str = "piece-skipped") -> list[Piece]:
    """Fill `request.builder`, and return the pieces that went in.

    One that is missing is left out. So is one that is damaged or has nowhere to hang, under the code `skipped`.
    """
    importer, report = _PieceImporter(request, skipped), request.builder.report
    host = importer.model(pieces[0]) or _holder(request.builder.name)
    members = {pieces[0]: Member(host, edited=reopened(host, request.builder))}
    for piece in pieces[1:]:
        if piece.file and piece.within and piece.within not in members:
            report.add(skipped, piece.name, f"it belongs to {piece.within.name}, which is left out")
        elif piece.file and piece.node and _node(host, piece.node) is None:
            reason = f"{host.name} has no node named {piece.node}" if pieces[0].file else "the body is missing"
            report.add(skipped, piece.name, f"{piece.file.name} has nothing to hang on: {reason}")
        elif model := importer.model(piece):
            members[piece] = _member(piece, model, host, list(members).index(piece.within or pieces[0]))
    if len(members) > 1:
        assembled(list(members.values()))
    return list(members)


class _PieceImporter:
    def __init__(self, request: Request, skipped: str) -> None:
        self._request, self._skipped = request, skipped
        self._read = cache(read)  # a robe and a cloak have the body's supermodels

    def model(self, piece: Piece) -> RenderModel | None:
        if piece.file is None:
            return None
        builder = ModelBuilder(piece.file.name.rpartition(".")[0])
        try:
            parsed = self._read(piece.file)
            if piece.texture:
                parsed = replace(parsed, nodes=[_textured(node, piece.texture) for node in parsed.nodes])
            request = replace(self._request, resource=piece.file, builder=builder)
            import_model(parsed, request, read=self._read, environment=piece.environment)
            edit_dyes(builder, lambda dye: _dyed(dye, piece))
            clips = (index for index, clip in enumerate(builder.clips) if clip.name.lower() == piece.clip)
            builder.default_clip = next(clips, builder.default_clip)
            return builder.build()
        except PastLimit:
            raise
        except ModelError as error:
            self._request.builder.report.add(self._skipped, piece.name, f"{piece.file.where} cannot be read: {error}")
            return None


def _textured(node: Node, name: str) -> Node:
    return replace(node, statements={**node.statements, "bitmap": (name,)}) if node.is_drawn else node


def _dyed(dye: Dye, piece: Piece) -> Dye:
    colour = piece.colours.get(dye.name)
    return dye if colour is None else replace(dye, name=colour.dye, default=colour.row % len(dye.ramps))


def _holder(name: str) -> RenderModel:
    builder = ModelBuilder(name, space=SPACE)
    builder.add_node(name)
    return builder.build()


def _node(model: RenderModel, name: str) -> int | None:
    return next((node.index for node in model.nodes if node.name.lower() == name), None)


def _member(piece: Piece, model: RenderModel, host: RenderModel, parent: int) -> Member:
    """On a body with clips, a piece plays its own of the same name, and otherwise its idle."""
    idle = None if model.preferred_clip is None else model.clips[model.preferred_clip]
    member = Member(model, piece.name, parent, clip=idle, in_step=bool(host.clips), piece=piece.within is None)
    if piece.worn:
        return replace(member, worn=True, fit=namesake_fit(model, host))
    if (bone := _node(host, piece.node) if piece.node else None) is None:
        return member
    # In the game a piece takes its node's scale, which a prop does not.
    offset = np.diag([*np.linalg.norm(rest_pose(host).world[bone, :3, :3], axis=1) * piece.scale, 1.0])
    if not piece.aligned or (own := _node(model, piece.node)) is None:
        return replace(member, bone=bone, offset=offset)
    # The body moves that node already, so the piece's copy of the bones above it keeps still.
    still, edited = model.hierarchy.lineages([own]), reopened(model)
    edit_tracks(edited, lambda track: None if track.moves_node and still[track.item] else track)
    return replace(member, bone=bone, offset=transforms.invert(rest_pose(model).world[own]) @ offset, edited=edited)
