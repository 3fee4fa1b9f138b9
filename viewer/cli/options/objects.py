"""The options that add objects to a scene and set them up. Those after `--object NAME` are that object's."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from viewer.cli.options import common
from viewer.cli.output.failures import CommandError
from viewer.scene.description import CHANNEL_SIZES, ObjectDescription, SceneDescription, Source
from viewer.words import spelled_as

PartTest = Callable[[Source, Path], bool]  # whether a model's own format puts that part on

_LOADING = ("entry", "part", "clips_from", "bone_map", "own_translations", "encoding")  # of `common.add_loading`


def add_arguments(parser: argparse.ArgumentParser, *, choose_clips: bool = False) -> None:
    """Comes after `common.add_loading`, whose options are each object's too.

    With `choose_clips`, each `--clip` before the first `--object` goes in `chosen_clips`.
    """
    known = len(parser._actions)
    _add_objects(parser.add_argument_group("objects", "Each is named after its file. Most options may be repeated."))
    _add_motion(parser.add_argument_group("an object's pose"), choose_clips)
    _add_appearance(parser.add_argument_group("an object's appearance"))
    names = {*_LOADING, *(action.dest for action in parser._actions[known:])}
    parser.set_defaults(earlier=(), blank={name: parser.get_default(name) for name in names}, regroup=_regroup)
    if choose_clips:
        parser.set_defaults(chosen_clips=())


class _ChooseClip(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, name: Any, _: Any = None) -> None:
        if args.earlier:
            args.clip = name
        else:
            args.chosen_clips += (name,)


class _NextObject(argparse.Action):
    """Sets aside the options so far, so that the next object's start afresh."""

    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, name: Any, _: Any = None) -> None:
        args.earlier += (_given(args),)
        vars(args).update(args.blank, object=name)


def _given(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in args.blank}


def _regroup(args: argparse.Namespace) -> None:
    """After parsing: MODEL's options go back into `args`, where a batch expects them, and the rest into `later`."""
    groups = [*vars(args).pop("earlier"), _given(args)]
    vars(args).update(groups[0], later=groups[1:])


def part_test(read: common.Reader) -> PartTest:
    from viewer.loading import is_native_part

    return lambda source, part: is_native_part(read(source), part)


def describe(args: argparse.Namespace, is_native: PartTest, saved: SceneDescription | None = None) -> SceneDescription:
    """The objects and the ghost, over those `saved` in a workspace.

    Until the end the ghost is an object too, so that `--object` can say how to load it.
    """
    scene = saved or SceneDescription().added(Source(args.model, args.entry, encoding=args.encoding))
    ghost: str | None = None
    for group in [_given(args), *args.later]:
        given = argparse.Namespace(**group)
        if (
            given.object is not None
            and ghost is None
            and getattr(args, "ghost", None)
            and not _has(scene, given.object)
        ):
            scene = scene.added(Source(args.ghost, encoding=args.encoding))
            ghost = scene.objects[-1].name
        name = scene.objects[0].name if given.object is None else named(scene, given.object)
        if name == ghost and any(group[key] != args.blank[key] for key in group.keys() - {"object", *_LOADING}):
            raise CommandError(f"{ghost!r} is the ghost, which takes only the options for loading a model")
        source = common.with_loading(scene[name].source, given)
        worn = [part for part in given.part if name != ghost and not is_native(replace(source, parts=()), part)]
        source = replace(source, parts=(*source.parts, *(part for part in given.part if part not in worn)))
        scene = scene.changed(name, source=source, **_set_up(scene[name], given))
        if given.name not in (None, name):
            if _has(scene, given.name):
                raise CommandError(f"another object is named {given.name!r}; give --name another name")
            scene, name = scene.renamed({name: given.name}), given.name
        for path in worn:
            scene = scene.added(Source(path, encoding=args.encoding), parent=name, worn=True)
        for bone, path in given.added:
            parent = None if bone is None else name
            scene = scene.added(Source(path, encoding=args.encoding), parent=parent, bone=bone or None)
    if not getattr(args, "ghost", None):
        return scene
    source = Source(args.ghost, encoding=args.encoding) if ghost is None else scene[ghost].source
    return replace(scene if ghost is None else scene.removed(ghost), overlays=replace(scene.overlays, ghost=source))


