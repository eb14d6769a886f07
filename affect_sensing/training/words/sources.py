"""Reads rated text, and gives each line a valence from -1 to 1."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from affect_sensing.conversation.words.model import spoken_words
from affect_sensing.conversation.words.model_network import plain
from affect_sensing.corpora.scales import UNIT_SCALE, parse_scales
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.table import Table
from affect_sensing.errors import AffectError
from affect_sensing.training.words.recipe import TextSource

# These are model-chosen: what readers would give a typical line with that emotion.
# In the order of GoEmotions' numbers.
GOEMOTIONS = {
    "admiration": 0.5, "amusement": 0.38, "anger": -0.58, "annoyance": -0.42, "approval": 0.25,
    "caring": 0.25, "confusion": -0.08, "curiosity": 0.0, "desire": 0.2, "disappointment": -0.42,
    "disapproval": -0.32, "disgust": -0.55, "embarrassment": -0.38, "excitement": 0.52,
    "fear": -0.48, "gratitude": 0.48, "grief": -0.62, "joy": 0.58, "love": 0.6,
    "nervousness": -0.38, "optimism": 0.3, "pride": 0.48, "realization": 0.0, "relief": 0.38,
    "remorse": -0.3, "sadness": -0.52, "surprise": 0.03, "neutral": 0.0,
}  # fmt: skip
# From 1. XED's raters had to choose an emotion, so its lines are milder than GoEmotions'.
XED = {
    "anger": -0.38, "anticipation": 0.05, "disgust": -0.42, "fear": -0.32, "joy": 0.45,
    "sadness": -0.42, "surprise": 0.0, "trust": 0.2, "neutral": 0.0,
}  # fmt: skip
# For each emotion at its strongest, and the share of that at each strength.
BRIGHTER = {"joy": 0.75, "anger": -0.7, "fear": -0.6, "sadness": -0.75}
STRENGTHS = (0.0, 0.4, 0.75, 1.0)

# The corpora hide names, which speech does not.
HIDDEN_NAME = re.compile(r"\[(?:NAME|PERSON)\]")
NAMES = ("Anna", "Ben", "Carlos", "Emma", "John", "Kim", "Lisa", "Omar", "Paul", "Rose", "Sam")
RATED = Layout(("text", "valence"), [["text"], ["valence"]])
UNRATED = Layout(("text",), [["text"]])


class Line(NamedTuple):
    """A text as ``plain`` writes it, and its valence."""

    text: str
    valence: float


def read_lines(path: Path, source: TextSource) -> list[Line]:
    """Each different text that has words, with the mean of its ratings."""
    if source.reader == "table":
        rated = _table(path, source)
    elif source.reader == "brighter":
        rated = _brighter(path)
    else:
        rated = _numbered(path, source.reader)
    ratings = defaultdict(list)
    for text, valence in rated:
        name = NAMES[zlib.crc32(text.encode()) % len(NAMES)]
        if words := plain(spoken_words(HIDDEN_NAME.sub(name, text))):
            ratings[words].append(valence)
    return [Line(text, fmean(valences)) for text, valences in ratings.items()]


def read_texts(path: Path) -> list[str]:
    """The texts of a table that have words, as ``plain`` writes them."""
    table = Table(path, UNRATED)
    texts = [words for row in table.rows() if (words := plain(spoken_words(row["text"])))]
    if not texts:
        table.faults.add(0, "no row has words")
    table.faults.raise_any()
    return texts


def read_emotions(path: Path, reader: str) -> Iterator[tuple[str, list[str]]]:
    """Each text of a file of GoEmotions or XED, with the names of its emotions."""
    names = dict(enumerate(GOEMOTIONS) if reader == "goemotions" else enumerate(XED, start=1))
    try:
        rows = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "not text in UTF-8"
        raise AffectError(f"{path}: {cause}") from None
    for number, row in enumerate(rows, start=1):
        if not row.strip():
            continue
        try:
            text, emotions = row.split("\t")[:2]
            if reader == "xed" and text == "9":  # Its neutral lines have the number first.
                text, emotions = emotions, text
            yield text, [names[int(each)] for each in emotions.split(",")]
        except (ValueError, KeyError):
            raise AffectError(
                f"{path}, line {number}: not a text, a tab and the numbers of {reader}'s emotions"
            ) from None


def _numbered(path: Path, reader: str) -> Iterator[tuple[str, float]]:
    valences = GOEMOTIONS if reader == "goemotions" else XED
    for text, emotions in read_emotions(path, reader):
        yield text, fmean(valences[emotion] for emotion in emotions)


def _brighter(path: Path) -> Iterator[tuple[str, float]]:
    def strongest(valences: Sequence[float]) -> float:
        return max(0, *valences) + min(0, *valences)

    columns = ("text", *BRIGHTER)
    table = Table(path, Layout(columns, [[name] for name in columns], {n: n for n in columns}))
    for row in table.rows():
        levels = {name: round(table.number_within(row, name, 0, 3)) for name in BRIGHTER}
        yield row["text"], strongest([BRIGHTER[k] * STRENGTHS[v] for k, v in levels.items()])
    table.faults.raise_any()


def _table(path: Path, source: TextSource) -> Iterator[tuple[str, float]]:
    table = Table(path, RATED)
    scale = parse_scales(source.scale).get("valence", UNIT_SCALE)
    advice = "Give its scale in the recipe, as in scale: 1..5"
    rated = [
        (row, rating)
        for row in table.rows()
        if (rating := table.number(row, "valence")) is not None
    ]
    table.faults.raise_any()
    if scale.contradicts(heading := table.columns["valence"].heading):
        table.faults.add(0, f"{quoted(heading)} is at odds with the scale of {scale}. {advice}")
    elif source.scale is None and rated and min(rating for _, rating in rated) >= 0:
        table.faults.add(0, f"no rating is negative. {advice}")
    else:
        for row in (row for row, rating in rated if rating not in scale):
            table.complain(row, "valence", f"outside the scale of {scale}. {advice}")
    table.faults.raise_any()
    for guess in table.faults.guesses:
        table.faults.note(guess)
    return ((row["text"], scale.apply(rating)) for row, rating in rated)
