"""Checking the hierarchy and its rest transforms, and putting parents first."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from viewer.maths import Floats, Ints, quaternions, transforms
from viewer.maths.arrays import frozen
from viewer.maths.hierarchy import Hierarchy, parents_first
from viewer.maths.inheritance import Inheritance, ScaleInheritance
from viewer.model.drafts import NodeDraft
from viewer.model.errors import ModelError
from viewer.model.lean_dataclass import dataclass
from viewer.model.report import Report
from viewer.model.validation.arrays import MalformedError, floats, is_index, sound, unsound_rows

# Of a matrix's longest axis. Matrices stored with five or six digits are not sheared on purpose.
SHEAR_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Tree:
    """The nodes in their final order. A synthetic node has the draft of the node it serves."""

    drafts: list[NodeDraft]
    synthetic: list[bool]
    index_of_draft: Ints
    hierarchy: Hierarchy
    inheritance: Inheritance | None
    translations: Floats
    rotations: Floats
    scales: Floats
    rest_world: Floats


def check_nodes(drafts: Sequence[NodeDraft], animated: set[int], report: Report) -> Tree:
    if not drafts:
        raise ModelError("there is nothing to show: the model has no nodes")
    order = _order(drafts)
    values, sheared = _rest_values(drafts, report)

    rows: list[Floats] = []
    parents: list[int] = []
    served: list[int] = []
    index_of_draft = np.zeros(len(drafts), np.intp)
    for source in order:
        draft = drafts[source]
        parent = -1 if draft.parent is None else int(index_of_draft[draft.parent])
        own = [values[source]]
        if source in sheared and source in animated:
            report.add("shear-dropped", draft.name, "an animated node cannot keep the shear in its matrix")
        elif source in sheared:
            inner, outer = transforms.split_shear(sheared[source])
            own = list(np.concatenate(transforms.decompose(np.stack([outer, inner])), axis=1))
        for row in own:
            rows.append(row)
            parents.append(parent)
            served.append(source)
            parent = index_of_draft[source] = len(rows) - 1

    translations, rotations, scales = (frozen(part.copy()) for part in np.split(np.array(rows), [3, 7], axis=1))
    hierarchy = Hierarchy(frozen(np.array(parents, np.intp)))
    synthetic = (index_of_draft[served] != np.arange(len(served))).tolist()
    placed = [drafts[source] for source in served]
    if inheritance := _inheritance(hierarchy, placed):
        rest_world = inheritance.accumulate(transforms.compose(translations, rotations, np.ones(3)), scales)
    else:
        rest_world = hierarchy.accumulate(transforms.compose(translations, rotations, scales))
    if not np.abs(rest_world).max() < np.finfo(np.float32).max:
        raise ModelError("the nodes' scales multiply to a size that cannot be drawn")
    return Tree(placed, synthetic, index_of_draft, hierarchy, inheritance, translations, rotations, scales, rest_world)


def _inheritance(hierarchy: Hierarchy, drafts: Sequence[NodeDraft]) -> Inheritance | None:
    for draft in drafts:
        if draft.inherits_scale not in get_args(ScaleInheritance):
            message = f"inherits_scale is {draft.inherits_scale!r}, not one of {', '.join(get_args(ScaleInheritance))}"
            raise ModelError(message, where=f"node {draft.name!r}")
    modes = [draft.inherits_scale for draft in drafts]
    return None if set(modes) == {"full"} else Inheritance(hierarchy, modes)


def _order(drafts: Sequence[NodeDraft]) -> list[int]:
    for draft in drafts:
        if draft.parent is not None and not is_index(draft.parent, len(drafts)):
            message = f"its parent is node {draft.parent!r}, but there are {len(drafts)} nodes"
            raise ModelError(message, where=f"node {draft.name!r}")
    order = parents_first([-1 if draft.parent is None else draft.parent for draft in drafts])
    if len(order) < len(drafts):
        stranded = drafts[min(set(range(len(drafts))) - set(order))]
        raise ModelError("its parents form a cycle", where=f"node {stranded.name!r}")
    return order


def _rest_values(drafts: Sequence[NodeDraft], report: Report) -> tuple[Floats, dict[int, Floats]]:
    """A row of translation, rotation and scale per draft, and the matrices which that cannot express."""
    translations = _field(drafts, "translation", np.zeros(3), report)
    rotations = quaternions.normalize(_field(drafts, "rotation", np.array(quaternions.IDENTITY), report))
    scales = _field(drafts, "scale", np.ones(3), report)

    sheared: dict[int, Floats] = {}
    if given := [index for index, draft in enumerate(drafts) if draft.matrix is not None]:
        matrices = _field([drafts[index] for index in given], "matrix", np.eye(4), report)
        translations[given], rotations[given], scales[given] = parts = transforms.decompose(matrices)
        lost = np.abs(transforms.compose(*parts) - matrices)[:, :3, :3].max(axis=(1, 2))
        has_shear = lost > SHEAR_TOLERANCE * np.abs(parts[2]).max(axis=1)
        sheared = {given[row]: matrices[row] for row in np.flatnonzero(has_shear)}

    for index in np.flatnonzero((scales == 0).any(axis=1)).tolist():
        report.add("scale-zero", drafts[index].name, "a scale of zero flattens this node and all below it")
    return np.concatenate([translations, rotations, scales], axis=1), sheared


def _field(drafts: Sequence[NodeDraft], name: str, neutral: Floats, report: Report) -> Floats:
    values = np.empty((len(drafts), *neutral.shape))
    for row, draft in enumerate(drafts):
        try:
            values[row] = floats(getattr(draft, name), neutral.shape, f"a {name}", np.float64)
        except MalformedError as error:
            raise ModelError(str(error), where=f"node {draft.name!r}") from None
    if not sound(values):
        for row in np.flatnonzero(unsound_rows(values)).tolist():
            report.add("transform-not-finite", drafts[row].name, f"its {name} is not finite, and was reset")
            values[row] = neutral
    return values
