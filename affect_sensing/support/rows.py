"""Writes rows as CSV or JSON Lines."""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from affect_sensing.support.escaping import printable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")
DECIMALS = 4

Cell = str | int | float | bool | None
Row = Mapping[str, Cell]


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a header and the rows, with unknown numbers empty."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)


def write_jsonl(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write each row as soon as it comes, with unknown numbers as null."""
    for row in rows:
        line = json.dumps({column: plain(row.get(column)) for column in columns})
        print(line, file=file, flush=True)


def plain(cell: Cell) -> Cell:
    """The cell as it is written: a number is rounded, and None if it is not known."""
    if isinstance(cell, float):
        return round(cell, DECIMALS) if math.isfinite(cell) else None
    if isinstance(cell, str):
        # An ASCII locale leaves a file name's other letters as stray bytes.
        return cell.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return cell


def _csv_cell(cell: Cell) -> Cell:
    cell = plain(cell)
    if isinstance(cell, str):
        # A spreadsheet would run such text as a formula.
        is_formula = cell.startswith(FORMULA_STARTS) and not NEGATIVE_NUMBER.fullmatch(cell)
        return "'" * is_formula + printable(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell
