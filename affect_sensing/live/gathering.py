"""Holds live audio back for as long as no result can come of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from affect_sensing.audio.source import Block
from affect_sensing.stream import SECOND_NS, Marker

# Blocks whose stamps stray further than this are not joined, as the joined block has one stamp.
MAX_JITTER_NS = SECOND_NS // 50
MAX_HOLD_NS = SECOND_NS


@dataclass
class _Batch:
    start_ns: int
    end_ns: int
    blocks: list[Block] = field(default_factory=list)

    def is_continued_by(self, block: Block) -> bool:
        first = self.blocks[0]
        return (
            block.rate == first.rate
            and block.samples.shape[1:] == first.samples.shape[1:]
            and abs((block.stamp_ns or 0) - self.end_ns) <= MAX_JITTER_NS
        )


class Gatherer:
    """Joins each voice's stamped blocks, as waking the stages costs far more than a block's work.

    ``due_ns`` gives, for a voice, the capture time from which its audio might bring a result.
    Between turns that is infinite, and audio waits for ``idle_seconds``.
    """

    def __init__(
        self,
        put: Callable[[Block | Marker], None],
        due_ns: Callable[[str], float],
        idle_seconds: float,
    ) -> None:
        self._put, self._due_ns = put, due_ns
        self._idle_ns = round(idle_seconds * SECOND_NS)
        self._batches: dict[str, _Batch] = {}

    def put(self, piece: Block | Marker) -> None:
        voice = piece.voice_id
        if isinstance(piece, Marker):
            for held in [held for held in self._batches if piece.concerns(held)]:
                self._release(held)
            self._put(piece)
            return
        if voice in self._batches and not self._batches[voice].is_continued_by(piece):
            self._release(voice)
        if voice not in self._batches:
            self._batches[voice] = _Batch(piece.stamp_ns or 0, piece.stamp_ns or 0)
        batch = self._batches[voice]
        batch.blocks.append(piece)
        batch.end_ns += round(piece.duration * SECOND_NS)
        if not self.patience(voice):
            self._release(voice)

    def patience(self, voice_id: str) -> float:
        """How many more seconds of a voice's audio would only be held. Any thread may ask."""
        batch = self._batches.get(voice_id)
        if batch is None:
            return 0.0
        due_ns = self._due_ns(voice_id)
        longest_ns = self._idle_ns if due_ns == math.inf else MAX_HOLD_NS
        release_ns = min(batch.start_ns + longest_ns, due_ns)
        return max(release_ns - batch.end_ns, 0) / SECOND_NS

    def _release(self, voice: str) -> None:
        blocks = self._batches.pop(voice).blocks
        self._put(replace(blocks[0], samples=np.concatenate([block.samples for block in blocks])))
