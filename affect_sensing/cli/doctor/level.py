"""Judges a microphone's signal as it passes, and keeps only numbers."""

import numpy as np

from affect_sensing.audio.capture import Capture, to_mono
from affect_sensing.audio.meter import MAX_CLIPPED_SHARE, Levels, Meter
from affect_sensing.audio.source import Block
from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, CheckResult
from affect_sensing.pipeline import Chain
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Below this, the noise of 16 bits moves the sample's estimates by more than 0.1.
QUIET_DB = -55.0
# Another channel is worth a try if it is this much louder.
LOUDER_DB = 20.0
MIXER = "in the system's sound settings or alsamixer"


class _Extremes:
    """The loudest and the most clipped second of a signal, and whether all were dead."""

    def __init__(self) -> None:
        self.levels = Levels(is_dead=True)
        self.seconds = 0
        self._meter = Meter()

    def add(self, block: Block) -> None:
        before = self._meter.latest
        self._meter.add(block)
        if (latest := self._meter.latest) is not before:
            self.seconds += 1
            self.levels = Levels(
                max(self.levels.level_db, latest.level_db),
                max(self.levels.clipped_share, latest.clipped_share),
                self.levels.is_dead and latest.is_dead,
            )


class LevelCheck:
    """Tells speech at a good level from a dead, quiet or clipping input, on ``channel``."""

    def __init__(self, channel: str) -> None:
        self._channel = channel
        self._turns = Chain(Capture(channel), TurnTaker(TurnSettings()))
        self._has_speech = False
        self._chosen = _Extremes()
        self._channels: list[_Extremes] = []

    @property
    def seconds(self) -> int:
        """How many whole seconds have been measured."""
        return self._chosen.seconds

    def add(self, block: Block) -> None:
        """Measure a block of frames by channels."""
        self._has_speech |= bool(self._turns.push(block))
        self._chosen.add(Block(to_mono(block.samples, self._channel), block.rate))
        self._channels = self._channels or [_Extremes() for _ in block.samples.T]
        for extremes, samples in zip(self._channels, block.samples.T, strict=True):
            extremes.add(Block(samples, block.rate))

    def result(self) -> CheckResult:
        """The verdict on the whole seconds so far, of which there must be one."""
        chosen, channels = self._chosen.levels, [channel.levels for channel in self._channels]
        loudest = f"{chosen.level_db:.0f} dBFS in the loudest second"
        # A mix hides the clipping of one of its channels.
        weights = to_mono(np.eye(len(channels), dtype=np.float32), self._channel)
        clipped = max(channels[number].clipped_share for number in np.flatnonzero(weights))
        best = max(range(len(channels)), key=lambda number: channels[number].level_db)
        other = ""
        if channels[best].level_db > chosen.level_db + LOUDER_DB and not channels[best].is_dead:
            other = f"Channel {best} has {channels[best].level_db:.0f} dBFS: try --channel {best}."
        if chosen.is_dead:
            remedy = other or f"Unmute it, on the device and {MIXER}. Check --device and --channel."
            return CheckResult(FAIL, "level", "Silent: the microphone is muted or dead.", remedy)
        if clipped > MAX_CLIPPED_SHARE:
            text = f"Clipping: {clipped:.1%} of the samples in the worst second."
            return CheckResult(
                FAIL, "level", text, f"Lower the gain {MIXER}, or move further away."
            )
        if chosen.level_db < QUIET_DB:
            remedy = other or f"Raise the gain {MIXER}, or move closer."
            if self._has_speech:
                return CheckResult(FAIL, "level", f"Too quiet: speech at {loudest}.", remedy)
            return CheckResult(NOTE, "level", f"Too quiet, unless nobody spoke: {loudest}.", remedy)
        if not self._has_speech:
            remedy = other or "If you did talk, move closer or try another --device."
            return CheckResult(NOTE, "level", f"Sound, but no speech: {loudest}.", remedy)
        return CheckResult(OK, "level", f"Speech at {loudest}, and no clipping.")
