"""The turn stage: finds turns in audio, and passes on only their speech."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from affect_sensing.settings import Settings
from affect_sensing.stream import (
    MAX_GAP_NS,
    NO_SAMPLES,
    SAMPLE_NS,
    SECOND_NS,
    SILENCE_DB,
    Audio,
    Floats,
    Speaker,
    Speech,
    level_db,
    to_samples,
)
from affect_sensing.support import registry
from affect_sensing.turns.detector import Detector
from affect_sensing.turns.levels import Level, frame_levels
from affect_sensing.turns.nearest import NearestSpeaker
from affect_sensing.turns.speaker_ids import KEPT_NS, SpeakerIds

# Seconds, beyond min_speech, that a sound may take to prove itself speech.
PROBATION = 3.0


class TurnSettings(Settings):
    detector: str = Field("silero", description="silero, webrtc, energy or a plugin's name.")
    detector_options: dict[str, Any] = Field({}, description="An option of the detector plugin.")
    start_threshold: float = Field(
        0.4, gt=0, le=1, description="The probability of speech that starts a turn."
    )
    continue_threshold: float = Field(
        0.15, gt=0, le=1, description="The lower probability that keeps a turn going."
    )
    min_level_db: float = Field(
        SILENCE_DB, ge=SILENCE_DB, le=0, description="Sound below this, in dBFS, is never speech."
    )
    end_silence: float = Field(
        0.6, ge=0.05, le=10, description="Seconds without speech that end a turn."
    )
    min_speech: float = Field(
        0.09, ge=0.05, le=5, description="Seconds of a sound that must pass start_threshold."
    )
    pre_roll: float = Field(
        0.19, ge=0, le=2, description="Seconds from before the detector fired that start a turn."
    )

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> "TurnSettings":
        if self.continue_threshold > self.start_threshold:
            raise ValueError("continue_threshold should be no higher than start_threshold")
        return self


@dataclass
class TurnIds:
    """Numbers each voice's turns, so that none is repeated when a voice leaves and comes back."""

    first: int = 0
    """The id at which a new voice starts."""
    _next: dict[str, int] = field(default_factory=dict)

    @property
    def unused(self) -> int:
        """The lowest id that no voice has reached."""
        return max([self.first, *self._next.values()])

    def take(self, voice_id: str) -> int:
        turn_id = self._next.get(voice_id, self.first)
        self._next[voice_id] = turn_id + 1
        return turn_id

    def forget(self, has_left: Callable[[str], bool]) -> None:
        for voice in list(filter(has_left, self._next)):
            self.first = max(self.first, self._next.pop(voice))


