"""A turn's estimates, whose speech they are, and what they add up to."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from affect_sensing.conversation.description import describe
from affect_sensing.conversation.labels import label
from affect_sensing.conversation.moods import MoodSettings
from affect_sensing.conversation.words.turn_words import TurnWords
from affect_sensing.model.average import AverageReading
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import (
    SAMPLE_NS,
    SECOND_NS,
    SILENCE_DB,
    Estimate,
    Reading,
    Summary,
    TurnEnd,
)
from affect_sensing.turns.speaker_ids import LEAD_NS, SpeakerIds

MAX_ESTIMATES = 1200
# In a turn of several people, an estimate is a person's if they spoke this much of its segment.
OWN_SHARE = 0.8


@dataclass(frozen=True)
class Step:
    """An estimate, the seconds of speech that it adds, and the thresholds that held at the time."""

    estimate: Estimate
    seconds: float
    settings: MoodSettings

    @property
    def stamp_ns(self) -> int:
        return self.estimate.segment.stamp_ns

    def value(self, name: str) -> float:
        return self.estimate.reading[name].value


@dataclass(eq=False)
class HeardTurn:
    """``voice_id`` is that of the audio, and ``speaker`` the person whom the turn is given to."""

    voice_id: str
    turn_id: int
    start_ns: int
    end_ns: int
    speaker: str
    steps: list[Step] = field(default_factory=list)
    own_steps: list[Step] | None = None
    """The speaker's part, if others spoke too."""
    counts_from_ns: int | None = None
    """The people were forgotten at this point of the turn."""
    end: TurnEnd | None = None
    summary: Summary | None = None
    is_open: bool = True
    words: TurnWords = field(default_factory=TurnWords)
    word_count: int = 0

    @property
    def speakers_steps(self) -> list[Step]:
        return self.steps if self.own_steps is None else self.own_steps

    def add(self, estimate: Estimate, settings: MoodSettings) -> Step | None:
        """Return None for an estimate that adds nothing: a repeat, or one of silence."""
        segment = estimate.segment
        seconds = min((segment.stamp_ns - self.end_ns) / SECOND_NS, segment.duration)
        self.end_ns = max(self.end_ns, segment.stamp_ns)
        if seconds <= 0 or math.isnan(estimate.reading["activation"].confidence):
            return None
        if len(self.steps) >= MAX_ESTIMATES:
            self._thin()
        self.steps.append(Step(estimate, seconds, settings))
        return self.steps[-1]

    def find_speaker(self, ids: SpeakerIds) -> bool:
        """Give the turn to whoever spoke most of it. Return whether that changed anything."""
        if self.voice_id:
            return False
        before = self.speaker, self.own_steps
        parts = ids.parts(self.start_ns, max(self.end_ns, self.start_ns + 1))
        spoken_ns = Counter[str]()
        for start_ns, end_ns, speaker in parts:
            spoken_ns[speaker] += end_ns - start_ns
        self.speaker, own_ns = spoken_ns.most_common(1)[0]
        self.own_steps = None
        if spoken_ns.total() - own_ns > LEAD_NS and self.steps:
            own = [(start, end) for start, end, speaker in parts if speaker == self.speaker]
            shares = [_share(step, own) for step in self.steps]
            least = min(OWN_SHARE, max(shares))
            self.own_steps = [
                step for step, share in zip(self.steps, shares, strict=True) if share >= least
            ]
        return (self.speaker, self.own_steps) != before

    def reading(self) -> Reading:
        """That of the whole turn, or of the speaker's part."""
        if self.end and self.own_steps is None:
            return self.end.reading
        average = AverageReading()
        for step, seconds in _weighted(self.speakers_steps):
            average.add(step.estimate.reading, seconds)
        return average.result()

    def summarise(self, rule: LabelRule | None, baseline: tuple[float, float]) -> Summary:
        """``baseline`` is the speaker's usual activation and valence."""
        reading, steps = self.reading(), self.speakers_steps
        activations = [step.value("activation") for step in steps] or [math.nan]
        valences = [step.value("valence") for step in steps] or [math.nan]
        name, probability = label(rule, reading)
        summary = Summary(
            stamp_ns=self.end_ns,
            turn_id=self.turn_id,
            voice_id=self.speaker,
            duration=self.end.duration if self.end else (self.end_ns - self.start_ns) / SECOND_NS,
            level_db=_level_db(steps),
            reading=reading,
            label=name,
            label_confidence=probability,
            description="",
            activation_highest=max(activations),
            valence_lowest=min(valences),
            activation_ending=activations[-1],
            valence_ending=valences[-1],
            activation_change=_change(reading["activation"].value, baseline[0]),
            valence_change=_change(reading["valence"].value, baseline[1]),
            words_valence=self.words.valence,
            overall_valence=self.words.with_voice(reading["valence"]),
        )
        return replace(summary, description=describe(summary))

    def _thin(self) -> None:
        """Halve the older estimates of an endless turn, but keep its peaks."""
        highest = max(self.steps, key=lambda step: step.value("activation"))
        lowest = min(self.steps, key=lambda step: step.value("valence"))
        older, kept, seconds = self.steps[: MAX_ESTIMATES // 2], [], 0.0
        for index, step in enumerate(older, 1):
            seconds += step.seconds
            if index % 2 == 0 or step is highest or step is lowest:
                kept.append(replace(step, seconds=seconds))
                seconds = 0.0
        self.steps[: len(older)] = kept


def _change(value: float, usual: float) -> float:
    # Always the one NaN object, so that equal summaries compare equal.
    return math.nan if math.isnan(value - usual) else value - usual


def _share(step: Step, parts: list[tuple[int, int]]) -> float:
    segment = step.estimate.segment
    length_ns = (segment.end - segment.start) * SAMPLE_NS
    first_ns, last_ns = segment.stamp_ns - length_ns, segment.stamp_ns
    return sum(max(0, min(end, last_ns) - max(start, first_ns)) for start, end in parts) / length_ns


def _weighted(steps: list[Step]) -> list[tuple[Step, float]]:
    """Each with the seconds that it adds. One that covers all so far stands alone."""
    weighted: list[tuple[Step, float]] = []
    for step in steps:
        segment = step.estimate.segment
        if segment.start == 0 or not weighted:
            weighted = [(step, segment.duration)]
        else:
            weighted.append((step, step.seconds))
    return weighted


def _level_db(steps: list[Step]) -> float:
    levels = [(step.estimate.segment.level_db, seconds) for step, seconds in _weighted(steps)]
    if not levels:
        return SILENCE_DB
    energy = sum(math.pow(10, level / 10) * seconds for level, seconds in levels)
    return 10 * math.log10(energy / sum(seconds for _, seconds in levels))
