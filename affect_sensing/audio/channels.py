"""Makes one channel of many, as the setting ``channel`` asks."""

from collections import deque
from collections.abc import Callable
from functools import reduce

import numpy as np

from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import NO_SAMPLES, Floats, variance

# Float recordings may pass full scale, or even be kept in 16-bit units. Beyond that is damage.
MAX_AMPLITUDE = 32_768.0
# Stereo is judged in windows of this many seconds, at about this rate.
WINDOW_SECONDS = 0.016
JUDGING_RATE = 8_000
# A window's power is at most this many times its upper quartile, so that crackle is no sound.
CRACKLE_FACTOR = 10.0
# A side's noise floor is this many times the power of its quietest window in 1.5 s.
FLOOR_FACTOR = 3.0
FLOOR_WINDOWS = 94
# The other side takes over when it has this many times the power (6 dB) of the recent peak,
# which fades by this factor in each window (40 dB a second).
TAKEOVER_FACTOR = 4.0
PEAK_DECAY = 0.86
# Until the first sound, this many windows (0.3 s) wait, so that its lead-in comes from its side.
LEAD_IN_WINDOWS = 19
# The power of 16-bit rounding and dither, which is no sound.
DEAD_POWER = 1e-9


class SurroundBlock(Block):
    """A block of a film's sound, in which channel 2 is the centre and has the voices."""


def channel_for(block: Block, channel: str) -> str:
    """The setting ``channel``, or the centre's number if that is what ``"auto"`` means here."""
    return "2" if channel == "auto" and isinstance(block, SurroundBlock) else channel


def to_mono(samples: Floats, channel: str) -> Floats:
    """One channel, or the mean, of frames by channels. Damaged samples become silence.

    For stereo, ``"auto"`` takes the louder side of these samples. A stream needs a ``Downmixer``.
    """
    if channel == "auto" and samples.shape[1] == 2:
        channel = str(np.argmax([variance(side) for side in _sound(samples).T]))
    return _mean(_sound(_in_use(samples, channel)))


