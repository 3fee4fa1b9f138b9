"""Fuzz the parsers and the jobs with atheris, one after another. Needs Linux and `pip install atheris`.

A campaign is a folder that keeps, for each parser, its seeds and every input that reached new code. Seeds are the
small models, archives and pictures under some folders, and the files that they read. The tests leave good ones:

    pytest tests/formats tests/resources --basetemp seeds
    python scripts/fuzz.py campaign --seeds seeds               # start one, or add to it
    python scripts/fuzz.py campaign --seconds 60 --only 'nwn*'  # go on from where it stopped
    python scripts/fuzz.py campaign --only 'job-*'              # workspaces, retargeting, fixing and the like

Jobs bring their own seeds. An input must load and pose with finite numbers, or raise ModelError, in 2 GiB and 2 s of
CPU time; a job has 10 s. Each other outcome is printed once, and kept under campaign/faults with its traceback and
its model's other files.
"""

import argparse
import math
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from random import Random

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
# A small file can be a sound picture of any size, or place its nodes any number of times.
os.environ.setdefault("RIGSCOPE_MAX_IMAGE_PIXELS", "4000000")
os.environ.setdefault("RIGSCOPE_MAX_NODES", "5000")

sys.path.append(str(Path(__file__).parents[1]))  # the jobs' seeds are written with the tests' builders

import atheris
from fuzzing.mutations import mutate

CPU_SECONDS = 2  # instrumented code is several times slower
JOB_SECONDS = 10
MEMORY = 2 << 30  # bytes of address space


class TooSlow(BaseException):
    """Not an `Exception`, so that no loader takes it for damage."""


def too_slow(*_: object) -> None:
    raise TooSlow("took too long")


def fault_of(run: Callable[[Path], None], path: Path, seconds: float) -> BaseException | None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        run(path)
    except ModelError as error:
        return error.__cause__ if isinstance(error.__cause__, MemoryError) else None  # no small file needs so much
    except (Exception, TooSlow) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def name_of(fault: BaseException) -> str:
    """Its kind, and our last function before it."""
    frames = traceback.extract_tb(fault.__traceback__)
    last = ([frame for frame in frames if "viewer" in Path(frame.filename).parts] or frames)[-1]
    return f"{type(fault).__name__}-{Path(last.filename).stem}-{last.name.strip('<>')}"


def overwrite(path: Path, data: bytes) -> None:
    """Emptying a file first would make some file systems wait for the disk."""
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
    os.utime(path, ns=(0, time.time_ns()))  # an archive's index is remembered by a time that is otherwise coarse


class Turn:
    """One parser's share of a run. An input's first byte picks its target, and the rest is the file."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self._folder, self._targets, self._seconds = folder, read_targets(folder), seconds
        self._old_inputs = len(list((folder / "inputs").iterdir()))  # libFuzzer tries these first, off the clock
        self._runs, self._end = 0, math.inf
        self._faults: set[str] = set()
        self._run, self._most = (JOBS[folder.name].run, JOB_SECONDS) if folder.name in JOBS else (exercise, CPU_SECONDS)

    def attempt(self, data: bytes) -> None:
        """Ends the process when the time is up, with status 1 if there was a fault."""
        if self._runs == self._old_inputs:
            self._end = time.process_time() + self._seconds
        if time.process_time() > self._end:
            runs, seeds, faults = self._runs - self._old_inputs, len(self._targets), len(self._faults)
            print(f"{self._folder.name}: {runs:,} new inputs on {seeds} seeds, {faults} faults", flush=True)
            os._exit(bool(faults))
        self._runs += 1
        number = sum(data[:1]) % len(self._targets)
        home, target = self._folder / str(number), self._targets[number]
        overwrite(home / target.changed, data[1:])
        if (fault := fault_of(self._run, home / target.opened, self._most)) and name_of(fault) not in self._faults:
            print(f"{self._keep(fault, home) / target.opened}: {fault!a:.150}", flush=True)

    def _keep(self, fault: BaseException, home: Path) -> Path:
        self._faults.add(name_of(fault))
        kept = self._folder.parent / "faults" / f"{self._folder.name}-{name_of(fault)}"
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(home, kept)
        (kept / "traceback.txt").write_text("".join(traceback.format_exception(fault)), errors="replace")
        return kept

    def mutated(self, data: bytes, most: int, seed: int) -> bytes:
        """Most kept inputs are refused while they are read, and never reach a job, so it often starts from its seed."""
        chance = Random(seed)
        if self._folder.name in JOBS and chance.random() < 0.5:
            data = (self._folder / "inputs" / "seed-0").read_bytes()
        return (data[:1] + mutate(data[1:], chance))[:most]


def fuzz(folder: Path, seconds: float) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # libFuzzer's log
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    flags = ["-max_len=130000", "-mutate_depth=3", "-entropic_scale_per_exec_time=1", "-timeout=60", "-reload=0"]
    flags += [f"-artifact_prefix={folder.parent}/faults/{folder.name}-", str(folder / "inputs")]
    turn = Turn(folder, seconds)
    atheris.Setup([sys.argv[0], *flags], turn.attempt, custom_mutator=turn.mutated)
    atheris.Fuzz()


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("campaign", type=Path)
    arguments.add_argument("--seeds", nargs="+", type=Path, default=[], metavar="FOLDER")
    arguments.add_argument("--seconds", type=float, default=10, help="of CPU time for each parser")
    arguments.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="names of a campaign's folders")
    options = arguments.parse_args()
    (options.campaign / "faults").mkdir(parents=True, exist_ok=True)
    plant_jobs(options.campaign)
    for seeds in options.seeds:
        plant(seeds, options.campaign)
    statuses = []
    for folder in sorted(filter(read_targets, options.campaign.iterdir())):
        if any(fnmatch(folder.name, pattern) for pattern in options.only):
            child = multiprocessing.get_context("fork").Process(target=fuzz, args=(folder, options.seconds))
            child.start()
            child.join()
            statuses.append(child.exitcode)
            if child.exitcode not in (0, 1):
                print(f"{folder.name}: died with status {child.exitcode}; see {options.campaign}/faults", flush=True)
    if not statuses:
        arguments.error("no such parser has seeds; name a folder of models with --seeds")
    return int(any(statuses))


if __name__ == "__main__":
    with atheris.instrument_imports(include=["viewer"]):  # for the whole run: a format is imported when first met
        from fuzzing.jobs import JOBS
        from fuzzing.targets import exercise, plant, plant_jobs, read_targets

        from viewer import ModelError

        sys.exit(main())
