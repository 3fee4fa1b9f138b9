"""Notes in `extras` on what glTF has no place for. The glTF loader reads them back."""

from typing import Any

from viewer.export.document import Json
from viewer.maths import Floats
from viewer.model import Clip
from viewer.model.clips import infer_fps

_KEY = "rigscope"
_SAME_FPS = 1e-6


def synthetic(node: Json) -> Json:
    """The node, marked as one that the source did not have."""
    _add_extras(node, {_KEY: {"synthetic": True}})
    return node


def describe_clip(animation: Json, clip: Clip, times: Floats, *, default: bool) -> None:
    """Only what a reader would not work out from the keys, which lie at `times`."""
    notes: dict[str, Any] = {
        "default": default,
        "fps": abs(infer_fps(times) - clip.fps) > _SAME_FPS and clip.fps,
        "firstFrame": int(clip.first_frame),
        "inheritedFrom": clip.inherited and clip.lender,  # the rig check leaves its stride to that model
        "events": bool(clip.events),
        "captions": [
            {"time": float(time), "title": title, "facts": [{"label": label, "text": text} for label, text in facts]}
            | ({} if variant is None else {"variant": int(variant)})
            for time, title, facts, variant in clip.captions
        ],
    }
    if clip.events:
        _add_extras(animation, {"events": [{"time": float(time), "name": name} for time, name in clip.events]})
    if notes := {key: value for key, value in notes.items() if value}:
        _add_extras(animation, {_KEY: notes})


def _add_extras(owner: Json, extras: Json) -> None:
    """Extras that are not an object have no room for a note, and are kept as they are."""
    if isinstance(kept := owner.get("extras", {}), dict):
        owner["extras"] = kept | extras
