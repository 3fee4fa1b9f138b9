"""Keeping one's place when a model is read again."""

from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.name_matching import namesake, renumbered
from viewer.app.state.selection import Selection
from viewer.app.state.state import State
from viewer.model import RenderModel

_MISFITS = {
    "clip-bones-unmatched": "Their tracks were left out.",
    "clip-skeleton-mismatch": "If limbs stretch, try File > Keep own bone lengths.",
}


def carry_on(state: State, old: RenderModel, document: Document) -> None:
    """Clips and nodes are matched by name, since a file that was found may have added some."""
    state.document = document
    state.weighting.forget_vertices()
    _keep_nodes(state, old, document.model)
    _keep_clip(state, old, document.model)


def _keep_nodes(state: State, old: RenderModel, new: RenderModel) -> None:
    selection = state.selection
    moved = renumbered((*selection.nodes, state.camera), old.nodes, new.nodes)
    node, camera = (None if index is None else moved.get(index) for index in (selection.node, state.camera))
    others = dict.fromkeys(moved[other] for other in selection.others if moved.get(other, node) != node)
    state.selection = Selection(node, reveal=node is not None, others=tuple(others))
    state.camera = camera if camera is not None and new.nodes[camera].camera is not None else None


def _keep_clip(state: State, old: RenderModel, new: RenderModel) -> None:
    """The rest pose stays too, unless there was nothing else to choose."""
    playback = state.playback
    clip = None if playback.clip is None else namesake(old.clips[playback.clip], new.clips)
    if clip is None and (playback.clip is not None or not len(old.clips)):
        state.play_default()
        return
    time, loop_range, zoom = playback.time, playback.loop_range, playback.zoom
    state.choose_clip(None if clip is None else clip.index)
    if loop_range:
        playback.set_loop_range(*loop_range)
    if zoom:
        playback.show_times(zoom[0], zoom[1] - zoom[0])
    playback.seek(time)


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
