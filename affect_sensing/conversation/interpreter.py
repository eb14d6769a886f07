"""The fifth stage: sums up each turn for its speaker, and follows each person's moods."""

import math
from collections.abc import Callable, Collection

from affect_sensing.conversation.moods import MOODS
from affect_sensing.conversation.people import MAX_PEOPLE, ConversationSettings, People
from affect_sensing.conversation.turn import HeardTurn
from affect_sensing.conversation.words.model import TextModel
from affect_sensing.conversation.words.reader import WordReader
from affect_sensing.model.card import LabelRule, WordsWeights
from affect_sensing.stream import (
    SAMPLE_NS,
    SECOND_NS,
    Estimate,
    Finding,
    MoodChange,
    Result,
    Speaker,
    Summary,
    TurnEnd,
    TurnStart,
    Words,
    to_ns,
)
from affect_sensing.turns.speaker_ids import KEPT_NS, LEAD_NS, MAX_IDS, SpeakerIds

LAG_NS = to_ns(5)
"""Speech reaches this stage seconds after its stamp, so ``advance`` stays this far behind."""
TOO_MANY_IDS = f"more than {MAX_IDS:,} speaker ids came in a minute, so the briefest are left out"
TOO_MANY_PEOPLE = (
    f"more than {MAX_PEOPLE} people have spoken, so the baselines and moods of those who were "
    "heard longest ago are forgotten"
)


