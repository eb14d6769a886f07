"""Unrated recordings of ordinary talk, which teach a model where the middle is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import ORDINARY_TALK
from affect_sensing.corpora.readers.files import audio_by_stem, find_file, read_rows, require_file
from affect_sensing.errors import AffectError

MARKS = "speech.csv"
MIN_SECONDS = 0.8
MAX_SECONDS = 6.0
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Mark:
    """Someone speaks, from ``start`` to ``end`` in seconds."""

    path: Path
    speaker: str
    start: float
    end: float


def read_marks(folder: Path) -> Iterator[Mark]:
    audio = audio_by_stem(folder)
    for row in read_rows(require_file(folder, MARKS), ["file", "speaker", "start", "end"]):
        path = audio.get(Path(row["file"]).stem)
        if path is None:
            raise AffectError(f"{row.place}: there is no recording '{row['file']}'")
        start = row.number("start", 0, DAY_SECONDS)
        yield Mark(path, row["speaker"], start, row.number("end", start, DAY_SECONDS))


class Meetings:
    """Ordinary talk, with who speaks when in speech.csv. It is assumed to be near the middle."""

    def __init__(self, *, credit: str = "") -> None:
        self.credit = credit

    def recognises(self, path: Path) -> bool:
        return find_file(path, MARKS) is not None

    def read(self, path: Path) -> list[Clip]:
        return [
            Clip(mark.path, mark.speaker, ORDINARY_TALK, start=start, end=end)
            for mark in read_marks(path)
            if mark.end - mark.start >= MIN_SECONDS
            for start, end in pairwise(_cuts(mark))
        ]


def _cuts(mark: Mark) -> list[float]:
    pieces = math.ceil((mark.end - mark.start) / MAX_SECONDS)
    cuts: list[float] = np.linspace(mark.start, mark.end, pieces + 1).tolist()
    return cuts
