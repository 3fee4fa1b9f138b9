"""The options for a picture's camera, look and overlays, and the `SceneDescription` that all options add up to."""

from __future__ import annotations

import argparse
import re
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from viewer.cli.options import common, objects
from viewer.cli.output import pictures
from viewer.cli.output.failures import CommandError
from viewer.scene.command_line import DEFAULT_SIZE
from viewer.scene.description import (
    BACKGROUND_NAMES,
    MAX_EXPOSURE,
    MAX_ONION,
    TRANSPARENT,
    CameraDescription,
    LookDescription,
    OverlayDescription,
    SceneDescription,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    objects.add_arguments(parser)
    _add_camera(parser.add_argument_group("camera"))
    _add_look(parser.add_argument_group("look"))
    _add_overlays(parser.add_argument_group("overlays"))


def describe(
    args: argparse.Namespace, is_native: objects.PartTest, saved: SceneDescription | None = None
) -> SceneDescription:
    """What `render` draws: the options, over what is `saved` in a workspace. Other moments depend on the clip."""
    scene = objects.describe(args, is_native, saved)
    given = vars(args) | {"ghost": scene.overlays.ghost}

    def stated(record: Any) -> dict[str, Any]:
        """A switch at its default was not given."""
        named = ((field, given.get(field.name)) for field in fields(record))
        values = {f.name: v for f, v in named if v is not None and not (isinstance(v, bool) and v == f.default)}
        return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}

    eye = stated(CameraDescription) | dict(zip(("yaw", "pitch"), args.view or (), strict=False))
    moves = eye or getattr(args, "turntable", False)  # a model's own camera gives way to any other
    camera = replace(replace(scene.camera, through=None), **eye) if moves else scene.camera
    look = replace(
        scene.look, **stated(LookDescription) | look_settings(args, args.output, saved.look if saved else None)
    )
    if (
        look.mode == "cap-distance"
        and not saved
        and not any(one.influence_cap or one.skinning for one in scene.objects)
    ):
        raise CommandError("the mode cap-distance needs --max-influences or --skinning")
    # A saved time is that of the saved clip.
    replayed = any(one["clip"] is not None for one in [vars(args), *args.later])
    return replace(
        scene,
        subject=scene.subject if args.subject is None else objects.named(scene, args.subject),
        time=(0.0 if replayed else scene.time) if args.time is None else args.time,
        springs=scene.springs and args.springs,
        camera=camera,
        look=look,
        overlays=replace(scene.overlays, **stated(OverlayDescription)),
    )


def look_settings(args: argparse.Namespace, output: Path, saved: LookDescription | None = None) -> dict[str, Any]:
    """Those that depend on other options. Raises for options that clash."""
    if args.through is not None and (args.target or args.distance or args.orthographic):
        raise CommandError("--camera has its own place and lens; leave out --target, --distance and --orthographic")
    if (args.target is None) != (args.distance is None):
        raise CommandError("--target and --distance go together; give both, or neither to frame the scene")
    mode = args.mode or ("weights" if args.weights else "lit")
    if (mode == "weights") != bool(args.weights):
        raise CommandError("--weights BONE and the mode weights go together; name a bone, and no other mode")
    background = args.background
    if background is None and saved is not None and saved.background != TRANSPARENT:
        background = saved.background
    if background is None:
        background = TRANSPARENT if pictures.has_alpha(output) else LookDescription.background
    # A GIF can be transparent, but with ragged edges, so only on request.
    if background == TRANSPARENT and not pictures.has_alpha(output) and output.suffix.lower() != ".gif":
        raise CommandError(f"a {output.suffix} file cannot be transparent; write a .png, or choose another background")
    shading = {"mode": mode, "weights": tuple(filter(None, args.weights or ()))}
    return (shading if args.mode or args.weights else {}) | {"background": background}


def add_resolution(group: argparse._ArgumentGroup) -> None:
    meaning = "in pixels; the default is {},{}".format(*DEFAULT_SIZE)
    group.add_argument("--resolution", metavar="W,H", type=_resolution, default=DEFAULT_SIZE, help=meaning)


def _add_camera(group: argparse._ArgumentGroup) -> None:
    add_resolution(group)
    eye = group.add_mutually_exclusive_group().add_argument
    eye("--camera", dest="through", metavar="CAMERA", help="look through one of the model's, by name or number")
    eye("--view", metavar="YAW,PITCH", type=angles, help="in degrees; 0,0 is the front and 0,90 the top")
    group.add_argument("--target", metavar="X,Y,Z", type=common.vector, help="the point to look at, with +Y up")
    group.add_argument("--distance", type=common.above_zero, help="from the target; without both, the scene is framed")
    group.add_argument("--orthographic", action="store_true", help="draw without perspective")


