"""Prints rows for people, spreadsheets and programs."""

import csv
import io
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from affect_sensing.support.escaping import printable

FORMATS = ("table", "csv", "jsonl")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
DECIMALS = 4

Cell = str | int | float | bool | None
Row = Mapping[str, Cell]


def write_rows(output_format: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write each row as it comes, unless it is for a table."""
    if output_format == "jsonl":
        for row in rows:
            print(json.dumps({column: _plain(row.get(column)) for column in columns}), flush=True)
    elif output_format == "csv":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_csv(sys.stdout, columns, rows)
    else:
        write_table(columns, [[_table_cell(row.get(column)) for column in columns] for row in rows])


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a header and the rows, with unknown numbers empty."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)


def write_table(
    columns: Sequence[str], rows: Sequence[Sequence[str]], *, wrap: bool = False
) -> None:
    """Print aligned columns. With ``wrap``, long cells are folded to fit a terminal."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not (wrap and console.is_terminal):
        console.width = 10_000  # A number that is cut short would mislead.
    table = Table(
        *map(printable, columns),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*map(printable, row))
    console.print(table)


def _plain(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, DECIMALS) if math.isfinite(cell) else None
    if isinstance(cell, str):
        # An ASCII locale leaves a file name's other letters as stray bytes.
        return cell.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return cell


def _csv_cell(cell: Cell) -> Cell:
    cell = _plain(cell)
    if isinstance(cell, str):
        # A spreadsheet would run such text as a formula.
        return ("'" if cell.startswith(FORMULA_STARTS) else "") + printable(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell


def _table_cell(cell: Cell) -> str:
    cell = _plain(cell)
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)
