"""The cost of one model among 500 files and among 5,000, and of listing them. Fails if the first is not flat.

Arguments name the cases to run.
"""

import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))  # for the tests' writers

from sized_meshes import md2, md3
from sized_rigs import Size

import viewer
from tests.support.md5 import ARM, LIFT
from viewer.batch import find_jobs
from viewer.catalog.cache import Cache
from viewer.catalog.cards import Card, Order, Result
from viewer.resources.dependencies import FileDependencies
from viewer.resources.shared_reads import sharing_reads

COUNTS = (500, 5000)
LOADS = 200
MOST_GROWTH = 1.5
OBJ = b"mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def load(cache: Cache, job: viewer.batch.Job) -> None:
    """As the browser's worker does, less the picture. A batch does the same without the cache."""
    with (read := FileDependencies()).recording(), sharing_reads(cache):
        viewer.load(job.path, entry=job.entry)
    cache.put(order := Order("card", job.path, job.entry), Result(Card()), read)
    assert cache.get(order)


def measure(top: Path, files: Mapping[str, str | bytes], count: int, *, packed: bool) -> tuple[float, float]:
    """Seconds to list them all, and to load one. Each `@` in a name or a text becomes the model's number."""
    with zipfile.ZipFile(pack := top / f"{count}.zip", "w") as archive:
        for number in map(str, range(count)):
            for name, data in files.items():
                archive.writestr(
                    name.replace("@", number), data.replace("@", number) if isinstance(data, str) else data
                )
        if not packed:
            archive.extractall(top / "game")
    named, cache, suffix = pack if packed else top / "game", Cache(top / "cache"), Path(next(iter(files))).suffix
    start, jobs = time.process_time(), find_jobs([named])
    listing = time.process_time() - start
    jobs = [job for job in jobs if job.name.endswith(suffix)]
    return listing, median(seconds(load, cache, job) for job in jobs[:LOADS])


def main() -> int:
    size = Size(vertices=100, keys=2, clips=1)
    mesh, animation = (text.replace("root", "root@") for text in (ARM, LIFT))
    game = {
        "models/m@.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl textures/m@\nf 1 2 3\n",
        "materials/m@.mtr": "textures/m@ { diffusemap textures/gone } textures/rust@ { diffusemap textures/gone }",
        "skins/m@.skin": "skin rusty@ { model models/m@.obj textures/m@ textures/rust@ }",
    }
    definitions = {"def/m@.def": 'entityDef m@ { "model" "models/m@.obj" }', **game}
    cases: dict[str, Mapping[str, str | bytes]] = {
        "OBJ": {"m@.obj": OBJ},
        "MD2": {"m@.md2": md2(size)},
        "MD3": {"m@.md3": md3(size)},
        "OBJ in a ZIP": {"m@.obj": OBJ},
        "MD5": {"m@.md5mesh": mesh, "m@.md5anim": animation},
        "Prop": game,
        "Flat prop": {Path(name).name: text for name, text in game.items()},
        "Entity": definitions,
        "Entity in a ZIP": definitions,
    }
    worst = 0.0
    for name in sys.argv[1:] or cases:
        figures = []
        for count in COUNTS:
            with tempfile.TemporaryDirectory() as top:
                figures.append(measure(Path(top), cases[name], count, packed=name.endswith("ZIP")))
        (_, few), (listing, many) = figures
        print(f"{name}: {few * 1e3:.1f} ms, then {many * 1e3:.1f} ({many / few:.2f}); listed in {listing:.2f} s")
        worst = max(worst, many / few)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
