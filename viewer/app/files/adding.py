"""Adding to the open scene: clips, parts and more objects. Each is an edit of its description."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.assembly.fitting import wearable
from viewer.app.files.opener import Offer, anchored, is_there
from viewer.app.shell.commands import show_tab
from viewer.app.state.banner import Banner, no_such_path
from viewer.app.state.document import Document
from viewer.app.state.requests import Addition, CameraRequest
from viewer.app.state.state import State
from viewer.loading import is_native_part
from viewer.maths import Floats, transforms
from viewer.maths.arrays import box_around, box_corners
from viewer.model import RenderModel
from viewer.model.name_matching import labels
from viewer.resources.locations import split_member
from viewer.scene.description import ObjectDescription, Offset, SceneDescription, Source
from viewer.scene.scene import Scene

How = Literal["beside", "attach", "wear"]
Answer = How | Literal["open", "add"]

_GAP = 0.1  # between neighbours, as a share of the larger one's longest side


@dataclass
class Pending:
    """What is on its way into the scene. `manager.Files` sees to it."""

    additions: list[Addition] = field(default_factory=list)  # the first is being read
    offer: Offer | None = None
    answer: Answer | None = None
    wearable: bool = False  # the offer's model


def add_object(state: State, path: Path, how: How) -> None:
    """Read a model, and then stand it beside the scene, hang it on the selected bone, or have the subject wear it."""
    if how == "wear" and is_native_part(state.documents[state.subject.name].model, path):
        state.edit(with_parts(state, state.subject.name, [path]))
    else:
        state.window_requests.append(addition_of(state, path, how))


def addition_of(state: State, path: Path, how: How) -> Addition:
    return Addition(anchored(path), how, state.subject.name, _selected_bone(state))


def add_document(state: State, addition: Addition, document: Document) -> None:
    """The second half of `add_object`, once the file is read."""
    fields: dict[str, Any]
    if not document.model.placements:
        return state.announce(Banner("error", f"{document.title} has no mesh to add. For its clips, use Add clips."))
    if addition.how == "beside":
        fields = {"offset": _beside(state.scene, document.model)}
        state.camera_requests.append(CameraRequest.RESET)
    elif state.scene.get(addition.host) is None:
        return state.announce(Banner("error", f"{document.title} was not added, since {addition.host} has gone"))
    elif addition.how == "attach":
        fields = {"parent": addition.host, "bone": addition.bone}
    elif wearer := wearer_for(state, addition.host, document.model):
        fields = {"parent": wearer, "worn": True}
    else:
        reason = "their skeletons do not match. Hang it on a bone instead."
        return state.announce(Banner("error", f"{document.title} cannot be worn by {addition.host}: {reason}"))
    description = state.description.added(document.source, **fields)
    state.edit(description, {description.objects[-1].name: document})
    return show_tab(state, "objects")


def wearer_for(state: State, name: str, part: RenderModel) -> str | None:
    """That object, or else the nearest above it that the part fits. A worn object wears nothing itself."""
    one = state.scene.get(name)
    while one is not None and (one.fit is not None or not wearable(part, one.model)):
        one = one.parent
    return None if one is None else one.name


def answers(state: State, offer: Offer) -> dict[Answer, str]:
    """What can be done with a drop, and the label of each."""
    offered: dict[Answer, str] = {"open": "Open"}
    if offer.document is not None:
        offered["beside"] = "Add beside"
        if (bone := _selected_bone(state)) is not None:
            offered["attach"] = f"Hang on {bone}"
        if state.of(Pending).wearable:
            offered["wear"] = "Wear"
    if offer.clip_files:
        offered["add"] = "Add as clips"
    return offered


def add_clips(state: State, paths: Sequence[Path]) -> None:
    """Files or folders of them, for the performer."""
    if absent := [path for path in paths if not is_there(split_member(path)[0])]:
        state.announce(no_such_path(absent[0]))
    elif state.document is not None:
        lenders = dict.fromkeys((*state.performing.source.clips_from, *map(anchored, paths)))
        change_source(state, state.performing, clips_from=tuple(lenders))


def with_parts(state: State, name: str, paths: Sequence[Path]) -> SceneDescription:
    """Parts that an object's own format puts on join its source. Any other is an object that it wears."""
    source, parts = state.description[name].source, [*map(anchored, paths)]
    native = [part for part in parts if is_native_part(state.documents[name].model, part)]
    kept = (part for part in source.parts if part not in native)
    description = state.description.changed(name, source=replace(source, parts=(*kept, *native)))
    for part in parts:
        if part not in native:
            description = description.added(Source(part, encoding=state.encoding), parent=name, worn=True)
    return description


def set_encoding(state: State, encoding: str | None) -> None:
    """For the subject, and for the files that are opened from now on."""
    state.encoding = encoding
    if state.document is not None:
        change_source(state, state.subject, encoding=encoding)


def change_source(state: State, one: ObjectDescription, **fields: Any) -> None:
    state.edit(state.description.changed(one.name, source=replace(one.source, **fields)))


def _selected_bone(state: State) -> str | None:
    document, node = state.document, state.selection.node
    return None if document is None or node is None else labels(document.model.nodes)[node]


def _beside(scene: Scene, model: RenderModel) -> Offset:
    """To the right of everything as seen from the front, with its feet level with the first object's."""
    upright = scene.space.upright()

    def box(instance: ModelInstance, matrix: Floats) -> Floats:
        return box_around(transforms.transform_points(box_corners(instance.bounds()), matrix @ upright))

    first = box(ModelInstance(scene.objects[0].model), scene.objects[0].matrix)
    right = max(first[1, 0], *(box(one.instance, one.matrix)[1, 0] for one in scene.objects))
    new = box(ModelInstance(model), model.space.conversion_to(scene.space))
    gap = _GAP * np.ptp([first, new], axis=1).max()
    shift = np.array([right + gap - new[0, 0], first[0, 1] - new[0, 1], first[:, 2].mean() - new[:, 2].mean()])
    return Offset(tuple(float(f"{along:.5g}") + 0.0 for along in shift @ upright[:3, :3].T))
