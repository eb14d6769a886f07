"""A recording's estimates, turns or overall reading."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from affect_sensing.model.average import AverageReading
from affect_sensing.stream import (
    DIMENSIONS,
    SECOND_NS,
    Dimension,
    Estimate,
    Reading,
    Result,
    TurnEnd,
    to_ns,
)

Per = Literal["estimate", "turn", "file"]
FIELDS = {"": "value", "_spread": "spread", "_confidence": "confidence", "_derived": "derived"}
DIMENSION_COLUMNS = tuple(name + suffix for name in DIMENSIONS for suffix in FIELDS)


@dataclass(frozen=True)
class Stretch:
    """How a stretch of audio sounds: one estimate's segment, a turn, or a whole recording."""

    start: float
    """Seconds from the first sample."""
    end: float
    """Seconds from the first sample."""
    reading: Reading
    """The five dimensions by name. Each is also an attribute, as in the ROS messages."""
    turn_id: int | None = None
    """Counts from 0. None for a whole recording."""
    segment_index: int | None = None
    """Counts from 0 in each turn. None unless this is an estimate."""
    end_of_turn: bool | None = None
    """True for a turn's last estimate. None unless this is an estimate."""
    speaker: str = ""

    @property
    def activation(self) -> Dimension:
        """Calm (-1) to aroused (1)."""
        return self.reading["activation"]

    @property
    def expectation(self) -> Dimension:
        """Surprised (-1) to expecting (1)."""
        return self.reading["expectation"]

    @property
    def intensity(self) -> Dimension:
        """No emotion (-1) to strong emotion (1)."""
        return self.reading["intensity"]

    @property
    def power(self) -> Dimension:
        """Weak (-1) to dominant (1)."""
        return self.reading["power"]

    @property
    def valence(self) -> Dimension:
        """Unpleasant (-1) to pleasant (1)."""
        return self.reading["valence"]

    def as_row(self) -> dict[str, str | int | float | bool]:
        """The columns that ``affect-sensing analyze`` prints, unrounded and without ``file``."""
        place = {
            "speaker": self.speaker or None,
            "turn_id": self.turn_id,
            "segment_index": self.segment_index,
            "start": self.start,
            "end": self.end,
            "end_of_turn": self.end_of_turn,
        }
        return {column: cell for column, cell in place.items() if cell is not None} | {
            name + suffix: getattr(dimension, field)
            for name, dimension in self.reading.items()
            for suffix, field in FIELDS.items()
        }


def per_estimate(results: Iterable[Result]) -> Iterator[Stretch]:
    """A stretch for the segment of each estimate."""
    for result in results:
        if isinstance(result, Estimate):
            segment = result.segment
            start, end = _bounds(segment.stamp_ns, segment.duration)
            place = segment.turn_id, segment.index, segment.end_of_turn
            yield Stretch(start, end, result.reading, *place, speaker=segment.voice_id)


def per_turn(results: Iterable[Result]) -> Iterator[Stretch]:
    """A stretch for each turn that has ended."""
    for result in results:
        if isinstance(result, TurnEnd):
            start, end = _bounds(result.stamp_ns, result.duration)
            yield Stretch(start, end, result.reading, result.turn_id, speaker=result.voice_id)


def per_file(results: Iterable[Result]) -> Iterator[Stretch]:
    """The mean of the turns, weighted by their durations. Nothing, if there is no speech."""
    average = AverageReading()
    start = end = 0.0
    for turn in per_turn(results):
        if math.isnan(turn.activation.confidence):  # A marked turn that is silent.
            continue
        start, end = start if average.weight else turn.start, max(end, turn.end)
        average.add(turn.reading, turn.end - turn.start)
    if average.weight:
        yield Stretch(start, end, average.result())


Summariser = Callable[[Iterable[Result]], Iterator[Stretch]]
SUMMARIES: dict[str, Summariser] = {"estimate": per_estimate, "turn": per_turn, "file": per_file}


def _bounds(end_ns: int, duration: float) -> tuple[float, float]:
    return (end_ns - to_ns(duration)) / SECOND_NS, end_ns / SECOND_NS
