"""The capture stage: any rate and channel count in, 16 kHz mono out."""

import math
from collections.abc import Callable

import soxr

from affect_sensing.audio.channels import Downmixer
from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import (
    MAX_GAP_NS,
    SAMPLE_NS,
    SAMPLE_RATE,
    SECOND_NS,
    Audio,
    Floats,
)

MIN_RATE = 4_000
MAX_RATE = 768_000
MAX_CHANNELS = 128


def check_format(rate: int, channels: int) -> None:
    """Refuse a rate in hertz, or a channel count, that the stage cannot take."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AffectError(f"a rate of {rate:,} Hz is outside {MIN_RATE:,} to {MAX_RATE:,} Hz")
    if not 1 <= channels <= MAX_CHANNELS:
        raise AffectError(f"{channels:,} channels is outside 1 to {MAX_CHANNELS}")


class Capture:
    """Turns a source's blocks into stamped 16 kHz mono audio. The arguments are ``Downmixer``'s."""

    due_ns = math.inf

    def __init__(
        self,
        channel: str = "auto",
        *,
        meter: Meter | None = None,
        on_channel: Callable[[str], None] | None = None,
    ) -> None:
        self._downmixer = Downmixer(channel, meter, on_channel)
        self.reset()

    def reset(self) -> None:
        self._next_stamp_ns = 0
        self._voice_id = ""
        self._channels = 1
        self._downmixer.reset()
        self._begin(SAMPLE_RATE)

    def push(self, block: Block) -> list[Audio]:
        channels = 1 if block.samples.ndim == 1 else block.samples.shape[1]
        check_format(block.rate, channels)
        ready = []
        is_after_gap = (block.stamp_ns or 0) - self._next_stamp_ns - self._held_ns() > MAX_GAP_NS
        if (block.rate, channels) != (self._rate, self._channels) or is_after_gap:
            ready = self.flush()
            self._begin(block.rate)
        mono = self._downmixer.push(block)
        if block.stamp_ns is not None:
            self._next_stamp_ns = block.stamp_ns - self._held_ns()
        self._voice_id, self._channels = block.voice_id, channels
        self._frames_in += len(block.samples)
        return ready + self._emit(self._resampler.resample_chunk(mono) if self._resampler else mono)

    def flush(self) -> list[Audio]:
        mono = self._downmixer.flush()
        if self._resampler:
            mono = self._resampler.resample_chunk(mono, last=True)
        rest = self._emit(mono)
        self._begin(self._rate)
        return rest

    def _held_ns(self) -> int:
        """How much of the earlier blocks has yet to come out."""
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
