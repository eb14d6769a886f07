"""One state for each voice, in a stream that carries several."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from affect_sensing.pipeline import Stage
from affect_sensing.stream import Cut, Marker, Speech

MAX_VOICES = 64


class PerVoice:
    """Gives each voice a stage of its own, obeys markers, and passes them on.

    A stage that raises is thrown away, and a marker ends its turn further on. The last stage has
    nothing further on, so with ``flush_failed`` it is asked to end the turn itself.
    """

    def __init__(
        self,
        create: Callable[[], Stage],
        on_fault: Callable[[Exception], None],
        *,
        flush_failed: bool = False,
    ) -> None:
        self._create, self._on_fault, self._flush_failed = create, on_fault, flush_failed
        self.stages: dict[str, Any] = {}
        # Made now so that a bad plugin fails at once. It also keeps a shared network loaded.
        self._spare: Stage | None = create()

    def push(self, piece: Any) -> list[Any]:
        if isinstance(piece, Marker):
            return self._obey(piece)
        voice = piece.voice_id
        crowded = voice not in self.stages and len(self.stages) >= MAX_VOICES
        ready = self._obey(Marker(Cut.LEAVE, next(iter(self.stages)))) if crowded else []
        return ready + self._guarded(voice, lambda stage: stage.push(piece))

    def flush(self) -> list[Any]:
        return self._obey(Marker(Cut.BREAK_ALL))

    def reset(self) -> None:
        self._obey(Marker(Cut.LEAVE_ALL))

    def due_ns(self, voice_id: str) -> float:
        """For stages that say when their next result is due. Any thread may ask."""
        stage = self.stages.get(voice_id)
        return cast(float, stage.due_ns) if stage else math.inf

    def _obey(self, marker: Marker) -> list[Any]:
        ready = []
        for voice in [voice for voice in self.stages if marker.concerns(voice)]:
            ready += self._guarded(voice, lambda stage: stage.flush())
            if marker.kind.forgets and voice in self.stages:
                ready += self._guarded(voice, self._keep_as_spare)
                self.stages.pop(voice, None)
        return [*ready, marker]

    def _keep_as_spare(self, stage: Stage) -> list[Any]:
        stage.reset()
        self._spare = stage
        return []

    def _guarded(self, voice: str, step: Callable[[Stage], list[Any]]) -> list[Any]:
        try:
            if voice not in self.stages:
                self.stages[voice], self._spare = self._spare or self._create(), None
            return step(self.stages[voice])
        except Exception as error:  # A plugin can raise anything.
            self._on_fault(error)
        failed, ready = self.stages.pop(voice, None), []
        if failed and self._flush_failed:
            with suppress(Exception):
                ready = failed.flush()
        return [*ready, Marker(Cut.BREAK, voice)]


class TurnNumbers:
    """Numbers each voice's turns, so that none is repeated when a voice leaves and comes back."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._latest: dict[str, int] = {}
        self._first = 0

    def push(self, piece: Speech | Marker) -> list[Speech | Marker]:
        if isinstance(piece, Marker):
            for voice in [v for v in self._latest if piece.kind.forgets and piece.concerns(v)]:
                self._first = max(self._first, self._latest.pop(voice) + 1)
            return [piece]
        if piece.offset == 0:
            self._latest[piece.voice_id] = self._latest.get(piece.voice_id, self._first - 1) + 1
        return [replace(piece, turn_id=self._latest[piece.voice_id])]

    def flush(self) -> list[Speech | Marker]:
        return []
