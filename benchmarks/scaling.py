"""Load each format, and do each job, at one size and at ten times that, and compare time and memory.

The exit status is 1 if either grows more than twelve times. See docs/performance.md.
"""

import argparse
import gc
import os
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1]))  # the files are written with the tests' builders

import formats
import sized_meshes
import sized_rigs
from sized_jobs import JOBS, Job, Work
from sized_rigs import Size

import viewer
from tests.support import mdl, quake

MOST_GROWTH = 12
SMALL = {"vertices": 2000, "joints": 100, "keys": 500, "clips": 30, "depth": 100}  # depth: joints in one chain
SMALLER = {("ded-files", "keys"): 50}  # each is a file
EVERY = tuple(SMALL)
TREE = ("vertices", "joints", "keys", "clips")

# For each format: what can grow in it, and its files by name, the model first.
FORMATS: dict[str, tuple[tuple[str, ...], Callable[[Size], dict[str, Any]]]] = {
    "glb": (EVERY, lambda size: {"m.glb": sized_rigs.glb(size)}),
    "fbx": (EVERY, lambda size: {"m.fbx": sized_rigs.fbx_scene(size).binary()}),
    "fbx-text": (EVERY, lambda size: {"m.fbx": sized_rigs.fbx_scene(size).text()}),
    "dae": (EVERY, lambda size: {"m.dae": sized_rigs.dae(size)}),
    "md5": (EVERY, sized_rigs.md5),
    "mdl": (TREE, lambda size: {"m.mdl": mdl.as_binary(sized_rigs.nwn_model(size))}),
    "mdl-text": (TREE, lambda size: {"m.mdl": mdl.as_ascii(sized_rigs.nwn_model(size))}),
    "xnb": (EVERY, lambda size: {"m.xnb": sized_rigs.xnb_model(size)}),
    "cnj": (EVERY, sized_rigs.cnj),
    "bvh": (("joints", "keys", "depth"), lambda size: {"m.bvh": sized_rigs.bvh(size)}),
    "md2": (("vertices", "keys", "clips"), lambda size: {"m.md2": sized_meshes.md2(size)}),
    "dmd": (("vertices", "keys", "clips"), lambda size: {"m.dmd": sized_meshes.dmd(size)}),
    "ded": (TREE, sized_meshes.ded),
    "ded-marks": (("keys",), sized_meshes.ded_marks),
    "ded-files": (("keys", "clips"), sized_meshes.ded_files),
    "md3": (("vertices", "joints", "keys"), lambda size: {"m.md3": sized_meshes.md3(size)}),
    "obj": (("vertices",), lambda size: {"m.obj": formats.full_obj(size.mesh())}),
    "stl": (("vertices",), lambda size: {"m.stl": formats.stl(size.mesh())}),
    "stl-text": (("vertices",), lambda size: {"m.stl": sized_meshes.ascii_stl(size.mesh())}),
    "ply": (("vertices",), lambda size: {"m.ply": formats.ply(size.mesh())}),
    "ply-text": (("vertices",), lambda size: {"m.ply": sized_meshes.ascii_ply(size.mesh())}),
    "ase": (("vertices",), lambda size: {"m.ase": sized_meshes.ase(size.mesh())}),
    "lwo": (("vertices",), lambda size: {"m.lwo": sized_meshes.lwo(size.mesh())}),
}


def opened(path: Path) -> viewer.RenderModel:
    """Everything short of drawing: loading, what loading puts off, and a first pose."""
    model = viewer.load(path)
    model.prepare()
    instance = viewer.ModelInstance(model)
    if model.clips:
        instance.seek(0, model.clips[0].duration / 2)
    instance.bounds()
    return model


def amounts_in(model: viewer.RenderModel) -> dict[str, int]:
    depths: list[int] = []
    for node in model.nodes:
        depths.append(depths[node.parent.index] + 1 if node.parent else 1)
    return {
        "vertices": sum(block.count for mesh in model.meshes for block in mesh.blocks),
        "joints": len(model.nodes),
        "keys": max((len(clip.key_times()) for clip in model.clips), default=0),
        "clips": len(model.clips),
        "depth": max(depths),
    }


def loading(name: str, grown: str, count: int, folder: Path) -> Work:
    """The job of opening one format."""
    size = Size(joints=count, branches=1) if grown == "depth" else Size(**{grown: count})
    path = quake.write(folder / "models", FORMATS[name][1](size))
    if (found := amounts_in(opened(path))[grown]) < count:
        raise ValueError(f"{name}: {count} {grown} were written, but {found} were loaded")
    return partial(opened, path)


def cpu_seconds(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes(work: Work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measured(measure: Callable[[Work], float], job: Job, count: int) -> float:
    """The job is set up afresh, so that nothing is cached from the last time."""
    with tempfile.TemporaryDirectory() as folder:
        work = job(count, Path(folder))
        gc.collect()
        return measure(work)


def growth(job: Job, amount: int, repeats: int) -> tuple[float, float, float]:
    """The large job's seconds, and its time and memory as multiples of the small one's."""
    measured(cpu_seconds, job, amount)  # imports
    gc.freeze()  # so that collecting between runs does not walk every imported module
    counts = amount, 10 * amount
    rounds = [[measured(cpu_seconds, job, count) for count in counts] for _ in range(repeats)]
    small, large = map(min, zip(*rounds, strict=True))
    lean, heavy = (measured(peak_bytes, job, count) for count in counts)
    return large, large / small, heavy / lean


def cases() -> Iterator[tuple[str, str, int, Job]]:
    """Each with its name, what grows in it, and its smaller count."""
    for name, (growing, _) in FORMATS.items():
        for grown in growing:
            yield name, grown, SMALLER.get((name, grown), SMALL[grown]), partial(loading, name, grown)
    for name, (grown, amount, job) in JOBS.items():
        yield name, grown, amount, job


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=["formats", "jobs"], help=", ".join(["formats", "jobs", *FORMATS, *JOBS])
    )
    parser.add_argument("--grow", choices=sorted({grown for _, grown, _, _ in cases()}), help="only this")
    parser.add_argument("--times", type=int, default=1, help="multiply both sizes")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["RIGSCOPE_MAX_NESTING"] = "1000000"  # COLLADA nests its joints
    worst = 0.0
    for name, grown, amount, job in cases():
        if {name, "jobs" if name in JOBS else "formats"} & {*arguments.names} and arguments.grow in (None, grown):
            seconds, slower, larger = growth(job, amount * arguments.times, arguments.repeats)
            size = f"{10 * amount * arguments.times:7} {grown:9}"
            print(f"{name:21}{size}{seconds:7.3f} s   time x{slower:4.1f}   memory x{larger:4.1f}", flush=True)
            worst = max(worst, slower, larger)
    if not worst:
        parser.error("there is no such format or job")
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