class Downmixer:
    """Makes a stream mono. The result does not depend on the size of its blocks.

    For stereo, ``"auto"`` follows the side with the voice, and holds back up to 16 ms to do so
    (0.3 s before the first sound). It never adds the sides, as a delay or an inversion between
    them would cancel some of the voice.

    Args:
        channel: ``"auto"``, ``"mix"``, or a channel's number from 0.
        meter: Is given the channels in use.
        on_channel: Is given a phrase such as ``"channel 1 of 2"`` whenever the choice among
            several channels is made or changes.
    """

    def __init__(
        self,
        channel: str,
        meter: Meter | None = None,
        on_channel: Callable[[str], None] | None = None,
    ) -> None:
        self._channel, self._meter, self._on_channel = channel, meter, on_channel
        self.reset()

    def reset(self) -> None:
        self._sides = _SideChooser()
        self._held = Block(np.zeros((0, 2), np.float32), JUDGING_RATE)
        self._named: tuple[str, int] | None = None

    def push(self, block: Block) -> Floats:
        """Take the next block, and return the mono samples that are ready, at the same rate.

        Flush before a change of rate or channels, to get the earlier samples at their own rate.
        """
        frames = block.samples[:, None] if block.samples.ndim == 1 else block.samples
        channel, rate = channel_for(block, self._channel), block.rate
        if channel != "auto" or frames.shape[1] != 2:
            self._name(channel, frames.shape[1])
            return self._measured(_sound(_in_use(frames, channel)), rate)
        frames = np.concatenate([self._held.samples, _sound(frames)])
        step = max(1, rate // JUDGING_RATE)
        size = round(WINDOW_SECONDS * rate)
        windows = frames[: len(frames) - len(frames) % size].reshape(-1, size, 2)
        # Differences leave out an offset, and most of a hum.
        new = np.ascontiguousarray(windows[self._sides.waiting :, ::step].transpose(0, 2, 1))
        squares = np.square(np.diff(new))
        rank = squares.shape[2] * 3 // 4
        quartiles = np.partition(squares, rank)[..., rank]
        powers = np.minimum(squares.mean(2), CRACKLE_FACTOR * quartiles).tolist()
        sides = [side for pair in powers for side in self._sides.choose(pair)]
        self._held = Block(frames[len(sides) * size :], rate)
        for side in sides:
            self._name(str(side), 2)
        return self._measured(windows[np.arange(len(sides)), :, sides].reshape(-1, 1), rate)

    def flush(self) -> Floats:
        """Return what is held back."""
        held = self._held
        self._held, self._sides.waiting = Block(held.samples[:0], held.rate), 0
        return self._measured(held.samples[:, self._sides.side, None], held.rate)

    def _measured(self, in_use: Floats, rate: int) -> Floats:
        if not len(in_use):
            return NO_SAMPLES
        mono = _mean(in_use)
        if self._meter:
            self._meter.add(Block(mono, rate), in_use)
        return mono

    def _name(self, channel: str, count: int) -> None:
        if self._on_channel and self._named != (channel, count) and count > 1:
            self._named = channel, count
            number = 0 if channel == "auto" else channel
            is_mix = channel == "mix"
            self._on_channel(
                f"the mix of {count} channels" if is_mix else f"channel {number} of {count}"
            )


class _SideChooser:
    """Keeps to one side of stereo until the other clearly has more sound above its own noise."""

    def __init__(self) -> None:
        self.side = 0
        self.waiting = 0
        """How many windows have yet to get their side."""
        self._recent = [deque[float](maxlen=FLOOR_WINDOWS) for _ in range(2)]
        self._peak = 0.0
        self._has_heard = False

    def choose(self, powers: list[float]) -> list[int]:
        """Take each side's power in the next window, and return the sides that are now settled."""
        for recent, power in zip(self._recent, powers, strict=True):
            recent.append(power)
        own, other = self.side, 1 - self.side
        self._peak = max(self._peak * PEAK_DECAY, self._above_noise(own))
        needed = TAKEOVER_FACTOR * max(self._peak, DEAD_POWER)
        # With no sound to go by, the louder side is the likelier to have a microphone.
        is_louder = powers[other] > max(needed, TAKEOVER_FACTOR * powers[own])
        if (powers[other] > needed and self._above_noise(other) > needed) or (
            is_louder and (not self._has_heard or max(self._recent[own]) < DEAD_POWER)
        ):
            self.side, self._peak = other, self._above_noise(other)
        self._has_heard |= self._peak > DEAD_POWER
        count = self.waiting + 1
        self.waiting = 0 if self._has_heard else min(count, LEAD_IN_WINDOWS)
        return [self.side] * (count - self.waiting)

    def _above_noise(self, side: int) -> float:
        return max(self._recent[side][-1] - FLOOR_FACTOR * min(self._recent[side]), 0.0)


def _in_use(samples: Floats, channel: str) -> Floats:
    if channel == "mix":
        return samples
    # An array's other channels can hold the robot's own playback.
    number, count = 0 if channel == "auto" else int(channel), samples.shape[1]
    if number >= count:
        choices = ", ".join(["auto", "mix", *map(str, range(count))])
        raise AffectError(f"the audio has no channel {channel}. Choices: {choices}")
    return samples[:, number, None]


def _sound(samples: Floats) -> Floats:
    """A float32 copy, with silence for what is not finite or is absurdly large."""
    return np.asarray(
        np.where(np.abs(samples) <= MAX_AMPLITUDE, samples, np.float32(0)), np.float32
    )


def _mean(samples: Floats) -> Floats:
    if samples.shape[1] == 1:
        return samples[:, 0]
    # Column by column, as NumPy's mean within each frame takes twenty times as long.
    return np.asarray(reduce(np.add, samples.T) / samples.shape[1], np.float32)
