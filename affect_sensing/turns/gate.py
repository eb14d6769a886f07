"""Tells when a room is so still that a costly detector may sleep."""

import math
from collections import deque
from operator import gt

import numpy as np

from affect_sensing.stream import SAMPLE_RATE, Floats

FRAME = 512
# Each band is wide enough for noise to be steady in it, and narrow enough for faint speech to show.
LOWEST_HERTZ = (90, 400, 800, 1_600, 4_000)
# Steady noise rises this far above its floor about once in 10,000 frames.
RISE_DB = (6.8, 5.8, 4.3, 2.7, 2.2)
# A band's floor is its quietest quarter of a second in the last three seconds.
STRETCH_FRAMES = 8
FLOOR_STRETCHES = 12
AWAKE_FRAMES = 25

_FIRST_BINS = np.array(LOWEST_HERTZ) * FRAME // SAMPLE_RATE
_WINDOW = np.sin(np.linspace(0, np.pi, FRAME - 1)).astype(np.float32)
# Makes pink noise flat, so that no few bins decide a band's level.
_TILT = 1 / np.arange(1, FRAME // 2 + 2, dtype=np.float32)


class Gate:
    """Awake from any frame in which a band rises above its floor, until 0.8 s after the last."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._stretch: list[list[float]] = []
        self._means: deque[list[float]] = deque(maxlen=FLOOR_STRETCHES)
        self._limits_db = [-math.inf] * len(RISE_DB)
        self._frames_left = 0

    def is_awake(self, slopes: Floats) -> list[bool]:
        """Takes each frame's differences between samples, in which a rumble is too weak to leak."""
        spectra = np.abs(np.fft.rfft(slopes * _WINDOW, FRAME))
        powers = np.add.reduceat(spectra * spectra * _TILT, _FIRST_BINS, axis=1)
        return [self._follow(levels) for levels in (10 * np.log10(powers + 1e-12)).tolist()]

    def _follow(self, levels_db: list[float]) -> bool:
        has_risen = any(map(gt, levels_db, self._limits_db))
        self._frames_left = AWAKE_FRAMES if has_risen else self._frames_left - 1
        self._stretch.append(levels_db)
        if len(self._stretch) == STRETCH_FRAMES:
            self._means.append(
                [sum(band) / STRETCH_FRAMES for band in zip(*self._stretch, strict=True)]
            )
            self._stretch.clear()
            bands = zip(*self._means, strict=True)
            self._limits_db = [min(band) + rise for band, rise in zip(bands, RISE_DB, strict=True)]
        return self._frames_left > 0
