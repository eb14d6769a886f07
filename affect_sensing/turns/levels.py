"""The levels of frames, and of a speaker.

A level is a pair in dB: that of the whole sound, and that of its bass. Distance lowers both alike,
whereas a shout adds little bass.
"""

import math
from bisect import bisect_left, insort
from collections import deque
from functools import cache

import numpy as np

from affect_sensing.stream import SAMPLE_RATE, Floats

Level = tuple[float, float]
NO_LEVEL = (-math.inf, -math.inf)
BASS_HERTZ = range(100, 401, 50)
# A speaker's level is the one that one in so many of their frames reaches.
LOUD_ONE_IN = 5


def frame_levels(frames: Floats) -> list[Level]:
    """Each row's level. Only differences between levels mean anything."""
    waves = _bass_waves(frames.shape[1])
    # Row by row, so that neither the rounding nor the number of threads depends on the chunk.
    rows = frames[:, None, :]
    parts = (rows @ waves)[:, 0].astype(np.float64) ** 2
    # A microphone's DC offset is no sound.
    whole = (rows @ frames[:, :, None])[:, 0, 0] - parts[:, 0]
    decibels = 10 * np.log10(np.fmax([whole, parts[:, 1:].sum(axis=1)], 1e-20))
    return list(zip(*decibels.tolist(), strict=True))


@cache
def _bass_waves(length: int) -> Floats:
    """Columns that measure a frame's offset, and then its spectrum in the bass."""
    phases = np.outer(np.arange(length), BASS_HERTZ) * (2 * np.pi / SAMPLE_RATE)
    waves = np.hstack([np.cos(phases), np.sin(phases)]) * np.hanning(length)[:, None]
    offset = np.full((length, 1), length**-0.5)
    return np.asfortranarray(np.hstack([offset, waves - waves.mean(axis=0)]), np.float32)


class RecentLevels:
    """The levels of a speaker's latest ``count`` frames."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.frames: deque[Level] = deque()
        self._whole: list[float] = []
        self._bass: list[float] = []

    def add(self, level: Level) -> None:
        if len(self.frames) == self._count:
            whole, bass = self.frames.popleft()
            del self._whole[bisect_left(self._whole, whole)]
            del self._bass[bisect_left(self._bass, bass)]
        self.frames.append(level)
        insort(self._whole, level[0])
        insort(self._bass, level[1])

    def reached(self, min_frames: int) -> Level:
        """The speaker's level, or that which ``min_frames`` frames reach if it is lower."""
        count = len(self.frames)
        if count < min_frames:
            return NO_LEVEL
        rank = count // LOUD_ONE_IN if count > LOUD_ONE_IN * min_frames else min_frames
        return self._whole[-rank], self._bass[-rank]
