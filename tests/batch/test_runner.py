import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

from tests.support.work import square, surroundings
from viewer.batch import run
from viewer.batch.runner import WorkerDied


def results(outcomes):
    return sorted((outcome.job, type(outcome.error) if outcome.error else outcome.value) for outcome in outcomes)


def test_a_failure_or_a_death_costs_only_its_own_job():
    assert results(run(square, range(2, 8), workers=2)) == [
        (2, 4), (3, ValueError), (4, 16), (5, WorkerDied), (6, 36), (7, 49)
    ]  # fmt: skip


def test_workers_are_other_processes_with_one_thread_each(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    processes, threads = zip(*(outcome.value for outcome in run(surroundings, range(6), workers=2)), strict=True)
    assert len(set(processes) - {os.getpid()}) == 2
    assert set(threads) == {"1"}
    assert "OPENBLAS_NUM_THREADS" not in os.environ


def test_any_executor_does_the_work_and_stays_open():
    with ThreadPoolExecutor(2) as executor:
        assert results(run(lambda n: -n, range(1500), executor=executor)) == [(n, -n) for n in range(1500)]
        assert executor.submit(abs, -1).result() == 1


def test_what_a_broken_executor_lost_is_done_again():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert results(run(square, [4, 5, 6], workers=1, executor=executor)) == [(4, 16), (5, WorkerDied), (6, 36)]


class LosingItsScheduler(Executor):
    """As Dask's: one job is done, one is cancelled, and the rest are never answered, or are refused."""

    def __init__(self, refuses):
        self.submitted, self.refuses = 0, refuses

    def submit(self, work, job):
        future = Future()
        self.submitted += 1
        if self.submitted == 1:
            future.set_result("remote")
        elif self.submitted == 2:
            future.cancel()
        elif self.refuses:
            raise RuntimeError("the client is closed")
        return future


@pytest.mark.parametrize("refuses", [False, True])
def test_what_an_executor_cancelled_is_done_locally(refuses):
    outcomes = run(square, [2, 4, 6, 7], workers=1, executor=LosingItsScheduler(refuses))
    assert results(outcomes) == [(2, "remote"), (4, 16), (6, 36), (7, 49)]
