"""Audio in a caller's arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affect_sensing.audio.capture import check_format
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import Floats

# For each integer type, its silence and its full scale.
INTEGER_SCALES = {"int8": (0, 2**7), "uint8": (128, 2**7), "int16": (0, 2**15), "int32": (0, 2**31)}
# An array this narrow is a few frames of a microphone array, even if it is wider than it is long.
COMMON_CHANNELS = 8


def to_floats(samples: NDArray[Any]) -> Floats:
    """A float32 copy of the same shape, in which an integer type's range is -1 to 1."""
    silence, full_scale = INTEGER_SCALES.get(samples.dtype.name, (0, 1))
    with np.errstate(over="ignore"):
        floats = samples.astype(np.float32, order="C")
    return (floats - np.float32(silence)) / np.float32(full_scale)


class ArrayReader:
    """Checks the arrays of one stream, and copies them into blocks of at most a second."""

    def __init__(self, rate: float) -> None:
        if not (isinstance(rate, int | float | np.number) and float(rate).is_integer()):
            raise AffectError(f"the rate should be a whole number of hertz, not {rate!r:.40}")
        self._rate = int(rate)
        check_format(self._rate, 1)
        self.reset()

    def reset(self) -> None:
        self._channels = 0

    def blocks(self, samples: ArrayLike) -> Iterator[Block]:
        frames = self._frames(samples)
        for first in range(0, len(frames), self._rate):
            yield Block(to_floats(frames[first : first + self._rate]), self._rate)

    def _frames(self, samples: ArrayLike) -> NDArray[Any]:
        if isinstance(samples, bytes | bytearray):
            raise AffectError("bytes have no sample format: use numpy.frombuffer(data, 'int16')")
        try:
            frames = np.asarray(samples)
        except ValueError:
            raise AffectError("the samples' rows differ in length: concatenate chunks") from None
        if frames.dtype.kind != "f" and frames.dtype.name not in INTEGER_SCALES:
            raise AffectError(
                f"samples should be floats from -1 to 1, or {', '.join(INTEGER_SCALES)}, "
                f"not {frames.dtype.name}"
            )
        if frames.ndim not in (1, 2):
            raise AffectError(
                f"samples should be mono or frames by channels, not of shape {frames.shape}"
            )
        frames = frames[:, None] if frames.ndim == 1 else frames
        if not frames.size:
            return frames[:0]
        self._check_channels(*frames.shape)
        return frames

    def _check_channels(self, length: int, channels: int) -> None:
        if channels == self._channels:
            return
        if channels > max(length, COMMON_CHANNELS):
            raise AffectError(
                f"samples of shape ({length}, {channels}) look transposed. They should be "
                "frames by channels: pass samples.T"
            )
        if self._channels:
            raise AffectError(f"the stream's channels changed from {self._channels} to {channels}")
        check_format(self._rate, channels)
        self._channels = channels
