"""A recording in which each channel is a speaker."""

import math
from collections.abc import Callable
from dataclasses import replace

from affect_sensing.audio.capture import check_format
from affect_sensing.audio.source import Block
from affect_sensing.pipeline import Chain, Pipeline
from affect_sensing.stream import Estimate, Result, TurnEnd, TurnStart


class EachChannel(Chain[Block, Result]):
    """A pipeline for each channel, whose voice is ``channel_0`` and so on.

    The turns of all channels are numbered together, in the order in which they are found.
    """

    def __init__(self, create: Callable[[], Pipeline]) -> None:
        self._create, self._pipelines = create, [create()]
        self.reset()

    @property
    def due_ns(self) -> float:
        return -math.inf

    def reset(self) -> None:
        self._turn_ids: dict[str, int] = {}
        self._turns = self._channels = 0
        for pipeline in self._pipelines:
            pipeline.reset()

    def push(self, piece: Block, /) -> list[Result]:
        frames = piece.samples[:, None] if piece.samples.ndim == 1 else piece.samples
        count = frames.shape[1]
        check_format(piece.rate, count)
        ready = self.flush() if count < self._channels else []
        self._pipelines += [self._create() for _ in range(len(self._pipelines), count)]
        self._channels = count
        results = [
            result
            for number, pipeline in enumerate(self._pipelines[:count])
            for result in pipeline.push(
                Block(frames[:, number], piece.rate, piece.stamp_ns, f"channel_{number}")
            )
        ]
        return ready + self._in_order(results)

    def hear(self, _speaker: object) -> None:
        """The channels say who is talking."""

    def flush(self) -> list[Result]:
        return self._in_order([result for each in self._pipelines for result in each.flush()])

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
