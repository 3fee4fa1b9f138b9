"""Keeping one's place when a model is read again."""

from collections.abc import Sequence

from viewer.app.state import Document, Selection, State
from viewer.model import RenderModel


def carry_on(state: State, old: RenderModel, document: Document) -> None:
    """Clips and nodes are matched by name, since a file that was found may have added some."""
    state.document, new = document, document.model
    nodes = [node.name for node in old.nodes], [node.name for node in new.nodes]
    node, camera = _namesake(state.selection.node, *nodes), _namesake(state.camera, *nodes)
    others = dict.fromkeys(_namesake(other, *nodes) for other in state.selection.others)
    kept = tuple(other for other in others if other is not None and other != node)
    state.selection = Selection(node, reveal=node is not None, others=kept)
    state.camera = camera if camera is not None and new.nodes[camera].camera is not None else None
    clips = [clip.name for clip in old.clips], [clip.name for clip in new.clips]
    clip, time = _namesake(state.playback.clip, *clips), state.playback.time
    if clip is None and (state.playback.clip is not None or not len(old.clips)):
        state.play_default()
    else:
        state.choose_clip(clip)
        state.playback.seek(time)


def _namesake(index: int | None, old: Sequence[str], new: Sequence[str]) -> int | None:
    if index is None or old[index] not in new:
        return None
    return index if new[index : index + 1] == [old[index]] else new.index(old[index])
