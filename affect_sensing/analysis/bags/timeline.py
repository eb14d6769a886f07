"""Places a bag's audio in time, and finds its gaps."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from affect_sensing.analysis.bags.voices import BagVoices
from affect_sensing.audio.source import Block
from affect_sensing.live.muting import Muting
from affect_sensing.live.stamping import Stamper
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS, Cut, Floats, Marker, Speaker, to_ns

# Stamps jitter, so time is counted in samples until it is this far behind them.
MAX_LAG_NS = MAX_GAP_NS // 2


class Timeline:
    """Stamps and mutes a driver's blocks as the live nodes do, on the clock of the recorder."""

    def __init__(self, echo_tail: float) -> None:
        self.muting = Muting(echo_tail)
        self.muted_seconds = 0.0
        self.is_empty = True

    def place(
        self,
        pieces: Iterable[Block | Marker],
        voices: BagVoices | None = None,
        on_time: Callable[[int, int], None] = lambda _arrival_ns, _end_ns: None,
    ) -> Iterator[Block | Marker | Speaker]:
        """Blocks of about a second, stamped from the first sample, with a marker at each break.

        ``on_time`` is told when each message was recorded, and where its audio ends.
        """
        run = _Run(0)
        origin_ns = previous_ns = expected_ns = 0
        layout = None
        for block in _stamped(pieces):
            if isinstance(block, Marker):
                layout = None
                continue
            stamp_ns = block.stamp_ns or 0
            if self.is_empty or stamp_ns < previous_ns - MAX_GAP_NS:
                origin_ns = stamp_ns - run.end_ns  # The first sample, or a clock that was set back.
            broken = (
                layout != (block.rate, block.samples.shape[1])
                or not previous_ns - MAX_GAP_NS <= stamp_ns <= expected_ns + MAX_GAP_NS
            )
            muted = self.muting.muted_seconds(block)
            self.muted_seconds += muted
            skipped = round(muted * block.rate)
            yield from voices.speakers_for(block, origin_ns) if voices else ()
            voice_id = voices.voice_of(block) if voices else ""
            if broken or skipped or voice_id != run.voice_id:
                yield from run.take()
                if voice_id != run.voice_id:
                    yield Marker(Cut.LEAVE_ALL)
                elif run.frames:
                    yield Marker(Cut.BREAK, voice_id)
                start_ns = max(run.end_ns, stamp_ns - origin_ns) if broken else run.end_ns
                run = _Run(start_ns + skipped * SECOND_NS // block.rate, voice_id)
            elif not run.held:
                lag_ns = stamp_ns - origin_ns - run.end_ns
                run.start_ns += min(max(0, lag_ns - MAX_LAG_NS), MAX_LAG_NS)
            yield from run.add(block.samples[skipped:], block.rate)
            on_time(block.arrival_ns, run.end_ns)
            layout, self.is_empty = (block.rate, block.samples.shape[1]), False
            previous_ns, expected_ns = stamp_ns, stamp_ns + to_ns(block.duration)
        yield from run.take()


def _stamped(pieces: Iterable[Block | Marker]) -> Iterator[Block | Marker]:
    stamper = Stamper()
    for piece in pieces:
        if isinstance(piece, Marker):
            yield from stamper.flush()
            yield piece
        else:
            yield from stamper.push(piece, piece.arrival_ns)
    yield from stamper.flush()


class _Run:
    """Unbroken audio. Its messages are joined, as the stages are slow on many small ones."""

    def __init__(self, start_ns: int, voice_id: str = "") -> None:
        self.start_ns, self.voice_id = start_ns, voice_id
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
        return [Block(np.concatenate(held), self._rate, stamp_ns, self.voice_id)] if held else []
