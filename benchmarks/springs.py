"""Time spring bones: python benchmarks/springs.py. See docs/performance.md."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import viewer
from tests.support.springs import hairy, sphere
from viewer.animation.instance import preview_springs

ALLOWED = 20.0  # CPU milliseconds for a seek to a time that has been visited


def seek(instance: viewer.ModelInstance, moment: float) -> float:
    start = time.process_time()
    instance.seek("shake", moment)
    instance.world_matrices()
    return (time.process_time() - start) * 1000


def main() -> None:
    colliders = [sphere([0.15, -0.1 * row, 0.04 * row], 0.08) for row in range(10)]
    with tempfile.TemporaryDirectory() as scratch:
        gltf = hairy(25, 8, seconds=10, colliders=colliders, hitRadius=0.02, gravityPower=0.2)
        model = viewer.load(gltf.write(Path(scratch, "hair.glb")))
    exact, still, preview = (viewer.ModelInstance(model) for _ in range(3))
    still.springs = False
    preview_springs(preview)
    moments = np.random.default_rng(0).uniform(0, 10, 200).tolist()
    print(f"{len(model.dynamics.joints)} joints, {len(colliders)} colliders, 10 s")
    first = seek(exact, 10)
    visited, plain = ([seek(instance, moment) for moment in moments] for instance in (exact, still))
    print(f"First seek to the end: {first:.0f} ms; in the window, {first / seek(preview, 10):.0f} times faster")
    print(f"Once visited: {np.median(visited):.2f} ms, at worst {max(visited):.2f} ms")
    print(f"That is {np.median(visited) / np.median(plain):.1f} times a seek without springs")
    if max(visited) >= ALLOWED:
        sys.exit(f"expected every visited seek in under {ALLOWED:g} ms")


if __name__ == "__main__":
    main()
