"""Time a combiner's update, upload included, against rebuilding what is visible with numpy.

    python benchmarks/combiner.py head.md3 head_1.md3 head_2.md3

The eye walks across a grid of placements. The rebuild transforms positions and normals in float32, a stage at a
time, rebases the indices and concatenates; it uploads nothing.
"""

import argparse
import math
import statistics
import time

import numpy as np

import viewer
from viewer.gpu.device.context import headless
from viewer.gpu.resources.combined import GpuCombiner
from viewer.maths import Floats, Ints, quaternions


def rebuild(models: list[viewer.RenderModel], stages: Ints, turns: Floats, offsets: Floats) -> int:
    positions, normals, indices, total = [], [], [], 0
    for stage, model in enumerate(models):
        chosen, stored = np.flatnonzero(stages == stage), model.vertices
        positions.append((stored.positions @ turns[chosen] + offsets[chosen, None]).reshape(-1, 3))
        if stored.normals is not None:
            normals.append((stored.normals @ turns[chosen]).reshape(-1, 3))
        starts = total + len(stored.positions) * np.arange(len(chosen), dtype=np.uint32)
        indices.append((model.indices + starts[:, None]).ravel())
        total += len(positions[-1])
    return sum(np.concatenate(arrays).nbytes for arrays in (positions, normals, indices) if arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stages", nargs="+", help="model files, fullest first")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=200, help="that the eye takes to cross the grid")
    options = parser.parse_args()

    models = [viewer.load(path) for path in options.stages]
    spacing = 2 * float(np.ptp(viewer.ModelInstance(models[0]).bounds(), axis=0).max())
    side = math.ceil(math.sqrt(options.count))
    across, up, along = models[0].space.upright()[:3, :3].T
    rows, columns = np.divmod(np.arange(options.count), side)
    offsets = spacing * (np.outer(rows, along) + np.outer(columns, across))
    angles = np.random.default_rng(0).uniform(0, math.tau, options.count)
    rotations = quaternions.from_axis_angle(np.tile(up, (options.count, 1)), angles)
    width = side * spacing
    field = viewer.Combiner(models, width / 6 * np.arange(1, len(models)), offsets, rotations=rotations)
    turns, moves = field.matrices[:, :3, :3].astype(np.float32), offsets.astype(np.float32)

    updates, rebuilds, changes, uploads = [], [], [], []
    with headless as ctx:
        uploaded = GpuCombiner(ctx, field)
        for fraction in np.linspace(0, 1, options.steps):
            eye = width * (fraction * along + across / 2) + spacing * up
            start = time.perf_counter()
            changes.append(field.update(eye))
            uploads.append(uploaded.catch_up(field))
            ctx.finish()
            middle = time.perf_counter()
            rebuild(models, field.stages, turns, moves)
            updates.append(middle - start)
            rebuilds.append(time.perf_counter() - middle)
        uploaded.release()

    update, naive = statistics.median(updates), statistics.median(rebuilds)
    print(f"{options.count:,} placements, {field.triangle_count:,} triangles at the end; medians of each step:")
    print(f"{statistics.median(changes):.0f} placements changed, {statistics.median(uploads):,.0f} bytes uploaded")
    print(f"update {update * 1e3:.3f} ms, rebuild {naive * 1e3:.3f} ms: {naive / update:.1f} times faster")


if __name__ == "__main__":
    main()
