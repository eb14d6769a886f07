"""What a table's headings mean."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS

SYNONYMS = {
    "file": "filename filepath path audio audiofile audiofilename audiopath wav wavfile wavpath "
    "soundfile recording clip",
    "speaker": "spk spkr subject participant actor talker person",
    "session": "conversation dialog dialogue",
    "rater": "annotator listener judge coder evaluator labeler labeller worker",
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
FILLERS = {"id", "name", "mean", "avg", "average", "rating", "score", "scale", "in", "to"}


@dataclass(frozen=True)
class Layout:
    """A kind of table."""

    columns: Sequence[str]
    """The columns that it may have."""
    needs: Sequence[Sequence[str]]
    """Its header is the first row that has a column from each of these groups."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """By column, the one heading to take for it. Other columns are found by their synonyms."""

    def meanings(self, headings: Sequence[str]) -> list[str | None]:
        """The column that each heading stands for, or None."""
        chosen = {heading.strip().casefold(): name for name, heading in self.chosen.items()}
        keys = [_key(heading) for heading in headings]
        doubtful = DOUBTFUL - (ABBREVIATIONS if len(ABBREVIATIONS & {*keys}) > 1 else set())
        others = {*self.columns} - {*self.chosen}
        found = [MEANINGS.get(key) if key not in doubtful else None for key in keys]
        return [
            chosen.pop(heading.strip().casefold(), name if name in others else None)
            for heading, name in zip(headings, found, strict=True)
        ]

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

    @cached_property
    def unit(self) -> float:
        """The seconds that a 1 in this column stands for, if it holds times."""
        return next((UNITS[word] for word in _words(self.heading) if word in UNITS), 1.0)


def meaning(heading: str) -> str | None:
    """The column that a heading such as "Speaker ID" or "Arousal (1-5)" may stand for."""
    return MEANINGS.get(_key(heading))


def find_columns(headings: Sequence[str], layout: Layout) -> dict[str, Column]:
    """The layout's columns in a header. It refuses a header that could be read in two ways."""
    columns, meanings = {}, layout.meanings(headings)
    for name in layout.columns:
        found = [Column(i, heading) for i, heading in enumerate(headings) if meanings[i] == name]
        exact = [column for column in found if _words(column.heading) == [name]]
        if exact and name not in (*TIMES, *DIMENSIONS):
            found = exact
        if len(found) > 1:
            advice = ", or give each rater a row" * (name in DIMENSIONS)
            raise AffectError(
                f"'{found[0].heading}' and '{found[1].heading}' both mean {name}. "
                f"Rename one{advice}"
            )
        if found:
            columns[name] = found[0]
        elif name in layout.chosen:
            raise AffectError(f"no column is headed {quoted(layout.chosen[name])}")
    for heading in headings:
        edge = meaning("".join(_words(heading)[:1]))
        if edge in ("start", "end") and edge in layout.columns and edge not in columns:
            raise AffectError(f"'{heading}' is unclear. Call it {edge}, and give it in seconds")
    if ("start" in columns) != ("end" in columns):
        raise AffectError("start and end go together, and one of these columns is missing")
    return columns


def _key(heading: str) -> str:
    return "".join(word for word in _words(heading) if word not in FILLERS and word not in UNITS)


def _words(heading: str) -> list[str]:
    plain = CLOCK_FORMAT.sub("", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", plain).lower())
