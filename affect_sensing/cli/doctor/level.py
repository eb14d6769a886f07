"""Judges a microphone's signal as it passes, and keeps only numbers."""

from affect_sensing.audio.capture import Capture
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


class _PeakMeter(Meter):
    """Also keeps the loudest and the most clipped second, and whether every second was dead."""

    def __init__(self) -> None:
        super().__init__()
        self.peaks = Levels(is_dead=True)
        self.seconds = 0

    def flush(self) -> None:
        super().flush()
        self.seconds += 1
        self.peaks = Levels(
            max(self.peaks.level_db, self.latest.level_db),
            max(self.peaks.clipped_share, self.latest.clipped_share),
            self.peaks.is_dead and self.latest.is_dead,
        )


class LevelCheck:
    """Tells speech at a good level from a dead, quiet or clipping input, on ``channel``."""

    def __init__(self, channel: str) -> None:
        self._chosen = _PeakMeter()
        self._channels: list[_PeakMeter] = []
        self._turns = Chain(Capture(channel, meter=self._chosen), TurnTaker(TurnSettings()))
        self._has_speech = False

    @property
    def seconds(self) -> int:
        """How many whole seconds have been measured."""
        return self._chosen.seconds

    def add(self, block: Block) -> None:
        """Measure a block of frames by channels."""
        self._has_speech |= bool(self._turns.push(block))
        self._channels = self._channels or [_PeakMeter() for _ in block.samples.T]
        for meter, samples in zip(self._channels, block.samples.T, strict=True):
            meter.add(Block(samples, block.rate))

    def result(self) -> CheckResult:
        """The verdict on the whole seconds so far, of which there must be one."""
        chosen, channels = self._chosen.peaks, [channel.peaks for channel in self._channels]
        loudest = f"{chosen.level_db:.0f} dBFS in the loudest second"
        best = max(range(len(channels)), key=lambda number: channels[number].level_db)
        other = ""
        if channels[best].level_db > chosen.level_db + LOUDER_DB and not channels[best].is_dead:
            other = f"Channel {best} has {channels[best].level_db:.0f} dBFS: try --channel {best}."
        if chosen.is_dead:
            remedy = other or f"Unmute it, on the device and {MIXER}. Check --device and --channel."
            return CheckResult(FAIL, "level", "Silent: the microphone is muted or dead.", remedy)
        if chosen.clipped_share > MAX_CLIPPED_SHARE:
            text = f"Clipping: {chosen.clipped_share:.1%} of the samples in the worst second."
            remedy = f"Lower the gain {MIXER}, or move further away."
            return CheckResult(FAIL, "level", text, remedy)
        if chosen.level_db < QUIET_DB:
            remedy = other or f"Raise the gain {MIXER}, or move closer."
            if self._has_speech:
                return CheckResult(FAIL, "level", f"Too quiet: speech at {loudest}.", remedy)
            return CheckResult(NOTE, "level", f"Too quiet, unless nobody spoke: {loudest}.", remedy)
        if not self._has_speech:
            remedy = other or "If you did talk, move closer or try another --device."
            return CheckResult(NOTE, "level", f"Sound, but no speech: {loudest}.", remedy)
        return CheckResult(OK, "level", f"Speech at {loudest}, and no clipping.")