def named(scene: SceneDescription, wanted: str) -> str:
    from viewer.model.errors import unknown_name

    names = [one.name for one in scene.objects]
    if not _has(scene, wanted):
        raise CommandError(unknown_name("object", wanted, names))
    return spelled_as(wanted, names)


def _has(scene: SceneDescription, wanted: str) -> bool:
    names = [one.name for one in scene.objects]
    return spelled_as(wanted, names) in names


def _set_up(one: ObjectDescription, given: argparse.Namespace) -> dict[str, Any]:
    """The fields of `one` with these options on top."""
    offset = replace(one.offset, **common.stated(translation=given.offset, rotation=given.turn, scale=given.scale))
    if one.worn and offset != one.offset:
        raise CommandError(f"{one.name!r} is worn, so it takes no --offset, --turn or --scale; move its wearer")
    mix = replace(
        one.mix,
        weights={**one.mix.weights, **dict(given.blend)},
        bones=(*one.mix.bones, *given.blend_from),
        in_phase=one.mix.in_phase and not given.no_phase,
        layers=(*one.mix.layers, *given.layer),
    )
    if mix.bones and not mix.weights:
        raise CommandError("--blend-from needs a clip to mix in; add --blend CLIP=WEIGHT")
    bones = dict(one.bones)
    for bone, channel in given.hold:
        bones[bone] = {**bones.get(bone, {}), **channel}
    shown = filter(None, [*given.show, *given.isolate])
    pose = given.pose or (None if given.clip is None else "clip")
    return {
        **common.stated(up=given.up, clip=given.clip, pose=pose, variant=given.variant, level=given.level),
        **common.stated(influence_cap=given.max_influences, skinning=given.skinning),
        "edits": (*one.edits, *given.edit),
        "visible": one.visible and not given.hidden,
        "offset": offset,
        "mix": mix,
        "in_place": one.in_place or given.in_place,
        "bones": bones,
        "morphs": {**one.morphs, **dict(given.morph)},
        "expressions": {**one.expressions, **dict(given.expression)},
        **common.stated(look_at=given.look_at),
        "meshes": {**one.meshes, **dict.fromkeys(given.show_mesh, True), **dict.fromkeys(given.hide_mesh, False)},
        "branches": {**one.branches, **dict.fromkeys(shown, True), **dict.fromkeys(given.hide, False)},
        "isolated": one.isolated or bool(given.isolate),
        "dyes": {**one.dyes, **dict(given.dye)},
        "alpha_modes": {**one.alpha_modes, **dict(given.alpha)},
    }


