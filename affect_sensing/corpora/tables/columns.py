"""What a table's headings mean."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.raters import (
    RATERS,
    RaterHeading,
    choose_raters,
    split_heading,
)
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS

SYNONYMS = {
    "file": "filename filepath path audio audiofile audiofilename audiopath wav wavfile wavpath "
    "soundfile recording clip",
    "speaker": "spk spkr subject participant actor talker person",
    "session": "conversation dialog dialogue",
    "rater": RATERS,
    "split": "set subset partition",
    "sex": "gender speakersex speakergender",
    "start": "starttime begin begintime onset tmin segmentstart",
    "end": "endtime stop stoptime tmax segmentend",
    "time": "",
    "text": "transcript transcription words",
    "activation": "arousal activity act aro",
    "expectation": "anticipation expectancy",
    "intensity": "emotionalintensity",
    "power": "dominance potency control dom",
    "valence": "valance pleasure pleasantness val",
}
MEANINGS = {word: name for name, words in SYNONYMS.items() for word in (name, *words.split())}
# These often head something else: a control group, a dialogue act, the validation set.
DOUBTFUL = {"control", "activity", "act", "dom", "val"}
# Two of these in one header leave no doubt.
ABBREVIATIONS = {"act", "aro", "dom", "val"}
TIMES = ("start", "end", "time")
UNITS = dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0)
UNITS |= dict.fromkeys(["ms", "msec", "milliseconds"], 0.001)
CLOCK_FORMAT = re.compile(r"(?i)(?:(h+):)?m+:s+(?:\.\w+)?|ss\.m\w+")
MEANS = {"mean", "avg", "average"}
FILLERS = {"id", "name", *MEANS, "rating", "ratings", "score", "scale", "in", "to", "by"}
# Such as 1-5, -3 to +3, and (1 = calm, 9 = excited).
STATED_SCALE = re.compile(
    r"\([^()=]*=[^()]*\)|(?<![^\W_])\d+\s*(?:\.{2,3}|to|[:\u2013-])\s*[+-]?\d+"
)
ANY_RATER = "*"


@dataclass(frozen=True)
class Layout:
    """A kind of table."""

    columns: Sequence[str]
    """The columns that it may have."""
    needs: Sequence[Sequence[str]]
    """Its header is the first row that has a column from each of these groups."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """By column, the one heading to take for it. Other columns are found by their synonyms."""
    ratings: Sequence[str] = ()
    """Those of the columns that a table may have once for each rater."""
    hint: str = ""
    """What to do if none of a table's headings is known."""

    def meanings(self, headings: Sequence[str]) -> list[str | None]:
        """The column that each heading stands for, or None."""
        plain, raters = self._plain_meanings(headings), self.raters(headings)
        rated = {each.rating for each in raters.values()}
        return [
            raters[index].rating if index in raters else None if name in rated else name
            for index, name in enumerate(plain)
        ]

    def raters(self, headings: Sequence[str]) -> dict[int, RaterHeading]:
        """By their places, the headings of the columns that each hold one rater's ratings."""
        if not self.ratings or len(headings) < 2:
            return {}
        words = [_rater_words(heading) for heading in headings]
        doubtful = _doubtful({word.lower() for own in words for word in own})
        subjects = {word: name for word, name in MEANINGS.items() if word not in doubtful}
        subjects |= self._own_keys
        free = {*self.ratings} - {*self.chosen}
        subjects = {word: name for word, name in subjects.items() if name in free}
        found, plain, means = {}, set(), set()
        for index, name in enumerate(self._plain_meanings(headings)):
            is_whole = "".join(words[index]).lower() in subjects or name in self.chosen
            if not is_whole and (split := split_heading(words[index], subjects)):
                found[index] = split
            elif name in free:
                plain.add(name)
                means |= {name} if MEANS & {*_words(headings[index])} else set()
        return choose_raters(found, plain, means) | self._chosen_raters(headings)

    def _chosen_raters(self, headings: Sequence[str]) -> dict[int, RaterHeading]:
        found = {}
        for name, pattern in self.chosen.items():
            before, star, after = map(re.escape, pattern.strip().partition(ANY_RATER))
            for index, heading in enumerate(headings) if star and name in self.ratings else ():
                if match := re.fullmatch(f"(?i){before}(.+){after}", heading.strip()):
                    found[index] = RaterHeading(name, [match[1].strip()])
        return found

    def _plain_meanings(self, headings: Sequence[str]) -> list[str | None]:
        chosen = {heading.strip().casefold(): name for name, heading in self.chosen.items()}
        keys = [_key(heading) for heading in headings]
        doubtful, others = _doubtful({*keys}), {*self.columns} - {*self.chosen}
        found = [MEANINGS.get(key) if key not in doubtful else None for key in keys]
        if own := self._own_keys:
            found = [own.get(_own_key(h), name) for h, name in zip(headings, found, strict=True)]
        return [
            chosen.pop(heading.strip().casefold(), name if name in others else None)
            for heading, name in zip(headings, found, strict=True)
        ]

    @cached_property
    def _own_keys(self) -> dict[str, str]:
        """The ratings that are no dimensions, by what their headings come down to."""
        return {_own_key(name): name for name in self.ratings if name not in DIMENSIONS}

    def advice(self, headings: Sequence[str], taken: Collection[str | None]) -> str:
        """Sentences on how to ask for the doubtful synonyms among these headings."""
        return "".join(
            f". If {quoted(heading)} rates {name}, rename it or add --option "
            + shlex.quote(f"columns={name}={heading}")
            for heading in headings
            if _key(heading) in DOUBTFUL
            and (name := meaning(heading)) in self.columns
            and name not in taken
        )


