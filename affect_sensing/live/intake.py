"""Stamps, labels and gates what a source delivers, in the order in which things happen."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from affect_sensing.audio.source import Block
from affect_sensing.live.arrival import ArrivalClock
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS, Cut, Marker

STALL_SECONDS = 1.0
# How much later than the echo itself a driver may deliver it.
DRIVER_DELAY_SECONDS = 1.0


@dataclass
class _Stream:
    clock: ArrivalClock = field(default_factory=ArrivalClock)
    expected_ns: int | None = None
    stalls_at: float = math.inf
    echo_left: float = 0.0


class Intake:
    """Any thread may call it. Muting happens here, so queued audio cannot slip past it."""

    def __init__(
        self, put: Callable[[Block | Marker], None], now_ns: Callable[[], int], echo_tail: float
    ) -> None:
        self.lost_seconds = 0.0
        self.robot_speaking = False
        self._put, self._now_ns, self._echo_tail = put, now_ns, echo_tail
        self._lock = threading.RLock()
        self._streams: dict[str, _Stream] = {}
        self.voice_id = ""
        self._echo_until = self._stalls_at = self._changed_at = 0.0

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() > self._stalls_at

    def expect_audio(self) -> None:
        self._stalls_at = time.monotonic() + STALL_SECONDS

    def deliver(self, piece: Block | Marker, *, live: bool = True) -> None:
        with self._lock:
            if isinstance(piece, Marker):
                self._cut(piece)
            elif len(piece.samples):
                self._take(piece, live)

    def set_voice(self, voice_id: str) -> None:
        """Say who is talking, for sources that do not."""
        with self._lock:
            if voice_id == self.voice_id:
                return
            if "" in self._streams:
                self._put(Marker(Cut.LEAVE, self.voice_id))
            self._changed_at = max(self._changed_at, time.monotonic())
            self.voice_id = voice_id

    def set_robot_speaking(self, speaking: bool) -> None:
        with self._lock:
            if speaking and not self.robot_speaking:
                self._put(Marker(Cut.BREAK_ALL))
            if self.robot_speaking and not speaking:
                self._changed_at = time.monotonic() + self._echo_tail
                self._echo_until = self._changed_at + DRIVER_DELAY_SECONDS
                for stream in self._streams.values():
                    stream.echo_left = self._echo_tail
            self.robot_speaking = speaking

    def end_stalled_turns(self) -> None:
        with self._lock:
            for name, stream in self._streams.items():
                if time.monotonic() > stream.stalls_at:
                    stream.stalls_at, stream.clock = math.inf, ArrivalClock()
                    self._put(Marker(Cut.BREAK, name or self.voice_id))

    def _cut(self, marker: Marker) -> None:
        for name in [name for name in self._streams if marker.concerns(name)]:
            self._streams[name].clock = ArrivalClock()
            if marker.kind.forgets:
                del self._streams[name]
        self._put(replace(marker, voice_id=marker.voice_id or self.voice_id))

    def _take(self, block: Block, live: bool) -> None:
        now, seconds = time.monotonic(), block.duration
        stream = self._streams.setdefault(block.voice_id, _Stream(echo_left=self._echo_tail))
        self._stalls_at = now + STALL_SECONDS + seconds
        stream.stalls_at = self._stalls_at if live else math.inf
        stamp_ns = block.stamp_ns
        if stamp_ns is None and live:
            stamp_ns = stream.clock.stamp(self._now_ns() - round(block.held * SECOND_NS), seconds)
        elif stamp_ns is None:
            stamp_ns = stream.expected_ns
            if stamp_ns is None:
                stamp_ns = self._now_ns() - round(seconds * SECOND_NS)
        if stream.expected_ns is not None and stamp_ns - stream.expected_ns > MAX_GAP_NS:
            self.lost_seconds += (stamp_ns - stream.expected_ns) / SECOND_NS
        stream.expected_ns = stamp_ns + round(seconds * SECOND_NS)

        # Audio that was held back from before a change may be the robot's, or another person's.
        if self.robot_speaking or (block.held and now - block.held < self._changed_at):
            return
        echo = min(stream.echo_left, seconds) if now < self._echo_until else 0.0
        stream.echo_left -= echo
        samples = block.samples[round(echo * block.rate) :].copy()  # A source may reuse its buffer.
        if len(samples):
            stamp_ns += round(echo * SECOND_NS)
            self._put(Block(samples, block.rate, stamp_ns, block.voice_id or self.voice_id))
