"""A CSV, TSV or XLSX file as numbered rows of text."""

import csv
import datetime
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from affect_sensing.errors import AffectError, first_line

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREADABLE_SUFFIXES = (".xls", ".ods", ".numbers")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *UNREADABLE_SUFFIXES)
DELIMITERS = ",;\t|"
MAX_BYTES = 256 * 2**20

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a worksheet, or the text split at one delimiter."""

    lines_after: Callable[[int], Lines]
    title: str = ""
    delimiter: str = ""


@contextmanager
def open_sheets(path: Path) -> Iterator[list[Sheet]]:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise AffectError(f"{path}: no such table")
    if suffix not in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise AffectError(f"{path}: a table should be saved as .csv, .tsv or .xlsx")
    _check_size(path, path.stat().st_size)
    if suffix in TEXT_SUFFIXES:
        yield [Sheet(partial(_text_lines, path, mark), delimiter=mark) for mark in DELIMITERS]
        return
    import openpyxl  # Slow to import, and seldom needed.

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it would not save.
        with _workbook_faults(path), zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield [Sheet(partial(_worksheet_lines, path, sheet), sheet.title) for sheet in visible]


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise AffectError(f"{path}: holds more than the limit of {MAX_BYTES // 2**20} MB")


def _text_lines(path: Path, delimiter: str, skipped: int) -> Lines:
    line = skipped
    with path.open(encoding="utf-8-sig") as file:
        texts = (text.rstrip(" \n") + "\n" for text in islice(file, skipped, None))
        # A title may hold any quotes. Below the header, an open one would swallow rows.
        reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=skipped > 0)
        try:
            for cells in reader:
                line = skipped + reader.line_num
                yield line, cells
        except UnicodeDecodeError:
            raise AffectError(f"{path}: not UTF-8 text. Save it as CSV UTF-8 or XLSX") from None
        except csv.Error as error:
            if skipped:
                cause = f"a quotation mark or character is out of place ({error})"
                raise AffectError(f"{path}, line {line + 1}: {cause}") from None


def _worksheet_lines(path: Path, sheet: Any, skipped: int) -> Lines:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
    with _workbook_faults(path):
        for line, cells in enumerate(sheet.iter_rows(min_row=skipped + 1), start=skipped + 1):
            yield line, [_text(cell) for cell in cells]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        # Someone who types 1:30 means a minute and a half, which Excel keeps as 90 minutes.
        value = value.total_seconds() / (1 if "s" in cell.number_format.lower() else 60)
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


@contextmanager
def _workbook_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except AffectError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise AffectError(f"{path}: not readable as XLSX ({first_line(error)})") from None