class TurnTaker:
    """Holds back each pause until speech resumes, so a turn stops where its speech did.

    Faint talk behind a speaker counts as a pause, and someone much nearer starts a new turn. So
    does a change among the ids that it is given to ``hear``.

    The thresholds and the level in ``settings`` may be replaced at any time. Turns count from 0
    after each reset, unless ``ids`` numbers them.
    """

    def __init__(self, settings: TurnSettings, ids: TurnIds | None = None) -> None:
        self.settings, self._shared_ids = settings, ids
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
        self._nearest = NearestSpeaker(self._count_frames)
        self.reset()

    def reset(self) -> None:
        self._ids, self._turn_id = self._shared_ids or TurnIds(), 0
        self._voice_id = ""
        self.is_ruled_out = False
        """While this is set, no audio is speech, whatever the detector says."""
        self._speakers: SpeakerIds | None = None
        self._forget_stream()

    def hear(self, speaker: Speaker) -> None:
        """A change of speaker ends the open turn at its stamp, or at once if that has passed."""
        self._speakers = self._speakers or SpeakerIds()
        self._speakers.add(speaker)

    def forget_voices(self) -> None:
        """The next voice's turns count on from those of the voices that have left."""
        self._ids.forget(lambda _voice_id: True)

    def push(self, audio: Audio) -> list[Speech]:
        if self._speakers:
            if self._latest and audio.stamp_ns < self._latest.stamp_ns - SECOND_NS:
                self._speakers.go_back(audio.stamp_ns)
            self._speakers.forget_before(audio.stamp_ns - KEPT_NS)
        ready = self.flush() if self._is_after_gap(audio) else []
        self._latest, self._voice_id = audio, audio.voice_id
        samples = np.concatenate([self._partial, audio.samples])
        stamp_ns = audio.stamp_ns - len(self._partial) * SAMPLE_NS
        whole = len(samples) - len(samples) % self._frame_length
        frames = samples[:whole].reshape(-1, self._frame_length)
        self._partial = samples[whole:]
        floor_db = self.settings.min_level_db
        if whole:
            probabilities = np.asarray(self._detector.detect(frames)).tolist()
            levels = frame_levels(frames)
            for frame, probability, level in zip(frames, probabilities, levels, strict=True):
                is_distant = floor_db > SILENCE_DB and level_db(frame) < floor_db
                heard = 0.0 if is_distant or self.is_ruled_out else probability
                ready += self._follow_ids(stamp_ns)
                ready += self._hear(Audio(frame, stamp_ns), heard, level)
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
        """The capture time from which the turn might end, or a sound prove to be one."""
        if self._offset:
            takeover_frames = len(self._held) + self._nearest.frames_to_decide
            end_frames = len(self._held) - self._silent_frames + self._end_frames
            return self._end_ns + min(end_frames, takeover_frames) * self._frame_length * SAMPLE_NS
        is_starting = self._speech_frames and not self._silent_frames
        return -math.inf if is_starting else math.inf

    def _count_frames(self, seconds: float) -> int:
        return math.ceil(to_samples(seconds) / self._frame_length)

    def _forget_stream(self) -> None:
        self.due_ns = math.inf
        self._detector.reset()
        self._nearest.reset()
        self._latest = None
        self._partial = NO_SAMPLES
        self._held: list[Audio] = []
        self._since_talk = 0
        self._forget_turn()

    def _forget_turn(self) -> None:
        self._speech_frames = self._silent_frames = self._pause_before_rise = 0
        self._offset = self._end_ns = 0

    def _is_after_gap(self, audio: Audio) -> bool:
        latest = self._latest
        if latest is None:
            return False
        # A burst of chunks stamped on arrival overlaps itself, and that is no gap.
        due_ns = latest.stamp_ns + len(latest.samples) * SAMPLE_NS
        return not latest.stamp_ns - MAX_GAP_NS <= audio.stamp_ns <= due_ns + MAX_GAP_NS

    def _follow_ids(self, stamp_ns: int) -> list[Speech]:
        """End the open turn if, by the ids, somebody else has taken over."""
        if not self._speakers or self._voice_id or self._speech_frames < self._min_frames:
            return []
        released_ns = self._offset * SAMPLE_NS
        start_ns = self._end_ns - released_ns if released_ns else self._held[0].stamp_ns
        if not self._speakers.changes_within(start_ns, stamp_ns):
            return []
        ready = self._end_turn()
        self._nearest.reset()
        del self._held[: max(0, len(self._held) - self._pre_roll_frames)]
        return ready

    def _hear(self, frame: Audio, probability: float, level: Level) -> list[Speech]:
        self._held.append(frame)
        is_speech = probability >= self.settings.start_threshold
        is_talk = probability >= self.settings.continue_threshold
        self._since_talk = 0 if is_talk else self._since_talk + 1
        if self._nearest.is_faint(level, is_talk):
            is_speech = is_talk = False
        rise_frames = self._nearest.rise_frames
        if not rise_frames:
            self._pause_before_rise = self._silent_frames
        self._speech_frames += is_speech
        ready = []
        if self._speech_frames:
            self._silent_frames = 0 if is_talk else self._silent_frames + 1
            if self._nearest.is_nearer(level, is_talk, self._speech_frames):
                ready = self._change_speaker(rise_frames + 1)
            unproven = self._speech_frames < self._min_frames and len(self._held) > self._max_held
            if self._silent_frames < self._end_frames and not unproven:
                return ready
            ready += self._end_turn()
            if self._since_talk < self._end_frames and not unproven:
                # The faint talk may be a quiet person's answer, so it is kept on probation.
                self._nearest.follow_faint_talk()
                self._speech_frames, self._silent_frames = 1, self._since_talk
                return ready
            self._nearest.reset()
        del self._held[: max(0, len(self._held) - self._pre_roll_frames)]
        return ready

    def _change_speaker(self, rise_frames: int) -> list[Speech]:
        """End the turn where the rise began, and give the rise to a new one."""
        held, silent_frames = self._held, self._silent_frames
        speech_frames = min(self._speech_frames, self._min_frames)
        pre_roll_frames = min(self._pause_before_rise, self._pre_roll_frames)
        self._silent_frames = self._pause_before_rise + rise_frames
        ready = self._end_turn()
        self._held = held[-(pre_roll_frames + rise_frames) :]
        self._speech_frames, self._silent_frames = speech_frames, silent_frames
        return ready

    def _release(self) -> list[Speech]:
        """Pass on what is held, up to the latest speech, once there is enough for a turn."""
        rise_frames = self._nearest.rise_frames
        doubtful_frames = self._pause_before_rise + rise_frames if rise_frames else 0
        count = len(self._held) - max(self._silent_frames, doubtful_frames)
        if self._speech_frames < self._min_frames or count == 0:
            return []
        if not self._offset:
            self._turn_id = self._ids.take(self._voice_id)
        frames, self._held = self._held[:count], self._held[count:]
        samples = np.concatenate([frame.samples for frame in frames])
        return [self._speech(samples, frames[0].stamp_ns)]

    def _end_turn(self) -> list[Speech]:
        self._nearest.end_rise()
        ready = self._release()
        if self._offset:
            ready.append(self._speech(NO_SAMPLES, self._end_ns, end_of_turn=True))
        self._forget_turn()
        return ready

    def _speech(self, samples: Floats, stamp_ns: int, *, end_of_turn: bool = False) -> Speech:
        speech = Speech(samples, stamp_ns, self._turn_id, self._offset, end_of_turn, self._voice_id)
        self._offset += len(samples)
        self._end_ns = stamp_ns + len(samples) * SAMPLE_NS
        return speech
