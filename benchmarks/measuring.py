"""Timing, and the form in which results are printed."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from os import environ
from threading import Event, Thread
from typing import NamedTuple

import psutil

ONE_CORE = {"POLARS_MAX_THREADS": "1", "OMP_NUM_THREADS": "1"}
_SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0
    output: str = ""

    @property
    def gigabytes(self) -> float:
        return self.peak_bytes / 1e9

    def __str__(self) -> str:
        return f"{self.seconds:,.2f} s ({self.cpu_seconds:,.2f} CPU)"


def timed(work: Callable[[], object]) -> Cost:
    """The CPU time includes that of the child processes that ended meanwhile."""
    started, cpu = time.perf_counter(), _cpu_seconds()
    work()
    return Cost(time.perf_counter() - started, _cpu_seconds() - cpu)


def run(*command: object, variables: Mapping[str, str] | None = None) -> Cost:
    """A new process, which must succeed. Its peak memory is sampled, and includes its children's."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, cpu, ended, samples = time.perf_counter(), _childrens_cpu_seconds(), Event(), [0]
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=environ | (variables or {})
        )
        Thread(target=_sample_memory, args=(process.pid, ended, samples)).start()
        status = process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0), errors.seek(0)
        require(status == 0, f"{' '.join(map(str, command))[:200]} failed:\n{errors.read()[-3000:]}")
        return Cost(seconds, _childrens_cpu_seconds() - cpu, max(samples), output.read())


def python(*arguments: object, variables: Mapping[str, str] | None = None) -> Cost:
    return run(sys.executable, *arguments, variables=variables)


def pitdb(*arguments: object) -> Cost:
    return python("-m", "pitdb", *arguments)


def self_timed(cost: Cost) -> Cost:
    """For a side that leaves out its start-up, and prints its own seconds and CPU seconds."""
    return Cost(*map(float, cost.output.split()[-2:]))


def median(costs: Iterable[Cost]) -> Cost:
    """Of an even number, the slower of the middle two."""
    ordered = sorted(costs)
    return ordered[len(ordered) // 2]


def side_by_side(runs: int, *sides: Callable[[], Cost]) -> list[Cost]:
    """The sides take turns, so that a noisy minute hits them all."""
    rounds = [[side() for side in sides] for _ in range(runs)]
    return [median(costs) for costs in zip(*rounds, strict=True)]


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise SystemExit(complaint)


def at_most(figure: float, target: float) -> str:
    return f"{figure:,.3f} (target: at most {target:g}, {'met' if figure <= target else 'MISSED'})"


def at_least(figure: float, target: float) -> str:
    return f"{figure:,.1f} (target: at least {target:g}, {'met' if figure >= target else 'MISSED'})"


def _cpu_seconds() -> float:
    return time.process_time() + _childrens_cpu_seconds()


def _childrens_cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def _sample_memory(pid: int, ended: Event, samples: list[int]) -> None:
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            samples.append(sum(map(_resident_bytes, (process, *process.children(recursive=True)))))


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0
