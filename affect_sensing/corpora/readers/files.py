"""What the readers of published corpora share: finding files, and reading tables and traces."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.faults import some_of
from affect_sensing.corpora.tables.recordings import AudioIndex, files_under, only_one
from affect_sensing.corpora.tables.sheets import decode
from affect_sensing.corpora.tables.table import Table
from affect_sensing.errors import AffectError, first_line
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable

MAX_NAMED_FILES = 100


def audio_by_stem(folder: Path, pattern: str | re.Pattern[str] = ".*") -> dict[str, Path]:
    """The recordings in any subfolder whose stem fits ``pattern``, each in its best format.

    Two different recordings with one such stem are refused.
    """
    index = AudioIndex.under(folder)
    stems = (path.stem for path in index.paths if re.fullmatch(pattern, path.stem))
    return {stem: path for stem in dict.fromkeys(stems) if (path := index.find_best(stem))}


def files_called(folder: Path, *names: str) -> list[Path]:
    """The files in any subfolder that have one of these names, in any letter case."""
    wanted = {name.lower() for name in names}
    return [path for path in files_under(folder) if path.name.lower() in wanted]


def require_file(folder: Path, *names: str) -> Path:
    """The one such file. It is an error if there is none, or if there are two that differ."""
    path = only_one(names[0], files_called(folder, *names), copies=True)
    if path is None:
        raise AffectError(f"{folder}: {names[0]} is missing")
    return path


def published_table(path: Path, headings: Sequence[str]) -> Table:
    """A corpus's own table, which must have exactly these headings among its columns."""
    return Table(path, Layout(headings, [[name] for name in headings], {h: h for h in headings}))


def read_lines(path: Path) -> list[str]:
    """A text file's lines, in whichever encoding it has."""
    return decode(path)[0].splitlines()


def parse_trace(
    path: Path, lines: Sequence[str], low: float, high: float, **layout: Any
) -> NDArray[np.float64]:
    """A trace file's lines as (moments, columns): seconds, then ratings from ``low`` to ``high``.

    ``layout`` is passed to ``numpy.loadtxt``.
    """
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*no data", UserWarning)
            numbers: NDArray[np.float64] = np.loadtxt(lines, ndmin=2, **layout)
    except ValueError as error:
        raise AffectError(printable(f"{path}: not a trace: {first_line(error)}")) from None
    if not np.isfinite(numbers[:, 0]).all():
        raise AffectError(f"{path}: a time is not a number")
    rows, columns = np.nonzero((numbers[:, 1:] < low) | (numbers[:, 1:] > high))
    if len(rows):
        time, value = numbers[rows[0], [0, columns[0] + 1]]
        raise AffectError(f"{path}: at {time:g} s, {value:g} is outside {low:g} to {high:g}")
    return numbers


def tell_left_out(folder: Path, counts: Mapping[str, int]) -> None:
    """Say what a reader passed over, so that a partial copy is not taken for the whole."""
    if reasons := [f"{reason} ({count:,})" for reason, count in counts.items() if count]:
        say(f"{folder}: left out {'; '.join(reasons)}")


def tell_unread(folder: Path, files: Iterable[Path], reason: str) -> None:
    """Name the files in ``folder`` that may hold ratings, and were not read."""
    if names := [str(file.relative_to(folder)) for file in files]:
        say(f"{folder}: not read, as {reason}: {some_of(names, MAX_NAMED_FILES)}")
