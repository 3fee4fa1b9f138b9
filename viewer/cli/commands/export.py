"""`rigscope export`: any model, with what it carries and wears, as binary glTF."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.batches import writing
from viewer.cli.options import common, objects
from viewer.cli.output import files, findings, terminal
from viewer.cli.output.failures import CommandError
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.compose.combiner import Combiner
    from viewer.model import Clip, Finding, RenderModel
    from viewer.resources.dependencies import FileDependencies
    from viewer.scene.description import SceneDescription

SUFFIX = ".glb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, [SUFFIX], f"a {SUFFIX} file", by_clip=True)
    common.add_json(parser)
    parser.add_argument("--pose-clip", metavar="NAME", help="add the pose, with what --hold holds, as a clip")
    parser.add_argument("--no-mesh", action="store_true", help="write only the skeleton and the clips")
    objects.add_arguments(parser, choose_clips=True)


def run(args: argparse.Namespace) -> int:
    return writing.write(args, _export_one, SUFFIX)


def is_glb(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(
    thing: RenderModel | Combiner, path: Path, clips: Sequence[Clip] | None = None, *, mesh: bool = True
) -> list[Finding]:
    """Returns what glTF could not hold."""
    from viewer.export import export_glb

    with files.writing(path):
        return export_glb(thing, path, clips=clips, mesh=mesh)


def _export_one(args: argparse.Namespace) -> int:
    from viewer.scene.evaluation import realize

    with files.reading() as inputs:
        read = common.reader(args)
        described = objects.describe(args, objects.part_test(read), common.saved_scene(args.model, args, read))
        scene = realize(_playing_chosen(described, args, read), read)
        models = [one.model for one in scene.objects]
        for model in () if args.no_mesh else models:
            model.decode_images()
        whole = scene.to_model(pose_clip=args.pose_clip)
        chosen = _chosen(whole, args)
        clips = [*whole.clips] if chosen is None else chosen
        _ = [clip.tracks for clip in clips]  # they may be read from further files, which are inputs too
    outputs = None
    if writing.is_by_clip(args):
        outputs, losses = _save_each(args, whole, clips, inputs)
    else:
        files.check_output(args, inputs)
        losses = save(whole, args.output, chosen, mesh=not args.no_mesh)
    if args.json:
        noticed = (finding for model in dict.fromkeys(models) for finding in model.report.findings)
        written = {"file": shown(args.model), "entry": args.entry, "output": shown(args.output)}
        held = {"clips": [clip.name for clip in clips]} | ({} if outputs is None else {"outputs": outputs})
        found = {"losses": findings.records(losses), "findings": findings.records(noticed)}
        terminal.write_json(written | held | found)
    else:
        if outputs is None:
            terminal.write([f"Wrote {args.output}"])
        findings.note_each(losses)
        findings.note_faults(models, "exported")
    return int(any(output["error"] for output in outputs or ()))


def _playing_chosen(described: SceneDescription, args: argparse.Namespace, read: common.Reader) -> SceneDescription:
    """MODEL plays the first chosen clip that is its own, so that the pose is that clip's and no other is baked."""
    from viewer.model.name_matching import labels

    first = described.objects[0]
    own = (label for label in args.chosen_clips if labels(read(first.source).clips).find(label) is not None)
    clip = next(own, None)
    return described if clip is None else described.changed(first.name, clip=clip, pose=args.pose or "clip")


def _chosen(model: RenderModel, args: argparse.Namespace) -> list[Clip] | None:
    """None for all. The pose is the model's last clip, and is chosen by being asked for."""
    from viewer.model.name_matching import labels

    if not args.chosen_clips:
        return None
    pose = [] if args.pose_clip is None else [len(model.clips) - 1]
    return [model.clips[index] for index in dict.fromkeys([*map(labels(model.clips).index, args.chosen_clips), *pose])]


def _save_each(
    args: argparse.Namespace, model: RenderModel, clips: Sequence[Clip], inputs: FileDependencies
) -> tuple[list[dict[str, str | None]], list[Finding]]:
    """A row for each clip, and the losses. A file that cannot be written is named, and the rest go on."""
    if not clips:
        if args.guard is None:
            raise CommandError(f"{shown(args.model)} has no clips; give -o a name without {writing.CLIP}")
        terminal.note("it has no clips, so no file")
    # Named among all the clips, so that each has the same file whichever are chosen.
    paths, guard = writing.clip_paths(args, model.clips), args.guard or files.Guard(args.overwrite)
    rows: list[dict[str, str | None]] = []
    losses: list[Finding] = []
    for clip in clips:
        path = paths[clip.index]
        try:
            guard.check(path, inputs)
            writing.make_folder(path)
            losses += [loss for loss in save(model, path, [clip], mesh=not args.no_mesh) if loss not in losses]
        except CommandError as error:
            terminal.note(str(error))
            rows.append({"clip": clip.name, "output": None, "error": str(error)})
        else:
            rows.append({"clip": clip.name, "output": shown(path), "error": None})
            if not args.json:
                terminal.write([f"Wrote {path}"])
    return rows, losses
