"""The capture stage: any rate and channel count in, 16 kHz mono out."""

from functools import reduce

import numpy as np
import soxr

from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.live.meter import Meter
from affect_sensing.stream import (
    MAX_GAP_NS,
    NO_SAMPLES,
    SAMPLE_NS,
    SAMPLE_RATE,
    SECOND_NS,
    Audio,
    Floats,
)

MIN_RATE = 4_000
MAX_RATE = 768_000
MAX_CHANNELS = 128
# Float recordings may pass full scale, or even be kept in 16-bit units. Beyond that is damage.
MAX_AMPLITUDE = 32_768.0


def check_format(rate: int, channels: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AffectError(f"a rate of {rate:,} Hz is outside {MIN_RATE:,} to {MAX_RATE:,} Hz")
    if not 1 <= channels <= MAX_CHANNELS:
        raise AffectError(f"{channels:,} channels is outside 1 to {MAX_CHANNELS}")


def to_mono(samples: Floats, channel: str) -> Floats:
    """Pick or mix channels. Samples that are not finite, or absurdly large, become silence."""
    count = samples.shape[1]
    if channel == "auto":
        # An array's other channels can hold the robot's own playback.
        channel = "mix" if count == 2 else "0"
    if channel != "mix":
        if int(channel) >= count:
            choices = ", ".join(["auto", "mix", *map(str, range(count))])
            raise AffectError(f"the audio has no channel {channel}. Choices: {choices}")
        samples = samples[:, int(channel), None]
    sound = np.where(np.abs(samples) <= MAX_AMPLITUDE, samples, np.float32(0))
    # Column by column, as NumPy's mean within each frame takes twenty times as long.
    return np.asarray(reduce(np.add, sound.T) / sound.shape[1], np.float32)


class Capture:
    """Turns a source's blocks into stamped 16 kHz mono audio."""

    def __init__(self, channel: str = "auto", *, meter: Meter | None = None) -> None:
        self._channel, self._meter = channel, meter
        self.reset()

    def reset(self) -> None:
        self._next_stamp_ns = 0
        self._voice_id = ""
        self._begin(SAMPLE_RATE)

    def push(self, block: Block) -> list[Audio]:
        frames = block.samples[:, None] if block.samples.ndim == 1 else block.samples
        check_format(block.rate, frames.shape[1])
        mono = to_mono(frames, self._channel)
        if self._meter and len(mono):
            self._meter.add(Block(mono, block.rate))
        ready = []
        is_after_gap = (block.stamp_ns or 0) - self._next_stamp_ns - self._held_ns() > MAX_GAP_NS
        if block.rate != self._rate or is_after_gap:
            ready = self.flush()
            self._begin(block.rate)
        if block.stamp_ns is not None:
            self._next_stamp_ns = block.stamp_ns - self._held_ns()
        self._voice_id = block.voice_id
        self._frames_in += len(mono)
        return ready + self._emit(self._resampler.resample_chunk(mono) if self._resampler else mono)

    def flush(self) -> list[Audio]:
        if not self._resampler:
            return []
        rest = self._emit(self._resampler.resample_chunk(NO_SAMPLES, last=True))
        self._begin(self._rate)
        return rest

    def _held_ns(self) -> int:
        """How much of the earlier blocks the resampler has yet to give out."""
        return self._frames_in * SECOND_NS // self._rate - self._samples_out * SAMPLE_NS

    def _begin(self, rate: int) -> None:
        self._rate = rate
        self._frames_in = self._samples_out = 0
        self._resampler = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)

    def _emit(self, samples: Floats) -> list[Audio]:
        audio = Audio(samples, self._next_stamp_ns, self._voice_id)
        self._samples_out += len(samples)
        self._next_stamp_ns += len(samples) * SAMPLE_NS
        return [audio] if len(samples) else []
