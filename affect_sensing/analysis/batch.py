"""Analyses many recordings, on every core and in a fixed order."""

import os
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from affect_sensing.analysis.files_and_bags import BagOptions, is_bag_folder, read_recording
from affect_sensing.analysis.marked_turns import Boundary, MarkedPipeline
from affect_sensing.analysis.plots.outline import Outline
from affect_sensing.analysis.stretches import SUMMARIES, Stretch
from affect_sensing.audio.files import read_blocks
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model
from affect_sensing.model.tracker import MemorySettings
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import Marker
from affect_sensing.support.workers import Workers
from affect_sensing.turns.taking import TurnSettings

# These mean something else, or nothing, in another process.
OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")


@dataclass(frozen=True)
class Plan:
    """What is the same for every recording."""

    model: str
    step: float | None
    channel: str
    detector: str
    memory: MemorySettings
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


class Batch:
    """Neither the findings nor their order depend on the number of workers."""

    def __init__(self, plan: Plan, jobs: Sequence[Job], workers: int | None) -> None:
        self._plan, self._jobs = plan, jobs
        self._workers = min(workers or len(os.sched_getaffinity(0)), len(jobs))
        if any(job.name.startswith(OWN_DESCRIPTORS) for job in jobs):
            self._workers = 1
        self._shares = np.zeros(len(jobs))
        # A bad option is one fault, and not one of each file.
        (_marked_pipeline if any(job.turns for job in jobs) else _pipeline)(plan)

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
def _pipeline(plan: Plan) -> Pipeline:
    model, turns = load_model(plan.model), TurnSettings(detector=plan.detector)
    return Pipeline(model, channel=plan.channel, turns=turns, memory=plan.memory, step=plan.step)


@cache
def _marked_pipeline(plan: Plan) -> MarkedPipeline:
    model = load_model(plan.model)
    return MarkedPipeline(model, channel=plan.channel, memory=plan.memory, step=plan.step)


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
        results = _pipeline(plan).run(map(note, pieces))
    stretches = SUMMARIES[plan.per](map(outline.add_result, results) if job.plot else results)
    first = next(stretches, None)
    yield first
    yield from stretches
    if first is None and plan.channel == "auto" and channels > 2:
        notes.append(f"no speech on channel 0 of {channels}. Choose another with --channel")
    yield from map(Remark, notes)
    if job.plot:
        from affect_sensing.analysis.plots.drawing import save_plot  # matplotlib is an extra.

        save_plot(outline, path.absolute().name, job.plot)
