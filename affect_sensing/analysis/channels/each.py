"""A recording in which each channel is a speaker."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from affect_sensing.analysis.channels.leaks import LeakFinder
from affect_sensing.analysis.channels.spectra import FRAME, Flags
from affect_sensing.audio.capture import Capture, check_format
from affect_sensing.audio.source import Block
from affect_sensing.errors import some_of
from affect_sensing.pipeline import Chain, Pipeline
from affect_sensing.stream import (
    SAMPLE_NS,
    SAMPLE_RATE,
    Audio,
    Estimate,
    Floats,
    Marker,
    Result,
    Speaker,
    TurnEnd,
    TurnStart,
)

MONO = "there is only one channel, so everybody counts as channel_0"
ALIKE = (
    "the channels are too alike to separate, so the same speech may count for several speakers. "
    "Tell them apart by voice instead"
)
# Seconds for which a recording's audio waits while the gains are learned. With many channels,
# they share the second limit, which comes to 100 MB.
LOOK_AHEAD, LOOK_AHEAD_OF_ALL = 300.0, 1200.0


class EachChannel(Chain[Block, Result]):
    """A pipeline for each channel, whose voice is ``channel_0`` and so on.

    What leaks in from another channel is not speech. The turns of all channels are numbered
    together, in the order in which they are found.
    """

    _unjudged: Floats

    def __init__(self, create: Callable[[], Pipeline]) -> None:
        self._create, self._pipelines = create, [create()]
        self._is_recording = False
        self.reset()

    @property
    def due_ns(self) -> float:
        return -math.inf

    @property
    def doubt(self) -> str:
        """Why the channels so far may not be a speaker each, if there is a reason."""
        return MONO if len(self._captures) == 1 else ALIKE * self._leaks.are_alike

    @property
    def remark(self) -> str:
        """Which channels have counted as having a lower gain, if any."""
        gains = enumerate(self._leaks.gains.gains_db)
        lower = [f"channel_{number} by {-gain:.0f} dB" for number, gain in gains if gain <= -1]
        return f"to find leaks, it raised {some_of(lower, 8)}" * bool(lower)

    def run(self, pieces: Iterable[Block | Marker | Speaker]) -> Iterator[Result]:
        """Unlike a stream, a recording can look ahead."""
        self._is_recording = True
        return super().run(pieces)

    def reset(self) -> None:
        self._turn_ids: dict[str, int] = {}
        self._turns = self._end_ns = 0
        self._held: deque[tuple[int, Floats]] = deque()
        """The stamps and the samples, a row a channel, that wait for a verdict on leaks."""
        self._begin(0)
        for pipeline in self._pipelines:
            pipeline.reset()

    def push(self, piece: Block, /) -> list[Result]:
        frames = piece.samples[:, None] if piece.samples.ndim == 1 else piece.samples
        count = frames.shape[1]
        check_format(piece.rate, count)
        ready, stamp_ns = [], piece.stamp_ns
        if count != len(self._captures):
            ready = self.flush()
            self._begin(count)
            stamp_ns = self._end_ns if stamp_ns is None else stamp_ns
        self._hold(
            capture.push(Block(frames[:, number], piece.rate, stamp_ns))
            for number, capture in enumerate(self._captures)
        )
        return ready + self._in_order(self._release(self._judge()))

    def hear(self, _speaker: object) -> None:
        """The channels say who is talking."""

    def flush(self) -> list[Result]:
        self._hold(capture.flush() for capture in self._captures)
        self._unjudged = np.pad(self._unjudged, [(0, 0), (0, -self._unjudged.shape[1] % FRAME)])
        results = self._release(self._judge() + self._leaks.flush())
        return self._in_order(results + [r for each in self._pipelines for r in each.flush()])

    def _begin(self, channels: int) -> None:
        self._pipelines += [self._create() for _ in range(len(self._pipelines), channels)]
        self._captures = [Capture() for _ in range(channels)]
        look_ahead = min(LOOK_AHEAD, LOOK_AHEAD_OF_ALL / max(channels, 1))
        self._leaks = LeakFinder(channels, look_ahead * self._is_recording)
        self._unjudged = np.empty((channels, 0), np.float32)

    def _hold(self, channels: Iterable[Sequence[Audio]]) -> None:
        for together in zip(*channels, strict=True):
            samples = np.stack([audio.samples for audio in together])
            self._held.append((together[0].stamp_ns, samples))
            self._end_ns = together[0].stamp_ns + samples.shape[1] * SAMPLE_NS
            self._unjudged = np.hstack([self._unjudged, samples])

    def _judge(self) -> list[Flags]:
        whole = self._unjudged.shape[1] // FRAME * FRAME
        frames, self._unjudged = np.hsplit(self._unjudged, [whole])
        starts = range(0, whole, FRAME)
        return [leaks for at in starts for leaks in self._leaks.push(frames[:, at : at + FRAME])]

    def _release(self, verdicts: Iterable[Flags]) -> list[Result]:
        """Hand a held frame to the pipelines for each verdict."""
        results = []
        for leaks, alike in groupby(verdicts, np.ndarray.tolist):
            wanted = FRAME * len(list(alike))
            while wanted and self._held:
                stamp_ns, samples = self._held.popleft()
                if samples.shape[1] > wanted:
                    self._held.appendleft((stamp_ns + wanted * SAMPLE_NS, samples[:, wanted:]))
                for number, own in enumerate(samples[:, :wanted]):
                    pipeline = self._pipelines[number]
                    pipeline.rule_out_speech(leaks[number])
                    results += pipeline.push(Block(own, SAMPLE_RATE, stamp_ns, f"channel_{number}"))
                wanted -= min(wanted, samples.shape[1])
        return results

    def _in_order(self, results: list[Result]) -> list[Result]:
        """Merge the channels by time, but keep the order within each."""
        latest: dict[str, float] = {}

        def time_of(result: Result) -> float:
            stamp_ns = result.segment.stamp_ns if isinstance(result, Estimate) else result.stamp_ns
            latest[result.voice_id] = max(stamp_ns, latest.get(result.voice_id, -math.inf))
            return latest[result.voice_id]

        return [self._numbered(result) for result in sorted(results, key=time_of)]

    def _numbered(self, result: Result) -> Result:
        if isinstance(result, TurnStart):
            self._turn_ids[result.voice_id], self._turns = self._turns, self._turns + 1
        turn_id = self._turn_ids[result.voice_id]
        if isinstance(result, TurnStart | TurnEnd):
            return replace(result, turn_id=turn_id)
        return replace(result, segment=replace(result.segment, turn_id=turn_id))
