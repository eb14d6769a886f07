"""What the readers of published corpora share: finding files, and reading tables and traces."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.scales import Scale, normalise
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.recordings import AudioIndex, only_one
from affect_sensing.corpora.tables.table import Table
from affect_sensing.corpora.traces import Delay, Trace
from affect_sensing.errors import AffectError, first_line, some_of
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable
from affect_sensing.support.files import files_under

MAX_NAMED_FILES = 100


class CorpusFolder:
    """A corpus's files, in any subfolder. ``left_out`` counts what was passed over, by reason."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, list(files_under(path))
        self.left_out: Counter[str] = Counter()

    @cached_property
    def audio(self) -> AudioIndex:
        return AudioIndex.among(self.files)

    def called(self, *names: str) -> list[Path]:
        """The files that have one of these names, in any letter case."""
        wanted = {name.lower() for name in names}
        return [file for file in self.files if file.name.lower() in wanted]

    def require(self, *names: str) -> Path:
        """The one such file. It is an error if there is none, or if there are two that differ."""
        if file := only_one(names[0], self.called(*names), copies=True):
            return file
        raise AffectError(f"{self.path}: {names[0]} is missing")

    def table(self, *names: str, headings: Sequence[str]) -> Table:
        """That file as a table, which must have exactly these headings among its columns."""
        layout = Layout(headings, [[name] for name in headings], {name: name for name in headings})
        return Table(self.require(*names), layout)

    def tell_left_out(self) -> None:
        """Say what was passed over, so that a partial copy is not taken for the whole."""
        if reasons := [f"{reason} ({count:,})" for reason, count in self.left_out.items() if count]:
            say(f"{self.path}: left out {'; '.join(reasons)}")

    def tell_unread(self, files: Iterable[Path], reason: str) -> None:
        """Name files that may hold ratings, and were not read."""
        if names := [str(file.relative_to(self.path)) for file in files]:
            say(f"{self.path}: not read, as {reason}: {some_of(sorted(names), MAX_NAMED_FILES)}")


class TraceReader:
    """The base of the readers whose corpus keeps its traces in files of their own."""

    def __init__(self, *, normalise: bool = False, delay: Delay = 0.0) -> None:
        self._normalise, self._delay = normalise, delay

    def _parse(self, file: Path, lines: Sequence[str], scale: Scale, **layout: Any) -> list[Trace]:
        """A trace for each column after the seconds. ``layout`` is for ``numpy.loadtxt``."""
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*no data", UserWarning)
                numbers = np.loadtxt(lines, ndmin=2, **layout)
        except ValueError as error:
            raise AffectError(printable(f"{file}: not a trace: {first_line(error)}")) from None
        times, ratings = numbers[:, 0], numbers[:, 1:]
        if not np.isfinite(times).all():
            raise AffectError(f"{file}: a time is not a number")
        if len(outside := np.argwhere((ratings < scale.lowest) | (ratings > scale.highest))):
            time, rating = times[outside[0, 0]], ratings[tuple(outside[0])]
            raise AffectError(f"{file}: at {time:g} s, {rating:g} is outside {scale}")
        columns = (scale.apply(column) for column in ratings.T if len(column))
        return [Trace.from_samples(times, column, self._delay) for column in columns]

    def _normalised(self, clips: list[Clip]) -> list[Clip]:
        if not self._normalise:
            return clips
        traces = normalise([clip.traces for clip in clips])
        return [replace(clip, traces=each) for clip, each in zip(clips, traces, strict=True)]


def audio_by_stem(folder: Path, pattern: str | re.Pattern[str] = ".*") -> dict[str, Path]:
    """The recordings in any subfolder whose stem fits ``pattern``, each in its best format.

    Two different recordings with one such stem are refused.
    """
    index = AudioIndex.among(files_under(folder))
    stems = (path.stem for path in index.paths if re.fullmatch(pattern, path.stem))
    return {stem: path for stem in dict.fromkeys(stems) if (path := index.find_best(stem))}
