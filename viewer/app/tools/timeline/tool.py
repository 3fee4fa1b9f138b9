"""The Playback menu's transport commands."""

from viewer.app.shell.commands import Command, has_clips, has_motion, switch
from viewer.app.shell.tool import Tool
from viewer.app.tools.timeline.contacts import FindingContacts
from viewer.app.tools.timeline.panel import TimelinePanel

# fmt: off
_COMMANDS = (
    Command("play", "Play or pause", "Playback", ("Space",), lambda s: s.playback.toggle(), has_motion),
    Command("previous_frame", "Previous frame", "Playback/frame", ("Left",),
            lambda s: s.playback.step(-1), has_motion, repeats=True),
    Command("next_frame", "Next frame", "Playback/frame", ("Right",),
            lambda s: s.playback.step(1), has_motion, repeats=True),
    Command("start", "Go to the start", "Playback/frame", ("Home", "Shift+Left"),
            lambda s: s.playback.seek(0.0), has_motion),
    Command("end", "Go to the end", "Playback/frame", ("End", "Shift+Right"),
            lambda s: s.playback.seek(s.playback.duration), has_motion),
    Command("previous_clip", "Previous clip", "Playback/clip", ("Up",),
            lambda s: s.step_clip(-1), has_clips, repeats=True),
    Command("next_clip", "Next clip", "Playback/clip", ("Down", "W"),
            lambda s: s.step_clip(1), has_clips, repeats=True),
    switch("loop", "Loop", "Playback/manner", "L", part="playback"),
    switch("reverse", "Reverse", "Playback/manner", "R", part="playback"),
    switch("sway", "Springs", "Playback/manner", "D"),
    Command("slower", "Slower", "Playback/manner", ("-",), lambda s: s.playback.change_speed(-1)),
    Command("faster", "Faster", "Playback/manner", ("=",), lambda s: s.playback.change_speed(1)),
)
# fmt: on


TOOL = Tool(commands=_COMMANDS, panels={"timeline": TimelinePanel}, tasks={"foot contacts": FindingContacts})
