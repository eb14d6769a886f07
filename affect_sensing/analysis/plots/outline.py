"""What a plot needs of a recording, gathered as it streams by."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affect_sensing.analysis.conversations import Interpreted, WholeMood
from affect_sensing.analysis.plots.options import PlotOptions
from affect_sensing.audio.channels import channel_for, to_mono
from affect_sensing.audio.source import Block
from affect_sensing.stream import DIMENSIONS, SECOND_NS, Estimate, Marker, Speaker, Summary, TurnEnd

COLUMNS = 4096
Numbers = NDArray[np.float64]


class Spell(NamedTuple):
    """The seconds for which a speaker had a label or a mood."""

    speaker: str
    name: str
    start: float
    end: float


class Outline:
    """Times are in seconds. It keeps a fixed size for the audio, and 136 bytes an estimate."""

    def __init__(self, channel: str, options: PlotOptions | None = None) -> None:
        self.options = options or PlotOptions()
        self.duration = 0.0
        self.column_seconds = 1 / COLUMNS
        self.lows = np.full(COLUMNS, np.nan, np.float32)
        self.highs = self.lows.copy()
        self.derived: set[str] = set()
        self.labels: dict[int, Spell] = {}
        """By the turn's id, as a later summary replaces an earlier."""
        self.moods: list[Spell] = []
        self._channel = channel
        self._turns, self._estimates = array("d"), array("d")

    @property
    def shown(self) -> tuple[float, float]:
        """The start and the end of the part that is drawn."""
        return self.options.start, min(self.options.end, self.duration)

    def within(self, spans: Iterable[Spell]) -> list[Spell]:
        """What is shown of these."""
        first, last = self.shown
        return [
            span._replace(start=max(span.start, first), end=min(span.end, last))
            for span in spans
            if span.end > first and span.start < last
        ]

    @property
    def turns(self) -> Numbers:
        """Each turn's start and end, in the order of their ids."""
        turns = np.array(self._turns).reshape(-1, 3)
        return turns[np.argsort(turns[:, 0]), 1:]

    def trace(self, name: str, *, shown: bool = False) -> Numbers:
        """Each estimate's turn id, end, value, spread and confidence, or only the shown ones'."""
        table = np.frombuffer(self._estimates).reshape(-1, 2 + 3 * len(DIMENSIONS))
        if shown:
            table = table[(table[:, 1] >= self.options.start) & (table[:, 1] <= self.options.end)]
        first = 2 + 3 * DIMENSIONS.index(name)
        return table[:, [0, 1, first, first + 1, first + 2]]

    def add_audio(self, block: Block | Marker | Speaker) -> Block | Marker | Speaker:
        """Hands it on, for use in ``map``. Of stereo, ``"auto"`` draws each block's louder side."""
        if not isinstance(block, Block):
            return block
        start = self.duration if block.stamp_ns is None else block.stamp_ns / SECOND_NS
        self.duration = max(self.duration, start + block.duration)
        first, last = self.shown
        if "audio" not in self.options.panels or last <= max(start, first):
            return block
        while last - first > self.column_seconds * (COLUMNS - 1):
            self._widen_columns()
        mono = to_mono(block.samples, channel_for(block, self._channel))
        times = start + np.arange(len(mono)) / block.rate
        kept = slice(*np.searchsorted(times, (first, last)))
        mono, columns = mono[kept], ((times[kept] - first) / self.column_seconds).astype(int)
        firsts = np.flatnonzero(np.diff(columns, prepend=-1))
        for peaks, outer in ((self.lows, np.fmin), (self.highs, np.fmax)):
            peaks[columns[firsts]] = outer(peaks[columns[firsts]], outer.reduceat(mono, firsts))
        return block

    def add_result(self, result: Interpreted) -> Interpreted:
        """Hands the result on, for use in ``map``."""
        if isinstance(result, Estimate):
            self._estimates.extend((result.segment.turn_id, result.segment.stamp_ns / SECOND_NS))
            for name in DIMENSIONS:
                dimension = result.reading[name]
                self._estimates.extend((dimension.value, dimension.spread, dimension.confidence))
                if dimension.derived:
                    self.derived.add(name)
        elif isinstance(result, TurnEnd):
            end = result.stamp_ns / SECOND_NS
            self._turns.extend((result.turn_id, end - result.duration, end))
        elif isinstance(result, Summary):
            end = result.stamp_ns / SECOND_NS
            span = Spell(result.voice_id, result.label, end - result.duration, end)
            self.labels[result.turn_id] = span
        elif isinstance(result, WholeMood):
            bounds = result.start.stamp_ns / SECOND_NS, result.end_ns / SECOND_NS
            self.moods.append(Spell(result.start.voice_id, result.start.mood, *bounds))
        return result

    def _widen_columns(self) -> None:
        self.column_seconds *= 2
        for peaks, outer in ((self.lows, np.fmin), (self.highs, np.fmax)):
            peaks[: COLUMNS // 2] = outer(peaks[::2], peaks[1::2])
            peaks[COLUMNS // 2 :] = np.nan
