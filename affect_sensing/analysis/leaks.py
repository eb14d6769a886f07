"""Finds where a microphone holds only the voice that leaks in from another's wearer."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from affect_sensing.stream import SAMPLE_RATE, Floats

FRAME = 512
TAPER = np.hanning(FRAME)
BAND = slice(4, 128)  # 125 Hz to 4 kHz.
WINDOW = 20
"""The frames over which two channels are compared, which is also how late a verdict comes."""
# A leak has at most this share of its source's power, which is 6 dB less.
FAINTER = 0.25
# From this correlation of their spectra over time, two channels hold the same sound.
MIN_LIKENESS = 0.4
# What is left of a sound's power a frame later, in a room that echoes.
ECHO = 0.8
MIN_ALIKE_FRAMES = SAMPLE_RATE // FRAME
MIN_ALIKE_SHARE = 0.25

Flags = NDArray[np.bool_]


class LeakFinder:
    """A channel leaks while it is clearly fainter than the loudest, and rises and falls with it.

    Level alone would silence a quiet person who talks at the same time as a loud one.
    """

    def __init__(self, channels: int) -> None:
        self._spectra: deque[Floats] = deque(maxlen=WINDOW)
        self._echo = np.zeros(channels)
        self._is_faint: deque[Flags] = deque()
        self._since_copy = np.full(channels, WINDOW)
        self._shared_frames = self._alike_frames = 0

    @property
    def are_alike(self) -> bool:
        """Whether two channels have often held one sound at much the same level."""
        return self._alike_frames >= max(MIN_ALIKE_FRAMES, MIN_ALIKE_SHARE * self._shared_frames)

    def push(self, frame: Floats) -> list[Flags]:
        """Take ``FRAME`` samples of each channel. Tell which leak in the oldest open frame."""
        spectra = np.abs(np.fft.rfft(frame * TAPER)[:, BAND])
        self._spectra.append(spectra)
        powers = np.sum(spectra**2, axis=1)
        self._echo = np.maximum(powers, ECHO * self._echo)
        self._is_faint.append(powers < FAINTER * self._echo.max())
        if len(self._is_faint) < WINDOW:
            return []
        self._since_copy[self._copies()] = 0
        return [self._verdict()]

    def flush(self) -> list[Flags]:
        """The same for all frames that are still open."""
        verdicts = [self._verdict() for _ in range(len(self._is_faint))]
        self._spectra.clear()
        self._echo[:] = 0
        return verdicts

    def _verdict(self) -> Flags:
        """Any window that holds the frame counts, so that a leak is known up to its edges."""
        leaks = self._is_faint.popleft() & (self._since_copy < WINDOW)
        self._since_copy += 1
        return leaks

    def _copies(self) -> Flags:
        spectra = np.array(self._spectra)
        powers = np.sum(spectra**2, axis=(0, 2))
        loudest, changes = powers.argmax(), spectra - spectra.mean(axis=0)
        products = np.einsum("tcf,tf->c", changes, changes[:, loudest])
        squares = np.einsum("tcf,tcf->c", changes, changes)
        is_same = products > MIN_LIKENESS * np.sqrt(squares * squares[loudest])
        is_same[loudest] = False
        is_copy: Flags = is_same & (powers < FAINTER * powers[loudest])
        self._shared_frames += bool(is_same.any())
        self._alike_frames += bool((is_same & ~is_copy).any())
        return is_copy
