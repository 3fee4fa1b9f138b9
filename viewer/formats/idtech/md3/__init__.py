"""Quake III's MD3: a lone file, or the whole player whose `lower.md3` it is."""

from pathlib import PurePath

from viewer.formats.contract import Request
from viewer.formats.frames import FPS, QUAKE_SPACE, add_levels
from viewer.formats.idtech.md3 import players
from viewer.formats.idtech.md3.parser import Md3, parse
from viewer.formats.idtech.md3.parts import Part, add_part, read_beside, with_details
from viewer.formats.idtech.md3.wardrobe import Wardrobe
from viewer.resources.archives.packs import game_places

__all__ = ["load"]


def load(request: Request) -> None:
    builder = request.builder
    builder.space = QUAKE_SPACE
    request.resolver.widen(game_places(request.resource, builder.report))
    parts = _add_parts(request, _files(request))
    if len(parts) > 1 and (runs := players.read_config(request)):
        players.add_clips(builder, runs, parts[0], parts[1])
    elif (frames := parts[0].frame_count) > 1:
        builder.add_clip("frames", parts[0].tracks(range(frames), FPS), fps=FPS)


def _files(request: Request) -> dict[str, Md3]:
    """By stem, each hanging on the one before."""
    stem, model = PurePath(request.resource.name).stem, parse(request.data)
    files = {stem: model}
    if stem.lower() == players.PARTS[0][0]:
        for name, tag in players.PARTS[1:]:
            if all(own.name.lower() != tag for own in model.tags):
                break
            if (child := read_beside(request, name)) is None:
                request.resolver.miss("companion-missing", f"{name}.md3", tag)
                break
            files[name] = model = child
    return files


def _add_parts(request: Request, files: dict[str, Md3]) -> list[Part]:
    details = {stem: with_details(request, stem, model) for stem, model in files.items()}
    count = max(map(len, details.values()))
    add_levels(request.builder, count)
    wardrobe = Wardrobe(request, list(files))
    parts: list[Part] = []
    for (stem, levels), (_, tag) in zip(details.items(), players.PARTS, strict=False):
        filled = levels + levels[-1:] * (count - len(levels)) if len(levels) > 1 else levels
        parts.append(add_part(request.builder, stem, filled, wardrobe, parts[-1].tag(tag) if parts else None, tag))
    return parts
