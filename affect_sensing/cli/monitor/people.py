"""Who has spoken, with their labels and moods, as far as the monitor has heard."""

from collections.abc import Container
from dataclasses import dataclass, field

from affect_sensing.stream import MoodChange, Summary

MAX_SUMMARIES = MAX_MOODS = 200


@dataclass
class Person:
    """Times are the monitor's."""

    name: str
    heard_at: float = 0.0
    last_turn: Summary | None = None
    moods: dict[str, float] = field(default_factory=dict)
    """When each mood that is under way started."""


class People:
    """It keeps turns and not people, as a late id gives a turn to somebody else."""

    def __init__(self) -> None:
        self._summaries: list[tuple[Summary, float]] = []
        self._moods: dict[tuple[str, str], float] = {}

    def add_summary(self, summary: Summary, now: float, fixed: Container[str]) -> None:
        """``fixed`` are the ids that came with their audio, whose turns never change hands."""
        for place, (earlier, heard_at) in enumerate(self._summaries):
            is_same = (earlier.turn_id, earlier.stamp_ns) == (summary.turn_id, summary.stamp_ns)
            if is_same and (earlier.voice_id == summary.voice_id or earlier.voice_id not in fixed):
                self._summaries[place] = summary, heard_at
                return
        self._summaries = [*self._summaries, (summary, now)][-MAX_SUMMARIES:]

    def add_mood(self, change: MoodChange, now: float) -> None:
        self._moods.pop((change.voice_id, change.mood), None)
        if change.active:
            self._moods[change.voice_id, change.mood] = now
        if len(self._moods) > MAX_MOODS:
            del self._moods[next(iter(self._moods))]

    def forget_before(self, time: float) -> None:
        self._summaries = [entry for entry in self._summaries if entry[1] >= time]
        self._moods = {key: since for key, since in self._moods.items() if since >= time}

    def speaker_of(self, turn_id: int, end_ns: int | None) -> str:
        """Empty if nobody has said."""
        turns = {(turn.turn_id, turn.stamp_ns): turn.voice_id for turn, _ in self._summaries}
        return "" if end_ns is None else turns.get((turn_id, end_ns), "")

    def by_name(self) -> dict[str, Person]:
        people = {turn.voice_id: Person(turn.voice_id, at, turn) for turn, at in self._summaries}
        for (name, mood), since in self._moods.items():
            person = people.setdefault(name, Person(name))
            person.moods[mood], person.heard_at = since, max(person.heard_at, since)
        return people
