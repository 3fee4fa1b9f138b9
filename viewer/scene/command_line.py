"""Writes a scene description as the `rigscope render` command line that draws it: the inverse of the CLI's parser."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from viewer.editing.spelling import spell
from viewer.scene.description import TRANSPARENT, ObjectDescription, SceneDescription, Source

DEFAULT_SIZE = (1280, 720)

Option = tuple[str, object]  # a flag and its value. True is the bare flag; None and False leave it out.


def command_line(description: SceneDescription, size: tuple[int, int], search_paths: Iterable[Path] = ()) -> str:
    """Quoted for this platform's shell."""
    quote = quote_for_windows if os.name == "nt" else shlex.quote
    return " ".join(map(quote, ["rigscope", *arguments(description, size, search_paths)]))


def arguments(description: SceneDescription, size: tuple[int, int], search_paths: Iterable[Path] = ()) -> list[str]:
    """Without the defaults, nor what cannot show in the picture, such as the orbit behind a model's own camera."""
    model = description.objects[0].source.path
    options: list[Option] = [
        ("-o", Path(f"{model.stem}-view.png")),
        _unless("--resolution", tuple(size), DEFAULT_SIZE),
        *_each("--search", search_paths),
        *_objects(description),
        ("--subject", description.subject),
        ("--time", description.time),  # even 0, since a model with emitters has another default
        ("--no-springs", not description.springs),
        *_camera(description),
        *_look(description),
        *_overlays(description),
    ]
    return ["render", _text(model), *(word for flag, value in options for word in _words(flag, value))]


def quote_for_windows(word: str) -> str:
    """Double quotes suit both shells. What either would expand inside them gets PowerShell's single quotes."""
    if re.fullmatch(r"--?[a-z-]+|\w[\w.:/\\-]*", word):
        return word
    if not re.search(r'[$`%!"“-„\r\n]|\\\Z', word):
        return f'"{word}"'
    return "'" + re.sub("['‘-‛]", r"\g<0>\g<0>", word) + "'"


def _words(flag: str, value: object) -> list[str]:
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    text = _text(value)
    return [f"{flag}={text}"] if text[:1] in ("", "-", "=") else [flag, text]  # zsh expands a leading =


def _text(value: object) -> str:
    if isinstance(value, Path):
        return f".{os.sep}{value}" if str(value)[0] in "-=" else str(value)
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    return str(value) if isinstance(value, str | int) else str(value).removesuffix(".0")


def _unless(flag: str, value: object, default: object) -> Option:
    return flag, None if value == default else value


def _each(flag: str, values: Iterable[object]) -> list[Option]:
    return [(flag, value) for value in values]


def _pairs(flag: str, pairs: Iterable[tuple[str, object]]) -> list[Option]:
    return [(flag, f"{name}={_text(value)}") for name, value in pairs]


def _objects(description: SceneDescription) -> Iterator[Option]:
    """Follows the parser along: `parsed` has the names that it will give, and `current` is whose options come next."""
    ghost = description.overlays.ghost
    sources = [one.source for one in description.objects] + ([ghost] if ghost else [])
    shared = sources[0].encoding if len({source.encoding for source in sources}) == 1 else None
    yield "--encoding", shared
    first, *others = description.objects
    yield _unless("--name", first.name, SceneDescription().added(first.source).objects[0].name)
    yield from (*_source(first.source, first.source.encoding), *_set_up(first))
    if first.source.encoding != shared:  # before any --object, an encoding is every object's
        yield from (("--object", first.name), ("--encoding", first.source.encoding))
    parsed, current = SceneDescription((first,)), first.name
    for one in others:
        # Of one object's additions, the parser takes the parts first.
        out_of_turn = one.worn and parsed.objects[-1].name != current and not parsed.objects[-1].worn
        if one.parent is not None and (one.parent != current or out_of_turn):
            yield "--object", (current := one.parent)
        yield _addition(one)
        given = parsed.added(Source(one.source.path)).objects[-1].name
        parsed = SceneDescription((*parsed.objects, one))
        if _says_anything(own := [_unless("--name", one.name, given), *_source(one.source, shared), *_set_up(one)]):
            yield from (("--object", given), *own)
            current = one.name
    if ghost:
        yield "--ghost", ghost.path
        if _says_anything(own := list(_source(ghost, shared))):
            yield "--object", parsed.added(Source(ghost.path)).objects[-1].name
            yield from own


