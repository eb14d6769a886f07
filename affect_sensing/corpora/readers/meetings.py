"""Unrated recordings of ordinary talk, which teach a model where the middle is."""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import ORDINARY_TALK
from affect_sensing.corpora.readers.files import CorpusFolder
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.recordings import Recordings
from affect_sensing.corpora.tables.table import Table

MARKS = "speech.csv"
LAYOUT = Layout(("file", "speaker", "start", "end"), [["file"], ["speaker"], ["start"], ["end"]])
MIN_SECONDS = 0.8
MAX_SECONDS = 6.0
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class SpeechSpan:
    """Someone speaks, from ``start`` to ``end`` in seconds."""

    path: Path
    speaker: str
    start: float
    end: float


def read_marks(folder: Path) -> list[SpeechSpan]:
    """Who speaks when in the folder's recordings, from its speech.csv."""
    table = Table(CorpusFolder(folder).require(MARKS), LAYOUT)
    recordings, spans = Recordings(table, folder), []
    for row in table.rows():
        recording = recordings.of(row)
        start, end = table.seconds(row, "start"), table.seconds(row, "end")
        if start is None or end is None:
            table.faults.add(row.line, "a time is missing")
        elif end < start or end > DAY_SECONDS:
            table.complain(row, "end", f"not from the start at {start:g} s to {DAY_SECONDS} s")
        elif recording:
            spans.append(SpeechSpan(recording.path, row["speaker"], start, end))
    table.faults.raise_any()
    table.show_columns()
    return spans


class Meetings:
    """Ordinary talk, with who speaks when in speech.csv. It is assumed to be near the middle."""

    def __init__(self, *, credit: str = "") -> None:
        self.credit = credit

    def recognises(self, path: Path) -> bool:
        return bool(CorpusFolder(path).called(MARKS))

    def read(self, path: Path) -> list[Clip]:
        clips = []
        for mark in read_marks(path):
            if (seconds := mark.end - mark.start) >= MIN_SECONDS:
                cuts = np.linspace(mark.start, mark.end, math.ceil(seconds / MAX_SECONDS) + 1)
                whole = Clip(mark.path, mark.speaker, ORDINARY_TALK)
                clips += [whole.part(start, end) for start, end in pairwise(cuts.tolist())]
        return clips
