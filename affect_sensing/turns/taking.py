"""The turn stage: finds turns in audio, and passes on only their speech."""

import math
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from affect_sensing.settings import Settings
from affect_sensing.stream import (
    MAX_GAP_NS,
    NO_SAMPLES,
    SAMPLE_NS,
    SILENCE_DB,
    Audio,
    Floats,
    Speech,
    level_db,
    to_samples,
)
from affect_sensing.support import registry
from affect_sensing.turns.detector import Detector

# Seconds, beyond min_speech, that a sound may take to prove itself speech.
PROBATION = 3.0


class TurnSettings(Settings):
    """Durations are in seconds."""

    detector: str = "silero"
    detector_options: dict[str, Any] = {}
    start_threshold: float = Field(0.4, gt=0, le=1)
    continue_threshold: float = Field(0.15, gt=0, le=1)
    min_level_db: float = Field(SILENCE_DB, ge=SILENCE_DB, le=0)
    end_silence: float = Field(0.6, ge=0.05, le=10)
    min_speech: float = Field(0.09, ge=0.05, le=5)
    pre_roll: float = Field(0.19, ge=0, le=2)

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> "TurnSettings":
        if self.continue_threshold > self.start_threshold:
            raise ValueError("continue_threshold should be no higher than start_threshold")
        return self


class TurnTaker:
    """Holds back each pause until speech resumes, so a turn stops where its speech did."""

    def __init__(self, settings: TurnSettings) -> None:
        self._settings = settings
        self._detector: Detector = registry.create(
            "detector", settings.detector, options=settings.detector_options
        )
        self._latest: Audio | None
        self._partial: Floats
        self._frame_length: int = self._detector.frame_length
        self._end_frames = self._count_frames(settings.end_silence)
        self._min_frames = self._count_frames(settings.min_speech)
        self._pre_roll_frames = self._count_frames(settings.pre_roll)
        self._max_held = self._pre_roll_frames + self._count_frames(settings.min_speech + PROBATION)
        self.reset()

    def reset(self) -> None:
        self._turn_id = 0
        self._voice_id = ""
        self._forget_stream()

    def push(self, audio: Audio) -> list[Speech]:
        ready = self.flush() if self._is_after_gap(audio) else []
        self._latest, self._voice_id = audio, audio.voice_id
        samples = np.concatenate([self._partial, audio.samples])
        stamp_ns = audio.stamp_ns - len(self._partial) * SAMPLE_NS
        whole = len(samples) - len(samples) % self._frame_length
        frames = samples[:whole].reshape(-1, self._frame_length)
        self._partial = samples[whole:]
        floor_db = self._settings.min_level_db
        if whole:
            probabilities = np.asarray(self._detector.detect(frames)).tolist()
            for frame, probability in zip(frames, probabilities, strict=True):
                is_distant = floor_db > SILENCE_DB and level_db(frame) < floor_db
                ready += self._hear(Audio(frame, stamp_ns), 0.0 if is_distant else probability)
                stamp_ns += self._frame_length * SAMPLE_NS
        ready += self._release()
        self.due_ns = self._next_change_ns()
        return ready

    def flush(self) -> list[Speech]:
        """End the open turn, if there is one. What follows counts as a new stream."""
        ready = self._end_turn()
        self._forget_stream()
        return ready

    def _next_change_ns(self) -> float:
        if self._offset:
            return self._end_ns + self._end_frames * self._frame_length * SAMPLE_NS
        is_starting = self._speech_frames and not self._silent_frames
        return -math.inf if is_starting else math.inf

    def _count_frames(self, seconds: float) -> int:
        return math.ceil(to_samples(seconds) / self._frame_length)

    def _forget_stream(self) -> None:
        self.due_ns = math.inf
        """The capture time from which the turn might end, or a sound prove to be one."""
        self._detector.reset()
        self._latest = None
        self._partial = NO_SAMPLES
        self._held: list[Audio] = []
        self._forget_turn()

    def _forget_turn(self) -> None:
        self._speech_frames = self._silent_frames = 0
        self._offset = self._end_ns = 0

    def _is_after_gap(self, audio: Audio) -> bool:
        latest = self._latest
        if latest is None:
            return False
        # A burst of chunks stamped on arrival overlaps itself, and that is no gap.
        due_ns = latest.stamp_ns + len(latest.samples) * SAMPLE_NS
        return not latest.stamp_ns - MAX_GAP_NS <= audio.stamp_ns <= due_ns + MAX_GAP_NS

    def _hear(self, frame: Audio, probability: float) -> list[Speech]:
        self._held.append(frame)
        if probability >= self._settings.start_threshold:
            self._speech_frames += 1
        ready = []
        if self._speech_frames:
            talking = probability >= self._settings.continue_threshold
            self._silent_frames = 0 if talking else self._silent_frames + 1
            unproven = self._speech_frames < self._min_frames and len(self._held) > self._max_held
            if self._silent_frames < self._end_frames and not unproven:
                return []
            ready = self._end_turn()
        del self._held[: max(0, len(self._held) - self._pre_roll_frames)]
        return ready

    def _release(self) -> list[Speech]:
        """Pass on what is held, up to the latest speech, once there is enough for a turn."""
        count = len(self._held) - self._silent_frames
        if self._speech_frames < self._min_frames or count == 0:
            return []
        frames, self._held = self._held[:count], self._held[count:]
        samples = np.concatenate([frame.samples for frame in frames])
        speech = Speech(
            samples, frames[0].stamp_ns, self._turn_id, self._offset, voice_id=self._voice_id
        )
        self._offset += len(samples)
        self._end_ns = speech.stamp_ns + len(samples) * SAMPLE_NS
        return [speech]

    def _end_turn(self) -> list[Speech]:
        ready = self._release()
        if self._offset:
            ready.append(
                Speech(
                    NO_SAMPLES,
                    self._end_ns,
                    self._turn_id,
                    self._offset,
                    end_of_turn=True,
                    voice_id=self._voice_id,
                )
            )
            self._turn_id += 1
        self._forget_turn()
        return ready