def _add_objects(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    more = partial(add, dest="added", action="append", default=[])
    more("--attach", metavar="BONE=FILE", type=_attachment, help="have a bone carry another model")
    more("--beside", metavar="FILE", type=_free, help="add another model, which --offset then places")
    add("--object", metavar="NAME", action=_NextObject, help="the options after this are that object's, not MODEL's")
    add("--name", help="another name for the object")
    add("--offset", metavar="X,Y,Z", type=common.vector, help="move it along its bone's axes, or else the scene's")
    add("--turn", metavar="X,Y,Z", type=common.vector, help="turn it by degrees about X, then Y, then Z")
    add("--scale", metavar="FACTOR", type=common.number, help="make it larger or smaller")
    add("--up", metavar="AXIS", type=_axis, help="the model's up axis, such as z or -y")
    meaning = "repair it or change a clip, such as close-loop:walk or trim-clip:take,10,90"
    add("--edit", metavar="EDIT", type=_edit, action="append", default=[], help=meaning)
    add("--hidden", action="store_true", help="leave it out")


def _add_motion(group: argparse._ArgumentGroup, choose_clips: bool) -> None:
    add = group.add_argument
    each = partial(add, action="append", default=[])
    if choose_clips:
        meaning = "write only this clip, by name or number; may be repeated. After --object, the clip that one plays"
        add("--clip", action=_ChooseClip, help=meaning)
    else:
        add("--clip", help="a clip's name or number; without it, the one that the window would play")
    add("--pose", choices=("clip", "rest", "bind"), help="the rest or bind pose in place of the clip")
    each("--blend", metavar="CLIP=WEIGHT", type=_blend, help="mix in another clip, in phase, by a weight from 0 to 1")
    each("--blend-from", metavar="BONE", help="mix only this bone and those below it")
    add("--no-phase", action="store_true", help="mix clips by their time, not in phase")
    each("--layer", metavar="CLIP", help="also play this clip, at full weight on whatever it keys")
    add("--in-place", action="store_true", help="take the root's travel out of the clip")
    each("--hold", metavar="BONE=CHANNEL:X,Y,Z", type=_hold, help="hold its translation, scale or rotation (X,Y,Z,W)")
    each("--morph", metavar="NAME=WEIGHT", type=_morph, help="hold a morph at a weight, whatever the clip says")
    each("--expression", metavar="NAME=WEIGHT", type=_morph, help="hold a VRM expression at a weight from 0 to 1")
    add("--look-at", metavar="X,Y,Z", type=_gaze, help="turn a VRM avatar's eyes to a point, or to the word camera")


def _add_appearance(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    each = partial(add, action="append", default=[])
    each("--hide-mesh", metavar="NODE", help="leave out a node's mesh")
    each("--show-mesh", metavar="NODE", help="show a mesh that the model hides")
    each("--hide", metavar="BONE", help="leave out a bone's branch")
    each("--show", metavar="BONE", help="show a branch within a hidden one")
    each("--isolate", metavar="BONE", help="show only a bone's branch")
    add("--variant", help="a material variant's name or number")
    add("--level", help="a detail level's name or number; the default is 0, the fullest")
    each("--dye", metavar="LAYER=N", type=_dye, help="the palette's colour for a layer, such as skin=4")
    each("--alpha", metavar="MATERIAL=MODE", type=_alpha, help="draw a material as opaque, mask or blend")
    add("--max-influences", type=int, choices=(1, 2, 3, 4), help="keep only so many weights for each vertex")
    add("--skinning", choices=("linear", "dual-quaternion"), help="deform every skin so, whatever the file says")


def _pair(text: str, value: str, expected: str) -> tuple[str, str]:
    """A name, which may hold `=` itself, and what matches the pattern `value` after the last one."""
    if not (match := re.fullmatch(f"(.+)=({value})", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")
    return match[1], match[2]


def _morph(text: str) -> tuple[str, float]:
    name, weight = _pair(text, ".*", "a name and a weight such as smile=0.5")
    return name, common.number(weight)


def _gaze(text: str) -> str | tuple[float, ...]:
    return text if text == "camera" else common.vector(text, 3)


def _blend(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    if not name or not 0 <= common.number(weight) <= 1:
        raise argparse.ArgumentTypeError(f"expected a clip and a weight from 0 to 1 such as run=0.5, not {text!r}")
    return name, common.number(weight)


def _dye(text: str) -> tuple[str, int]:
    name, row = _pair(text, "[0-9]{1,9}", "a layer and a colour's number such as skin=4")
    return name, int(row)


def _alpha(text: str) -> tuple[str, str]:
    return _pair(text, "opaque|mask|blend", "a material and opaque, mask or blend, such as Hair=mask")


def _hold(text: str) -> tuple[str, dict[str, tuple[float, ...]]]:
    example = "a bone and its translation, rotation or scale, such as Head=rotation:0,0,0,1"
    bone, value = _pair(text, f"(?:{'|'.join(CHANNEL_SIZES)}):.*", example)
    channel, _, listed = value.partition(":")
    numbers = common.vector(listed, CHANNEL_SIZES[channel])
    if channel == "rotation" and not any(numbers):
        raise argparse.ArgumentTypeError(f"expected a quaternion that is not all zeros, not {listed!r}")
    return bone, {channel: numbers}


def _attachment(text: str) -> tuple[str, Path]:
    """The file's name may hold `=`, so the bone's has any doubled. No bone is the object's origin."""
    if not (match := re.fullmatch("((?:[^=]|==)*)=(.+)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"expected a bone and a file such as Hand=sword.glb, not {text!r}")
    return match[1].replace("==", "="), Path(match[2])


def _edit(text: str) -> object:
    from viewer.editing.spelling import parse_edit

    try:
        return parse_edit(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _free(text: str) -> tuple[None, Path]:
    return None, Path(text)


def _axis(text: str) -> str:
    if not re.fullmatch("[+-]?[xyzXYZ]", text):
        raise argparse.ArgumentTypeError(f"expected x, y, z, -x, -y or -z, not {text!r}")
    return text.lower().rjust(2, "+")
