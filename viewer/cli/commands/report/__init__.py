"""`rigscope report`: what a model holds, and what loading it noticed."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.commands.report.materials import (
    image_row,
    material_lines,
    material_record,
    material_row,
    numbers,
    plain,
)
from viewer.cli.options import common
from viewer.cli.output import findings, terminal
from viewer.cli.output.terminal import table
from viewer.resources.text import text_encoding
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.model import Clip, Lens, Light, Node, RenderModel

_FILES_SHOWN = 20  # of those that were found
_SINGULAR = {"meshes": "mesh", "vertices": "vertex"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_model(parser)
    parser.add_argument("--definitions", action="store_true", help="print the records of a Doomsday .ded file or pack")
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.loading import is_container

    if args.definitions:
        return _run_definitions(args)
    model = common.load(args.model, args)
    model.prepare()
    if args.json:
        terminal.write_json(_record(args.model, model))
        return 0
    entries = () if len(model.entries) < 2 or is_container(args.model) else model.entries
    terminal.write(summary(args.model, model))
    terminal.write(_avatar(model))
    terminal.write(_humanoid(model))
    terminal.write(_section("Skins", [_skin_row(model, index) for index in range(len(model.skins))], "<><"))
    terminal.write(
        _section(f"{model.entry_kind.capitalize()}s (--entry)", _numbered((name,) for name in entries), "><")
    )
    terminal.write(_section("Cameras", _numbered(_camera_row(*camera) for camera in _cameras(model)), "><<"))
    terminal.write(_section("Lights", [_light_row(*light) for light in _lights(model)], "<<><"))
    terminal.write(_section("Variants", _numbered((variant.name,) for variant in model.variants), "><"))
    terminal.write(_materials(model))
    terminal.write(_section("Images", [image_row(image) for image in model.images], "<<"))
    terminal.write(_files(model))
    counters = [(name, f"{amount:,}") for name, amount in sorted(model.report.counters.items())]
    terminal.write(_section("Counters", counters, "<>"))
    terminal.write(findings.lines(model.report))
    return 0


def _run_definitions(args: argparse.Namespace) -> int:
    from viewer.cli.commands.report.definitions import definition_lines, definitions_record
    from viewer.loading import load_definitions
    from viewer.model import Report

    report = Report()
    with text_encoding(args.encoding):
        definitions = load_definitions(args.model, args.entry, common.search_paths(args), report)
    if args.json:
        noticed = findings.records(report.findings)
        terminal.write_json({"file": str(args.model), **definitions_record(definitions), "findings": noticed})
    else:
        terminal.write([str(args.model), *definition_lines(definitions), *findings.lines(report)])
    return 0


def summary(path: Path, model: RenderModel) -> Iterator[str]:
    """The file, its counts and its clips."""
    counts = _counts(model)
    yield f"{path}{f': {model.entry}' if model.entry else ''} ({model.format})"
    for keys in (
        ("nodes", "bones", "skins", "clips"),
        ("meshes", "vertices", "triangles", "materials", "images"),
    ):
        yield "  " + ", ".join(counted(counts[key], _SINGULAR.get(key, key[:-1]), key) for key in keys)
    yield from _section("Clips", [_clip_row(model, clip) for clip in model.clips], "><>>><")


def _avatar(model: RenderModel) -> list[str]:
    if not (avatar := model.avatar):
        return []
    names = ", ".join(each.name for each in avatar.expressions)
    rows = [("Version", avatar.version), *avatar.credits, ("Expressions", names or "none")]
    return _section("Avatar", [*rows, ("Look-at", avatar.look_at.kind if avatar.look_at else "none")], "<<")


def _avatar_record(model: RenderModel) -> dict[str, Any]:
    if not (avatar := model.avatar):
        return {}
    texts = {name: getattr(avatar, name) for name in ("version", "title", "author", "licence")}
    names = [each.name for each in avatar.expressions]
    return {"avatar": {**texts, "expressions": names, "look_at": avatar.look_at and avatar.look_at.kind}}


def _humanoid(model: RenderModel) -> list[str]:
    from viewer.model.humanoid import find_humanoid

    if not (found := find_humanoid(model)):
        return ["", "Not a humanoid"] if model.skins or model.clips else []
    rows = [(bone, model.nodes[node].name, "doubtful" * (bone in found.doubtful)) for bone, node in found.bones.items()]
    return _section("Humanoid", rows, "<<<")


def _counts(model: RenderModel) -> dict[str, int]:
    return {
        "nodes": sum(not node.synthetic for node in model.nodes),
        "bones": len(model.bones),
        "skins": len(model.skins),
        "clips": len(model.clips),
        "meshes": len(model.meshes),
        "vertices": sum(block.source_count for block in model.blocks),
        "triangles": model.triangle_count,
        "materials": len(model.materials),
        "images": len(model.images),
    }


def _section(title: str, rows: list[Any], align: str) -> list[str]:
    return ["", title, *table(rows, align)] if rows else []


def _clip_row(model: RenderModel, clip: Clip) -> tuple[str, ...]:
    notes = (f"from {clip.lender}" if clip.lender else "", "default" if clip is model.default_clip else "")
    return (
        str(clip.index),
        clip.name,
        f"{clip.duration:.3f} s",
        f"frames {clip.first_frame}-{clip.last_frame}",
        f"{round(clip.fps, 3):g} fps",
        ", ".join(filter(None, notes)),
    )


def _skin_row(model: RenderModel, index: int) -> tuple[str, ...]:
    skin = model.skins[index]
    root = "" if skin.root is None else f"root {model.nodes[skin.root].name}"
    return skin.name or f"(skin {index})", counted(len(skin.joints), "joint"), root


def _materials(model: RenderModel) -> Iterator[str]:
    if model.materials:
        yield from ("", "Materials")
        for material, row in zip(model.materials, table([*map(material_row, model.materials)], "<<"), strict=True):
            yield row
            yield from (f"    {line}" for line in material_lines(material))


def _files(model: RenderModel) -> list[str]:
    """Those that it asked for: every missing one, then the first that were found."""
    asked = [file for file in model.report.resources if file.asked_by]
    missing, found = [file for file in asked if not file.origin], [file for file in asked if file.origin]
    rows = [(file.name, file.origin or "missing", f"for {file.asked_by}") for file in missing + found[:_FILES_SHOWN]]
    more = len(found) - _FILES_SHOWN
    return _section("Files", rows, "<<<") + [f"  and {more:,} more; --json lists them all"] * (more > 0)


def _numbered(rows: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [(str(number), *row) for number, row in enumerate(rows)]


def _cameras(model: RenderModel) -> list[tuple[Node, Lens]]:
    """In the order that `--camera` numbers them."""
    return [(node, model.cameras[node.camera]) for node in model.nodes if node.camera is not None]


def _lights(model: RenderModel) -> list[tuple[Node, Light]]:
    return [(node, model.lights[node.light]) for node in model.nodes if node.light is not None]


def _title(node: Node, carried: Lens | Light) -> str:
    return " / ".join(dict.fromkeys(filter(None, (node.name, carried.name)))) or "(unnamed)"


def _camera_row(node: Node, lens: Lens) -> tuple[str, ...]:
    if lens.orthographic:
        return _title(node, lens), f"orthographic, {2 * lens.half_height:.4g} high"
    return _title(node, lens), f"perspective, {math.degrees(lens.fov):.4g} degrees high"


def _light_row(node: Node, light: Light) -> tuple[str, ...]:
    unit = "lux" if light.kind == "directional" else "cd"
    return _title(node, light), light.kind, f"{light.intensity:g} {unit}", f"color {numbers(light.color)}"


def _record(path: Path, model: RenderModel) -> dict[str, Any]:
    return {
        "file": str(path),
        "format": model.format,
        "counts": _counts(model),
        "default_clip": None if model.default_clip is None else model.default_clip.index,
        "clips": [_clip_record(clip) for clip in model.clips],
        "skins": [{"name": skin.name, "joint_count": len(skin.joints)} for skin in model.skins],
        "humanoid": (bones := model.humanoid) and {bone: model.nodes[node].name for bone, node in bones.items()},
        **_avatar_record(model),
        "entries": list(model.entries),
        "entry": model.entry,
        "cameras": [_camera_record(*camera) for camera in _cameras(model)],
        "lights": [_light_record(*light) for light in _lights(model)],
        "variants": [variant.name for variant in model.variants],
        "materials": [material_record(material) for material in model.materials],
        "resources": [file._asdict() for file in model.report.resources],
        "counters": model.report.counters,
        "findings": findings.records(model.report.findings),
    }


def _clip_record(clip: Clip) -> dict[str, Any]:
    return {
        "name": clip.name,
        "lender": clip.lender or None,
        "duration": float(clip.duration),
        "fps": float(clip.fps),
        "first_frame": int(clip.first_frame),
        "last_frame": int(clip.last_frame),
    }


def _camera_record(node: Node, lens: Lens) -> dict[str, Any]:
    return {
        "name": lens.name,
        "node": node.name,
        "orthographic": bool(lens.orthographic),
        "fov": None if lens.orthographic else math.degrees(lens.fov),
        "height": 2 * float(lens.half_height) if lens.orthographic else None,
    }


def _light_record(node: Node, light: Light) -> dict[str, Any]:
    return {
        "name": light.name,
        "node": node.name,
        "kind": light.kind,
        "color": plain(light.color),
        "intensity": float(light.intensity),
        "range": float(light.range) or None,
    }
