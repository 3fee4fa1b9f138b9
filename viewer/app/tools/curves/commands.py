"""Commands for the curves, the keys and the loop range."""

from viewer.app.shell.commands.command import Command, has_motion, switch
from viewer.app.state.state import State


def _step_key(state: State, direction: int) -> None:
    """Among the selected bone's keys, or the whole clip's if it has none."""
    if state.document is not None and state.playback.clip is not None:
        clip = state.document.model.clips[state.playback.clip]
        own = clip.key_times(state.selection.node)
        state.playback.step_key(own if len(own) else clip.key_times(), direction)


# fmt: off
ROWS = (
    switch("curves", "Curves", "Playback/keys", "K", part="graph"),
    Command("previous_key", "Previous key", "Playback/keys", (",",),
            lambda s: _step_key(s, -1), has_motion, repeats=True),
    Command("next_key", "Next key", "Playback/keys", (".",), lambda s: _step_key(s, 1), has_motion, repeats=True),
    Command("whole_clip", "Zoom out to the whole clip", "Playback/keys", ("Shift+K",),
            lambda s: s.playback.zoom_out(), lambda s: s.playback.zoom is not None),
    Command("range_start", "Start the loop here", "Playback/range", ("Shift+,",),
            lambda s: s.playback.start_range_here(), has_motion),
    Command("range_end", "End the loop here", "Playback/range", ("Shift+.",),
            lambda s: s.playback.end_range_here(), has_motion),
    Command("clear_range", "Clear the loop range", "Playback/range", ("Shift+L",),
            lambda s: s.playback.clear_loop_range(), lambda s: s.playback.loop_range is not None),
)
# fmt: on
