"""What a table's headings mean."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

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
    "activation": "arousal activity act aro",
    "expectation": "anticipation expectancy",
    "intensity": "emotionalintensity",
    "power": "dominance potency control dom",
    "valence": "valance pleasure pleasantness val",
}
MEANINGS = {word: name for name, words in SYNONYMS.items() for word in (name, *words.split())}
TIMES = ("start", "end", "time")
UNITS = dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0)
UNITS |= dict.fromkeys(["ms", "msec", "milliseconds"], 0.001)
FILLERS = {"id", "name", "mean", "avg", "average", "rating", "score", "scale", "in", "to"}


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    unit: float
    """Seconds, if it holds times."""


def meaning(heading: str) -> str | None:
    """The column that a heading such as "Speaker ID" or "Arousal (1-5)" stands for."""
    return MEANINGS.get("".join(w for w in _words(heading) if w not in FILLERS and w not in UNITS))


def find_columns(headings: Sequence[str], wanted: Collection[str]) -> dict[str, Column]:
    columns = {}
    for name in wanted:
        found = [(i, heading) for i, heading in enumerate(headings) if meaning(heading) == name]
        exact = [(i, heading) for i, heading in found if _words(heading) == [name]]
        if exact and name not in (*TIMES, *DIMENSIONS):
            found = exact
        if len(found) > 1:
            advice = ", or give each rater a row" * (name in DIMENSIONS)
            raise AffectError(
                f"'{found[0][1]}' and '{found[1][1]}' both mean {name}. Rename one{advice}"
            )
        for index, heading in found:
            unit = next((UNITS[word] for word in _words(heading) if word in UNITS), 1.0)
            columns[name] = Column(index, heading, unit)
    for heading in headings:
        edge = meaning("".join(_words(heading)[:1]))
        if edge in ("start", "end") and edge not in columns:
            raise AffectError(f"'{heading}' is unclear. Call it {edge}, and give it in seconds")
    if ("start" in columns) != ("end" in columns):
        raise AffectError("start and end go together, and one of these columns is missing")
    return columns


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return re.findall(r"[^\W\d_]+", spaced.lower())
