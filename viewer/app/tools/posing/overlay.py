"""Written over the picture: every bone's name, and a reminder of what makes it differ from the file."""

from imgui_bundle import imgui

from viewer.app.shell.commands import COMMANDS, issue
from viewer.app.ui import lists, theme, widgets
from viewer.app.viewport.annotations import PLATE
from viewer.app.viewport.context import Projection, ViewportContext
from viewer.gpu.overlays import names
from viewer.words import counted


def draw_names(context: ViewportContext, projection: Projection) -> None:
    instance = context.document.instance
    if not (context.state.posing.names and context.alone):
        return
    places = projection.places(instance.pose.world[:, 3, :3])
    with widgets.font(size=names.FONT_SIZE):
        for text, (left, top, right, bottom) in names.place_names(instance, places, context.area, widgets.text_width):
            lists.highlight((left, top, right, bottom - 1), PLATE)
            widgets.paint_text(left + names.MARGIN, top + 1, text)


def draw_reminders(context: ViewportContext, projection: Projection) -> None:
    """Each is a button that takes it back."""
    posing, (_, _, right, bottom) = context.state.posing, context.area
    for shown, text, name in (
        (posing.bind, "Bind pose", "bind_pose"),
        (posing.edits, f"{counted(len(posing.edits), 'bone')} posed", "reset_pose"),
        (posing.hidden, "Branches hidden", "show_branches"),
    ):
        if shown:
            label = f"{text}   {theme.Icon.CLOSE}"
            width, bottom = widgets.text_width(label) + 2 * theme.PADDING, bottom - theme.ROW - 6
            imgui.set_cursor_screen_pos((right - width - theme.PADDING, bottom - 4))
            place, clicked = lists.item(f"reminder:{name}", width=width)
            lists.highlight(place, theme.HOVER if imgui.is_item_hovered() else PLATE)
            widgets.paint_centred(place, label, theme.ACCENT)
            widgets.tooltip("Click to take it back", COMMANDS[name].shortcut)
            if clicked:
                issue(context.state, name)
