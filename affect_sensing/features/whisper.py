"""Features from the first layers of Whisper's encoder."""

import copy
from pathlib import Path

import numpy as np

from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.features.log_mel import EDGES, HOP, log_mel
from affect_sensing.stream import NO_SAMPLES, SAMPLE_RATE, Floats, rms
from affect_sensing.support.inference import open_network

FRAME = 2 * HOP
BLOCK = SAMPLE_RATE
CONTEXT = 2 * FRAME
REFERENCE_RMS = 0.05
# Resampling and codecs keep or lose the very top of the band at will, so it is not listened to.
USED_BANDS = int(np.count_nonzero(EDGES[2:] < 7_500))


def encoder_input(samples: Floats, gain: float) -> Floats:
    """The log-mel frames that the encoder takes for these samples, after a gain."""
    mel = log_mel((samples - np.add.reduce(samples) / np.float32(len(samples))) * gain)
    mel[:, USED_BANDS:] = mel[:, USED_BANDS - 1, None]
    return mel


class Whisper:
    """The mean over a segment of the states in the first layers of Whisper's encoder.

    Each second of a turn is encoded once, at a fixed level, and segments are built from those.
    """

    def __init__(self, folder: Path) -> None:
        self._network = open_network(folder / EXTRACTOR)
        self._width: int = self._network.get_outputs()[0].shape[1]
        self.names = tuple(f"state{index}_mean" for index in range(self._width))
        self.reset()

    def reset(self) -> None:
        self._blocks: list[tuple[int, Floats]] = []
        """Where each encoded second ends, and its mean."""
        self._pending = NO_SAMPLES
        self._context = NO_SAMPLES
        self._heard = 0

    def extract(self, samples: Floats, start: int) -> Floats:
        self._pending = np.concatenate([self._pending, samples[self._heard - start :]])
        self._heard = start + len(samples)
        gain = REFERENCE_RMS / rms(samples)
        while len(self._pending) >= BLOCK:
            block, self._pending = self._pending[:BLOCK], self._pending[BLOCK:]
            end = self._heard - len(self._pending)
            self._blocks = [*self._blocks, (end, self._encode(block, gain))]
            self._context = block[-CONTEXT:]
        self._blocks = [(end, mean) for end, mean in self._blocks if end > start]
        # The oldest second counts for as much of it as lies in the segment.
        parts = [(min(BLOCK, end - start), mean) for end, mean in self._blocks]
        # A second that is not yet whole is encoded for this segment alone.
        if length := len(self._pending) // FRAME * FRAME:
            parts.append((length, self._encode(self._pending[:length], gain)))
        total = sum((weight * mean for weight, mean in parts), np.zeros(self._width, np.float32))
        return np.asarray(total / max(1, sum(weight for weight, _ in parts)), np.float32)

    def preview(self, samples: Floats, start: int) -> Floats:
        # A shallow copy is enough, as nothing here is changed in place.
        return copy.copy(self).extract(samples, start)

    def _encode(self, block: Floats, gain: float) -> Floats:
        mel = encoder_input(np.concatenate([self._context, block]), gain)
        context = np.array([len(self._context) // FRAME])
        mean: Floats = self._network.run(None, {"mel": mel, "context": context})[0][0]
        return mean
