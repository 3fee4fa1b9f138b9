"""What the window says over the viewport: progress, banners, and a welcome when nothing is open."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.app.files.adding import Pending, answers
from viewer.app.files.opener import Offer
from viewer.app.shell.commands import all_commands, issue
from viewer.app.shell.jobs import Jobs
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.app.tools.workspace import start
from viewer.app.ui import theme, widgets
from viewer.app.ui.regions import Region
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle

_WIDEST = 640.0
_LINE_HEIGHT = 36.0  # of a card that holds one line
_BUTTON = 26.0
_LOCATE = 76.0
_WIDEST_ANSWER = 240.0
_TEXT_LEFT = 36.0
_LONGEST_TEXT = 420  # characters shown; Copy takes them all
_SWEEP_SECONDS = 2.0
_FORMATS = "glTF, FBX, VRM, USD, BVH, Neverwinter Nights and more"
_MOST_FOLDERS = 2  # that get a banner; Findings has them all


def losses(document: Document, since: Document | None = None) -> list[Banner]:
    """A banner if anything was left out, for then the picture is not the whole truth. Not for what `since` lacked."""
    before = [finding for finding in since.model.report.findings if finding.severity == "error"] if since else []
    errors = [finding for finding in document.model.report.findings if finding.severity == "error"]
    known = {place for finding in before for place in finding.places}
    if (first := next((place for finding in errors for place in finding.places if place not in known), None)) is None:
        return []
    others = max(sum(finding.count for finding in errors) - sum(finding.count for finding in before) - 1, 0)
    text = f"Part of {document.title} was left out. {first.where}: {first.message}"
    return [Banner("warning", text + (f" ({others:,} more under Findings)" if others else ""))]


def refusals(document: Document) -> list[Banner]:
    """A banner for each folder in which the model names a file that it may not read."""
    folders = [folder for finding in document.model.report.findings for folder in finding.folders]
    text = f"{document.title} names files outside its own folder, which were not read. They are in"
    return [Banner("warning", f"{text} {folder}", folder=folder) for folder in folders[:_MOST_FOLDERS]]


def draw_messages(state: State, view: Rectangle) -> None:
    """Cards stacked upwards from the foot of the view."""
    offer = state.of(Pending).offer
    work, jobs = _work(state), state.of(Jobs)
    if not (state.banners or offer or work or jobs.running):
        return
    centre, half = (view[0] + view[2]) / 2, min(_WIDEST, view[2] - view[0] - 2 * theme.PADDING) / 2
    left, right, bottom = round(centre - half), round(centre + half), view[3] - theme.PADDING
    if work is not None:
        if _draw_progress("progress", work, None, (left, bottom - _LINE_HEIGHT, right, bottom)):
            state.window_requests.append(WindowRequest.CANCEL_LOAD)
        bottom -= _LINE_HEIGHT + 6
    for index, job in enumerate(list(jobs.running)):
        if _draw_progress(f"job:{index}", job.label, job.share, (left, bottom - _LINE_HEIGHT, right, bottom)):
            job.cancel()
        bottom -= _LINE_HEIGHT + 6
    if offer is not None:
        bottom = _draw_offer(state, offer, left, right, bottom) - 6
    for index, banner in reversed(list(enumerate(state.banners))):
        bottom = _draw_banner(state, f"banner:{index}", banner, left, right, bottom) - 6


@contextmanager
def _card(name: str, box: Rectangle) -> Iterator[None]:
    """It paints its own ground, since ImGui may put a child window's background beneath the viewport."""
    with Region(name, box, padding=(0, 0)):
        imgui.get_window_draw_list().add_rect_filled(box[:2], box[2:], theme.BAR, theme.RADIUS)
        yield


def _draw_banner(state: State, name: str, banner: Banner, left: float, right: float, bottom: float) -> float:
    """Returns its top."""
    icon, colour = theme.SEVERITIES[banner.severity]
    text = widgets.one_line(banner.text)
    text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    buttons = right - 2 * _BUTTON - 5
    command = all_commands()[banner.command] if banner.command else None
    locate = widgets.text_width(command.label) + 24 if command else _LOCATE if banner.retry or banner.folder else 0
    text_width = buttons - locate - left - _TEXT_LEFT - 6
    margin = (_LINE_HEIGHT - theme.FONT_SIZE) / 2
    top = bottom - imgui.calc_text_size(text, wrap_width=text_width).y - 2 * margin
    with _card(name, (left, top, right, bottom)):
        canvas = imgui.get_window_draw_list()
        canvas.add_rect_filled((left, top), (right, bottom), theme.faded(colour, 0.1), theme.RADIUS)
        canvas.add_rect((left, top), (right, bottom), theme.faded(colour, 0.5), theme.RADIUS)
        widgets.paint_centred((left, top, left + _TEXT_LEFT, top + _LINE_HEIGHT), icon, colour)
        imgui.set_cursor_screen_pos((left + _TEXT_LEFT, top + margin))
        widgets.wrapped(text, width=text_width)
        imgui.set_cursor_screen_pos((buttons - locate, top + (_LINE_HEIGHT - theme.ROW) / 2))
        if command:
            if imgui.button(command.label):
                issue(state, command.name)
            widgets.mark(f"banner:{command.name}")
        elif banner.folder:
            widgets.allow_button(state, f"{name}:allow", banner.folder)
        elif banner.retry:
            widgets.locate_button(state, f"{name}:locate")
        imgui.set_cursor_screen_pos((buttons, top + (_LINE_HEIGHT - _BUTTON) / 2))
        if widgets.icon_button(f"{name}:copy", Icon.COPY, "Copy", size=_BUTTON):
            imgui.set_clipboard_text(widgets.printable(banner.text))
        imgui.same_line(0, 0)
        if widgets.icon_button(f"{name}:close", Icon.CLOSE, "Close", size=_BUTTON):
            state.banners.remove(banner)
    return top


