"""What is remembered of each person: their baseline, their moods and their last turn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import median

from pydantic import Field

from affect_sensing.conversation.moods import MOODS, MoodSettings, MoodState, follow
from affect_sensing.conversation.turn import HeardTurn, Step
from affect_sensing.settings import Settings
from affect_sensing.stream import SECOND_NS, Summary, to_ns

MAX_PEOPLE = 100
MIN_BASELINE_TURNS, MAX_BASELINE_TURNS = 3, 20


class ForgettingSettings(Settings):
    forget_after: float = Field(
        600.0,
        ge=1,
        le=86_400,
        description="Seconds without a person's speech after which they are forgotten.",
    )


class ConversationSettings(ForgettingSettings, MoodSettings):
    pass


def _no_moods() -> dict[str, MoodState]:
    return dict.fromkeys(MOODS, MoodState())


@dataclass(frozen=True)
class Person:
    """It is never changed, so that an earlier state can be returned to."""

    heard_ns: int = 0
    moods: Mapping[str, MoodState] = field(default_factory=_no_moods)
    turns: tuple[tuple[float, float], ...] = ()
    """The activation and valence of the latest turns."""
    last_turn: Summary | None = None

    @property
    def baseline(self) -> tuple[float, float]:
        """The usual activation and valence. As medians, they withstand an outburst."""
        if len(self.turns) < MIN_BASELINE_TURNS:
            return math.nan, math.nan
        return median(turn[0] for turn in self.turns), median(turn[1] for turn in self.turns)


class People:
    """By their ids, from the one who was heard longest ago."""

    def __init__(self, known: Mapping[str, Person] | None = None) -> None:
        self.known = dict(known or {})
        self.has_overflowed = False

    def get(self, voice_id: str) -> Person:
        return self.known.get(voice_id) or Person()

    def hear(self, turn: HeardTurn, step: Step) -> None:
        person = self.get(turn.speaker)
        silence = (step.stamp_ns - person.heard_ns) / SECOND_NS - step.seconds
        before = person.moods if silence <= step.settings.mood_timeout else _no_moods()
        reading = turn.words.with_reading(step.estimate.reading)
        heard = reading, step.seconds, step.stamp_ns, step.settings
        moods = {mood: follow(mood, state, *heard) for mood, state in before.items()}
        self._put(turn.speaker, replace(person, heard_ns=step.stamp_ns, moods=moods))

    def hear_again(self, turn: HeardTurn) -> None:
        """Take all of a turn's estimates at once."""
        for step in turn.speakers_steps:
            if turn.counts_from_ns is None or step.stamp_ns > turn.counts_from_ns:
                self.hear(turn, step)

    def finish(self, summary: Summary) -> None:
        person = self.get(summary.voice_id)
        values = summary.reading["activation"].value, summary.reading["valence"].value
        turns = person.turns if all(map(math.isnan, values)) else (*person.turns, values)
        person = Person(summary.stamp_ns, person.moods, turns[-MAX_BASELINE_TURNS:], summary)
        self._put(summary.voice_id, person)

    def forget_silent(self, stamp_ns: int, seconds: float) -> None:
        """Forget those who have not spoken for so long."""
        earliest_ns = stamp_ns - to_ns(seconds)
        for voice_id in [name for name, p in self.known.items() if p.heard_ns < earliest_ns]:
            del self.known[voice_id]

    def _put(self, voice_id: str, person: Person) -> None:
        self.known.pop(voice_id, None)
        self.known[voice_id] = person
        if len(self.known) > MAX_PEOPLE:
            del self.known[next(iter(self.known))]
            self.has_overflowed = True
