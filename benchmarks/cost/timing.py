"""CPU time over all threads, flat out or at real-time pace, and memory."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

Table = tuple[str, list[str], list[list[str]]]
"""A title, the columns and the rows."""


@dataclass(frozen=True)
class Job:
    """Calls, each after the second of audio at which it falls due."""

    calls: Iterable[tuple[float, Callable[[], object]]]
    seconds: float


def cpu_ms(job: Job, *, paced: bool = False) -> float:
    """For each second of audio."""
    began, cpu_began = time.monotonic(), time.process_time()
    for due, call in job.calls:
        if paced:
            time.sleep(max(0, began + due - time.monotonic()))
        call()
    return 1000 * (time.process_time() - cpu_began) / job.seconds


def cpu_seconds(pid: int) -> float:
    """Another process's so far, from the kernel's exact count for each of its threads."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def peak_memory_mb(pid: int) -> float:
    """Resident, with shared libraries, in millions of bytes. 0 once the process has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def python_process(*words: object) -> tuple[float, float]:
    """The CPU seconds of a new Python process and its workers, and its own peak memory in MB."""
    command = [sys.executable, *map(str, words)]
    compiling = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package is compiled.
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=compiling) as process:
        # The peak in a child's own record of use would include this process's, from the fork.
        peak_mb = 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak_mb = max(peak_mb, peak_memory_mb(process.pid))
            time.sleep(0.1)
    _, status, usage = ended
    if status:
        sys.exit(f"this failed: {command}")
    return usage.ru_utime + usage.ru_stime, peak_mb
