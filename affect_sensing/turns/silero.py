"""Silero's voice detector, behind a gain control."""

import math
from collections import deque
from itertools import islice
from pathlib import Path

import numpy as np

from affect_sensing.stream import SAMPLE_RATE, Floats
from affect_sensing.support.inference import open_network

NETWORK = Path(__file__).with_suffix(".onnx")
FRAME = 512
CONTEXT = 64
NO_STATE = np.zeros((1, 1, 128), np.float32)

# Silero's answer depends on level, so recent peaks are brought to one level first.
TARGET_DB = -26.0
MAX_GAIN_DB = 60.0
# Peaks this far below the rounding of 16 bits (-101 dBFS) are a codec's noise, and no speech.
MIN_PEAK_DB = -110.0
PEAK_DECAY_DB = 12 * FRAME / SAMPLE_RATE

# After long noise Silero's state misses quiet speech, so it is cleared every 3 s without any.
QUIET_PROBABILITY = 0.15
QUIET_FRAMES = 94
# It is also cleared 0.6 s after speech, or one turn would move the edges of the next.
# A blip does not count as speech: a cleared state is the likeliest to mistake noise.
SPEECH_PROBABILITY = 0.4
SPEECH_FRAMES = 8
AFTER_SPEECH_FRAMES = 19

# Speech rises and falls. A hum may not start a turn, nor hold one open for more than 2 s.
STEADY_RANGE_DB = 6.0
STEADY_TREBLE_RANGE_DB = 12.0
STEADY_PROBABILITY = 0.29
BRIEFLY_FRAMES = 8
LONG_FRAMES = 62


def _levels_db(frames: Floats) -> list[float]:
    energies = np.add.reduce(frames * frames, axis=1).tolist()
    return [10 * math.log10(energy / frames.shape[1] + 1e-20) for energy in energies]


def _range(levels: deque[float], count: int) -> float:
    latest = list(islice(levels, count))
    return max(latest) - min(latest)


class Silero:
    """Silero's neural detector: rarely fooled by noise, and the same at any level."""

    frame_length = FRAME

    def __init__(self) -> None:
        self._network = open_network(NETWORK)
        self._hidden: Floats
        self._cell: Floats
        self._quiet_frames: int
        self._speech_frames: int
        self.reset()

    def reset(self) -> None:
        self._offset, self._offset_frames = 0.0, 0
        self._peak_db = -math.inf
        self._levels: deque[float] = deque(maxlen=LONG_FRAMES)
        self._treble_levels: deque[float] = deque(maxlen=LONG_FRAMES)
        self._context = np.zeros((1, CONTEXT), np.float32)
        self._clear_state()

    def detect(self, frames: Floats) -> Floats:
        sums = np.add.reduce(frames, axis=1).tolist()
        offsets = [self._follow_offset(total / FRAME) for total in sums]
        frames = frames - np.array(offsets, np.float32)[:, None]
        # Speech under a loud mains hum shows only in the higher frequencies.
        slopes = frames[:, 1:] - frames[:, :-1]
        levels = zip(_levels_db(frames), _levels_db(slopes), strict=True)
        controls = [self._follow(*pair) for pair in levels]
        gains, ceilings = np.array(controls, np.float32).T
        levelled = frames * gains[:, None]
        contexts = np.concatenate([self._context, levelled[:, -CONTEXT:]])
        self._context = contexts[-1:]
        heard = self._run(np.concatenate([contexts[:-1], levelled], axis=1))
        return np.asarray(np.minimum(np.array(heard, np.float32), ceilings))

    def _follow_offset(self, mean: float) -> float:
        """The microphone's DC offset, as a running mean of the frames' means."""
        mean = min(max(mean, -1.0), 1.0)  # A damaged sample must not linger here.
        self._offset_frames = min(self._offset_frames + 1, LONG_FRAMES)
        self._offset += (mean - self._offset) / self._offset_frames
        return self._offset

    def _follow(self, level_db: float, treble_db: float) -> tuple[float, float]:
        """The next frame's gain, and the highest probability that its steadiness allows."""
        self._peak_db = max(level_db, self._peak_db - PEAK_DECAY_DB)
        self._levels.appendleft(level_db)
        self._treble_levels.appendleft(treble_db)
        if self._peak_db > 0:
            # A damaged sample far above full scale would otherwise deafen it for long.
            self._peak_db = min(self._peak_db, max(0, *self._levels))
        gain = 10 ** (min(TARGET_DB - self._peak_db, MAX_GAIN_DB) / 20)
        if self._peak_db < MIN_PEAK_DB:
            return gain, 0.0
        if not self._is_steady(BRIEFLY_FRAMES):
            return gain, 1.0
        droning = len(self._levels) == LONG_FRAMES and self._is_steady(LONG_FRAMES)
        return gain, 0.0 if droning else STEADY_PROBABILITY

    def _is_steady(self, frames: int) -> bool:
        return (
            _range(self._levels, frames) < STEADY_RANGE_DB
            and _range(self._treble_levels, frames) < STEADY_TREBLE_RANGE_DB
        )

    def _run(self, frames: Floats) -> list[float]:
        probabilities: list[float] = []
        while len(frames):
            # Never past the first frame at which the state might have to be cleared.
            count = min(self._clear_after - self._quiet_frames, AFTER_SPEECH_FRAMES + 1)
            batch, frames = frames[:count], frames[count:]
            heard, self._hidden, self._cell = self._network.run(
                ["speech_probs", "hn", "cn"], {"input": batch, "h": self._hidden, "c": self._cell}
            )
            for probability in heard.ravel().tolist():
                self._quiet_frames = (
                    self._quiet_frames + 1 if probability < QUIET_PROBABILITY else 0
                )
                self._speech_frames += probability >= SPEECH_PROBABILITY
                probabilities.append(probability)
            if self._quiet_frames == self._clear_after:
                self._clear_state()
        return probabilities

    @property
    def _clear_after(self) -> int:
        return AFTER_SPEECH_FRAMES if self._speech_frames >= SPEECH_FRAMES else QUIET_FRAMES

    def _clear_state(self) -> None:
        self._hidden = self._cell = NO_STATE
        self._quiet_frames = self._speech_frames = 0
