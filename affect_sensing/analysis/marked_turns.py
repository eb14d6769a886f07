"""Turns that the user marked, in place of those that a detector would find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from math import nan
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from affect_sensing.analysis.own_columns import Cells
from affect_sensing.analysis.pipelines import PipelineOptions
from affect_sensing.analysis.silences import SilenceFinder
from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.model.average import AverageReading
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import Tracker
from affect_sensing.pipeline import Chain, run_stage
from affect_sensing.stream import (
    DIMENSIONS,
    NO_SAMPLES,
    SAMPLE_NS,
    SAMPLE_RATE,
    SILENCE_DB,
    Dimension,
    Estimate,
    Floats,
    Result,
    Segment,
    Speech,
    TurnEnd,
    to_samples,
)
from affect_sensing.turns.silero import FRAME

# A marked turn is gone through twice. One of over four minutes waits on disk.
MAX_HELD_BYTES = 2**24
PIECE = 32 * FRAME


@dataclass(frozen=True, order=True)
class Boundary:
    """One turn, in seconds into its file."""

    start: float
    end: float
    speaker: str = ""
    text: str = field(default="", repr=False)
    cells: Cells = field(default_factory=dict, compare=False)
    """The user's own columns."""


class MarkedPipeline:
    """The nodes' feature and estimator stages, fed with turns that the user marked."""

    def __init__(self, model: Model, options: PipelineOptions) -> None:
        self._capture = Capture(options.channel)
        self._stages = Chain(model.create_segmenter(options.step), Tracker(model, options))
        self._silences = SilenceFinder()
        derived = {str(name) for name, each in model.card.dimensions.items() if each.derived}
        self._no_reading = {name: Dimension(nan, nan, nan, name in derived) for name in DIMENSIONS}

    def run(
        self,
        read: Callable[[float, float], Iterable[Block]],
        turns: Sequence[Boundary],
        on_progress: Callable[[float], None] = lambda _share: None,
    ) -> Iterator[Result]:
        """The estimates and the end of each turn. A long silence gets one estimate, of NaN.

        As on a robot, a change of speaker clears the memory. ``read`` gives the audio between two
        times in seconds, and ``on_progress`` gets the share of the turns that is done, from 0 to 1.
        """
        for _, in_a_row in groupby(enumerate(turns), key=lambda turn: turn[1].speaker):
            self._stages.reset()
            for turn_id, turn in in_a_row:
                on_progress(turn_id / len(turns))
                with SpooledTemporaryFile(MAX_HELD_BYTES) as held:
                    for audio in run_stage(self._capture, read(turn.start, turn.end)):
                        held.write(audio.samples.tobytes())
                    yield from self._rate(held, turn_id, turn)

    def _rate(self, held: IO[bytes], turn_id: int, turn: Boundary) -> Iterator[Result]:
        """Each part between long silences is rated like a live turn. The turn is their mean."""
        first, length = to_samples(turn.start), held.tell() // NO_SAMPLES.itemsize
        if not length:
            raise AffectError(f"the audio stops before {turn.start:g} s")
        parts = self._silences.split(_pieces(held, range(length)))
        sounding = sum(len(part) for part, is_silent in parts if not is_silent)
        average, index = AverageReading(), 0
        for part, is_silent in parts:
            opening = Speech(
                NO_SAMPLES, (first + part.start) * SAMPLE_NS, turn_id, 0, voice_id=turn.speaker
            )
            for result in (
                [self._no_estimate(opening, len(part))]
                if is_silent
                else self._rate_sound(opening, _pieces(held, part))
            ):
                if isinstance(result, TurnEnd):
                    average.add(result.reading, len(part) / sounding)
                elif isinstance(result, Estimate):
                    start, end = part.start + result.segment.start, part.start + result.segment.end
                    segment = replace(
                        result.segment, index=index, start=start, end=end, end_of_turn=end == length
                    )
                    yield replace(result, segment=segment)
                    index += 1
        reading, end_ns = average.result(), (first + length) * SAMPLE_NS
        reading = reading if sounding else self._no_reading
        yield TurnEnd(end_ns, turn_id, length / SAMPLE_RATE, reading, turn.speaker)

    def _rate_sound(self, speech: Speech, pieces: Iterable[Floats]) -> Iterator[Result]:
        for samples in chain(pieces, [NO_SAMPLES]):
            done = len(speech.samples)
            speech = replace(
                speech,
                samples=samples,
                stamp_ns=speech.stamp_ns + done * SAMPLE_NS,
                offset=speech.offset + done,
                end_of_turn=not len(samples),
            )
            yield from self._stages.push(speech)

    def _no_estimate(self, opening: Speech, length: int) -> Estimate:
        end_ns = opening.stamp_ns + length * SAMPLE_NS
        segment = Segment(end_ns, opening.turn_id, 0, 0, length, True, SILENCE_DB, opening.voice_id)
        return Estimate(segment, self._no_reading)


def _pieces(held: IO[bytes], part: range) -> Iterator[Floats]:
    """These samples of a file of float32, about a second at a time."""
    size = NO_SAMPLES.itemsize
    held.seek(part.start * size)
    for first in part[::PIECE]:
        yield np.frombuffer(held.read(min(PIECE, part.stop - first) * size), np.float32)
