"""Places a bag's audio in time, and finds its gaps."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from affect_sensing.audio.source import Block
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS, Cut, Floats, Marker

# Audio without stamps was only delayed, and none was lost, if what follows catches up this soon.
CATCH_UP_NS = SECOND_NS
CATCH_UP_MESSAGES = 500
# Stamps jitter, so time is counted in samples until it is this far behind them.
MAX_LAG_NS = MAX_GAP_NS // 2


@dataclass(frozen=True)
class Heard:
    """One message's audio, and when it was recorded."""

    block: Block
    arrival_ns: int
    muted: float = 0.0
    """Seconds at its start that may hold the robot's own voice."""
    new_format: bool = False


def in_time(messages: Iterable[Heard]) -> Iterator[Block | Marker]:
    """Blocks of about a second, stamped from the first sample, with a marker at each break."""
    run = _Run(0)
    origin_ns = previous_ns = due_ns = 0
    layout = None
    for heard, stamp_ns in _stamped(messages):
        block = heard.block
        if layout is None or stamp_ns < previous_ns - MAX_GAP_NS:
            origin_ns = stamp_ns - run.end_ns  # The first sample, or a clock that was set back.
        broken = (
            heard.new_format
            or layout != (block.rate, block.samples.shape[1])
            or not previous_ns - MAX_GAP_NS <= stamp_ns <= due_ns + MAX_GAP_NS
        )
        skipped = min(round(heard.muted * block.rate), len(block.samples))
        if broken or skipped:
            yield from run.take()
            if run.frames:
                yield Marker(Cut.BREAK)
            start_ns = max(run.end_ns, stamp_ns - origin_ns) if broken else run.end_ns
            run = _Run(start_ns + skipped * SECOND_NS // block.rate)
        elif not run.held:
            run.start_ns += min(max(0, stamp_ns - origin_ns - run.end_ns - MAX_LAG_NS), MAX_LAG_NS)
        yield from run.add(block.samples[skipped:], block.rate)
        layout = block.rate, block.samples.shape[1]
        previous_ns, due_ns = stamp_ns, stamp_ns + round(block.duration * SECOND_NS)
    yield from run.take()


class _Run:
    """Unbroken audio. Its messages are joined, as the stages are slow on many small ones."""

    def __init__(self, start_ns: int) -> None:
        self.start_ns = start_ns
        self.frames = self._taken = 0
        self.held: list[Floats] = []
        self._rate = 1

    @property
    def end_ns(self) -> int:
        return self.start_ns + self.frames * SECOND_NS // self._rate

    def add(self, samples: Floats, rate: int) -> list[Block]:
        if len(samples):
            self.held.append(samples)
            self.frames, self._rate = self.frames + len(samples), rate
        return self.take() if self.frames - self._taken >= rate else []

    def take(self) -> list[Block]:
        stamp_ns = self.start_ns + self._taken * SECOND_NS // self._rate
        held, self.held, self._taken = self.held, [], self.frames
        return [Block(np.concatenate(held), self._rate, stamp_ns)] if held else []


def _stamped(messages: Iterable[Heard]) -> Iterator[tuple[Heard, int]]:
    """Each message with its capture time: its own stamp, or else one judged from the arrivals.

    A message can arrive late but never early, so the least late of those that follow it dates it.
    Unlike the live clock, this can look ahead, and so puts a gap exactly where it was.
    """
    waiting: deque[tuple[Heard, int]] = deque()
    delays: deque[int] = deque()
    counted_ns = 0

    def oldest() -> tuple[Heard, int]:
        heard, position_ns = waiting.popleft()
        stamp_ns = heard.block.stamp_ns or position_ns + min(delays)
        if not heard.block.stamp_ns and waiting and (next_ns := waiting[0][0].block.stamp_ns):
            stamp_ns = next_ns - (waiting[0][1] - position_ns)  # Stamps that count from zero.
        delays.popleft()
        return heard, stamp_ns

    for heard in messages:
        waiting.append((heard, counted_ns))
        counted_ns += round(heard.block.duration * SECOND_NS)
        delays.append(heard.arrival_ns - counted_ns)
        while (
            heard.arrival_ns - waiting[0][0].arrival_ns > CATCH_UP_NS
            or len(waiting) > CATCH_UP_MESSAGES
        ):
            yield oldest()
    while waiting:
        yield oldest()
