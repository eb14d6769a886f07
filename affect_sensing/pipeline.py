"""The four stages joined, without ROS."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.stream import SAMPLE_RATE, Floats, Marker
from affect_sensing.turns.taking import TurnSettings, TurnTaker


class Stage(Protocol):
    """Takes a piece of the stream and returns what is ready. It never reads a clock."""

    def push(self, piece: Any, /) -> list[Any]: ...

    def flush(self) -> list[Any]:
        """Return what is still held, as the stream has ended."""

    def reset(self) -> None:
        """Go back to the state of a new stage."""


class Chain:
    """Stages in a row, which together are a stage."""

    def __init__(self, *stages: Stage) -> None:
        self._stages = stages

    def push(self, piece: Any, /) -> list[Any]:
        pieces = [piece]
        for stage in self._stages:
            pieces = [result for piece in pieces for result in stage.push(piece)]
        return pieces

    def flush(self) -> list[Any]:
        pieces: list[Any] = []
        for stage in self._stages:
            pieces = [result for piece in pieces for result in stage.push(piece)] + stage.flush()
        return pieces

    def reset(self) -> None:
        for stage in self._stages:
            stage.reset()

    def run(self, pieces: Iterable[Block | Marker]) -> Iterator[Any]:
        """Stream a whole recording through, from a fresh state. A marker ends the open turn."""
        self.reset()
        for piece in pieces:
            yield from self.flush() if isinstance(piece, Marker) else self.push(piece)
        yield from self.flush()

    def run_samples(self, samples: Floats) -> Iterator[Any]:
        """The same for 16 kHz mono samples in memory."""
        size = 10 * SAMPLE_RATE
        firsts = range(0, len(samples), size)
        return self.run(Block(samples[first : first + size], SAMPLE_RATE) for first in firsts)


class Pipeline(Chain):
    """Blocks of audio in; ``TurnStart``, ``Estimate`` and ``TurnEnd`` out."""

    def __init__(
        self,
        model: Model,
        *,
        channel: str = "auto",
        turns: TurnSettings | None = None,
        memory: MemorySettings | None = None,
        step: float | None = None,
    ) -> None:
        super().__init__(
            Capture(channel),
            TurnTaker(turns or TurnSettings()),
            model.create_segmenter(step),
            Tracker(model, memory or MemorySettings()),
        )
