"""`rigscope report`: what a model holds, and what loading it noticed."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli import options, terminal
from viewer.cli.terminal import counted, table

if TYPE_CHECKING:
    from viewer.model import Clip, Finding, Material, RenderModel, Texture

PLACES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    model = options.load(args.model, args)
    model.prepare()
    if args.json:
        terminal.write_json(_record(args.model, model))
        return 0
    terminal.write(summary(args.model, model))
    terminal.write(_section("Skins", [_skin_row(model, index) for index in range(len(model.skins))], "<><"))
    terminal.write(_section("Materials", [_material_row(material) for material in model.materials], "<<<"))
    counters = [(name, f"{amount:,}") for name, amount in sorted(model.report.counters.items())]
    terminal.write(_section("Counters", counters, "<>"))
    terminal.write(findings(model))
    return 0


def summary(path: Path, model: RenderModel) -> Iterator[str]:
    """The file, its counts and its clips."""
    counts = _counts(model)
    yield f"{path} ({model.format})"
    for keys in (
        ("nodes", "bones", "skins", "clips"),
        ("meshes", "vertices", "triangles", "materials", "images"),
    ):
        yield "  " + ", ".join(counted(counts[key], _SINGULAR.get(key, key[:-1]), key) for key in keys)
    yield from _section("Clips", [_clip_row(model, clip) for clip in model.clips], "><>>><")


def findings(model: RenderModel) -> Iterator[str]:
    yield ""
    yield "Findings" if model.report.findings else "No findings."
    for finding in model.report.findings:
        yield f"  {finding.severity}: {finding.code}" + (f" ({finding.count:,} times)" if finding.count > 1 else "")
        for place in finding.places[:PLACES_SHOWN]:
            yield "    " + ": ".join(filter(None, place))
        if finding.count > PLACES_SHOWN:
            yield f"    and {finding.count - PLACES_SHOWN:,} more"


_SINGULAR = {"meshes": "mesh", "vertices": "vertex"}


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
    return (
        str(clip.index),
        clip.name,
        f"{clip.duration:.3f} s",
        f"frames {clip.first_frame}-{clip.first_frame + clip.frame_count}",
        f"{round(clip.fps, 3):g} fps",
        "default" if clip is model.default_clip else "",
    )


def _skin_row(model: RenderModel, index: int) -> tuple[str, ...]:
    skin = model.skins[index]
    root = "" if skin.root is None else f"root {model.nodes[skin.root].name}"
    return skin.name or f"(skin {index})", counted(len(skin.joints), "joint"), root


def _material_row(material: Material) -> tuple[str, ...]:
    traits = ["unlit" if material.unlit else "lit", material.alpha_mode]
    traits += ["double-sided"] * material.double_sided
    textures = []
    for slot, texture in material.textures.items():
        size = _size(texture)
        described = f"{size[0]}x{size[1]}" if size else "unavailable"
        textures.append(f"{slot.replace('_', ' ')} {texture.image.name} ({described})")
    return material.name or "(unnamed)", ", ".join(traits), ", ".join(textures)


def _size(texture: Texture) -> tuple[int, int] | None:
    pixels = texture.image.pixels()
    return None if pixels is None else (pixels.shape[1], pixels.shape[0])


def _record(path: Path, model: RenderModel) -> dict[str, Any]:
    return {
        "file": str(path),
        "format": model.format,
        "counts": _counts(model),
        "default_clip": None if model.default_clip is None else model.default_clip.index,
        "clips": [_clip_record(clip) for clip in model.clips],
        "skins": [{"name": skin.name, "joint_count": len(skin.joints)} for skin in model.skins],
        "materials": [_material_record(material) for material in model.materials],
        "counters": model.report.counters,
        "findings": [_finding_record(finding) for finding in model.report.findings],
    }


def _clip_record(clip: Clip) -> dict[str, Any]:
    return {
        "name": clip.name,
        "duration": float(clip.duration),
        "fps": float(clip.fps),
        "first_frame": int(clip.first_frame),
        "last_frame": int(clip.first_frame + clip.frame_count),
    }


def _material_record(material: Material) -> dict[str, Any]:
    return {
        "name": material.name,
        "unlit": bool(material.unlit),
        "alpha_mode": material.alpha_mode,
        "double_sided": bool(material.double_sided),
        "textures": {
            slot: {"image": texture.image.name, "size": _size(texture)} for slot, texture in material.textures.items()
        },
    }


def _finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "where": finding.where,
        "message": finding.message,
        "count": finding.count,
        "places": [place._asdict() for place in finding.places],
    }