def _add_look(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--mode",
        type=_mode,
        help="lit (the default), unlit, clay, wireframe, normals, uv-checker, vertex-colors, "
        "weights, bone-colors, influences, cap-distance, or one channel: "
        "base-color, alpha, metallic, roughness, normal-map, occlusion, emissive",
    )
    group.add_argument("--weights", metavar="BONE", action="append", help="a heat map of its weights; may be repeated")
    group.add_argument("--exposure", metavar="STOPS", type=_exposure, help="1 doubles the light and -1 halves it")
    group.add_argument("--light-turn", metavar="DEGREES", type=common.number, help="turn the light about the up axis")
    group.add_argument("--environment", metavar="FILE", type=common.existing_path, help="light with an .hdr panorama")
    group.add_argument(
        "--no-scene-lights", dest="scene_lights", action="store_false", help="switch off the model's own lights"
    )
    group.add_argument("--self-shadows", action="store_true", help="let the key light cast shadows on the models")
    group.add_argument("--ambient-occlusion", action="store_true", help="darken creases, and where surfaces meet")
    group.add_argument(
        "--background", type=_background, help="transparent, gradient, black, grey, white, environment or '#RRGGBB'"
    )


def _add_overlays(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--subject", metavar="NAME", help="the object whose bones, motion, camera and time are meant")
    group.add_argument("--ghost", metavar="FILE", type=Path, help="draw another version of the model over it")
    group.add_argument("--no-mesh", dest="mesh", action="store_false", help="draw the overlays alone")
    group.add_argument("--shadow", action="store_true", help="draw a soft shadow on the ground")
    group.add_argument("--grid", action="store_true", help="draw the ground grid")
    group.add_argument("--bones", action="store_true", help="draw the bones over the model")
    group.add_argument("--bone-names", action="store_true", help="draw the bones, and as many of their names as fit")
    group.add_argument("--bone-axes", action="store_true", help="draw the bones, and the axes of each")
    group.add_argument("--trail", dest="trails", metavar="BONE", action="append", help="draw its path; may be repeated")
    group.add_argument(
        "--onion", metavar="COUNT", type=_onion_number, help="draw this many onion skins before and after"
    )
    group.add_argument(
        "--onion-step", metavar="FRAMES", type=_onion_number, help="between them; about 0.1 s if left out"
    )
    group.add_argument("--root-path", action="store_true", help="draw the root's path on the ground")
    group.add_argument("--spring-bones", action="store_true", help="draw the spring chains and their colliders")
    group.add_argument("--no-springs", dest="springs", action="store_false", help="keep hair and cloth from swinging")


def _onion_number(text: str) -> int:
    if not (text.isdecimal() and 1 <= float(text) <= MAX_ONION):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to {MAX_ONION}, not {text!r}")
    return int(text)


def _resolution(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*0*([1-9]\d{0,8})\s*[,xX]\s*0*([1-9]\d{0,8})\s*", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"expected a width and a height such as 1280,720, not {text!r}")
    return int(match[1]), int(match[2])


def angles(text: str) -> tuple[float, float]:
    if text.count(",") != 1:
        raise argparse.ArgumentTypeError(f"expected a yaw and a pitch such as 30,12, not {text!r}")
    yaw, pitch = map(common.number, text.split(","))
    if abs(pitch) > 90:
        raise argparse.ArgumentTypeError(f"the pitch must lie between -90 and 90, not {pitch:g}")
    return yaw, pitch


def _exposure(text: str) -> float:
    if abs(stops := common.number(text)) > MAX_EXPOSURE:
        raise argparse.ArgumentTypeError(f"expected stops between -{MAX_EXPOSURE} and {MAX_EXPOSURE}, not {text!r}")
    return stops


def _mode(text: str) -> str:
    from viewer.gpu.look import MODES

    return _one_of("mode", text, MODES)


def _background(text: str) -> str | int:
    if re.fullmatch("#?[0-9a-fA-F]{6}", text):  # the mark is optional, because a shell takes it for a comment
        return int(text.lstrip("#"), 16)
    if text.startswith("#"):
        raise argparse.ArgumentTypeError(f"expected a colour of six digits such as #3A3F48, not {text!r}")
    return _one_of("background", text, BACKGROUND_NAMES)


def _one_of(kind: str, text: str, names: Collection[str]) -> str:
    from viewer.model.errors import unknown_name

    for name in names:
        if name.casefold() == text.casefold():
            return name
    raise argparse.ArgumentTypeError(unknown_name(kind, text, names))
