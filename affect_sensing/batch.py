"""Analyses many recordings, on every core and in a fixed order."""

import os
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

from affect_sensing.analysis import SUMMARIES, Stretch
from affect_sensing.analyzer import Analyzer
from affect_sensing.audio.files import AUDIO_SUFFIXES, read_blocks
from affect_sensing.audio.source import Block
from affect_sensing.boundaries import Boundary, MarkedPipeline
from affect_sensing.errors import AffectError
from affect_sensing.plot.outline import Outline
from affect_sensing.recordings import (
    BAG_METADATA,
    BAG_SUFFIXES,
    BagOptions,
    is_bag_folder,
    read_recording,
)
from affect_sensing.stream import Marker
from affect_sensing.tables.recordings import files_under
from affect_sensing.workers import Workers

# These mean something else, or nothing, in another process.
OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")


@dataclass(frozen=True)
class Plan:
    """What is the same for every recording."""

    model: str
    step: float | None
    channel: str
    detector: str
    memory: Literal["conversation", "turn"]
    per: str
    bags: BagOptions


@dataclass(frozen=True)
class Job:
    name: str
    turns: Sequence[Boundary] = ()
    """The user's own turns, in place of the detector's."""
    plot: Path | None = None


@dataclass(frozen=True)
class Remark:
    text: str
    is_fault: bool = False


Finding = Stretch | Remark | None
"""None stands for a recording without speech."""


def recordings_under(folder: Path) -> list[Path]:
    """The audio files and bags at any depth: each folder's own by name, then its folders'."""
    found = []
    is_in_bag = cache(is_bag_folder)
    for path in files_under(folder):
        if path.suffix.lower() in AUDIO_SUFFIXES:
            found.append(path)
        elif path.name == BAG_METADATA and is_in_bag(path.parent):
            found.append(path.parent)
        elif path.suffix in BAG_SUFFIXES and not is_in_bag(path.parent):
            found.append(path)
    return found


class Batch:
    """Neither the findings nor their order depend on the number of workers."""

    def __init__(self, plan: Plan, jobs: Sequence[Job], workers: int | None) -> None:
        self._plan, self._jobs = plan, jobs
        self._workers = min(workers or len(os.sched_getaffinity(0)), len(jobs))
        if any(job.name.startswith(OWN_DESCRIPTORS) for job in jobs):
            self._workers = 1
        self._shares = np.zeros(len(jobs))
        _analyzer(plan)  # A bad option is one fault, and not one of each file.

    def share_done(self) -> float:
        return float(self._shares.mean())

    def findings(self) -> Generator[tuple[str, Finding], None, None]:
        """Each finding with its recording's name. Closing it stops the workers."""
        if self._workers <= 1:
            for index, job in enumerate(self._jobs):
                findings = _findings(self._plan, job, partial(self._shares.put, index))
                yield from ((job.name, finding) for finding in findings)
            return
        # Findings wait for their turn on disk, so that long recordings take no more memory.
        with (
            tempfile.TemporaryDirectory(prefix="affect-sensing-") as scratch,
            Workers(self._workers) as workers,
        ):
            self._shares = np.memmap(Path(scratch, "shares"), float, "w+", shape=len(self._jobs))
            spools = workers.map(partial(_spool, self._plan, scratch), enumerate(self._jobs))
            for job, spool in zip(self._jobs, spools, strict=True):
                with spool.open("rb") as file:
                    while file.peek(1):
                        yield job.name, pickle.load(file)
                spool.unlink()


@cache
def _analyzer(plan: Plan) -> Analyzer:
    return Analyzer(
        model=plan.model,
        step=plan.step,
        channel=plan.channel,
        detector=plan.detector,
        memory=plan.memory,
    )


@cache
def _marked_pipeline(plan: Plan) -> MarkedPipeline:
    base = _analyzer(plan)
    return MarkedPipeline(base.model, channel=base.channel, memory=base.memory, step=base.step)


def _spool(plan: Plan, scratch: str, numbered: tuple[int, Job]) -> Path:
    index, job = numbered
    # A compressed bag is unpacked to a temporary folder, which a killed worker would leave behind.
    tempfile.tempdir = scratch
    shares = np.memmap(Path(scratch, "shares"), float, "r+")
    spool = Path(scratch, str(index))
    with spool.open("wb") as file:
        for finding in _findings(plan, job, partial(shares.put, index)):
            pickle.dump(finding, file)
    return spool


def _findings(plan: Plan, job: Job, on_progress: Callable[[float], None]) -> Iterator[Finding]:
    try:
        if os.path.isdir(job.name) and not is_bag_folder(Path(job.name)):  # noqa: PTH112
            raise AffectError("there are no audio files or bags in this folder")
        yield from _analyze(plan, job, on_progress)
    except AffectError as error:
        yield Remark(str(error).removeprefix(f"{Path(job.name)}: "), is_fault=True)
    on_progress(1.0)


def _analyze(plan: Plan, job: Job, on_progress: Callable[[float], None]) -> Iterator[Finding]:
    path, outline = Path(job.name), Outline(plan.channel)
    notes: list[str] = []
    channels = 0

    def note(piece: Block | Marker) -> Block | Marker:
        nonlocal channels
        if isinstance(piece, Block):
            channels = piece.samples.shape[1]
            if job.plot:
                outline.add_audio(piece)
        return piece

    if job.turns:
        results = _marked_pipeline(plan).run(path, job.turns, on_progress)
        for block in read_blocks(path) if job.plot else ():
            outline.add_audio(block)
    else:
        pieces = read_recording(path, plan.bags, on_progress, notes.append)
        results = _analyzer(plan).run(map(note, pieces))
    stretches = SUMMARIES[plan.per](map(outline.add_result, results) if job.plot else results)
    first = next(stretches, None)
    yield first
    yield from stretches
    if first is None and plan.channel == "auto" and channels > 2:
        notes.append(f"no speech on channel 0 of {channels}. Choose another with --channel")
    yield from map(Remark, notes)
    if job.plot:
        from affect_sensing.plot.drawing import save_plot  # matplotlib is an extra.

        save_plot(outline, path.absolute().name, job.plot)
