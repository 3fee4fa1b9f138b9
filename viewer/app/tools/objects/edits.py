"""What can be done to a whole object. Each is an edit of the description, so it can be undone."""

from dataclasses import replace

import numpy as np

from viewer.app.state.state import State
from viewer.maths import Floats, quaternions, transforms
from viewer.model.name_matching import labels
from viewer.model.validation.arrays import LARGEST
from viewer.scene.description import ObjectDescription, Offset
from viewer.scene.scene import SceneObject

SCALES = (1e-4, 1e4)


def selected_object(state: State) -> ObjectDescription | None:
    """The subject, if it is selected as a whole or by one of its meshes."""
    if (document := state.document) is None:
        return None
    node = state.selection.node
    by_mesh = node is not None and document.model.nodes[node].mesh is not None
    return state.subject if state.selection.whole or by_mesh else None


def is_first(state: State, name: str) -> bool:
    """That one is the open file, which gives the scene its axes: it stays, and stands free."""
    return state.description.objects[0].name == name


def moves_object(state: State) -> bool:
    """Whether the gizmo is on the subject as a whole. A click on a rigid prop selects a mesh, but means the prop."""
    if (one := selected_object(state)) is None or one.worn or state.document is None:
        return False
    return state.selection.whole or not (is_first(state, one.name) or len(state.document.model.skins))


def remove(state: State, name: str) -> None:
    state.edit(state.description.removed(name))


def can_hang(state: State, name: str) -> bool:
    """Whether a bone is selected that could carry the object, and does not yet."""
    one, node = state.scene.get(name), state.selection.node
    if one is None or node is None or is_first(state, name) or state.subject.name in state.description.family(name):
        return False
    return (state.description[name].parent, one.bone) != (state.subject.name, node)


def hang(state: State, name: str) -> None:
    """On the selected bone. It keeps its offset from another bone, and from anywhere else only its scale."""
    if state.document is None or state.selection.node is None:
        return
    old, bone = state.description[name], labels(state.document.model.nodes)[state.selection.node]
    offset = Offset(scale=old.offset.scale) if old.bone is None else old.offset
    moved = state.description.changed(name, parent=state.subject.name, bone=bone, worn=False, offset=offset)
    names = [one.name for one in moved.objects]
    if names.index(name) < names.index(state.subject.name):  # parents come first
        family = moved.family(name)
        moved = replace(moved, objects=tuple(sorted(moved.objects, key=lambda one: one.name in family)))
    state.edit(moved)


def stand_free(state: State, name: str) -> None:
    """Where it is now."""
    if (one := state.scene.get(name)) is not None:
        matrix = transforms.invert(one.model.space.conversion_to(state.scene.space)) @ one.matrix
        translation, rotation, scales = transforms.decompose(matrix)
        offset = offset_of(translation, rotation, float(np.abs(scales).mean()))
        state.edit(state.description.changed(name, parent=None, bone=None, worn=False, offset=offset))


def set_offset(state: State, offset: Offset) -> None:
    """The subject's. It may go no further than a model's own numbers, so the camera that frames it can be saved."""
    if np.abs([*offset.translation, *offset.rotation, offset.scale]).max() <= LARGEST:
        state.change(offset=offset)


def offset_of(translation: Floats, rotation: Floats, scale: float) -> Offset:
    """`rotation` is a quaternion. Rounded, since people read these numbers, on a command line too."""
    degrees = np.degrees(quaternions.to_euler(rotation)).round(4) + 0.0
    *moved, size = (float(f"{number:.6g}") + 0.0 for number in (*translation.round(9), np.clip(scale, *SCALES)))
    return Offset(tuple(moved), tuple(degrees.tolist()), size)


def offset_space(state: State, one: SceneObject) -> Floats:
    """The (4, 4) matrix to the scene's space from the one that an object's offset is given in."""
    host = state.scene.space if one.parent is None else one.parent.model.space
    return transforms.invert(one.model.space.conversion_to(host) @ one.offset) @ one.matrix
