"""Prints rows for people, spreadsheets and programs."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
        for cells in _cleaned(columns, rows):
            print(json.dumps(dict(zip(columns, cells, strict=True))), flush=True)
    elif output_format == "csv":
        write_csv(sys.stdout, columns, rows)
    else:
        write_table(columns, [list(map(_table_cell, cells)) for cells in _cleaned(columns, rows)])


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a header and the rows, with unknown numbers empty."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(spreadsheet_cell, cells) for cells in _cleaned(columns, rows))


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


def spreadsheet_cell(cell: Cell) -> Cell:
    """The cell as it should stand in a CSV file."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, str):
        # A spreadsheet would run such text as a formula.
        return ("'" if cell.startswith(FORMULA_STARTS) else "") + printable(cell)
    return cell


def _cleaned(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[list[Cell]]:
    return ([_plain(row.get(column)) for column in columns] for row in rows)


def _plain(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, DECIMALS) if math.isfinite(cell) else None
    return cell


def _table_cell(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)
