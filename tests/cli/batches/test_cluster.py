import logging
import subprocess
import sys
from pathlib import Path

import pytest

import viewer

pytest.importorskip("distributed")

# A scheduler and its worker, on the loopback, that die when the second result is asked for.
DOOMED_CLUSTER = """
import asyncio, os
from distributed import Scheduler, Worker

async def serve():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with Scheduler(port=0, **local) as scheduler, Worker(scheduler.address, nthreads=1, **local):
        async def gather_once(keys):
            scheduler.handlers["gather"] = lambda keys: os._exit(9)
            return await scheduler.gather(keys)

        scheduler.handlers["gather"] = gather_once
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(serve())
"""


@pytest.mark.parametrize("earlier", [False, True], ids=["while writing", "while surveying"])
def test_a_lost_scheduler_costs_no_model(rigscope, gltf, spawn, finish, earlier):
    names = [gltf(f"models/{number}.gltf").stem for number in range(6)]
    if earlier:
        rigscope("export", "models/0.gltf", "-o", "out")
    command = [sys.executable, "-c", DOOMED_CLUSTER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as cluster:
        try:
            result = finish(spawn("export", "models", "-o", "out", "--scheduler", cluster.stdout.readline().strip()))
        finally:
            cluster.kill()
    assert (result.status, result.out) == (0, "6 models written.\n")
    assert result.err.endswith("was lost, so the remaining models were done on this computer\n")
    assert "Traceback" not in result.err
    assert [viewer.load(Path("out", f"{name}.glb")).triangle_count for name in names] == [1] * 6


def test_none_of_dasks_loggers_prints_a_lost_connection(rigscope, gltf):
    gltf("models/a.gltf")
    assert "no Dask scheduler answers" in rigscope("check", "models", "--scheduler", "nonsense://here").err
    for part in ("batched", "client", "comm.tcp", "core"):
        assert not logging.getLogger(f"distributed.{part}").isEnabledFor(logging.ERROR)
