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
    heights: str
    """From the bottom of a character to its top."""
    under: str
    """What fills a character that lies under a value."""


UNICODE = Glyphs("─", "┼", "░", "█", "±", "▁▂▃▄▅▆▇█", "█")
ASCII = Glyphs("-", "+", "=", "#", " ", "_.-'", " ")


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
    """A column for each value from -1 to 1, and an empty one for NaN. The top row comes first."""
    count = len(glyphs.heights)

    def cell(value: float, row: int) -> str:
        if not math.isfinite(value):
            return " "
        own_row, height = divmod(_step(value, rows * count), count)
        return glyphs.heights[height] if row == own_row else glyphs.under if row < own_row else " "

    return ["".join(cell(value, row) for value in values) for row in reversed(range(rows))]


def level_bar(level_db: float, width: int, glyphs: Glyphs) -> Text:
    filled = round(width * min(1, max(0, 1 - level_db / FLOOR_DB)))
    return Text.assemble((glyphs.solid * filled, "green"), (glyphs.track * (width - filled), "dim"))


def _step(value: float, steps: int) -> int:
    """Which of so many equal steps from -1 to 1 holds the value."""
    return min(steps - 1, max(0, math.floor((value + 1) / 2 * steps)))
