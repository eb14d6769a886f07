"""Capture times and losses of one stream of audio, for the live nodes and for bags."""

import math
from dataclasses import replace

from affect_sensing.audio.source import Block
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS, to_ns

# Sound cards run within about 100 parts per million of the system clock.
MAX_DRIFT = 1e-3
# Late audio was only delayed, and none was lost, unless it stops catching up for this long.
CATCH_UP_NS = SECOND_NS
# A stream's first blocks wait this long for the least delayed of them.
SETTLE_NS = SECOND_NS // 4
MAX_WAITING_NS = 60 * SECOND_NS
# Stamps that stay ahead of the audio for this long show a loss. Jitter comes back sooner.
LOSS_WINDOW_NS = SECOND_NS // 2
# The share of the largest jitter that is still allowed for after each such window.
JITTER_MEMORY = 0.99


class Stamper:
    """Gives each block its ``stamp_ns``, and in ``lost`` the seconds that are missing before it.

    Blocks without a stamp are dated by counting, and the count is steered by their arrivals, as a
    block can arrive late but never early. A late block waits until it is clear whether the stream
    catches up, so that a gap is put exactly where it was. Long blocks jitter by more than a gap, so
    one may be late by ``slack`` times its length without waiting.
    """

    def __init__(self, slack: float = 0.0) -> None:
        self._slack = slack
        self.end_ns: int | None = None
        """The capture time at which the latest block ended."""
        self._is_counting = False
        self._latest_stamp_ns = self._now_ns = 0
        self._waiting: list[Block] = []
        self._waiting_ns = self._start_ns = self._steady_ns = 0
        self._ahead_ns, self._least_ahead_ns, self._window_ns = 0.0, math.inf, 0
        self._jitter_ns, self._least_gap_ns = 0.0, MAX_GAP_NS

    def push(self, block: Block, now_ns: int) -> list[Block]:
        """Take a block and the robot's time at its arrival. Return those that are now stamped."""
        if block.stamp_ns is not None:
            # A stamp of zero passes for none, so stamps that count from zero date the block before.
            ready = self._release(block.stamp_ns - self._waiting_ns) if self._waiting else []
            return [*ready, self._follow_stamp(block, block.stamp_ns)]
        ready = self.flush() if now_ns < self._now_ns - MAX_GAP_NS else []
        self._now_ns = now_ns
        self._wait(block, now_ns)
        if self._is_counting and self.end_ns is not None:
            if self._start_ns - self.end_ns <= max(MAX_GAP_NS, to_ns(self._slack * block.duration)):
                counted_ns = self.end_ns + round(self._waiting_ns * MAX_DRIFT)
                return self._release(max(min(self._start_ns, counted_ns), self._latest_stamp_ns))
            is_settled = self._steady_ns >= CATCH_UP_NS
        else:
            is_settled = block.arrival_ns - self._waiting[0].arrival_ns >= SETTLE_NS
        if is_settled or self._waiting_ns > MAX_WAITING_NS:
            ready += self._release(self._start_ns)
        return ready

    def flush(self, least_gap_ns: int = MAX_GAP_NS) -> list[Block]:
        """Return the waiting blocks. What follows is dated afresh, and a longer gap is a loss."""
        ready = self._release(self._start_ns) if self._waiting else []
        self._is_counting, self._least_gap_ns = False, least_gap_ns
        return ready

    def _wait(self, block: Block, now_ns: int) -> None:
        """Add a block, and move the latest time at which the waiting ones can have begun."""
        span_ns = to_ns(block.lost + block.duration)
        self._waiting_ns += span_ns
        start_ns = now_ns - self._waiting_ns
        if not self._waiting or start_ns < self._start_ns - span_ns / 2:
            self._steady_ns = 0
        else:
            # One long pause, as when the middleware resends, does not show a steady stream.
            pause_ns = block.arrival_ns - self._waiting[-1].arrival_ns
            self._steady_ns += min(pause_ns, span_ns + SETTLE_NS)
        self._start_ns = min(start_ns, self._start_ns) if self._waiting else start_ns
        self._waiting.append(block)

    def _release(self, start_ns: int) -> list[Block]:
        gap_ns = 0 if self.end_ns is None else start_ns - self.end_ns
        gap = gap_ns / SECOND_NS if gap_ns > self._least_gap_ns else 0.0
        ready = []
        for block in self._waiting:
            self._latest_stamp_ns = start_ns + to_ns(block.lost)
            ready.append(replace(block, stamp_ns=self._latest_stamp_ns, lost=block.lost + gap))
            start_ns, gap = self._latest_stamp_ns + to_ns(block.duration), 0.0
        self.end_ns, self._is_counting = start_ns, True
        self._waiting, self._waiting_ns, self._least_gap_ns = [], 0, MAX_GAP_NS
        return ready

    def _follow_stamp(self, block: Block, stamp_ns: int) -> Block:
        """Find losses by how far a source's own stamps run ahead of its audio."""
        duration_ns = to_ns(block.duration)
        jump_ns = 0 if self.end_ns is None else stamp_ns - self.end_ns - to_ns(block.lost)
        self.end_ns, self._is_counting = stamp_ns + duration_ns, False
        self._ahead_ns = max(self._ahead_ns + jump_ns, 0)
        self._least_ahead_ns = min(self._least_ahead_ns, self._ahead_ns)
        self._window_ns += duration_ns
        if jump_ns > -MAX_GAP_NS:  # No loss makes a stamp step back, so such steps are jitter.
            self._jitter_ns = max(self._jitter_ns, -jump_ns)
        if jump_ns > MAX_GAP_NS:
            lost_ns = self._ahead_ns
        elif self._window_ns >= LOSS_WINDOW_NS:
            is_loss = self._least_ahead_ns > duration_ns / 2 + self._jitter_ns
            lost_ns = self._least_ahead_ns if is_loss else 0
            self._jitter_ns *= JITTER_MEMORY
        else:
            return block
        self._ahead_ns = max(self._ahead_ns - lost_ns - self._window_ns * MAX_DRIFT, 0)
        self._least_ahead_ns, self._window_ns = math.inf, 0
        return replace(block, lost=block.lost + lost_ns / SECOND_NS)
