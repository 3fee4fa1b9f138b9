"""What a description must keep to beyond the types of its fields, for one that comes from a file."""

from collections.abc import Iterator
from typing import get_args

from viewer.model.errors import ModelError
from viewer.resources.text import codec_name
from viewer.scene.description import (
    BACKGROUND_NAMES,
    CHANNEL_SIZES,
    LARGEST_NUMBER,
    MAX_EXPOSURE,
    MAX_ONION,
    ObjectDescription,
    SceneDescription,
    Source,
)
from viewer.scene.modes import Mode

Rule = tuple[bool, str, str]  # whether it holds, the field, and what was expected


def validate(description: SceneDescription, where: str) -> None:
    """Raises `ModelError`, which names the field."""
    for holds, field, expected in _scene(description):
        if not holds:
            raise ModelError(f"expected {expected}", where=f"{where}.{field}")


def _within(field: str, rules: Iterator[Rule]) -> Iterator[Rule]:
    return ((holds, f"{field}.{inner}", expected) for holds, inner, expected in rules)


def _scene(scene: SceneDescription) -> Iterator[Rule]:
    earlier: set[str] = set()
    for number, one in enumerate(scene.objects):
        yield from _within(f"objects[{number}]", _object(one, earlier))
        earlier.add(one.name)
    yield scene.subject is None or scene.subject in earlier, "subject", "the name of an object"
    camera, look, overlays = scene.camera, scene.look, scene.overlays
    yield camera.target is None or len(camera.target) == 3, "camera.target", "3 numbers"
    yield camera.distance is None or camera.distance >= 1 / LARGEST_NUMBER, "camera.distance", "a number above 0"
    yield look.mode in get_args(Mode), "look.mode", "one of " + ", ".join(get_args(Mode))
    is_colour = isinstance(look.background, int) and 0 <= look.background <= 0xFFFFFF
    backgrounds = f"a colour as a number, or one of {', '.join(BACKGROUND_NAMES)}"
    yield is_colour or look.background in BACKGROUND_NAMES, "look.background", backgrounds
    yield abs(look.exposure) <= MAX_EXPOSURE, "look.exposure", f"stops from -{MAX_EXPOSURE} to {MAX_EXPOSURE}"
    yield 0 <= overlays.onion <= MAX_ONION, "overlays.onion", f"0 to {MAX_ONION}"
    yield (
        overlays.onion_step is None or 0 < overlays.onion_step <= MAX_ONION,
        "overlays.onion_step",
        f"1 to {MAX_ONION}",
    )
    if overlays.ghost:
        yield from _within("overlays.ghost", _source(overlays.ghost))


def _object(one: ObjectDescription, earlier: set[str]) -> Iterator[Rule]:
    yield one.name not in earlier, "name", "a name that no other object has"
    yield one.parent is None or one.parent in earlier, "parent", "the name of an object before this one"
    yield from _within("source", _source(one.source))
    yield len(one.offset.translation) == 3, "offset.translation", "3 numbers"
    yield len(one.offset.rotation) == 3, "offset.rotation", "3 numbers"
    yield not isinstance(one.look_at, tuple) or len(one.look_at) == 3, "look_at", "3 numbers"
    yield one.influence_cap in (None, 1, 2, 3, 4), "influence_cap", "1, 2, 3 or 4"
    for clip, weight in one.mix.weights.items():
        yield 0 <= weight <= 1, f"mix.weights[{clip!r}]", "a weight from 0 to 1"
    for bone, channels in one.bones.items():
        for channel, numbers in channels.items():
            field, size = f"bones[{bone!r}][{channel!r}]", CHANNEL_SIZES[channel]
            yield len(numbers) == size, field, f"{size} numbers"
            yield channel != "rotation" or any(numbers), field, "a quaternion that is not all zeros"


def _source(source: Source) -> Iterator[Rule]:
    try:
        codec_name(source.encoding or "utf-8")
    except ValueError:
        yield False, "encoding", "the name of a code page, such as gbk"
    if source.bone_map is not None:
        try:
            source.bone_map.from_json(source.bone_map.to_json())
        except ModelError as error:
            yield False, "bone_map", f"a bone map ({error})"
