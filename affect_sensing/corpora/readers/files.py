"""Finds a corpus's recordings and reads its tables."""

import csv
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.audio.files import AUDIO_SUFFIXES
from affect_sensing.corpora.tables.recordings import files_under
from affect_sensing.errors import AffectError, first_line
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable

LOSSLESS_SUFFIXES = (".wav", ".flac")


def audio_by_stem(folder: Path) -> dict[str, Path]:
    """Every recording in any subfolder. Of two copies, a lossless one is taken."""
    found = [path for path in files_under(folder) if path.suffix.lower() in AUDIO_SUFFIXES]
    found.sort(key=lambda path: path.suffix.lower() in LOSSLESS_SUFFIXES)
    return {path.stem: path for path in found}


def find_file(folder: Path, name: str) -> Path | None:
    return next((path for path in files_under(folder) if path.name.lower() == name.lower()), None)


def require_file(folder: Path, name: str) -> Path:
    path = find_file(folder, name)
    if path is None:
        raise AffectError(f"{folder}: {name} is missing")
    return path


@dataclass(frozen=True)
class Row:
    """A table's row, which knows where it came from."""

    place: str
    cells: dict[str, str]
    first: str

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column.lower(), "")

    def number(self, column: str, low: float, high: float) -> float:
        try:
            if low <= (value := float(self[column])) <= high:
                return value
        except ValueError:
            pass
        raise AffectError(
            f"{self.place}: {column} is '{self[column]}', not a number from {low:g} to {high:g}"
        )


def read_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Read one of a public corpus's own comma-separated tables."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = csv.reader(file, skipinitialspace=True)
            filled = (_strip(cells) for cells in lines if "".join(cells).strip())
            header = [name.lower() for name in next(filled, [])]
            if missing := [name for name in columns if name.lower() not in header]:
                raise AffectError(
                    f"{path}: the first row should name these columns, separated by commas: "
                    + ", ".join(missing)
                )
            for cells in filled:
                named = dict(zip(header, cells, strict=False))
                yield Row(f"{path}, line {lines.line_num}", named, cells[0])
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise AffectError(f"{path}: not a UTF-8 table: {first_line(error)}") from None


def read_numbers(path: Path, **layout: Any) -> NDArray[np.float64]:
    """Columns of numbers, the first of them seconds. ``layout`` is ``numpy.loadtxt``'s."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*no data", UserWarning)
            numbers: NDArray[np.float64] = np.loadtxt(path, ndmin=2, encoding="utf-8-sig", **layout)
    except ValueError as error:
        raise AffectError(printable(f"{path}: not a trace: {first_line(error)}")) from None
    if not np.isfinite(numbers[:, 0]).all():
        raise AffectError(f"{path}: a time is not a number")
    return numbers


def check_trace(path: Path, numbers: NDArray[np.float64], low: float, high: float) -> None:
    rows, columns = np.nonzero((numbers[:, 1:] < low) | (numbers[:, 1:] > high))
    if len(rows):
        time, value = numbers[rows[0], [0, columns[0] + 1]]
        raise AffectError(f"{path}: at {time:g} s, {value:g} is outside {low:g} to {high:g}")


def tell_left_out(folder: Path, counts: Mapping[str, int]) -> None:
    """Say what a reader passed over, so that a partial copy is not taken for the whole."""
    if reasons := [f"{reason} ({count:,})" for reason, count in counts.items() if count]:
        say(printable(f"{folder}: left out {'; '.join(reasons)}"))


def _strip(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells]
