"""Readings as words and as lines that fit 80 columns."""

import math

from affect_sensing.stream import DIMENSIONS, Dimension, Reading, Summary

CELL_WIDTH = 13
LEGEND = "Value from -1 to 1, then confidence. * is derived: no listener rated it."
NO_ID = "no id"
# Of the labels and the moods. Dark text is legible on them, and they are on RViz's dark grey.
COLOURS = {
    "neutral": "#a9bfd1",
    "happy": "#f0d454",
    "angry": "#f08a6c",
    "sad": "#6fa8ec",
    "surprised": "#cf9fe0",
    "unsure": "#e0e0e0",
    "upset": "#e0482c",
    "cheerful": "#2fa66a",
}
# What -1 and 1 mean on each dimension.
POLES = {
    "activation": ("calm", "aroused"),
    "expectation": ("surprised", "expecting"),
    "intensity": ("no emotion", "strong"),
    "power": ("weak", "dominant"),
    "valence": ("unpleasant", "pleasant"),
}


def heading(reading: Reading) -> str:
    """The column names above ``line``, with a star on each dimension that is derived."""
    names = (name + "*" * reading[name].derived for name in DIMENSIONS)
    return "turn    seconds" + "".join(name.rjust(CELL_WIDTH) for name in names)


def line(turn: str, start: float, end: float, reading: Reading) -> str:
    """A row with the turn's name, its times in seconds, and each value and confidence."""
    cells = "".join(_cell(reading[name]).rjust(CELL_WIDTH) for name in DIMENSIONS)
    return f"{turn:<3} {f'{start:.1f}-{end:.1f}':>11}{cells}"


def labelled_line(turn: str, start: float, end: float, reading: Reading) -> str:
    """A line that needs no heading, for logs and pipes."""
    cells = (f"{name}{'*' * d.derived} {_cell(d)}" for name, d in reading.items())
    return f"turn {turn}  {start:.1f}-{end:.1f} s  {'  '.join(cells)}"


def words_line(words: Dimension, overall: Dimension) -> str:
    """The valence of a turn's words, and that of its voice and words together."""
    return f"Valence of the words {_cell(words)}, overall* {_cell(overall)}"


def _cell(dimension: Dimension) -> str:
    if math.isnan(dimension.value):
        return "-"
    return f"{dimension.value:+.2f} {dimension.confidence:3.0%}"


def label_text(summary: Summary) -> str:
    """Such as ``angry 82%``. ``unsure`` has no confidence."""
    confidence = summary.label_confidence
    return f"{summary.label} {confidence:.0%}" if confidence else summary.label
