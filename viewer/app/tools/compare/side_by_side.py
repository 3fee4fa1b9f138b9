"""Side by side: the viewport's right half, whose camera and playhead follow the left's."""

from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import imgui

from viewer.app.shell import menus
from viewer.app.state.document import Document
from viewer.app.state.playback import Playback
from viewer.app.state.state import State
from viewer.app.tools.compare.state import Comparison, scale_between, time_in_step
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.annotations import PLATE, Foot
from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.app.viewport.navigator import Navigator
from viewer.app.viewport.panes import Panes, PaneScene, cast_of, pixel_size
from viewer.app.viewport.picture import describe
from viewer.app.viewport.pointer import Pointer
from viewer.gpu.orbit import Orbit
from viewer.gpu.scene_view import ground_of
from viewer.maths import Floats
from viewer.model import Clip
from viewer.model.name_matching import labels

_GAP = 2.0
_MARGIN = 10.0
_LOW_SIDE = 360.0  # under this height a label is one line, or it would hide the legs
_WIDEST_LABEL = 300.0


def halves(area: Rectangle) -> tuple[Rectangle, Rectangle]:
    left, top, right, bottom = area
    width = max((right - left - _GAP) // 2, 1)
    return (left, top, left + width, bottom), (right - width, top, right, bottom)


def right_clip(state: State, right: Document) -> Clip | None:
    """The chosen one, else the left's own or its namesake, else the file's default."""
    from viewer.analysis.diff import pair_clips

    clips, chosen, performer = right.model.clips, state.of(Comparison).clip, state.performer
    if chosen is not None and (index := labels(clips).find(chosen)) is not None:
        return clips[index]
    if performer is None or state.playback.clip is None:
        return None
    left = performer.model.clips[state.playback.clip]
    if right is performer:
        return left
    pairs = pair_clips(right.model, performer.model)
    return next((old for old, new in pairs if new is left and old), right.model.default_clip)


def clip_choice(state: State, side: str) -> menus.Choice:
    """Of the "left" or the "right". There must be a performer."""
    comparison, performer = state.of(Comparison), state.performer
    assert performer is not None
    if side == "left":
        names = [clip.name for clip in performer.model.clips]
        return menus.Choice("left", Icon.CLIP, "Rest pose", names, state.playback.clip, state.choose_clip)
    clips = (comparison.other or performer).model.clips

    def choose(row: int | None) -> None:
        comparison.clip = None if row is None else labels(clips)[row]

    chosen = None if comparison.clip is None else labels(clips).find(comparison.clip)
    return menus.Choice("right", Icon.CLIP, "Match the left", [clip.name for clip in clips], chosen, choose)


def clip_popup(state: State, side: str, *, opening: bool) -> None:
    if opening:
        imgui.open_popup(f"clips:{side}")
    if imgui.begin_popup(f"clips:{side}", imgui.WindowFlags_.no_move):
        imgui.push_style_var(imgui.StyleVar_.item_spacing, menus.SPACING)
        menus.draw_choice(state, clip_choice(state, side))
        imgui.pop_style_var()
        imgui.end_popup()


def _travels(figure: FramingBounds) -> bool:
    path = figure.measure(figure.instance.clip).path
    return bool(np.ptp(path[:, ::2], axis=0).max() > figure.size / 2)


def _anchors(left: Navigator, right: FramingBounds, scale: float) -> tuple[Floats, Floats]:
    """The points of the two grounds that the sides show at one place, each in its own upright space."""
    ours, theirs = (np.array(ground_of(one.instance.model).centre, float) for one in (left.figure, right))
    if np.linalg.norm((theirs - ours * scale)[::2]) < right.size / 2:  # two versions line up by their origins
        theirs[::2] = ours[::2] * scale
    if left.following:
        ours[::2] = left.figure.centre()[::2]
    if left.following or (_travels(right) and not _travels(left.figure)):
        theirs[::2] = right.centre()[::2]
    return ours, theirs


def orbit_in_step(left: Navigator, right: FramingBounds, scale: float) -> Orbit:
    """The left's view, in the right's unit. A figure that walks away from one that stays is followed."""
    ours, theirs = _anchors(left, right, scale)
    target = theirs + (np.array(left.orbit.target) - ours) * scale
    return replace(left.orbit, target=tuple(target.tolist()), distance=left.orbit.distance * scale)


def _reach(left: Navigator, right: FramingBounds, scale: float) -> list[Floats]:
    """The room that the right's clip takes, less its travel, in the left's space."""
    ours, theirs = _anchors(left, right, scale)
    travel, now = np.array([1.0, 0.0, 1.0]) * _travels(right), right.centre()
    poses = right.measure(right.instance.clip).extremes
    return [ours + (points - (centre - now) * travel - theirs) / scale for points, centre in poses]


def _refit(state: State, navigator: Navigator, others: list[Floats]) -> None:
    navigator.refit(others)
    state.display.follow, state.redraw = navigator.following, True


class SideBySide:
    def __init__(self, panes: Panes) -> None:
        self.shown: PaneScene | None = None
        self._framed: object = None  # the right side's file and size, when the camera last took in both
        self._panes, self._pointer = panes, Pointer()

    def close(self, state: State, navigator: Navigator) -> None:
        if self.shown is not None:
            self.shown = self._framed = None
            _refit(state, navigator, [])

    def steer(self, state: State, navigator: Navigator, area: Rectangle) -> None:
        """A drag on the right moves the one camera too."""
        imgui.push_id("right")
        self._pointer.update(navigator, state.display, area)
        imgui.pop_id()

    def draw(
        self, state: State, navigator: Navigator, sides: tuple[Rectangle, Rectangle], scale: float, foot: Foot
    ) -> None:
        comparison, performer, main, playback = state.of(Comparison), state.performer, state.main, state.playback
        assert performer is not None and main is not None
        right, area = comparison.other or performer, sides[1]
        clip = right_clip(state, right)
        widgets.mark("compare:right side", area)
        if (detail := self._panes.baker.obstacle(state, clip)) is None:
            cast = cast_of(state, clip, comparison.other)
            if self.shown is None or self.shown.cast != cast:
                self.shown = PaneScene(cast)
            seconds = time_in_step(playback.time, playback.duration, clip, comparison.timing)
            self.shown.seek(seconds, springs=state.display.sway)
            units, resized = scale_between(main, right, comparison.same_size)
            if self._framed != (right.path, resized):
                self._framed = right.path, resized
                _refit(state, navigator, _reach(navigator, self.shown.figure, units))
            orbit = orbit_in_step(navigator, self.shown.figure, units)
            picture = self.shown.picture(state, describe(state), orbit, pixel_size(area, scale), scale)
            self._panes.paint(state, "right", *picture)
            self._panes.show("right", area, scale)
            own = Playback()
            own.start(clip)
            own.seek(seconds)
            notes = [_frame(own)]
            if comparison.timing == "phase" and own.duration and playback.duration:
                speed = f"{own.duration / playback.duration:.2f}"
                notes += [f"at {speed}\N{MULTIPLICATION SIGN}"] * (speed != "1.00")
            detail = " · ".join(filter(None, [*notes, "resized" * resized]))
        title = "Before the reload" if comparison.with_previous else right.title
        label = partial(_draw_label, state, foot)
        label("left", sides[0], clip_choice(state, "left").current, _frame(playback), performer.title)
        label("right", area, "Rest pose" if clip is None else labels(right.model.clips)[clip.index], detail, title)


def _frame(playback: Playback) -> str:
    return f"{playback.frame} / {playback.last_frame}" if playback.duration else ""


def _draw_label(state: State, foot: Foot, side: str, area: Rectangle, clip: str, detail: str, file: str) -> None:
    """A plate at the foot of one side, which opens its list of clips."""
    brief = area[3] - area[1] < _LOW_SIDE
    width = max(min(area[2] - area[0] - 2 * _MARGIN, _WIDEST_LABEL), 1)
    height = theme.ROW if brief else 3 * theme.ROW - 8
    imgui.set_cursor_screen_pos((round((area[0] + area[2] - width) / 2), area[3] - _MARGIN - height))
    place, clicked = lists.item(f"compare:{side}", height, width)
    foot.take(place)
    left, top, right, _ = place
    lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else PLATE)
    widgets.tooltip(f"{clip} · {file}\n{detail}\nClick to choose this side's clip.")
    with widgets.font(theme.fonts.bold):
        widgets.paint_text(left + 8, top + 4, clip, width=width - 32)
    with widgets.font(size=9):
        widgets.paint_centred((right - 24, top, right, top + theme.ROW), Icon.DROPDOWN, theme.DIM)
    if not brief:
        widgets.paint_text(left + 8, top + 22, file, theme.DIM, width - 16)
        widgets.paint_text(left + 8, top + 39, detail, theme.DIM, width - 16)
    clip_popup(state, side, opening=clicked)
