"""What the file says about the moment at the playhead, such as the Doomsday definition in force."""

from imgui_bundle import imgui

from viewer.app.state.document import Document
from viewer.app.ui import forms, widgets


def draw_caption(document: Document) -> None:
    """Draws nothing for a clip without captions."""
    instance = document.instance
    caption = instance.clip.caption_at(instance.time, instance.variant) if instance.clip else None
    if caption is None:
        return
    imgui.separator()
    widgets.section_header(caption.title, "at the playhead")
    widgets.mark("inspect:caption")
    for label, value in caption.facts:
        forms.label(label)
        widgets.wrapped(value)
    imgui.dummy((0, 0))
