"""Reading the `extras` that rigscope's export writes for what glTF lacks. A damaged one is ignored."""

from typing import Any

from viewer.formats.fields import Fields
from viewer.model import ModelError
from viewer.model.clips import Caption, Event

KEY = "rigscope"


def is_synthetic(node: Fields) -> bool:
    """Whether the export added the node, and nothing has been put on it since."""
    bare = not any(key in node for key in ("mesh", "camera", "extensions"))
    return bare and _notes(node).raw("synthetic") is True


def is_default(animation: Fields) -> bool:
    return _notes(animation).raw("default") is True


def clip_options(animation: Fields) -> dict[str, Any]:
    """Keywords for `ModelBuilder.add_clip`."""
    notes = _notes(animation)
    try:
        events = animation.child("extras").children("events") if notes.flag("events") else []
        return {
            "fps": notes.number("fps", 0) or None,
            "first_frame": int(notes.number("firstFrame", 0)),
            "events": [Event(event.number("time", 0), event.text("name")) for event in events],
            "lender": notes.text("inheritedFrom", ""),
            "captions": [_caption(caption) for caption in notes.children("captions")],
        }
    except (ModelError, ValueError, OverflowError):
        return {}


def _caption(source: Fields) -> Caption:
    facts = tuple((fact.text("label"), fact.text("text")) for fact in source.children("facts"))
    variant = source.integer("variant") if "variant" in source else None
    return Caption(source.number("time", 0), source.text("title"), facts, variant)


def _notes(owner: Fields) -> Fields:
    extras = owner.raw("extras")
    notes = extras.get(KEY) if isinstance(extras, dict) else None
    return Fields(notes if isinstance(notes, dict) else {})
