"""Checking the vertex attributes that are not drawn, and are only carried to an export."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.maths.arrays import frozen
from viewer.model.carried import Attachment, Carried, Elements, Reference
from viewer.model.drafts import MeshDraft
from viewer.model.geometry import Geometry
from viewer.model.report import Report
from viewer.model.validation.arrays import MalformedError, floats
from viewer.model.validation.materials import UV_SETS

# What these findings name is an export's loss too, unless the loader has carried it.
_LEFT_OUT = ("attribute-ignored", "uv-set-unsupported")


def carry_attributes(carried: Carried, drafts: Sequence[MeshDraft], report: Report) -> Carried:
    """`carried`, with each geometry's further UV sets and colour sets."""
    places = (place for finding in report.findings if finding.code in _LEFT_OUT for place in finding.places)
    lost = carried.lost if carried.held else [*carried.lost, *((place.where, place.message) for place in places)]
    checked: dict[Geometry, dict[str, Elements]] = {}
    attachments = []
    for mesh, draft in enumerate(drafts):
        for number, geometry in enumerate(primitive.geometry for primitive in draft.primitives):
            if geometry not in checked:
                checked[geometry] = dict(_further_sets(geometry, draft.name, report))
            attachments += [
                Attachment(Reference("meshes", mesh), ("primitives", number, "attributes", name), elements)
                for name, elements in checked[geometry].items()
            ]
    held = {**carried.held, **{owner: owner.item for owner, _, _ in attachments}}
    return replace(carried, attachments=(*carried.attachments, *attachments), held=held, lost=lost)


def _further_sets(geometry: Geometry, where: str, report: Report) -> Iterator[tuple[str, Elements]]:
    sets = {f"TEXCOORD_{number}": uvs for number, uvs in enumerate(geometry.uvs) if number >= UV_SETS}
    sets |= {f"COLOR_{number}": colors for number, colors in enumerate(geometry.further_colors, 1)}
    for name, values in sets.items():
        try:
            if name.startswith("COLOR"):
                rows = floats(values, (None, 3 if np.shape(values)[-1:] == (3,) else 4), name).clip(0, 1)
            else:
                rows = floats(values, (None, 2), name)
        except MalformedError as error:
            report.add("attribute-dropped", where, str(error))
        else:
            yield name, Elements(partial(frozen, rows), per_vertex=True)
