"""Adds up a recording's turns for each speaker."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from affect_sensing.analysis.columns import MEASURES
from affect_sensing.analysis.own_columns import shared, value_key
from affect_sensing.analysis.stretches import LABELS, Stretch, is_silent
from affect_sensing.conversation.description import LEAST_CONFIDENCE
from affect_sensing.stream import DIMENSIONS, Dimension


class _Mean:
    """A weighted mean of one dimension, over the stretches in which it is known."""

    def __init__(self) -> None:
        self._count, self._derived = 0, False
        self._weight = self._weight_squares = 0.0
        self._values = self._squares = self._spreads = self._confidences = 0.0

    def add(self, dimension: Dimension, weight: float) -> None:
        if math.isnan(dimension.value):
            return
        self._count += 1
        self._derived |= dimension.derived
        self._weight += weight
        self._weight_squares += weight**2
        self._values += weight * dimension.value
        self._squares += weight * dimension.value**2
        self._spreads += weight * dimension.spread
        self._confidences += weight * dimension.confidence

    def result(self) -> Dimension:
        if not self._weight:
            return Dimension()
        sums = self._values, self._spreads, self._confidences
        value, spread, confidence = (each / self._weight for each in sums)
        return Dimension(value, spread, confidence, self._derived)

    def deviation(self) -> float:
        """With equal weights, this is the usual sample standard deviation."""
        if self._count < 2:
            return math.nan
        scatter = max(0.0, self._squares - self._values**2 / self._weight)
        return math.sqrt(scatter / (self._weight - self._weight_squares / self._weight))


class Total:
    """Adds up one speaker's turns, or their totals from several recordings, by speaking time."""

    def __init__(self) -> None:
        self._means = {name: _Mean() for name in MEASURES}
        self._label_seconds = dict.fromkeys(LABELS, 0.0)
        self._seconds, self._turns, self._start, self._end = 0.0, 0, math.inf, 0.0
        self._speaker, self._cells = "", dict[str, str]()

    def add(self, stretch: Stretch) -> None:
        seconds = stretch.speaking_time or stretch.end - stretch.start
        for name, mean in self._means.items():
            dimension = getattr(stretch, name)
            # Words in another language, for one, have a value that means nothing.
            if dimension and (name != "words_valence" or dimension.confidence >= LEAST_CONFIDENCE):
                mean.add(dimension, seconds)
        for label, share in (stretch.shares or {stretch.label or "unsure": 1.0}).items():
            self._label_seconds[label] += share * seconds
        self._cells = shared([self._cells, stretch.columns]) if self._turns else {**stretch.columns}
        self._seconds, self._turns = self._seconds + seconds, self._turns + (stretch.turns or 1)
        self._start, self._end = min(self._start, stretch.start), max(self._end, stretch.end)
        self._speaker = stretch.speaker

    def result(self) -> Stretch:
        means = {name: mean.result() for name, mean in self._means.items()}
        return Stretch(
            self._start,
            self._end,
            {name: means[name] for name in DIMENSIONS},
            speaker=self._speaker,
            words_valence=means["words_valence"],
            overall_valence=means["overall_valence"],
            speaking_time=self._seconds,
            turns=self._turns,
            deviations={name: mean.deviation() for name, mean in self._means.items()},
            shares={label: each / self._seconds for label, each in self._label_seconds.items()},
            columns=self._cells,
        )


def per_speaker(turns: Iterable[Stretch], by: Sequence[str] = ()) -> Iterator[Stretch]:
    """A total for each speaker, as they first spoke, and for each value of the columns ``by``."""
    totals: dict[tuple[str, ...], Total] = defaultdict(Total)
    for turn in turns:
        if not is_silent(turn):
            values = (value_key(turn.columns.get(name, "")) for name in by)
            totals[(turn.speaker, *values)].add(turn)
    for total in totals.values():
        yield total.result()
