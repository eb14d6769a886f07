"""Tells whether channels hold the same sound, whatever their gains."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from affect_sensing.stream import SAMPLE_RATE, Floats

FRAME = 512
FRAMES_A_SECOND = SAMPLE_RATE / FRAME
TAPER = np.hanning(FRAME)
BAND = slice(4, 128)  # 125 Hz to 4 kHz.
WINDOW = 20
"""The frames over which channels are compared."""
# From this correlation of their spectra over time, two channels hold the same sound.
MIN_LIKENESS = 0.4

Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]


def spectra_of(frame: Floats) -> Floats:
    """The magnitudes of ``FRAME`` samples of each channel, as channels by frequencies."""
    return np.asarray(np.abs(np.fft.rfft(frame * TAPER)[:, BAND]), np.float32)


def compare(window: Sequence[Floats]) -> tuple[Flags, Doubles]:
    """Which pairs of channels rise and fall together, and the power of each one's changes."""
    spectra = np.array(window, float)
    changes = np.hstack(list(spectra - spectra.mean(axis=0)))
    products = changes @ changes.T
    powers = products.diagonal()
    is_same: Flags = products > MIN_LIKENESS * np.sqrt(np.outer(powers, powers))
    np.fill_diagonal(is_same, False)
    return is_same, powers
