"""A recording's estimates, turns, moods or overall reading."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from affect_sensing.analysis.conversations import Interpreted, WholeMood
from affect_sensing.model.average import AverageReading
from affect_sensing.stream import (
    DIMENSIONS,
    SECOND_NS,
    SUMMARY_DIMENSIONS,
    SUMMARY_NUMBERS,
    Dimension,
    Estimate,
    Reading,
    Summary,
    to_ns,
)

Per = Literal["estimate", "turn", "mood", "speaker", "file"]
PER_WITH_WORDS = ("turn", "mood", "speaker")
"""The others are of the voice alone, so they need no text model."""
LABELS = ("neutral", "happy", "angry", "sad", "surprised", "unsure")
FIELDS = {"": "value", "_spread": "spread", "_confidence": "confidence", "_derived": "derived"}
DIMENSION_COLUMNS = tuple(name + suffix for name in DIMENSIONS for suffix in FIELDS)
SUMMARY_FIELDS = (
    "label",
    "label_confidence",
    "description",
    *SUMMARY_NUMBERS,
    *SUMMARY_DIMENSIONS,
    "level_db",
)
SUMMARY_COLUMNS = (
    *(
        name + suffix
        for name in SUMMARY_FIELDS
        for suffix in (FIELDS if name in SUMMARY_DIMENSIONS else [""])
    ),
    "duration",
)


@dataclass(frozen=True)
class Stretch:
    """How a stretch of audio sounds: one estimate's segment, a turn, a mood, or a total."""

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
    """Empty when nobody has said."""
    label: str | None = None
    """This and the fields down to ``level_db`` are those of ``TurnSummary``, for a turn only."""
    label_confidence: float | None = None
    description: str | None = None
    activation_highest: float | None = None
    valence_lowest: float | None = None
    activation_ending: float | None = None
    valence_ending: float | None = None
    activation_change: float | None = None
    valence_change: float | None = None
    words_valence: Dimension | None = None
    overall_valence: Dimension | None = None
    level_db: float | None = None
    mood: str | None = None
    """``"upset"`` or ``"cheerful"``. None unless this is a mood."""
    strength: float | None = None
    """From 0 to 1. None unless this is a mood."""
    speaking_time: float | None = None
    """Seconds in all of a speaker's turns. This and the next three are for a speaker's total."""
    turns: int | None = None
    """How many turns the speaker took."""
    deviations: Mapping[str, float] = field(default_factory=dict)
    """Each dimension's standard deviation over those turns. It is NaN with only one."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """Each label's share of the speaking time, from 0 to 1."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Your own columns, from ``conditions`` and ``segments``, as text."""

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
        """The columns that ``affect-sensing analyze`` prints, unrounded, but for file and model."""
        place = {
            "speaker": self.speaker or None,
            "mood": self.mood,
            "turn_id": self.turn_id,
            "segment_index": self.segment_index,
            "start": self.start,
            "end": self.end,
            "end_of_turn": self.end_of_turn,
            "strength": self.strength,
            "speaking_time": self.speaking_time,
            "turns": self.turns,
        }
        summary = {name: getattr(self, name) for name in SUMMARY_FIELDS}
        summary["duration"] = None if self.label is None else self.end - self.start
        row: dict[str, str | int | float | bool] = {}
        for name, cell in [*place.items(), *self.reading.items(), *summary.items()]:
            if isinstance(cell, Dimension):
                row |= {name + suffix: getattr(cell, part) for suffix, part in FIELDS.items()}
            elif cell is not None:
                row[name] = cell
        row |= {f"{name}_sd": deviation for name, deviation in self.deviations.items()}
        row |= {f"share_{label}": share for label, share in self.shares.items()}
        return row | {name: text for name, text in self.columns.items() if text}


def is_silent(turn: Stretch) -> bool:
    """Whether it is a turn that the user marked, and in which nothing can be heard."""
    return math.isnan(turn.activation.confidence)


def per_estimate(results: Iterable[Interpreted]) -> Iterator[Stretch]:
    """A stretch for the segment of each estimate."""
    for result in results:
        if isinstance(result, Estimate):
            segment = result.segment
            start, end = _bounds(segment.stamp_ns, segment.duration)
            place = segment.turn_id, segment.index, segment.end_of_turn
            yield Stretch(start, end, result.reading, *place, speaker=segment.voice_id)


def per_turn(results: Iterable[Interpreted]) -> Iterator[Stretch]:
    """A stretch for each turn that has ended."""
    for result in results:
        if isinstance(result, Summary):
            start, end = _bounds(result.stamp_ns, result.duration)
            fields = {name: getattr(result, name) for name in SUMMARY_FIELDS}
            yield Stretch(
                start, end, result.reading, result.turn_id, speaker=result.voice_id, **fields
            )


def per_mood(results: Iterable[Interpreted]) -> Iterator[Stretch]:
    """A stretch for each mood that has ended."""
    for result in results:
        if isinstance(result, WholeMood):
            start = result.start
            yield Stretch(
                start.stamp_ns / SECOND_NS,
                result.end_ns / SECOND_NS,
                result.reading,
                speaker=start.voice_id,
                mood=start.mood,
                strength=start.strength,
            )


def per_file(results: Iterable[Interpreted]) -> Iterator[Stretch]:
    """The mean of the turns, weighted by their durations. Nothing, if there is no speech."""
    average = AverageReading()
    start, end = math.inf, 0.0
    for turn in per_turn(results):
        if is_silent(turn):
            continue
        start, end = min(start, turn.start), max(end, turn.end)
        average.add(turn.reading, turn.end - turn.start)
    if average.weight:
        yield Stretch(start, end, average.result())


Summariser = Callable[[Iterable[Interpreted]], Iterator[Stretch]]
SUMMARIES: dict[str, Summariser] = {
    "estimate": per_estimate,
    "turn": per_turn,
    "mood": per_mood,
    "file": per_file,
}


def _bounds(end_ns: int, duration: float) -> tuple[float, float]:
    return (end_ns - to_ns(duration)) / SECOND_NS, end_ns / SECOND_NS
