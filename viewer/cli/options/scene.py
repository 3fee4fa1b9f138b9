"""The options that make up a `Shot`, for every command that draws."""

from __future__ import annotations

import argparse
import re
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from viewer.cli.commands.render.shot import ENVIRONMENT, TRANSPARENT, Shot
from viewer.cli.options import common
from viewer.cli.output import pictures
from viewer.cli.output.failures import CommandError

MAX_EXPOSURE = 30  # stops
MAX_ONION = 99


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _add_view(parser.add_argument_group("view"))
    _add_model(parser.add_argument_group("model"))
    _add_mixing(parser.add_argument_group("mixing"))
    _add_look(parser.add_argument_group("look"))
    _add_stage(parser.add_argument_group("stage"))
    _add_motion(parser.add_argument_group("motion"))


def shot(args: argparse.Namespace, output: Path) -> Shot:
    """The options as a shot. The background defaults to transparent if `output` can hold that."""
    given: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in vars(args).items()
    }
    given["mode"] = _shown_mode(args)
    given["search_paths"] = tuple(common.search_paths(args)) if args.attachments else ()
    wanted = Shot(**{field.name: given[field.name] for field in fields(Shot) if given[field.name] is not None})
    if pictures.has_alpha(output):
        return replace(wanted, background=TRANSPARENT) if wanted.background is None else wanted
    # A GIF can be transparent, but with ragged edges, so only on request.
    if wanted.background == TRANSPARENT and output.suffix.lower() != ".gif":
        raise CommandError(f"a {output.suffix} file cannot be transparent; write a .png, or choose another background")
    return wanted


def _shown_mode(args: argparse.Namespace) -> str | None:
    mode: str | None = args.mode or ("weights" if args.weights else None)
    if (mode == "weights") != bool(args.weights):
        raise CommandError("--weights BONE and the mode weights go together; name a bone, and no other mode")
    if mode == "cap-distance" and args.max_influences is None:
        raise CommandError("the mode cap-distance needs --max-influences")
    return mode


def _add_view(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--resolution",
        dest="size",
        metavar="W,H",
        type=resolution,
        help="in pixels; the default is {},{}".format(*Shot.size),
    )
    eye = group.add_mutually_exclusive_group()
    eye.add_argument("--camera", help="look through one of the model's cameras, by name or number")
    eye.add_argument("--view", metavar="YAW,PITCH", type=angles, help="in degrees; 0,0 is the front and 0,90 the top")
    group.add_argument("--up", metavar="AXIS", type=_axis, help="the model's up axis, such as z or -y")


