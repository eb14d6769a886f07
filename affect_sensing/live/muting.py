"""Which audio holds the robot's own voice, for the live nodes and for bags."""

import math
from collections import deque
from dataclasses import dataclass, field

from affect_sensing.audio.source import Block
from affect_sensing.stream import to_ns

# How much later than the echo itself a driver may deliver it.
DRIVER_DELAY_SECONDS = 1.0
# Audio can be judged some seconds after its arrival, so the latest mutes are remembered.
MAX_MUTES = 256


@dataclass
class _Mute:
    start_ns: int
    end_ns: float = math.inf
    echo_left: dict[str, float] = field(default_factory=dict)
    """For each voice, the seconds of echo that are still to be left out."""


class Muting:
    """Follows robot_speaking. Its times are on the clock of the blocks' ``arrival_ns``."""

    def __init__(self, echo_tail: float) -> None:
        self._echo_tail = echo_tail
        self._mutes: deque[_Mute] = deque(maxlen=MAX_MUTES)

    @property
    def is_speaking(self) -> bool:
        return self.has_spoken_since(math.inf)

    def has_spoken_since(self, time_ns: float) -> bool:
        return bool(self._mutes) and self._mutes[-1].end_ns >= time_ns

    def hear(self, speaking: bool, time_ns: int) -> None:
        if speaking and not self.is_speaking:
            self._mutes.append(_Mute(time_ns))
        elif self.is_speaking and not speaking:
            self._mutes[-1].end_ns = time_ns

    def muted_seconds(self, block: Block) -> float:
        """How much to leave out at the block's start. Give each voice's blocks once, in order."""
        for mute in reversed(self._mutes):
            if mute.start_ns > block.arrival_ns:
                continue
            if block.arrival_ns < mute.end_ns:
                return block.duration
            if block.arrival_ns > mute.end_ns + to_ns(self._echo_tail + DRIVER_DELAY_SECONDS):
                break
            left = mute.echo_left.get(block.voice_id, self._echo_tail)
            mute.echo_left[block.voice_id] = max(left - block.duration, 0)
            return min(left, block.duration)
        return 0.0
