"""The plot's panel with a row for each speaker: their turns by label, and their moods."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from affect_sensing.analysis.plots.figures import INK
from affect_sensing.analysis.plots.outline import Outline
from affect_sensing.support.display import COLOURS, NO_ID
from affect_sensing.support.escaping import shortened

MOST_ROWS = 8
LONGEST_NAME = 14
LETTERS_AN_INCH = 12
"""About as many letters of a label fit on a bar, for each inch of the figure's width."""
# The top and the height of each kind of bar, in a row of height 1.
TURN_BAR, MOOD_BAR = (0.08, 0.56), (0.68, 0.24)
HATCHES = {"upset": "//////", "cheerful": "......"}


def speaker_rows(outline: Outline) -> list[list[str]]:
    """The speakers of each row, as they first spoke. Those who spoke least may share the last."""
    seconds = dict.fromkeys((span.speaker for span in outline.labels.values()), 0.0)
    for span in outline.within(outline.labels.values()):
        seconds[span.speaker] += span.end - span.start
    seconds = {speaker: shown for speaker, shown in seconds.items() if shown}
    if len(seconds) <= MOST_ROWS:
        return [[speaker] for speaker in seconds]
    most = dict(Counter(seconds).most_common(MOST_ROWS - 1))
    rest = [speaker for speaker in seconds if speaker not in most]
    return [*([speaker] for speaker in seconds if speaker in most), rest]


def draw_speakers(
    axes: Axes, outline: Outline, rows: Sequence[list[str]], unit: int, inches: float
) -> None:
    """``unit`` is the axis's unit in seconds, and ``inches`` is the figure's width."""
    names = [f"{len(row):,} others" if row[1:] else row[0] or NO_ID for row in rows]
    shown = [shortened(name, LONGEST_NAME) for name in names]
    axes.set_yticks(
        [row + 0.5 for row in range(len(rows))], shown, color=INK, size="small", parse_math=False
    )
    axes.set_ylim(max(1, len(rows)), 0)
    axes.tick_params("y", length=0)
    for label, name, speakers in zip(axes.get_yticklabels(), names, rows, strict=True):
        label.set_fontstyle("normal" if name == speakers[0] else "italic")
    turns, moods = outline.within(outline.labels.values()), outline.within(outline.moods)
    row_of = {speaker: row for row, speakers in enumerate(rows) for speaker in speakers}
    for spans, (top, height) in ((turns, TURN_BAR), (moods, MOOD_BAR)):
        bars = defaultdict(list)
        for span in spans:
            # A mood whose turns all went to somebody else has no row.
            if span.speaker in row_of:
                bar = span.start / unit, (span.end - span.start) / unit
                bars[row_of[span.speaker], span.name].append(bar)
        for (row, name), own in bars.items():
            axes.broken_barh(own, (row + top, height), snap=False, **_look(name))
    first, last = outline.shown
    for span in turns:
        if (span.end - span.start) / (last - first) * inches * LETTERS_AN_INCH >= len(span.name):
            place = (span.start + span.end) / 2 / unit, row_of[span.speaker] + 0.38
            axes.text(*place, span.name, size="small", ha="center", va="center")


def speaker_keys(outline: Outline) -> list[Patch]:
    """A legend's keys for the labels and moods that occur."""
    labels = sorted({span.name for span in outline.within(outline.labels.values())})
    moods = sorted({span.name for span in outline.within(outline.moods)})
    return [
        *(Patch(label=label, **_look(label)) for label in labels),
        *(Patch(label=f"mood: {mood}", **_look(mood)) for mood in moods),
    ]


def _look(name: str) -> dict[str, Any]:
    """The edge keeps a bar visible that is narrower than a pixel."""
    colour, hatch = COLOURS.get(name, COLOURS["unsure"]), HATCHES.get(name)
    fill = "white" if hatch else colour
    return {"facecolor": fill, "edgecolor": colour, "hatch": hatch, "linewidth": 0.5}
