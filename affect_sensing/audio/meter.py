"""The health of the input signal."""

import math
from dataclasses import dataclass

import numpy as np

from affect_sensing.audio.source import Block
from affect_sensing.stream import SILENCE_DB, Floats, variance

WINDOW_SECONDS = 1.0
# The largest samples of mu-law and A-law are just above this.
FULL_SCALE = 0.98
MAX_CLIPPED_SHARE = 0.001
# A live microphone in any room moves by more than two steps of 16 bits.
DEAD_RANGE = 2.5 / 32_768


@dataclass(frozen=True)
class Levels:
    """One second's RMS level in dBFS, share of samples at full scale, and lack of any signal."""

    level_db: float = SILENCE_DB
    clipped_share: float = 0.0
    is_dead: bool = False


class Meter:
    """Measures a signal a second at a time. ``latest`` has the last whole second."""

    def __init__(self) -> None:
        self.latest = Levels()
        self.clipped_seconds = 0.0
        """The length of all the seconds so far that were clipped."""
        self._low: float
        self._high: float
        self._begin()

    def add(self, block: Block, unmixed: Floats | None = None) -> None:
        """Take mono audio, and the frames by channels that it was mixed from, if it was."""
        samples = block.samples
        self._seconds += block.duration
        self._count += samples.size
        self._energy += variance(samples) * samples.size
        low, high = float(samples.min()), float(samples.max())
        self._low, self._high = min(self._low, low), max(self._high, high)
        # A mix hides the clipping of one of its channels.
        channels = samples if unmixed is None else unmixed
        if channels.size > samples.size or max(-low, high) >= FULL_SCALE:
            self._clipped += int(np.max(np.count_nonzero(np.abs(channels) >= FULL_SCALE, axis=0)))
        if self._seconds >= WINDOW_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Judge what has come of the open second."""
        if self._count:
            level_db = max(SILENCE_DB, 10 * math.log10(self._energy / self._count + 1e-30))
            is_dead = self._high - self._low < DEAD_RANGE
            self.latest = Levels(level_db, self._clipped / self._count, is_dead)
            self.clipped_seconds += self._seconds * (self.latest.clipped_share > MAX_CLIPPED_SHARE)
            self._begin()

    def _begin(self) -> None:
        self._seconds = self._energy = 0.0
        self._count = self._clipped = 0
        self._low, self._high = math.inf, -math.inf
