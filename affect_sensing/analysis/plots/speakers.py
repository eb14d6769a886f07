"""The plot's panel with a row for each speaker: their turns by label, and their moods."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from affect_sensing.analysis.plots.outline import Outline, Span
from affect_sensing.support.display import COLOURS, NO_ID
from affect_sensing.support.escaping import shortened

MOST_ROWS = 8
LONGEST_NAME = 14
LETTERS_ACROSS = 120
"""About as many letters of a label fit across the panel."""
# The top and the height of each kind of bar, in a row of height 1.
TURN_BAR, MOOD_BAR = (0.08, 0.56), (0.68, 0.24)
HATCHES = {"upset": "//////", "cheerful": "......"}


def speaker_rows(outline: Outline) -> list[list[str]]:
    """The speakers of each row, as they first spoke. Those who spoke least may share the last."""
    seconds: dict[str, float] = defaultdict(float)
    for span in outline.labels.values():
        seconds[span.speaker] += span.end - span.start
    if len(seconds) <= MOST_ROWS:
        return [[speaker] for speaker in seconds]
    most = dict(Counter(seconds).most_common(MOST_ROWS - 1))
    rest = [speaker for speaker in seconds if speaker not in most]
    return [*([speaker] for speaker in seconds if speaker in most), rest]


def draw_speakers(axes: Axes, outline: Outline, rows: Sequence[list[str]], unit: int) -> None:
    axes.set(ylim=(max(1, len(rows)), 0), yticks=())
    for row, speakers in enumerate(rows):
        name = f"{len(speakers):,} others" if speakers[1:] else speakers[0] or NO_ID
        axes.text(
            -0.012,
            row + 0.5,
            shortened(name, LONGEST_NAME),
            size=8,
            ha="right",
            va="center",
            style="normal" if name == speakers[0] else "italic",
            transform=axes.get_yaxis_transform(),
            parse_math=False,
        )
    row_of = {speaker: row for row, speakers in enumerate(rows) for speaker in speakers}
    for spans, (top, height) in ((outline.labels.values(), TURN_BAR), (outline.moods, MOOD_BAR)):
        bars = defaultdict(list)
        for span in spans:
            # A mood whose turns all went to somebody else has no row.
            if span.speaker in row_of:
                bar = span.start / unit, (span.end - span.start) / unit
                bars[row_of[span.speaker], span.name].append(bar)
        for (row, name), own in bars.items():
            axes.broken_barh(own, (row + top, height), snap=False, **_look(name))
    for span in outline.labels.values():
        if _has_room(span, outline.duration):
            place = (span.start + span.end) / 2 / unit, row_of[span.speaker] + 0.38
            axes.text(*place, span.name, size=7, ha="center", va="center")


def speaker_keys(outline: Outline) -> list[Patch]:
    """A legend's keys for the labels and moods that occur."""
    labels = sorted({span.name for span in outline.labels.values()})
    moods = sorted({span.name for span in outline.moods})
    return [
        *(Patch(label=label, **_look(label)) for label in labels),
        *(Patch(label=f"mood: {mood}", **_look(mood)) for mood in moods),
    ]


def _look(name: str) -> dict[str, Any]:
    """The edge keeps a bar visible that is narrower than a pixel."""
    colour, hatch = COLOURS.get(name, COLOURS["unsure"]), HATCHES.get(name)
    fill = "white" if hatch else colour
    return {"facecolor": fill, "edgecolor": colour, "hatch": hatch, "linewidth": 0.5}


def _has_room(span: Span, duration: float) -> bool:
    return (span.end - span.start) * LETTERS_ACROSS >= len(span.name) * duration
