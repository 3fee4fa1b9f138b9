"""Time the first picture of large FBX, OBJ, STL and PLY files beside F3D's. See docs/performance.md.

The OBJ, STL and PLY files are generated. Given a folder, its three largest FBX files are timed too.
The exit status is 1 if rigscope is later than F3D on any file, or fails on one.
"""

import argparse
import math
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from peers import FULL, OURS, spawn

PEER = "f3d"


class Torus(NamedTuple):
    positions: Any
    normals: Any
    uvs: Any
    triangles: Any


def torus(triangles: int) -> Torus:
    """With at least that many triangles."""
    side = math.ceil(math.sqrt(triangles / 2))
    uvs = np.mgrid[: side + 1, : side + 1].reshape(2, -1).T / side
    around, across = 2 * np.pi * uvs.T
    spokes = np.stack([np.cos(around), np.sin(around), 0 * around], axis=1)
    normals = spokes * np.cos(across)[:, None] + np.outer(np.sin(across), (0, 0, 1))
    corner = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    faces = corner + np.array([0, side + 1, side + 2, 0, side + 2, 1])
    return Torus(spokes + 0.4 * normals, normals, uvs, faces.reshape(-1, 3))


def lines(layout: str, rows: Any) -> bytes:
    return ((layout + "\n") * len(rows) % tuple(rows.ravel().tolist())).encode()


def plain_obj(mesh: Torus) -> bytes:
    return lines("v %.6f %.6f %.6f", mesh.positions) + lines("f %d %d %d", mesh.triangles + 1)


def full_obj(mesh: Torus) -> bytes:
    pools = lines("v %.6f %.6f %.6f", mesh.positions) + lines("vt %.6f %.6f", mesh.uvs)
    pools += lines("vn %.4f %.4f %.4f", mesh.normals)
    return pools + lines("f" + " %d/%d/%d" * 3, mesh.triangles.repeat(3, axis=1) + 1)


def stl(mesh: Torus) -> bytes:
    facets = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["normal"], facets["corners"] = mesh.normals[mesh.triangles[:, 0]], mesh.positions[mesh.triangles]
    return b"torus".ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def ply(mesh: Torus) -> bytes:
    faces = np.zeros(len(mesh.triangles), [("size", "u1"), ("corners", "<i4", 3)])
    faces["size"], faces["corners"] = 3, mesh.triangles
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    return b"".join([header.encode(), mesh.positions.astype("<f4").tobytes(), faces.tobytes()])


WRITERS: dict[str, Callable[[Torus], bytes]] = {
    "positions.obj": plain_obj,
    "uvs-normals.obj": full_obj,
    "binary.stl": stl,
    "binary.ply": ply,
}


def first_pictures(path: Path, runs: int) -> dict[str, float]:
    """Median seconds, by viewer. They take turns, after a run each that warms the caches."""
    job = {"path": str(path), "view": spawn(task="view", path=str(path)), "task": "first", "size": FULL}
    rounds = [{name: spawn(**job, viewer=name)["first_s"] for name in (OURS, PEER)} for _ in range(runs + 1)]
    return {name: statistics.median(times[name] for times in rounds[1:]) for name in (OURS, PEER)}


def keeps_up(path: Path, runs: int) -> bool:
    try:
        seconds = first_pictures(path, runs)
    except RuntimeError as error:
        print(f"{path.name:44} {error}", flush=True)
        return False
    ratio = seconds[OURS] / seconds[PEER]
    print(f"{path.name:44} {seconds[OURS]:10.2f} {seconds[PEER]:10.2f} {ratio:10.2f}", flush=True)
    return ratio <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, help="where to look for FBX files")
    parser.add_argument("--only", metavar="KINDS", default="fbx,obj,stl,ply", help="the default is %(default)s")
    parser.add_argument("--triangles", type=int, default=1_000_000, help="the default is %(default)s")
    parser.add_argument("--runs", type=int, default=3, help="the default is %(default)s")
    args = parser.parse_args()
    suffixes = tuple("." + kind for kind in args.only.split(","))
    found = [path for path in args.folder.rglob("*") if path.suffix.lower() == ".fbx"] if args.folder else []
    if args.folder and not found:
        parser.error(f"there is no FBX file in {args.folder}")
    paths = sorted(found, key=lambda path: -path.stat().st_size)[:3] if ".fbx" in suffixes else []
    mesh = torus(args.triangles)
    print(f"{'seconds to the first picture':44} {OURS:>10} {PEER:>10} {'ratio':>10}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            if name.endswith(suffixes):
                paths.append(Path(folder, name))
                paths[-1].write_bytes(write(mesh))
        late = [path for path in paths if not keeps_up(path.resolve(), args.runs)]
    return int(bool(late))


if __name__ == "__main__":
    sys.exit(main())
