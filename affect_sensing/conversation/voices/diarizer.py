"""The speaker stage: says whose each turn is, and ends one when another voice takes over."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from affect_sensing.conversation.voices.clustering import SpeakerClusters, TurnPrint
from affect_sensing.conversation.voices.embedder import Embedder
from affect_sensing.stream import (
    NO_SAMPLES,
    SAMPLE_NS,
    Floats,
    Speaker,
    Speech,
    level_db,
    to_samples,
)
from affect_sensing.turns.taking import TurnIds

WINDOW = to_samples(1.0)
# A segment is due one sample after its second, so windows that end there delay no estimate.
LEAD = 1
MIN_WINDOW = to_samples(0.25)
# A shorter turn, such as a cough or a "yes", may be a known person's but starts no new one.
MIN_NEW_PERSON = to_samples(0.8)
# The id is a guess until the turn ends or has so many prints.
SURE_PRINTS = 5
# A window this far below the one before holds a pause, which has no voice.
PAUSE_DB = 25.0

# Similarities to the turn's latest prints, as shares of the embedder's threshold. One window
# below DOUBT is held back. It is a takeover if the next agrees more with it than with the turn.
RECENT_PRINTS = 8
DOUBT = 2.0
TAKEOVER = 1.5
CUT_FRAME = to_samples(0.05)
CUT_FRAMES = 10


@dataclass(frozen=True)
class _Window:
    voice_print: Floats = field(repr=False)
    """Of unit length."""
    weight: float
    """Its amplitude, as a faint window holds more of the room and less of the voice."""


class Diarizer:
    """Passes on each turn's speech with a ``Speaker``, which a later one for its stamp replaces.

    After its first second, a turn is passed on a second at a time, and a second in another voice
    waits for the next. Speech that has a voice id is only numbered. Turns count from 0 after each
    reset, unless ``ids`` numbers them.
    """

    def __init__(
        self, embedder: Embedder, people: SpeakerClusters, ids: TurnIds | None = None
    ) -> None:
        self._embedder, self._people, self._shared_ids = embedder, people, ids
        self._samples: Floats
        self._sent: int
        self._window_end: int
        self.due_ns: float
        self.reset()

    def reset(self) -> None:
        self._ids = self._shared_ids or TurnIds()
        self._turn_id = 0
        self._forget_turn()

    def push(self, speech: Speech) -> list[Speech | Speaker]:
        if speech.voice_id:
            if not speech.offset:
                self._turn_id = self._ids.take(speech.voice_id)
            return [replace(speech, turn_id=self._turn_id)]
        ready: list[Speech | Speaker] = []
        if not speech.offset:
            ready += self.flush()
            self._start(speech.stamp_ns)
        elif not self._held and not self._sent:
            return []  # The rest of a turn that was cut off.
        self._held.append(speech)
        self._samples = np.concatenate([self._samples, speech.samples])
        while self._received >= self._window_end:
            ready += self._hear_window()
        if speech.end_of_turn:
            return ready + self.flush()
        # No turn is cut within its first window, so that need not wait.
        ready += self._release(min(self._received, WINDOW))
        missing = self._window_end - self._received
        self.due_ns = speech.stamp_ns + (len(speech.samples) + missing) * SAMPLE_NS
        return ready

    def flush(self) -> list[Speech | Speaker]:
        """End the open turn, if there is one."""
        if not self._received:
            return []
        if self._doubtful is not None:
            self._accept(self._doubtful)
        unheard = self._received - (self._window_end - WINDOW)
        if unheard >= MIN_WINDOW and (last := self._print(self._samples[-WINDOW:])) is not None:
            self._accept(last)
        ready = self._end(self._received)
        self._forget_turn()
        return ready

    def forget_voices(self) -> None:
        """The next voice's turns count on from those of the voices that have left."""
        self._ids.forget(lambda _voice_id: True)

    def forget_prints(self) -> None:
        """Drop those of the open turn, which goes on. The earlier ones are the clusters'."""
        self._recent: list[Floats] = []
        self._doubtful: _Window | None = None
        self._whole: TurnPrint | None = None
        self._whole_weight = 0.0

    def _forget_turn(self) -> None:
        self.due_ns = math.inf
        self._held: list[Speech] = []
        self._samples = NO_SAMPLES
        """The turn's latest samples, which ``_dropped`` others came before."""
        self._dropped = self._sent = self._start_ns = self._end_ns = 0
        self._window_end = WINDOW + LEAD
        self._level_db = -math.inf
        self._told: str | None = None
        self.forget_prints()

    @property
    def _received(self) -> int:
        return self._dropped + len(self._samples)

    @property
    def _heard_ns(self) -> int:
        return self._start_ns + (self._window_end - WINDOW) * SAMPLE_NS

    def _start(self, stamp_ns: int) -> None:
        self._turn_id, self._start_ns = self._ids.take(""), stamp_ns

    def _between(self, start: int, end: int) -> Floats:
        return self._samples[start - self._dropped : end - self._dropped]

    def _print(self, samples: Floats) -> _Window | None:
        """None if the samples hold no voice."""
        level = level_db(samples)
        if level < self._level_db - PAUSE_DB:
            return None
        self._level_db = level
        vector = np.asarray(self._embedder.embed(samples), np.float32).ravel()
        length = float(np.linalg.norm(vector))
        if not 0 < length < math.inf:
            return None
        return _Window(vector / np.float32(length), 10 ** (level / 20))

    def _hear_window(self) -> list[Speech | Speaker]:
        end, doubtful = self._window_end, self._doubtful
        latest = self._print(self._between(end - WINDOW, end))
        self._doubtful = None
        if doubtful is not None:
            if latest is not None and self._is_takeover(doubtful, latest):
                return self._hand_over()
            self._accept(doubtful)
        if latest is not None and self._recent and self._likeness(latest) < DOUBT:
            self._doubtful = latest
        elif latest is not None:
            self._accept(latest)
        self._window_end += WINDOW
        ready: list[Speech | Speaker] = [*self._tell(may_add=False)]
        ready += self._release(end if self._doubtful is None else end - WINDOW)
        self._samples, self._dropped = self._between(end - WINDOW, self._received), end - WINDOW
        return ready

    def _likeness(self, window: _Window) -> float:
        similarities = np.array(self._recent) @ window.voice_print
        return float(similarities.mean()) / self._embedder.threshold

    def _is_takeover(self, first: _Window, second: _Window) -> bool:
        likeness = (self._likeness(first) + self._likeness(second)) / 2
        agreement = float(first.voice_print @ second.voice_print) / self._embedder.threshold
        return likeness < TAKEOVER and agreement > likeness

    def _accept(self, window: _Window) -> None:
        voice_print = window.voice_print
        self._recent = [*self._recent[1 - RECENT_PRINTS :], voice_print]
        whole = self._whole = self._whole or TurnPrint(voice_print, 0, self._start_ns)
        whole.seconds += 1
        self._whole_weight += window.weight
        share = np.float32(window.weight / self._whole_weight)
        whole.mean = whole.mean + share * (voice_print - whole.mean)
        whole.stamp_ns = self._heard_ns

    def _tell(self, *, may_add: bool) -> list[Speaker]:
        """Whose turn this is, unless that has been said."""
        whole, threshold = self._whole, self._embedder.threshold
        self._people.expire(self._heard_ns)
        if whole is None:
            voice_id = ""
        elif whole.voice_id:
            voice_id = whole.voice_id
        elif may_add or whole.seconds >= SURE_PRINTS:
            voice_id = self._people.add(whole, threshold)
        else:
            voice_id = self._people.guess(whole.mean, threshold)
        is_news, self._told = voice_id != self._told, voice_id
        return [Speaker(self._start_ns, voice_id)] if is_news else []

    def _hand_over(self) -> list[Speech | Speaker]:
        """End the turn where the start of the doubtful window is quietest, and begin another."""
        frames = self._between(self._sent, self._sent + CUT_FRAMES * CUT_FRAME)
        quietest = int(frames.reshape(CUT_FRAMES, CUT_FRAME).var(axis=1).argmin())
        cut = self._sent + quietest * CUT_FRAME + CUT_FRAME // 2
        ready = self._end(cut)
        held, samples = self._held, self._between(cut, self._received)
        self._forget_turn()
        self._held, self._samples = held, samples
        self._start(held[0].stamp_ns)
        return ready

    def _end(self, end: int) -> list[Speech | Speaker]:
        told = self._tell(may_add=end >= MIN_NEW_PERSON)
        speech = self._release(end)
        return [*told, *speech, Speech(NO_SAMPLES, self._end_ns, self._turn_id, self._sent, True)]

    def _release(self, end: int) -> list[Speech]:
        """Pass on what is held up to this sample of the turn. Each piece keeps its own stamp."""
        ready = []
        while self._sent < end:
            piece = self._held.pop(0)
            now, later = piece.samples[: end - self._sent], piece.samples[end - self._sent :]
            ready.append(Speech(now, piece.stamp_ns, self._turn_id, self._sent))
            self._sent += len(now)
            self._end_ns = piece.stamp_ns + len(now) * SAMPLE_NS
            if len(later):
                self._held.insert(0, replace(piece, samples=later, stamp_ns=self._end_ns))
        return ready