@dataclass(frozen=True)
class Column:
    """Where a column lies, from 0, and what it is called there."""

    index: int
    heading: str
    rating: str = ""
    rater: str = ""
    """If it holds one rater's ratings, of what and whose."""

    @cached_property
    def unit(self) -> float:
        """The seconds that a 1 in this column stands for, if it holds times."""
        return next((UNITS[word] for word in _words(self.heading) if word in UNITS), 1.0)


def meaning(heading: str) -> str | None:
    """The column that a heading such as "Speaker ID" or "Arousal (1-5)" may stand for."""
    return MEANINGS.get(_key(heading))


def find_columns(headings: Sequence[str], layout: Layout) -> dict[str, Column]:
    """The layout's columns in a header. It refuses a header that could be read in two ways.

    A rater's column goes under a name such as "valence by r1".
    """
    columns, meanings = _rater_columns(headings, layout), layout.meanings(headings)
    rated = {column.rating for column in columns.values()}
    for name in (name for name in layout.columns if name not in rated):
        found = [Column(i, heading) for i, heading in enumerate(headings) if meanings[i] == name]
        exact = [column for column in found if _words(column.heading) == [name]]
        if exact and name not in (*TIMES, *DIMENSIONS):
            found = exact
        if name == "text":  # Beside a transcript, "words" counts them.
            found = [column for column in found if _key(column.heading) != "words"] or found
        if len(found) > 1:
            advice = f", or name each one's rater, as in {name}_R1" * (name in layout.ratings)
            raise AffectError(f"{_both_mean(found[0], found[1], name)}{advice}")
        if found:
            columns[name] = found[0]
        elif name in layout.chosen or (name in layout.ratings and name not in DIMENSIONS):
            raise AffectError(f"no column is headed {quoted(layout.chosen.get(name, name))}")
    for heading in headings:
        edge = meaning("".join(_words(heading)[:1]))
        if edge in ("start", "end") and edge in layout.columns and edge not in columns:
            raise AffectError(f"'{heading}' is unclear. Call it {edge}, and give it in seconds")
    if ("start" in columns) != ("end" in columns):
        raise AffectError("start and end go together, and one of these columns is missing")
    return columns


def _rater_columns(headings: Sequence[str], layout: Layout) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    spellings: dict[str, str] = {}
    for index, found in layout.raters(headings).items():
        rater = spellings.setdefault(found.rater.casefold(), found.rater)
        column, name = Column(index, headings[index], found.rating, rater), found.rating
        if (first := columns.setdefault(f"{name} by {rater}", column)) is not column:
            raise AffectError(_both_mean(first, column, f"{name} by {quoted(rater)}"))
    return columns


def _both_mean(first: Column, second: Column, what: str) -> str:
    return f"'{first.heading}' and '{second.heading}' both mean {what}. Rename one"


def _doubtful(keys: set[str]) -> set[str]:
    return DOUBTFUL - (ABBREVIATIONS if len(ABBREVIATIONS & keys) > 1 else set())


def _own_key(heading: str) -> str:
    """Unlike ``_key`` it keeps numbers, as Q3 and Q4 are two ratings."""
    return "".join(_rater_words(heading) or [heading.strip()]).lower()


def _rater_words(heading: str) -> list[str]:
    """Its words and numbers as they are spelt, without a scale or a filler."""
    plain = _spaced(STATED_SCALE.sub(" ", unicodedata.normalize("NFKC", heading)))
    return [word for word in re.findall(r"[^\W\d_]+|\d+", plain) if word.lower() not in FILLERS]


def _spaced(heading: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)


def _key(heading: str) -> str:
    return "".join(word for word in _words(heading) if word not in FILLERS and word not in UNITS)


def _words(heading: str) -> list[str]:
    plain = CLOCK_FORMAT.sub("", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W\d_]+", _spaced(plain).lower())
