"""The feature stage: cuts turns into the paper's growing, then sliding, segments."""

import math
from collections.abc import Callable

import numpy as np
from pydantic import Field, model_validator

from affect_sensing.errors import AffectError
from affect_sensing.features.extractor import Extractor
from affect_sensing.settings import Settings
from affect_sensing.stream import (
    NO_SAMPLES,
    SAMPLE_NS,
    Features,
    Segment,
    Speech,
    TurnStart,
    level_db,
    to_samples,
)

MIN_STEP = 0.25
# A step of 0.33 s should not give a segment at 0.99 s and another at 1 s.
MIN_SPACING = to_samples(0.05)


class SegmentSettings(Settings):
    """Seconds between segments, and the length at which they stop growing and slide."""

    step: float = Field(1.0, ge=MIN_STEP, le=10)
    length: float = Field(5.0, ge=0.25, le=30)

    @model_validator(mode="after")
    def _leaves_nothing_out(self) -> "SegmentSettings":
        if self.step > self.length:
            raise ValueError("should have a step no longer than the length")
        return self


class Segmenter:
    """Gives each turn a start, a segment for every step, and one that ends with its speech.

    A ``step`` shorter than that of the settings adds previews between their segments. An extractor
    without ``preview`` needs a second instance to read them, which ``create_second`` makes.
    """

    def __init__(
        self,
        extractor: Extractor,
        settings: SegmentSettings,
        step: float | None = None,
        create_second: Callable[[], Extractor] | None = None,
    ) -> None:
        step = settings.step if step is None else step
        if not MIN_STEP <= step <= settings.step:
            raise AffectError(
                f"step should be from {MIN_STEP} s to the model's own {settings.step:g} s, "
                f"not {step:g}"
            )
        self._extractor = self._previewer = extractor
        if step != settings.step and create_second and not hasattr(extractor, "preview"):
            self._previewer = create_second()
        self._step = to_samples(settings.step)
        short = to_samples(step)
        self._ends_in_step = [*range(short, self._step - MIN_SPACING, short), self._step]
        self._length = to_samples(settings.length)
        self.reset()

    def reset(self) -> None:
        self.due_ns = math.inf
        self._latest: Speech | None = None
        self._recent = NO_SAMPLES
        self._received = 0
        self._index = 0
        self._extractor.reset()
        if self._previewer is not self._extractor:
            self._previewer.reset()

    def push(self, speech: Speech) -> list[TurnStart | Features]:
        ready: list[TurnStart | Features] = []
        if not self._continues(speech):
            ready += self.flush()
            if speech.offset:
                return ready  # Part of this turn was lost, and audio is never spliced.
            ready.append(TurnStart(speech.stamp_ns, speech.turn_id, speech.voice_id))
        self._latest = speech
        self._recent = np.concatenate([self._recent[-self._length :], speech.samples])
        self._received += len(speech.samples)
        # A segment that ends exactly here waits: it may turn out to be the turn's last.
        while (due := self._next_end()) < self._received:
            ready.append(self._describe(speech, due, end_of_turn=False))
        self.due_ns = speech.stamp_ns + (due - speech.offset) * SAMPLE_NS
        return ready + self.flush() if speech.end_of_turn else ready

    def flush(self) -> list[TurnStart | Features]:
        """End the open turn, if there is one."""
        if self._latest is None:
            return []
        last = self._describe(self._latest, self._received, end_of_turn=True)
        self.reset()
        return [last]

    def _next_end(self) -> int:
        steps, part = divmod(self._index, len(self._ends_in_step))
        return steps * self._step + self._ends_in_step[part]

    def _continues(self, speech: Speech) -> bool:
        latest = self._latest
        return (
            latest is not None
            and speech.turn_id == latest.turn_id
            and speech.offset == self._received
        )

    def _describe(self, speech: Speech, end: int, *, end_of_turn: bool) -> Features:
        start = max(0, end - self._length)
        first_kept = self._received - len(self._recent)
        samples = self._recent[start - first_kept : end - first_kept]
        segment = Segment(
            stamp_ns=speech.stamp_ns + (end - speech.offset) * SAMPLE_NS,
            turn_id=speech.turn_id,
            index=self._index,
            start=start,
            end=end,
            end_of_turn=end_of_turn,
            level_db=level_db(samples),
            voice_id=speech.voice_id,
        )
        self._index += 1
        describe = self._extractor.extract
        if segment.is_between(self._step):
            describe = getattr(self._previewer, "preview", self._previewer.extract)
        values = np.asarray(describe(samples, start), np.float32)
        # One NaN would stay in the estimator's memory for good.
        return Features(segment, np.where(np.isfinite(values), values, np.float32(0)))