def _draw_offer(state: State, offer: Offer, left: float, right: float, bottom: float) -> float:
    """The question, and below it the answers in as many rows as they need. Returns its top."""
    pending, room = state.of(Pending), right - left - 2 * theme.PADDING
    buttons, x, y = [], 0.0, _LINE_HEIGHT
    for answer, label in answers(state, offer).items():
        width = min(widgets.text_width(label) + 24, room, _WIDEST_ANSWER)
        if x + width > room:
            x, y = 0.0, y + _BUTTON + 6
        buttons.append((answer, label, x, y, width))
        x += width + 6
    top = bottom - y - _BUTTON - theme.PADDING
    with _card("offer", (left, top, right, bottom)):
        imgui.get_window_draw_list().add_rect((left, top), (right, bottom), theme.ACCENT, theme.RADIUS)
        text_top = top + (_LINE_HEIGHT - theme.FONT_SIZE) / 2 - 1
        widgets.paint_text(left + theme.PADDING, text_top, _question(offer), width=room - _BUTTON)
        for answer, label, x, y, width in buttons:
            x, y = left + theme.PADDING + x, top + y
            imgui.set_cursor_screen_pos((x, y))
            button = widgets.main_button if answer == "add" and offer.document is None else imgui.button
            if button(f"##{answer}", (width, _BUTTON)):  # the label is painted, for a bone's name may hold "##"
                pending.answer = answer
            widgets.mark(f"offer:{answer}")
            widgets.paint_text(x + 12, y + (_BUTTON - theme.FONT_SIZE) / 2, label, width=width - 20)
            if widgets.text_width(label) > width - 20:
                widgets.tooltip(label)
        imgui.set_cursor_screen_pos((right - _BUTTON - 5, top + (_LINE_HEIGHT - _BUTTON) / 2))
        if widgets.icon_button("offer:close", Icon.CLOSE, "None of these", size=_BUTTON):
            pending.offer = None
    return top


def _question(offer: Offer) -> str:
    if offer.clip_files > 1:
        return f"{offer.clip_files:,} files, with clips for this rig"
    name = offer.paths[0].name
    return f"{name} has clips for this rig" if offer.document is None else f"What to do with {name}?"


def _work(state: State) -> str | None:
    """What the user is waiting for."""
    if state.awaited is not None:
        return f"Opening {state.awaited.name}"
    return None if state.baking is None else f"Retargeting {state.baking.clip.name}"


def _draw_progress(name: str, work: str, done: float | None, card: Rectangle) -> bool:
    """The bar sweeps if the share that is `done` is unknown, as a loader's is. Returns whether Cancel was pressed."""
    left, top, right, bottom = card
    with _card(name, card):
        cancel_width = widgets.text_width("Cancel") + 16
        y = (top + bottom - theme.FONT_SIZE) / 2 - 1
        widgets.paint_text(left + 12, y, work, width=right - left - cancel_width - 30)
        head = imgui.get_time() / _SWEEP_SECONDS % 1.0 * 1.3
        shares = (head - 0.3, head) if done is None else (0.0, done)
        start, end = (left + (right - left) * min(max(share, 0.0), 1.0) for share in shares)
        imgui.get_window_draw_list().add_rect_filled((start, bottom - 2), (end, bottom), theme.ACCENT)
        imgui.set_cursor_screen_pos((right - cancel_width - 6, top + (_LINE_HEIGHT - theme.ROW) / 2 - 1))
        cancelled = imgui.button("Cancel")
        widgets.mark(f"{name}:cancel")
    return cancelled


def draw_welcome(state: State) -> None:
    if state.loading is not None:
        return
    left, top, right, bottom = widgets.rectangles["welcome"]
    lists = 0.0 if state.catalogue else min(start.lists_height(state), bottom - top - 200)
    middle = round(max((top + bottom - lists) / 2 + 30, top + 140))
    with widgets.font(size=56):
        widgets.paint_centred((left, middle - 140, right, middle - 76), Icon.BONE, theme.FAINT)
    invitation = (
        f"Choose a model from {state.catalogue.path.name}" if state.catalogue else "Drop a model or a folder here"
    )
    if state.blocked:
        invitation = "The workspace is open, but its models could not be read"
    with widgets.font(theme.fonts.bold, 20):
        widgets.paint_centred((left, middle - 70, right, middle - 40), invitation)
    if not (state.catalogue or state.blocked):
        widgets.paint_centred((left, middle - 42, right, middle - 20), _FORMATS, theme.DIM)
    width = 132
    imgui.set_cursor_screen_pos((round((left + right) / 2) - width - 4, middle))
    for command in (all_commands()["open"], all_commands()["open_folder"]):
        if imgui.button(command.label, (width, 30)):
            issue(state, command.name)
        widgets.mark(f"command:{command.name}")
        widgets.tooltip(command.label, command.shortcut)
        imgui.same_line()
    imgui.new_line()
    if lists:
        edge = round((left + right - start.WIDTH) / 2)
        with Region("start", (edge, middle + 54, edge + start.WIDTH, bottom), padding=(0, 0), scrolls=True):
            start.draw_lists(state)
