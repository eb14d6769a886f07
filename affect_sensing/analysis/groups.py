"""Compares groups of speakers. Each person counts once, however much they spoke."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from affect_sensing.analysis.columns import MEASURES
from affect_sensing.analysis.conditions import Conditions, speaker_key
from affect_sensing.analysis.own_columns import Cells, Values, value_key
from affect_sensing.analysis.stretches import LABELS, Stretch
from affect_sensing.analysis.totals import Total
from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.errors import counted, some_of
from affect_sensing.support.rows import Row

LEVEL = 0.95
# Such a name tells the voices of one recording apart, and is somebody else's in the next.
LOCAL_NAME = re.compile(r"(?:(?:speaker|spk|channel)[_-]?)(?:\d+|[a-z])|[a-z]?")
# Such a name may be a participant's number, but some programs number each recording's voices so.
DOUBTFUL_NAME = re.compile(r"s?\d")


class GroupMean(NamedTuple):
    """A mean over people, their standard deviation, and the mean's confidence interval."""

    mean: float
    deviation: float
    low: float
    high: float


class Speaking(NamedTuple):
    """One speaker's total in one recording."""

    file: str
    conditions: Conditions
    total: Stretch


@dataclass(frozen=True)
class Group:
    """The people who share these cells, each as the total of their speech in the group."""

    cells: Cells
    people: Sequence[Stretch]

    def values(self, name: str) -> list[float]:
        """Each person's mean of a dimension, where it is known."""
        values = (getattr(person, name).value for person in self.people)
        return [value for value in values if not math.isnan(value)]

    def is_derived(self, name: str) -> bool:
        return any(getattr(person, name).derived for person in self.people)

    def as_row(self) -> Row:
        people = self.people
        row: dict[str, str | float] = {**self.cells, "speakers": len(people)}
        row["speaking_time"] = sum(person.speaking_time or 0.0 for person in people)
        row["turns"] = sum(person.turns or 0 for person in people)
        for name in MEASURES:
            columns = (name + suffix for suffix in ("", "_sd", "_low", "_high"))
            row |= zip(columns, interval(self.values(name)), strict=True)
            row[f"{name}_derived"] = self.is_derived(name)
        for label in LABELS:
            row[f"share_{label}"] = sum(person.shares[label] for person in people) / len(people)
        return row


def find_groups(
    speaking: Sequence[Speaking], by: Sequence[str], values: Values, warn: Callable[[str], None]
) -> list[Group]:
    """A group for each value of the columns ``by``, in the order of the user's table."""
    spellings = {name: dict(values.get(name, {})) for name in by}
    groups: dict[tuple[str, ...], dict[Hashable, Total]] = defaultdict(lambda: defaultdict(Total))
    named = {each.file for each in speaking if each.total.speaker}
    unnamed = ungrouped = 0
    for each in speaking:
        cells = {**each.total.columns, "file": each.file, "speaker": each.total.speaker}
        if each.file in named and not each.total.speaker:
            unnamed += each.total.turns or 0
        elif not all(map(cells.get, by)):
            ungrouped += 1
        else:
            for name in by:
                spellings[name].setdefault(value_key(cells[name]), cells[name])
            groups[tuple(value_key(cells[name]) for name in by)][_person(each)].add(each.total)
    if unnamed:
        warn(f"the groups leave out {counted(unnamed, 'turn')} without a speaker")
    if doubtful := _doubtful_names(speaking):
        warn(
            f"the speakers {some_of(doubtful, 5)} each count as one person in all recordings. "
            "If each recording numbers its own, call them speaker_1 and so on"
        )
    if ungrouped:
        warn(f"the groups leave out {counted(ungrouped, 'speaker')} without {' or '.join(by)}")
    ranks = [{value: rank for rank, value in enumerate(spellings[name])} for name in by]
    return [
        Group(
            {name: spellings[name][value] for name, value in zip(by, key, strict=True)},
            [total.result() for total in groups[key].values()],
        )
        for key in sorted(groups, key=lambda key: [*map(dict.get, ranks, key)])
    ]


def _person(speaking: Speaking) -> Hashable:
    """Equal for the same person in two recordings."""
    file, conditions, total = speaking
    speaker = speaker_key(total.speaker)
    for column, text in total.columns.items():
        if meaning(column) == "speaker" and text:  # Such as participant.
            is_of_the_recording = conditions.everyone.get(column)
            return "participant", speaker_key(text), speaker if is_of_the_recording else ""
    is_local = LOCAL_NAME.fullmatch(speaker) and not conditions.only_speaker
    return (file, speaker) if is_local else speaker


def _doubtful_names(speaking: Iterable[Speaking]) -> list[str]:
    """The numbers that stand for one person in several recordings, though no table says so."""
    files = defaultdict(set)
    for each in speaking:
        person = _person(each)
        if isinstance(person, str) and not each.conditions.only_speaker:
            files[person].add(each.file)
    return sorted(
        name for name, own in files.items() if DOUBTFUL_NAME.fullmatch(name) and len(own) > 1
    )


def interval(values: Iterable[float]) -> GroupMean:
    """By Student's t. One value has no interval."""
    numbers = np.fromiter(values, float)
    if len(numbers) < 2:
        return GroupMean(float(numbers[0]) if len(numbers) else math.nan, *[math.nan] * 3)
    mean, deviation = float(numbers.mean()), float(numbers.std(ddof=1))
    half = _critical_t(len(numbers) - 1) * deviation / math.sqrt(len(numbers))
    return GroupMean(mean, deviation, mean - half, mean + half)


def _critical_t(freedom: int) -> float:
    """A robot has no SciPy. With t = sqrt(n) tan(a), the density of a goes as cos(a)^(n - 1)."""
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 2001)
    areas = np.cumsum([0, *np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)])
    return math.sqrt(freedom) * math.tan(np.interp(LEVEL * areas[-1], areas, angles))