class Interpreter:
    """Takes the estimator's results, ids and words, and gives ``Summary`` and ``MoodChange``.

    One serves all voices, as people outlast them. The last minute's turns are kept, beside the
    people as they were before those. When a late id gives a turn to somebody else, that minute is
    gone through again, so nothing of the turn stays with the wrong person. So it is for late words.

    ``rule`` is the ``labels`` of the model's card, and ``weights`` its ``words``.
    Words count only once there is a ``text_model``.
    The thresholds in ``settings`` may be replaced at any time. They hold for later speech.
    """

    due_ns = math.inf

    def __init__(
        self,
        rule: LabelRule | None = None,
        settings: ConversationSettings | None = None,
        warn: Callable[[str], None] = lambda _text: None,
        *,
        weights: WordsWeights | None = None,
        text_model: TextModel | None = None,
    ) -> None:
        self.settings, self.warn = settings or ConversationSettings(), warn
        self._rule, self._weights, self.text_model = rule, weights, text_model
        self.reset()

    def reset(self) -> None:
        self._ids = SpeakerIds()
        self.words = WordReader[HeardTurn](lambda: self.text_model, self._weights, self.warn)
        self._open: dict[str, HeardTurn] = {}
        self._recent: list[HeardTurn] = []
        self._settled, self._people = People(), People()
        self._announced: dict[tuple[str, str], int] = {}
        """When each mood that is under way started, by its person and its name."""
        self._time_ns = self._speech_ns = 0

    def push(self, piece: Result | Speaker | Words) -> list[Finding]:
        if isinstance(piece, Words):
            self.words.take(piece)
            return self._match_words()
        if isinstance(piece, Speaker):
            if not self._ids.add(piece):
                self.warn(TOO_MANY_IDS)
            later = [turn for turn in self._recent if turn.end_ns > piece.stamp_ns]
            return self._find_speakers(later)
        if isinstance(piece, TurnStart):
            return self._start(piece)
        ready = self._hear(piece) if isinstance(piece, Estimate) else self._end(piece)
        if self._people.has_overflowed:
            self._people.has_overflowed = False
            self.warn(TOO_MANY_PEOPLE)
        return ready

    def flush(self, concerns: Callable[[str], bool] = lambda _voice_id: True) -> list[Finding]:
        """Sum up the open turns, or those of some voices, as far as they got. Moods go on."""
        turns = [turn for turn in self._open.values() if concerns(turn.voice_id)]
        return [found for turn in turns for found in self._finish(turn)]

    def advance(self, stamp_ns: int) -> list[Finding]:
        """Let time pass, also in silence, so that moods time out and people are forgotten."""
        self._time_ns = stamp_ns
        ready = self._match_words()
        self.words.forget_text(self._recent, stamp_ns)
        seconds = self.settings.forget_after
        earliest_ns = stamp_ns - min(KEPT_NS, to_ns(seconds))
        for turn in [turn for turn in self._recent if turn.summary and turn.end_ns < earliest_ns]:
            self._recent.remove(turn)
            self._replay(turn, self._settled)
        starts = [turn.start_ns for turn in self._recent]
        self._ids.forget_before(min([earliest_ns, *starts]) - LEAD_NS)
        ready += self._announce(())
        self._people.forget_silent(stamp_ns, seconds)
        # Whoever has spoken since is not silent, though their settled turns are old.
        for voice_id in self._settled.known.keys() - self._people.known.keys():
            del self._settled.known[voice_id]
        return ready + self._announce(())

    def forget(self) -> list[Finding]:
        """Forget all people and words, which ends the moods. Open turns and the id go on."""
        self._recent = list(self._open.values())
        for turn in self._recent:
            turn.counts_from_ns = turn.end_ns
        self.words.forget(self._recent)
        self._settled, self._people = People(), People()
        return self._announce(())

    def forget_with_ids(self) -> list[Finding]:
        """Also forget who is talking, so that the next visitor does not get the last one's id."""
        self._ids = SpeakerIds()
        return self.forget()

    @property
    def people(self) -> int:
        """How many are remembered."""
        return len(self._people.known)

    @property
    def moods(self) -> set[tuple[str, str]]:
        """The id and the name of each mood that is under way."""
        return set(self._announced)

    def last_turn(self, voice_id: str = "") -> Summary | None:
        """A person's last finished turn, or without an id anybody's."""
        people = [self._people.get(voice_id)] if voice_id else self._people.known.values()
        turns = [person.last_turn for person in people if person.last_turn]
        return max(turns, key=lambda turn: turn.stamp_ns, default=None)

    def open_turns(self, voice_id: str = "") -> set[tuple[str, int]]:
        """The audio's voice and the id of each open turn that is, or may yet be, this person's."""
        return {
            (turn.voice_id, turn.turn_id)
            for turn in self._open.values()
            if voice_id in ("", turn.speaker)
            or not (turn.voice_id or self._ids.has_id_for(turn.start_ns))
        }

    def speaker_of(self, voice_id: str) -> str:
        """Whose the open turn of this audio is, as far as is known."""
        return self._open[voice_id].speaker if voice_id in self._open else voice_id

    def _start(self, start: TurnStart) -> list[Finding]:
        ready = self.flush(start.voice_id.__eq__)
        ends = [turn.end_ns - SECOND_NS for turn in self._recent if turn.voice_id == start.voice_id]
        if start.stamp_ns < max([self._speech_ns - KEPT_NS, *ends]):
            # Time has run backwards, as when a recording is played again.
            ready += self.flush() + self.forget()
            self._ids.go_back(start.stamp_ns)
        ready += self.advance(start.stamp_ns)
        self._speech_ns = start.stamp_ns
        self._begin(start.voice_id, start.turn_id, start.stamp_ns)
        return ready + self._match_words()

    def _begin(self, voice_id: str, turn_id: int, start_ns: int) -> None:
        turn = self._open[voice_id] = HeardTurn(voice_id, turn_id, start_ns, start_ns, voice_id)
        turn.find_speaker(self._ids)
        turn.words = self.words.words_of_new_turn(voice_id, turn_id)
        self._recent.append(turn)

    def _match_words(self) -> list[Finding]:
        changed = self.words.give_out(self._recent, self._time_ns)
        return self._revise({turn.speaker for turn in changed}, changed) if changed else []

    def _hear(self, estimate: Estimate) -> list[Finding]:
        segment, ready = estimate.segment, []
        if (segment.voice_id, segment.turn_id) not in self.open_turns():
            # This stage was started in mid-turn, or the turns were marked by the user.
            start_ns = segment.stamp_ns - segment.end * SAMPLE_NS
            ready = self.flush(segment.voice_id.__eq__) + self.advance(start_ns)
            self._begin(segment.voice_id, segment.turn_id, start_ns)
        if estimate.is_preview:
            return ready + self._find_speakers([self._open[segment.voice_id]])
        turn, self._speech_ns = self._open[segment.voice_id], segment.stamp_ns
        step, speaker = turn.add(estimate, self.settings), turn.speaker
        if turn.find_speaker(self._ids):
            ready += self._revise({speaker, turn.speaker})
        elif step and turn.own_steps is None:
            self._people.hear(turn, step)
            ready += self._announce([speaker])
        return ready + self.advance(segment.stamp_ns)

    def _end(self, end: TurnEnd) -> list[Finding]:
        turn = self._open.get(end.voice_id)
        if turn is None or turn.turn_id != end.turn_id:
            return []
        turn.end, turn.end_ns = end, end.stamp_ns
        return self._find_speakers([turn]) + self._finish(turn)

    def _finish(self, turn: HeardTurn) -> list[Finding]:
        del self._open[turn.voice_id]
        turn.is_open = False
        ready = self._match_words()
        turn.summary = turn.summarise(self._rule, self._people.get(turn.speaker).baseline)
        self._people.finish(turn.summary)
        return [*ready, turn.summary]

    def _find_speakers(self, turns: list[HeardTurn]) -> list[Finding]:
        changed, concerned = [], set()
        for turn in turns:
            speaker = turn.speaker
            if turn.find_speaker(self._ids):
                changed.append(turn)
                concerned |= {speaker, turn.speaker}
        return self._revise(concerned, changed) if changed else []

    def _revise(self, concerned: set[str], changed: Collection[HeardTurn] = ()) -> list[Finding]:
        """Go through the recent turns again, and sum up anew the finished ones that changed."""
        self._people = people = People(self._settled.known)
        ready: list[Finding] = []
        for turn in self._recent:
            if turn.summary and turn in changed:
                people.forget_silent(turn.start_ns, self.settings.forget_after)
                turn.summary = turn.summarise(self._rule, people.get(turn.speaker).baseline)
                ready.append(turn.summary)
            self._replay(turn, people)
        return ready + self._announce(sorted(concerned))

    def _replay(self, turn: HeardTurn, people: People) -> None:
        people.forget_silent(turn.start_ns, self.settings.forget_after)
        people.hear_again(turn)
        if turn.summary:
            people.finish(turn.summary)

    def _announce(self, heard: Collection[str]) -> list[Finding]:
        """The ends of all moods that no longer hold, and the starts for these people."""
        ready: list[Finding] = []
        timeout_ns = to_ns(self.settings.mood_timeout)
        # The time that ``advance`` is given live lags behind the speech.
        latest_ns = max(self._time_ns, self._speech_ns)
        for (voice_id, mood), start_ns in list(self._announced.items()):
            person = self._people.get(voice_id)
            state, end_ns = person.moods[mood], person.heard_ns + timeout_ns
            if state.active and end_ns >= latest_ns:
                continue
            if not state.active:
                # Unless calm speech ended it, it was forgotten or was never this person's.
                changed_ns = state.changed_ns or 0
                end_ns = changed_ns if changed_ns > start_ns else max(latest_ns, start_ns)
            del self._announced[voice_id, mood]
            ready.append(MoodChange(end_ns, voice_id, mood, active=False, strength=0.0))
        for voice_id in heard:
            person = self._people.get(voice_id)
            for mood in MOODS if person.heard_ns + timeout_ns >= latest_ns else ():
                state = person.moods[mood]
                if state.active and (voice_id, mood) not in self._announced:
                    start_ns = self._announced[voice_id, mood] = state.changed_ns or 0
                    ready.append(MoodChange(start_ns, voice_id, mood, True, state.strength))
        return ready
