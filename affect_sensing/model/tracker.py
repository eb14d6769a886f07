"""The estimator stage: keeps the memory, and sums up each turn."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Literal

from pydantic import Field

from affect_sensing.model.average import WholeTurn
from affect_sensing.model.estimator import Estimator
from affect_sensing.model.folder import Model
from affect_sensing.settings import Settings
from affect_sensing.stream import (
    DIMENSIONS,
    SAMPLE_RATE,
    SECOND_NS,
    Dimension,
    Estimate,
    Features,
    Reading,
    Result,
    Speaker,
    TurnEnd,
    TurnStart,
    to_samples,
)
from affect_sensing.support import registry


class MemorySettings(Settings):
    memory: Literal["conversation", "turn"] = Field(
        "conversation", description="How long the estimator remembers what it has heard."
    )
    memory_timeout: float = Field(
        30.0, ge=0, le=86_400, description="Seconds of silence that end a conversation."
    )


class Tracker:
    """Gives each segment an estimate, and each turn a start and an end."""

    due_ns = math.inf

    def __init__(self, model: Model, settings: MemorySettings) -> None:
        self._model, self._settings = model, settings
        self._estimator = self._create_estimator()
        self._step = to_samples(model.card.segments.step)
        self._must_forget: bool
        self.reset()

    def reset(self) -> None:
        self._must_forget = True
        self._turn: TurnStart | None = None
        self._last_speech_ns = 0
        self._latest: Estimate | None = None
        self._whole_turn = WholeTurn()
        self._is_shared = False

    def hear(self, _speaker: Speaker) -> None:
        """People share this audio, and a turn's id may come late. So no turn colours the next."""
        self._is_shared = True

    def push(self, event: TurnStart | Features) -> list[Result]:
        if isinstance(event, TurnStart):
            return self._start(event)
        segment = event.segment
        if self._turn is None or self._turn.turn_id != segment.turn_id:
            return []  # The rest of a turn that was cut off.
        if self._must_forget:
            self._estimator.reset()
            self._must_forget = False
        is_preview = segment.is_between(self._step)
        learned = self._preview(event) if is_preview else self._estimator.estimate(event)
        reading = {name: learned.get(name, Dimension()) for name in DIMENSIONS}
        estimate = Estimate(segment, reading, is_preview)
        if not is_preview:
            self._whole_turn.add(estimate)
        self._latest, self._last_speech_ns = estimate, segment.stamp_ns
        return [estimate, *self.flush()] if segment.end_of_turn else [estimate]

    def clear_memory(self) -> None:
        self._must_forget = True

    def flush(self) -> list[Result]:
        """End the open turn, if there is one."""
        turn, latest = self._turn, self._latest
        self._turn = self._latest = None
        if turn is None:
            return []
        ready: list[Result] = []
        if latest and not latest.segment.end_of_turn:
            # The turn was cut off before its last segment came, so the latest stands in for it.
            last = replace(latest.segment, index=latest.segment.index + 1, end_of_turn=True)
            ready.append(Estimate(last, latest.reading))
            self._whole_turn.add(latest)
        duration = latest.segment.end / SAMPLE_RATE if latest else 0.0
        reading = self._whole_turn.result()
        ready.append(TurnEnd(self._last_speech_ns, turn.turn_id, duration, reading, turn.voice_id))
        return ready

    def _create_estimator(self) -> Estimator:
        choice = self._model.card.estimator
        estimator: Estimator = registry.create(
            "estimator", choice.name, self._model, options=choice.options
        )
        return estimator

    @cached_property
    def _second_estimator(self) -> Estimator:
        return self._create_estimator()

    def _preview(self, features: Features) -> Reading:
        if hasattr(self._estimator, "preview"):
            reading: Reading = self._estimator.preview(features)
            return reading
        self._second_estimator.reset()
        return self._second_estimator.estimate(features)

    def _start(self, turn: TurnStart) -> list[Result]:
        ready = self.flush()
        silence = (turn.stamp_ns - self._last_speech_ns) / SECOND_NS
        # Time that runs backwards, as when a recording is played again, starts a new conversation.
        is_new = not -1 < silence < self._settings.memory_timeout
        if is_new or self._settings.memory == "turn" or (self._is_shared and not turn.voice_id):
            self.clear_memory()
        self._turn = turn
        self._last_speech_ns = turn.stamp_ns
        self._whole_turn = WholeTurn()
        return [*ready, turn]
