"""Prints rows for people, spreadsheets and programs."""

import io
import sys
from collections.abc import Iterable, Sequence

from affect_sensing.support.escaping import printable
from affect_sensing.support.rows import Cell, Row, plain, write_csv, write_jsonl

__all__ = ["FORMATS", "Row", "write_csv", "write_rows", "write_table"]

FORMATS = ("table", "csv", "jsonl")


def write_rows(output_format: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write each row as it comes, unless it is for a table."""
    if output_format == "jsonl":
        write_jsonl(sys.stdout, columns, rows)
    elif output_format == "csv":
        use_utf8()
        write_csv(sys.stdout, columns, rows)
    else:
        write_table(columns, [[_table_cell(row.get(column)) for column in columns] for row in rows])


def use_utf8() -> None:
    """For what programs read from stdout, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def write_table(
    columns: Sequence[str], rows: Sequence[Sequence[str]], *, wrap: bool = False
) -> None:
    """Print aligned columns. With ``wrap``, long cells are folded to fit a terminal."""
    # Importing rich takes as long as analysing a short clip.
    from rich import box
    from rich.console import Console
    from rich.table import Table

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


def _table_cell(cell: Cell) -> str:
    cell = plain(cell)
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)
