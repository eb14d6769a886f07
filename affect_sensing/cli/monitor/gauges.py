"""Numbers as rows of characters. Shape alone carries the meaning, as colour may be absent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from affect_sensing.stream import Dimension

FLOOR_DB = -80.0


@dataclass(frozen=True)
class Glyphs:
    track: str
    zero: str
    band: str
    solid: str
    plus_minus: str
    above: str
    """A history's upper row, from the zero line at its foot up to 1."""
    below: str
    """Its lower row, from 0 down to -1."""
    one_row: str
    """A history of one row, from -1 to 1, with the zero line in the middle."""


# Braille, as block characters cannot hang from a line in small steps.
UNICODE = Glyphs("─", "┼", "░", "█", "±", "_⡀⣀⣄⣤⣦⣶⣷⣿", " ⠁⠉⠋⠛⠟⠿⡿⣿", "⣤⠤─⠒⠛")
ASCII = Glyphs("-", "+", "=", "#", " ", "_.:|", " ':|", "v.-'^")


def gauge(dimension: Dimension, width: int, glyphs: Glyphs, style: str) -> Text:
    """A mark at the value on a track from -1 to 1, in a band of one spread to each side."""
    cells = [(glyphs.track, "dim")] * width
    cells[width // 2] = (glyphs.zero, "dim")
    value, spread = dimension.value, dimension.spread
    if math.isfinite(value):
        if math.isfinite(spread):
            for place in range(_step(value - spread, width), _step(value + spread, width) + 1):
                cells[place] = (glyphs.band, style)
        cells[_step(value, width)] = (glyphs.solid, style)
    return Text.assemble(*cells)


def trace(values: Sequence[float], rows: int, glyphs: Glyphs) -> list[str]:
    """One or two rows of bars from a zero line, with a gap for NaN. The top row comes first."""

    def row(scale: str, low: int, high: int) -> str:
        def cell(value: float) -> str:
            share = min(1.0, max(0.0, (value - low) / (high - low)))
            return scale[round(share * (len(scale) - 1))]

        return "".join(cell(value) if math.isfinite(value) else " " for value in values)

    if rows == 1:
        return [row(glyphs.one_row, -1, 1)]
    return [row(glyphs.above, 0, 1), row(glyphs.below, 0, -1)]


def level_bar(level_db: float, width: int, glyphs: Glyphs) -> Text:
    filled = round(width * min(1, max(0, 1 - level_db / FLOOR_DB)))
    return Text.assemble((glyphs.solid * filled, "green"), (glyphs.track * (width - filled), "dim"))


def _step(value: float, steps: int) -> int:
    """Which of so many equal steps from -1 to 1 holds the value."""
    return min(steps - 1, max(0, math.floor((value + 1) / 2 * steps)))