def _says_anything(options: list[Option]) -> bool:
    return any(_words(*option) for option in options)


def _addition(one: ObjectDescription) -> Option:
    if one.parent is None:
        return "--beside", one.source.path
    if one.worn:
        return "--part", one.source.path
    return "--attach", f"{(one.bone or '').replace('=', '==')}={_text(one.source.path)}"


def _source(source: Source, shared_encoding: str | None) -> Iterator[Option]:
    yield "--entry", source.entry
    yield from _each("--part", source.parts)
    yield from _each("--clips-from", source.clips_from)
    yield "--own-translations", source.own_translations
    yield "--bone-map", source.bone_map and source.bone_map.to_json()
    yield _unless("--encoding", source.encoding, shared_encoding)


def _set_up(one: ObjectDescription) -> Iterator[Option]:
    yield "--up", one.up and one.up.removeprefix("+")
    yield from _each("--edit", map(spell, one.edits))
    yield "--hidden", not one.visible
    yield _unless("--offset", one.offset.translation, (0, 0, 0))
    yield _unless("--turn", one.offset.rotation, (0, 0, 0))
    yield _unless("--scale", one.offset.scale, 1)
    yield "--clip", one.clip
    yield _unless("--pose", one.pose, "clip")
    yield from _pairs("--blend", one.mix.weights.items())
    yield from _each("--blend-from", one.mix.bones if one.mix.weights else ())
    yield "--no-phase", not one.mix.in_phase
    yield from _each("--layer", one.mix.layers)
    yield "--in-place", one.in_place
    for bone, channels in one.bones.items():
        yield from _pairs("--hold", ((bone, f"{channel}:{_text(tuple(value))}") for channel, value in channels.items()))
    yield from _pairs("--morph", one.morphs.items())
    yield from _pairs("--expression", one.expressions.items())
    yield "--look-at", one.look_at
    yield from (("--show-mesh" if shown else "--hide-mesh", name) for name, shown in one.meshes.items())
    show = "--isolate" if one.isolated else "--show"
    yield from ((show if shown else "--hide", name) for name, shown in one.branches.items())
    if one.isolated and not any(one.branches.values()):
        yield "--isolate", ""
    yield "--variant", one.variant
    yield "--level", one.level
    yield from _pairs("--dye", one.dyes.items())
    yield from _pairs("--alpha", one.alpha_modes.items())
    yield "--max-influences", one.influence_cap
    yield "--skinning", one.skinning


def _camera(description: SceneDescription) -> Iterator[Option]:
    camera, default = description.camera, SceneDescription.camera
    yield "--camera", camera.through
    if camera.through is None:
        yield _unless("--view", (camera.yaw, camera.pitch), (default.yaw, default.pitch))
        yield "--target", camera.target
        yield "--distance", camera.distance
        yield "--orthographic", camera.orthographic


def _look(description: SceneDescription) -> Iterator[Option]:
    look = description.look
    if look.mode == "weights":
        yield from _each("--weights", look.weights or [""])
    else:
        yield _unless("--mode", look.mode, "lit")
    yield _unless("--exposure", look.exposure, 0)
    yield _unless("--light-turn", look.light_turn, 0)
    yield "--environment", look.environment
    yield "--no-scene-lights", not look.scene_lights
    yield "--self-shadows", look.self_shadows
    yield "--ambient-occlusion", look.ambient_occlusion
    background = look.background
    yield _unless("--background", f"{background:06x}" if isinstance(background, int) else background, TRANSPARENT)


def _overlays(description: SceneDescription) -> Iterator[Option]:
    overlays = description.overlays
    yield "--no-mesh", not overlays.mesh
    for name in ("shadow", "grid", "bones", "bone_names", "bone_axes", "root_path", "spring_bones"):
        yield f"--{name.replace('_', '-')}", getattr(overlays, name)
    yield from _each("--trail", overlays.trails)
    yield _unless("--onion", overlays.onion, 0)
    yield "--onion-step", overlays.onion_step
