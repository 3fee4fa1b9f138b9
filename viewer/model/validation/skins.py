"""Checking skins."""

from collections.abc import Sequence

import numpy as np

from viewer.maths import Floats, transforms
from viewer.maths.arrays import frozen
from viewer.model.drafts import SkinDraft
from viewer.model.errors import ModelError
from viewer.model.report import Report
from viewer.model.scene_graph import IDENTITY_JOINT, Skin
from viewer.model.validation.arrays import MalformedError, floats, integers, is_index, unsound_rows
from viewer.model.validation.nodes import Tree


def check_skins(drafts: Sequence[SkinDraft], tree: Tree, report: Report) -> dict[int, Skin]:
    """The usable skins, by the index of their draft."""
    skins: dict[int, Skin] = {}
    first_joint = 0
    for source, draft in enumerate(drafts):
        try:
            skins[source] = _check_skin(draft, len(skins), first_joint, tree, report)
        except MalformedError as error:
            report.add("skin-dropped", draft.name, str(error))
        else:
            first_joint += len(skins[source].joints)
    report.count("skin_count", len(skins))
    return skins


def _check_skin(draft: SkinDraft, index: int, first_joint: int, tree: Tree, report: Report) -> Skin:
    node_count = len(tree.index_of_draft)
    if draft.root is not None and not is_index(draft.root, node_count):
        raise ModelError(
            f"its root is node {draft.root!r}, but there are {node_count} nodes", where=f"skin {draft.name!r}"
        )
    given = integers(draft.joints, (None,), "joints")
    if not len(given):
        raise MalformedError("it has no joints")
    if len(wild := given[(given < IDENTITY_JOINT) | (given >= node_count)]):
        raise MalformedError(f"a joint is node {wild[0]}, but there are {node_count} nodes")
    tied = given != IDENTITY_JOINT
    joints = np.where(tied, tree.index_of_draft[given], IDENTITY_JOINT)

    inverse_binds: Floats
    if draft.inverse_binds is None:
        inverse_binds = np.tile(np.eye(4), (len(joints), 1, 1))
        from_rest = tied
    else:
        inverse_binds = floats(draft.inverse_binds, (len(joints), 4, 4), "inverse binds", np.float64)
        from_rest = unsound_rows(inverse_binds)
        if from_rest.any():
            message = f"{from_rest.sum()} inverse bind matrices are not finite, and were taken from the rest pose"
            report.add("transform-not-finite", draft.name, message)
    if from_rest.any():
        inverse_binds[from_rest] = transforms.invert(tree.rest_world[joints[from_rest]])
        inverse_binds[unsound_rows(inverse_binds)] = np.eye(4)  # a joint scaled almost to nothing has no inverse
    inverse_binds[:, :, 3] = (0, 0, 0, 1)
    if any(draft.origin):
        inverse_binds[:, 3] += np.array(draft.origin) @ inverse_binds[:, :3]

    root = None if draft.root is None else int(tree.index_of_draft[draft.root])
    return Skin(draft.name, index, frozen(joints), frozen(inverse_binds), root, first_joint, draft.origin)
