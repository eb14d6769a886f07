"""Learns how the microphones' gains differ, from the voices that reach several of them."""

import numpy as np

from affect_sensing.analysis.channels.spectra import WINDOW, Doubles, compare
from affect_sensing.stream import Floats

MAX_DB = 100
# How much a window counts at its own difference in decibels, and at those beside it.
NEARNESS = (0.5, 0.8, 0.95, 1.0, 0.95, 0.8, 0.5)
# A place from which somebody talks needs so many windows, and this share of the commonest place's.
MIN_WINDOWS = 3
MIN_SHARE = 0.03
# Places that are nearer to each other may be one person's, who has turned their head.
MIN_APART_DB = 14
# Gains that are this close count as equal.
ALIKE_DB = 5
WINDOWS_BETWEEN_FITS = 8


class GainFinder:
    """Two channels differ by one level while one wearer talks, and by another while the other does.

    Midway between those levels lies the difference in their gains. Until both people have talked,
    the gains count as equal.
    """

    def __init__(self, channels: int) -> None:
        self._counts = np.zeros((channels, channels, 2 * MAX_DB + 1), np.int32)
        """By pair, how many windows held one sound at each difference in decibels."""
        self._window: list[Floats] = []
        self._windows = 0
        self.gains_db: Doubles = np.zeros(channels)
        """Against the loudest channel, and so none is above 0."""

    def push(self, spectra: Floats) -> None:
        self._window.append(spectra)
        if len(self._window) < WINDOW:
            return
        is_same, powers = compare(self._window)
        del self._window[: WINDOW // 2]
        firsts, seconds = np.nonzero(np.triu(is_same))
        differences = np.rint(10 * np.log10(powers[firsts] / powers[seconds])).astype(int)
        self._counts[firsts, seconds, differences.clip(-MAX_DB, MAX_DB) + MAX_DB] += 1
        self._windows += 1
        if self._windows % WINDOWS_BETWEEN_FITS == 0:
            self.fit()

    def fit(self) -> None:
        """Find the gains that agree best with the pairs that have shared sound so far."""
        differences = np.zeros(self._counts.shape[:2])
        is_paired = self._counts.sum(axis=2) >= 2 * MIN_WINDOWS
        self.gains_db = np.zeros(len(differences))
        for first, second in np.argwhere(is_paired):
            if (difference := _midway(self._counts[first, second])) is None:
                return  # One of them may have no wearer, and raising it would give it speech.
            differences[first, second], differences[second, first] = difference, -difference
        if is_paired.any():
            is_paired |= is_paired.T
            laplacian = np.diag(is_paired.sum(axis=1)) - is_paired
            gains = np.linalg.lstsq(laplacian, differences.sum(axis=1), rcond=None)[0]
            self.gains_db = (gains - gains.max()) * (np.ptp(gains) > ALIKE_DB)


def _midway(counts: Doubles) -> float | None:
    """Between the two outermost peaks of a pair's counts, if they are clearly two."""
    near = np.convolve(counts, NEARNESS, "same")
    # At each level, the lower of the highest peaks to its left and to its right.
    rim = np.minimum(np.maximum.accumulate(near), np.maximum.accumulate(near[::-1])[::-1])
    valleys = np.flatnonzero((near <= rim / 2) & (rim >= max(MIN_WINDOWS, MIN_SHARE * near.max())))
    if not len(valleys):
        return None
    low, high = near[: valleys[0]].argmax(), valleys[-1] + near[valleys[-1] :].argmax()
    return float((low + high) / 2 - MAX_DB) if high - low >= MIN_APART_DB else None
