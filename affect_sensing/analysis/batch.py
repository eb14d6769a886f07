"""Analyses many recordings, on every core and in a fixed order."""

import os
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from affect_sensing.analysis.conversations import Conversation
from affect_sensing.analysis.files_and_bags import BagOptions, RecordingReader, is_bag
from affect_sensing.analysis.marked_turns import Boundary
from affect_sensing.analysis.pipelines import MarkedPipeline, PipelineOptions
from affect_sensing.analysis.plots.outline import Outline
from affect_sensing.analysis.speakers.marks import MarkedSpeakers
from affect_sensing.analysis.stretches import PER_WITH_WORDS, SUMMARIES, Stretch
from affect_sensing.analysis.transcripts import Subtitles, with_marked_words, with_words
from affect_sensing.audio.files import read_blocks
from affect_sensing.audio.source import Block
from affect_sensing.conversation.words.model import TextModel, load_text_model
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import Model, load_model
from affect_sensing.pipeline import Chain
from affect_sensing.stream import Result
from affect_sensing.support.workers import Workers

# These mean something else, or nothing, in another process.
OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")


@dataclass(frozen=True)
class AnalysisJob:
    """One recording, by its name as the user gave it, and what to do with it."""

    name: str
    options: PipelineOptions
    per: str = "estimate"
    bags: BagOptions = field(default_factory=BagOptions)
    turns: Sequence[Boundary] = ()
    """The user's own turns, in place of the detector's."""
    plot: Path | None = None
    speakers: MarkedSpeakers | None = None
    transcript: Path | None = None
    """An SRT or VTT file, in place of any words that the turns or the bag have."""

    @property
    def has_text(self) -> bool:
        return self.per in PER_WITH_WORDS and any(turn.text for turn in self.turns)


@dataclass(frozen=True)
class Notice:
    """A line for the user. After an error, the recording has no more results."""

    text: str
    is_error: bool = False


JobResult = Stretch | Notice | None
"""None stands for a recording without speech, or without a mood if those were asked for."""


class BatchAnalysis:
    """Neither the results nor their order depend on the number of workers."""

    def __init__(self, jobs: Sequence[AnalysisJob], workers: int | None) -> None:
        self._jobs = jobs
        self._workers = min(workers or len(os.sched_getaffinity(0)), len(jobs))
        if any(job.name.startswith(OWN_DESCRIPTORS) for job in jobs):
            self._workers = 1
        self._shares = np.zeros(len(jobs))
        # A bad option is one fault, and not one of each file.
        (_marked_pipeline if jobs[0].turns else _pipeline)(jobs[0].options)
        if any(job.transcript or job.has_text for job in jobs):
            _text_model(jobs[0].options.text_model)

    def share_done(self) -> float:
        """From 0 to 1. Any thread may ask."""
        return float(self._shares.mean())

    def results(self) -> Generator[tuple[str, JobResult], None, None]:
        """Each result with its recording's name. Closing it stops the workers."""
        if self._workers <= 1:
            for index, job in enumerate(self._jobs):
                results = _run(job, partial(self._shares.put, index))
                yield from ((job.name, result) for result in results)
            return
        # Results wait for their turn on disk, so that long recordings take no more memory.
        with (
            tempfile.TemporaryDirectory(prefix="affect-sensing-") as scratch,
            Workers(self._workers) as workers,
        ):
            self._shares = np.memmap(Path(scratch, "shares"), float, "w+", shape=len(self._jobs))
            spools = workers.map(partial(_spool, scratch), enumerate(self._jobs))
            for job, spool in zip(self._jobs, spools, strict=True):
                with spool.open("rb") as file:
                    while file.peek(1):
                        yield job.name, pickle.load(file)
                spool.unlink()


@cache
def _model(options: PipelineOptions) -> Model:
    return load_model(options.model)


@cache
def _pipeline(options: PipelineOptions) -> Chain[Block, Result]:
    return options.create_pipeline(_model(options))


@cache
def _marked_pipeline(options: PipelineOptions) -> MarkedPipeline:
    return MarkedPipeline(_model(options), options)


@cache
def _text_model(model: str | Path) -> TextModel:
    return load_text_model(model)


def _spool(scratch: str, numbered: tuple[int, AnalysisJob]) -> Path:
    index, job = numbered
    # A compressed bag is unpacked to a temporary folder, which a killed worker would leave behind.
    tempfile.tempdir = scratch
    shares = np.memmap(Path(scratch, "shares"), float, "r+")
    spool = Path(scratch, str(index))
    with spool.open("wb") as file:
        for result in _run(job, partial(shares.put, index)):
            pickle.dump(result, file)
    return spool


def _run(job: AnalysisJob, on_progress: Callable[[float], None]) -> Iterator[JobResult]:
    reader, errors = RecordingReader(job.options.metered_channel), []
    try:
        yield from _analyze(job, reader, on_progress)
    except AffectError as error:
        errors.append(str(error).removeprefix(f"{Path(job.name)}: "))
    yield from (Notice(f"{job.name}: {text}") for text in reader.notes)
    yield from (Notice(f"warning: {job.name}: {text}") for text in reader.warnings("--channel"))
    yield from (Notice(f"error: {job.name}: {text}", is_error=True) for text in errors)
    on_progress(1.0)


def _analyze(
    job: AnalysisJob, reader: RecordingReader, on_progress: Callable[[float], None]
) -> Iterator[Stretch | None]:
    path, outline = Path(job.name), Outline(job.options.metered_channel)
    if os.path.isdir(path) and not is_bag(path):  # noqa: PTH112
        raise AffectError("there are no audio files or bags in this folder")
    subtitles = Subtitles.read(job.transcript) if job.transcript else None
    if job.turns:
        read = partial(reader.read_excerpt, path)
        results = _marked_pipeline(job.options).run(read, job.turns, on_progress)
        for block in read_blocks(path, warn=reader.warn) if job.plot else ():
            outline.add_audio(block)
    else:
        pieces = reader.read(path, job.bags, on_progress)
        pieces = job.speakers.among(pieces, reader.warn) if job.speakers else pieces
        results = _pipeline(job.options).run(map(outline.add_audio, pieces) if job.plot else pieces)
    text_model = partial(_text_model, job.options.text_model)
    conversation = Conversation(_model(job.options).card, warn=reader.warn, text_model=text_model)
    found = conversation.run(
        with_marked_words(results, [turn.text for turn in job.turns])
        if job.has_text and not subtitles
        else with_words(results, subtitles or reader.arrivals, reader.warn)
    )
    stretches = SUMMARIES[job.per](map(outline.add_result, found) if job.plot else found)
    first = next(stretches, None)
    yield first
    yield from stretches
    if used := reader.chosen_channels:
        outcome = "used" if first or conversation.has_speech else "no speech on"
        reader.notes.append(f"{outcome} {used}. Choose another with --channel")
    if job.plot:
        from affect_sensing.analysis.plots.drawing import save_plot  # matplotlib is an extra.

        save_plot(outline, path.absolute().name, job.plot)
