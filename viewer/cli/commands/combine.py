"""`rigscope combine`: a field of copies whose detail falls with distance, in the window, a picture or a GLB."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.commands import export, view
from viewer.cli.options import common, scene
from viewer.cli.output import files, findings, pictures, terminal
from viewer.cli.output.failures import CommandError

if TYPE_CHECKING:
    from viewer.compose.combiner import Combiner
    from viewer.compose.levels import Stages
    from viewer.compose.scatter import Scatter
    from viewer.gpu import Camera
    from viewer.resources.dependencies import FileDependencies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("stages", metavar="STAGE", nargs="+", type=Path, help="models, fullest first; one alone brings its own levels")
    add("--distances", metavar="D1,D2", type=_numbers, help="beyond which each stage after the first starts")
    add("--hide-distance", metavar="D", type=common.number, help="beyond which a copy is hidden")
    add("--count", metavar="N", type=int, default=100, help="how many copies; the default is 100")
    add("--spacing", metavar="D", type=common.number, help="in the first stage's units; the default suits its size")
    add("--random", action="store_true", help="nudge and turn each copy, instead of keeping to a grid")
    add("--seed", metavar="N", type=int, help="another random layout; implies --random")
    add("--tint", action="store_true", help="colour each copy by its stage")
    common.add_loading(parser)
    group = parser.add_argument_group("output")
    picture = group.add_argument
    output = partial(files.path_ending, (*pictures.FORMATS, export.SUFFIX))
    picture("-o", "--output", metavar="FILE", type=output, help="write a picture or a .glb instead of opening a window")
    scene.add_resolution(group)
    picture("--view", metavar="YAW,PITCH", type=scene.angles, default=(30, 25), help="in degrees")


def run(args: argparse.Namespace) -> int:
    from viewer.compose.scatter import Scatter

    try:
        scatter = Scatter(args.count, args.spacing, args.random or args.seed is not None, args.seed or 0)
        with files.reading() as inputs:
            stages = _stages(args)
            for instance in stages.instances:
                instance.model.prepare()
        field = scatter.combined(stages)  # also for the window, so that a mistake is answered here
    except ValueError as error:
        raise CommandError(str(error)) from error
    if args.output is None:
        del field
        return _open(stages, scatter, inputs, args)
    files.refuse_input(args.output, inputs)
    camera = _viewpoint(field, stages.viewing_distance, args)
    field.tint = args.tint
    field.update(camera.position)
    if export.is_glb(args.output):
        findings.note_each(export.save(field, args.output))
        _print_stages(field)
    else:
        _print_stages(field, f"draws: {_render(field, camera, args)}")
    return 0


def _stages(args: argparse.Namespace) -> Stages:
    from viewer.animation import ModelInstance
    from viewer.compose.levels import Stages, stages_of

    models = tuple(common.load(path, args) for path in args.stages)
    own = stages_of(models[0]) if len(models) == 1 else Stages(tuple(map(ModelInstance, models)))
    distances = own.distances if args.distances is None else args.distances
    if len(distances) != len(own.instances) - 1:
        raise CommandError(
            f"--distances takes a number for each stage after the first: {len(own.instances) - 1} here, "
            f"not {len(distances)}"
        )
    return Stages(own.instances, distances, own.hide_distance if args.hide_distance is None else args.hide_distance)


def _open(stages: Stages, scatter: Scatter, inputs: FileDependencies, args: argparse.Namespace) -> int:
    from viewer import app
    from viewer.app.tools.instancing.state import Many

    many = Many(offered=True, kind="scatter", scatter=scatter, tint=args.tint, given=stages, dependencies=inputs)
    try:
        return view.open_window(args.stages[:1], args, many)
    except app.NoDisplayError as error:
        raise CommandError(f"no window: {error}; add -o FILE for a picture") from error


def _viewpoint(field: Combiner, furthest: float, args: argparse.Namespace) -> Camera:
    """Where the picture is taken from. It decides the stages of a GLB too."""
    import numpy as np

    from viewer.gpu import Camera

    (width, height), (yaw, pitch) = args.resolution, args.view
    camera = Camera.framing(field.bounds(), field.space, width / height, yaw=yaw, pitch=pitch, fill=0.95)
    back = np.subtract(camera.position, camera.target)
    camera.position = camera.target + back * min(1.0, furthest / float(np.linalg.norm(back)))
    return camera


def _render(field: Combiner, camera: Camera, args: argparse.Namespace) -> int:
    """Returns how many draws it took."""
    from viewer.gpu.overlays import Backdrop

    with pictures.renderer(args.resolution) as renderer:
        pixels = renderer.render(field, camera, overlays=[] if pictures.has_alpha(args.output) else [Backdrop()])
        draws = renderer.stats.draw_calls
    pictures.save(pixels, args.output)
    return draws


def _print_stages(field: Combiner, *more: str) -> None:
    import numpy as np

    hidden, *shown = np.bincount(np.maximum(field.stages, -1) + 1).tolist()
    lines = [f"stage {stage}: {copies:,}" for stage, copies in enumerate(shown)]
    terminal.write([*lines, f"hidden: {hidden:,}", *more])
    if not shown:
        terminal.note("every copy lies beyond the hide distance; raise --hide-distance")


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(common.number, text.split(",")))
