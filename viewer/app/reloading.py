"""Keeping one's place when a model is read again."""

from collections.abc import Sequence

from viewer.app.banner import Banner
from viewer.app.document import Document
from viewer.app.selection import Selection
from viewer.app.state import State
from viewer.model import RenderModel

_MISFITS = {
    "clip-bones-unmatched": "Their tracks were left out.",
    "clip-skeleton-mismatch": "If limbs stretch, try File > Keep own bone lengths.",
}


def carry_on(state: State, old: RenderModel, document: Document) -> None:
    """Clips and nodes are matched by name, since a file that was found may have added some."""
    state.document, new = document, document.model
    nodes = [node.name for node in old.nodes], [node.name for node in new.nodes]
    node, camera = _namesake(state.selection.node, *nodes), _namesake(state.camera, *nodes)
    others = dict.fromkeys(_namesake(other, *nodes) for other in state.selection.others)
    kept = tuple(other for other in others if other is not None and other != node)
    state.selection = Selection(node, reveal=node is not None, others=kept)
    state.weighting.forget_vertices()
    state.camera = camera if camera is not None and new.nodes[camera].camera is not None else None
    clips = [clip.name for clip in old.clips], [clip.name for clip in new.clips]
    clip, time = _namesake(state.playback.clip, *clips), state.playback.time
    if clip is None and (state.playback.clip is not None or not len(old.clips)):
        state.play_default()
    else:
        loop_range, zoom = state.playback.loop_range, state.playback.zoom
        state.choose_clip(clip)
        if loop_range:
            state.playback.set_loop_range(*loop_range)
        if zoom:
            state.playback.show_times(zoom[0], zoom[1] - zoom[0])
        state.playback.seek(time)


def play_added(state: State, old: RenderModel, new: RenderModel) -> None:
    """Start the first clip that a drop brought, and say what did not fit."""
    known = {clip.name for clip in old.clips}
    if added := [clip for clip in new.clips if clip.name not in known]:
        state.choose_clip(added[0].index)
        state.playback.playing = True
        state.announce(Banner("info", f"Added {len(added):,} clips" if added[1:] else f"Added {added[0].name}"))
    for finding in new.report.findings:
        if advice := _MISFITS.get(finding.code):
            state.announce(Banner("warning", f"{finding.where}: {finding.message}. {advice}"))


def fresh_damage(old: RenderModel, new: RenderModel) -> str | None:
    """What the new reading lost and the old did not. Half of a text file often loads, less its end."""
    before = {finding.code: finding.count for finding in old.report.findings}
    for finding in new.report.findings:
        lost = finding.severity == "error" or finding.code == "texture-unreadable"
        if lost and finding.count > before.get(finding.code, 0):
            return f"{finding.where}: {finding.message}"
    return None


def _namesake(index: int | None, old: Sequence[str], new: Sequence[str]) -> int | None:
    if index is None or old[index] not in new:
        return None
    return index if new[index : index + 1] == [old[index]] else new.index(old[index])
