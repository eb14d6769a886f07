"""Listeners' ratings, to be laid over a recording's estimates."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from affect_sensing.analysis.plots.options import PlotOptions
from affect_sensing.analysis.plots.outline import Numbers
from affect_sensing.corpora.readers.table import RatingsTable
from affect_sensing.errors import AffectError

# A trace is drawn as its means over parts of so many seconds, or longer ones if there are many.
TRACE_STEP = 0.1
MOST_STEPS = 500


def read_ratings(
    path: Path, scale: str | dict[str, str] | None, recordings: Sequence[Path], options: PlotOptions
) -> list[dict[str, Numbers]]:
    """For each recording, by dimension, rows of a start and an end in seconds and the mean rating.

    A rating of talk.wav also holds for a talk.mp4 beside it.
    """
    rows: dict[Path, dict[str, list[tuple[float, float, float]]]]
    rows = {_place(recording): defaultdict(list) for recording in recordings}
    for clip in RatingsTable(scale=scale).read(path):  # type: ignore[arg-type]
        if (own := rows.get(_place(clip.path))) is None:
            continue
        first, last = max(clip.start, options.start), min(clip.start + clip.duration(), options.end)
        if first >= last:
            continue
        steps = min(MOST_STEPS, math.ceil((last - first) / TRACE_STEP)) if clip.traces else 1
        for start, end in pairwise(np.linspace(first, last, steps + 1).tolist()):
            for name, label in clip.labels_between(start - clip.start, end - clip.start).items():
                own[name].append((start, end, label.mean))
    if not any(name in own for own in rows.values() for name in options.dimensions):
        raise AffectError(f"{path} rates nothing that is plotted")
    return [
        {name: np.array(sorted(rated)) for name, rated in rows[_place(recording)].items()}
        for recording in recordings
    ]


def _place(recording: Path) -> Path:
    whole = recording.resolve()
    return whole.parent / whole.stem
