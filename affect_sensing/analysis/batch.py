"""Analyses many recordings, on every core and in a fixed order."""

import math
import os
import pickle
import tempfile
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from affect_sensing.analysis.files_and_bags import RecordingReader, is_bag
from affect_sensing.analysis.jobs import AnalysisJob, Progress, Runner, Tiers
from affect_sensing.analysis.pipelines import PipelineOptions
from affect_sensing.analysis.stretches import Stretch
from affect_sensing.errors import AffectError

# These mean something else, or nothing, in another process.
OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")
# Starting a worker costs about as much as a minute of audio, so each should get several.
SECONDS_A_WORKER = 600
# A guess at a file's length, from the bytes that a second of speech usually takes.
PCM_SUFFIXES, PCM_BYTES, OTHER_BYTES = (".wav", ".aiff", ".aif"), 32_000, 8_000
# A plot costs as much as so many seconds of audio.
SECONDS_A_PLOT = 100
# Small recordings go to a worker together, up to about so many seconds of them.
SECONDS_A_TASK = 30


@dataclass(frozen=True)
class Notice:
    """A line for the user. After an error, the recording has no more results."""

    text: str
    kind: Literal["note", "advice", "warning", "error"] = "note"
    """Python passes over a note, and gives advice as a warning."""

    def __str__(self) -> str:
        return self.text if self.kind in ("note", "advice") else f"{self.kind}: {self.text}"


JobResult = Stretch | Tiers | Notice | None
"""None stands for a recording without speech, or without a mood if those were asked for."""


class BatchAnalysis:
    """Neither the results nor their order depend on the number of workers."""

    def __init__(self, jobs: Sequence[AnalysisJob], runner: Runner, workers: int | None) -> None:
        self.jobs, self._runner = jobs, runner
        self._workers = min(workers or _worthwhile_workers(jobs), len(jobs))
        if any(job.name.startswith(OWN_DESCRIPTORS) for job in jobs):
            self._workers = 1
        self._shares = np.zeros(len(jobs))
        runner.prepare(next((job for job in jobs if job.transcript or job.has_text), jobs[0]))

    def share_done(self) -> float:
        """From 0 to 1. Any thread may ask."""
        return float(self._shares.mean())

    def results(self) -> Generator[tuple[AnalysisJob, JobResult], None, None]:
        """Each result with its job. Closing it stops the workers."""
        if self._workers <= 1:
            for index, job in enumerate(self.jobs):
                results = _run(self._runner, job, partial(self._shares.put, index))
                yield from ((job, result) for result in results)
            return
        from affect_sensing.support.workers import Workers  # Importing it slows a short run.

        # Results wait for their turn on disk, so that long recordings take no more memory.
        with (
            tempfile.TemporaryDirectory(prefix="affect-sensing-") as scratch,
            Workers(self._workers) as workers,
        ):
            self._shares = np.memmap(Path(scratch, "shares"), float, "w+", shape=len(self.jobs))
            tasks = list(_tasks(self.jobs, self._workers))
            for spool in workers.map(partial(_spool, scratch, self._runner.options), tasks):
                with spool.open("rb") as file:
                    while file.peek(1):
                        index, result = pickle.load(file)
                        yield self.jobs[index], result
                spool.unlink()


def _guessed_seconds(job: AnalysisJob) -> float:
    """Of the audio, without opening it. A bag's folder counts as long, and so does a fault."""
    if not os.path.isfile(job.name):  # noqa: PTH113
        return SECONDS_A_WORKER
    per_second = PCM_BYTES if job.name.lower().endswith(PCM_SUFFIXES) else OTHER_BYTES
    return Path(job.name).stat().st_size / per_second + SECONDS_A_PLOT * bool(job.plot)


def _worthwhile_workers(jobs: Sequence[AnalysisJob]) -> int:
    seconds = sum(map(_guessed_seconds, jobs))
    return min(len(os.sched_getaffinity(0)), math.ceil(seconds / SECONDS_A_WORKER))


def _tasks(jobs: Sequence[AnalysisJob], workers: int) -> Iterator[list[tuple[int, AnalysisJob]]]:
    """The jobs with their numbers, in runs that are short enough to give every worker some."""
    task, seconds = [], 0.0
    for index, job in enumerate(jobs):
        task.append((index, job))
        seconds += _guessed_seconds(job)
        if seconds >= SECONDS_A_TASK or len(task) >= len(jobs) // workers or index == len(jobs) - 1:
            yield task
            task, seconds = [], 0.0


_runners: dict[str, Runner] = {}
"""A worker's own, by the scratch folder of its batch."""


def _spool(scratch: str, options: PipelineOptions, task: Sequence[tuple[int, AnalysisJob]]) -> Path:
    runner = _runners[scratch] = _runners.get(scratch) or Runner(options)
    # A compressed bag is unpacked to a temporary folder, which a killed worker would leave behind.
    tempfile.tempdir = scratch
    shares = np.memmap(Path(scratch, "shares"), float, "r+")
    spool = Path(scratch, str(task[0][0]))
    with spool.open("wb") as file:
        for index, job in task:
            for result in _run(runner, job, partial(shares.put, index)):
                pickle.dump((index, result), file)
    return spool


def _run(runner: Runner, job: AnalysisJob, on_progress: Progress) -> Iterator[JobResult]:
    reader, errors, has_rows = RecordingReader(runner.options.metered_channel), [], False
    try:
        if os.path.isdir(job.name) and not is_bag(Path(job.name)):  # noqa: PTH112
            raise AffectError("there are no audio files or bags in this folder")
        for result in runner.run(job, reader, on_progress):
            has_rows |= isinstance(result, Stretch)
            yield result
        if not has_rows:
            yield None
        if used := reader.chosen_channels:
            is_heard = has_rows or reader.has_speech
            text = f"{'used' if is_heard else 'no speech on'} {used}. Choose another with --channel"
            yield Notice(f"{job.name}: {text}", "note" if is_heard else "advice")
    except AffectError as error:
        errors.append(str(error).removeprefix(f"{Path(job.name)}: "))
    yield from (Notice(f"{job.name}: {text}") for text in reader.notes)
    yield from (Notice(f"{job.name}: {text}", "warning") for text in reader.warnings("--channel"))
    yield from (Notice(f"{job.name}: {text}", "error") for text in errors)
    on_progress(1.0)