def _add_model(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--variant", help="a material variant's name or number")
    group.add_argument("--pose", choices=("clip", "rest", "bind"), help="the rest or bind pose in place of the clip")
    for flag, effect in (("--hide", "leave out"), ("--isolate", "draw only")):
        group.add_argument(flag, metavar="BONE", action="append", help=f"{effect} a bone's branch; may be repeated")
    group.add_argument("--level", help="a detail level's name or number; the default is 0, the fullest")
    group.add_argument(
        "--morph",
        dest="morphs",
        metavar="NAME=WEIGHT",
        type=_morph,
        action="append",
        help="hold a morph at a weight, whatever the clip says; may be repeated",
    )


def _add_mixing(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--blend",
        dest="blends",
        metavar="CLIP=WEIGHT",
        type=_blend,
        action="append",
        help="mix in another clip, in phase, by a weight from 0 to 1; may be repeated",
    )
    group.add_argument("--blend-from", metavar="BONE", action="append", help="mix only this bone and those below it")
    group.add_argument(
        "--attach",
        dest="attachments",
        metavar="BONE=FILE",
        type=_attachment,
        action="append",
        help="have a bone carry another model; may be repeated",
    )


def _add_look(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--mode",
        type=_mode,
        help="lit (the default), unlit, clay, wireframe, normals, uv-checker, vertex-colors, "
        "weights, bone-colors, influences, cap-distance, or one channel: "
        "base-color, alpha, metallic, roughness, normal-map, occlusion, emissive",
    )
    group.add_argument("--weights", metavar="BONE", action="append", help="a heat map of its weights; may be repeated")
    group.add_argument(
        "--max-influences", type=int, choices=(1, 2, 3, 4), help="keep only so many weights for each vertex"
    )
    group.add_argument("--exposure", metavar="STOPS", type=_exposure, help="1 doubles the light and -1 halves it")
    group.add_argument("--light-turn", metavar="DEGREES", type=common.number, help="turn the light about the up axis")
    group.add_argument("--environment", metavar="FILE", type=common.existing_path, help="light with an .hdr panorama")
    group.add_argument(
        "--no-scene-lights", dest="scene_lights", action="store_false", help="switch off the model's own lights"
    )


def _add_stage(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--background", type=_background, help="transparent, gradient, black, grey, white, environment or '#RRGGBB'"
    )
    group.add_argument("--shadow", action="store_true", help="draw a soft shadow on the ground")
    group.add_argument("--grid", action="store_true", help="draw the ground grid")
    group.add_argument("--bones", action="store_true", help="draw the bones over the model")
    group.add_argument("--bone-names", action="store_true", help="draw the bones, and as many of their names as fit")
    group.add_argument("--bone-axes", action="store_true", help="draw the bones, and the axes of each")


def _add_motion(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--trail", dest="trails", metavar="BONE", action="append", help="draw its path; may be repeated")
    group.add_argument("--onion", metavar="COUNT", type=_onion_number, help="draw this many ghosts before and after")
    group.add_argument(
        "--onion-step", metavar="FRAMES", type=_onion_number, help="between ghosts; about 0.1 s if left out"
    )
    group.add_argument("--root-path", action="store_true", help="draw the root's path on the ground")
    group.add_argument("--in-place", action="store_true", help="take the root's travel out of the clip")


def _onion_number(text: str) -> int:
    if not (text.isdecimal() and 1 <= float(text) <= MAX_ONION):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to {MAX_ONION}, not {text!r}")
    return int(text)


def resolution(text: str) -> tuple[int, int]:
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


def _axis(text: str) -> str:
    if not re.fullmatch("[+-]?[xyzXYZ]", text):
        raise argparse.ArgumentTypeError(f"expected x, y, z, -x, -y or -z, not {text!r}")
    return text.lower().rjust(2, "+")


def _morph(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"expected a name and a weight such as smile=0.5, not {text!r}")
    return name, common.number(weight)


def _blend(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    if not name or not 0 <= common.number(weight) <= 1:
        raise argparse.ArgumentTypeError(f"expected a clip and a weight from 0 to 1 such as run=0.5, not {text!r}")
    return name, common.number(weight)


def _attachment(text: str) -> tuple[str, Path]:
    bone, _, file = text.partition("=")
    if not (bone and file):
        raise argparse.ArgumentTypeError(f"expected a bone and a file such as Hand=sword.glb, not {text!r}")
    return bone, Path(file)


def _exposure(text: str) -> float:
    if abs(stops := common.number(text)) > MAX_EXPOSURE:
        raise argparse.ArgumentTypeError(f"expected stops between -{MAX_EXPOSURE} and {MAX_EXPOSURE}, not {text!r}")
    return stops


def _mode(text: str) -> str:
    from viewer.gpu.look import MODES

    return _one_of("mode", text, MODES)


def _background(text: str) -> str | int:
    from viewer.gpu.overlays import BACKGROUNDS

    if re.fullmatch("#?[0-9a-fA-F]{6}", text):  # the mark is optional, because a shell takes it for a comment
        return int(text.lstrip("#"), 16)
    if text.startswith("#"):
        raise argparse.ArgumentTypeError(f"expected a colour of six digits such as #3A3F48, not {text!r}")
    return _one_of("background", text, [TRANSPARENT, *BACKGROUNDS, ENVIRONMENT])


def _one_of(kind: str, text: str, names: Collection[str]) -> str:
    from viewer.model.errors import unknown_name

    for name in names:
        if name.casefold() == text.casefold():
            return name
    raise argparse.ArgumentTypeError(unknown_name(kind, text, names))
