"""Finds where a microphone holds only the voice that leaks in from another's wearer."""

from collections import deque

import numpy as np

from affect_sensing.analysis.channels.gains import GainFinder
from affect_sensing.analysis.channels.spectra import (
    FRAMES_A_SECOND,
    WINDOW,
    Flags,
    compare,
    spectra_of,
)
from affect_sensing.stream import Floats

# A leak has at most this share of its source's power, which is 6 dB less.
FAINTER = 0.25
# What is left of a sound's power a frame later, in a room that echoes.
ECHO = 0.8
MIN_ALIKE_SHARE = 0.25


class LeakFinder:
    """A channel leaks while it is clearly fainter than the loudest, and rises and falls with it.

    Level alone would silence a quiet person who talks at the same time as a loud one.

    A verdict comes ``WINDOW`` frames late. It can also ``look_ahead`` by so many seconds, to know
    the gains from the first frame on.
    """

    def __init__(self, channels: int, look_ahead: float = 0.0) -> None:
        self.gains = GainFinder(channels)
        self._ahead: deque[Floats] = deque()
        self._most_ahead = round(look_ahead * FRAMES_A_SECOND)
        self._spectra: deque[Floats] = deque(maxlen=WINDOW)
        self._echo = np.zeros(channels)
        self._is_faint: deque[Flags] = deque()
        self._since_copy = np.full(channels, WINDOW)
        self._shared_frames = self._alike_frames = 0

    @property
    def are_alike(self) -> bool:
        """Whether two channels have often held one sound at much the same level."""
        return self._alike_frames >= max(FRAMES_A_SECOND, MIN_ALIKE_SHARE * self._shared_frames)

    def push(self, frame: Floats) -> list[Flags]:
        """Take ``FRAME`` samples of each channel. Tell which leak in the oldest open frame."""
        self._ahead.append(spectra_of(frame))
        self.gains.push(self._ahead[-1])
        return self._judge_next() if len(self._ahead) > self._most_ahead else []

    def flush(self) -> list[Flags]:
        """The same for all frames that are still open."""
        self.gains.fit()
        verdicts = [leaks for _ in range(len(self._ahead)) for leaks in self._judge_next()]
        verdicts += [self._verdict() for _ in range(len(self._is_faint))]
        self._spectra.clear()
        self._echo[:] = 0
        return verdicts

    def _judge_next(self) -> list[Flags]:
        factors = (10 ** (-self.gains.gains_db / 20)).astype(np.float32)
        spectra = self._ahead.popleft() * factors[:, None]
        self._spectra.append(spectra)
        powers = np.sum(spectra**2, axis=1)
        self._echo = np.maximum(powers, ECHO * self._echo)
        self._is_faint.append(powers < FAINTER * self._echo.max())
        if len(self._is_faint) < WINDOW:
            return []
        self._since_copy[self._copies()] = 0
        return [self._verdict()]

    def _verdict(self) -> Flags:
        """Any window that holds the frame counts, so that a leak is known up to its edges."""
        leaks = self._is_faint.popleft() & (self._since_copy < WINDOW)
        self._since_copy += 1
        return leaks

    def _copies(self) -> Flags:
        powers = np.square(self._spectra).sum(axis=(0, 2))
        loudest = powers.argmax()
        is_same = compare(self._spectra)[0][loudest]
        is_copy: Flags = is_same & (powers < FAINTER * powers[loudest])
        self._shared_frames += bool(is_same.any())
        self._alike_frames += bool((is_same & ~is_copy).any())
        return is_copy
