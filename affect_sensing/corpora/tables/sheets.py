"""A text file or a workbook as numbered rows of text."""

import csv
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from affect_sensing.errors import AffectError, first_line
from affect_sensing.support.text_files import MAX_BYTES, check_size, decode

# It is imported on use, as a node's plugins import this file and read no table.
if TYPE_CHECKING:
    from python_calamine import CalamineSheet

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Apple's is listed so that it is refused with advice.
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".numbers")
DELIMITERS = ",;\t|"
UNTYPED_CELL = re.compile(rb"<table:table-cell(?![^>]*office:value-type)(?=[^>]*>\s*<text:p)")
AS_TEXT = b'<table:table-cell office:value-type="string"'
MERGED_ROWS = re.compile(rb'table:number-rows-spanned="(?!1")')

Lines = Iterator[tuple[int, list[str]]]
"""Each row's line number, from 1, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a worksheet, or the text split at one delimiter."""

    lines_after: Callable[..., Lines]
    """Gives the rows that follow this many lines. Text also takes ``quoting``, as ``csv`` does."""
    title: str = ""
    delimiter: str = ""
    encoding: str = ""
    has_unread_merges: bool = False
    """Whether some cells that read as empty are merged with the one above."""


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's visible sheets, or a text file split at each of ``DELIMITERS``."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise AffectError(f"{path}: no such table")
    if suffix not in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise AffectError(f"{path}: a table should be saved as .csv, .tsv, .xlsx, .xls or .ods")
    if suffix in WORKBOOK_SUFFIXES:
        return _worksheets(path)
    # The rows are read from the file, so a long table is not held.
    _, encoding = decode(path, MAX_BYTES, remedy="CSV UTF-8")
    return [Sheet(partial(_csv_lines, path, encoding, d), "", d, encoding) for d in DELIMITERS]


def _csv_lines(path: Path, encoding: str, delimiter: str, skipped: int, **dialect: Any) -> Lines:
    # A title may hold any quotes. Below the header, an open one would swallow rows.
    dialect |= {"delimiter": delimiter, "skipinitialspace": True, "strict": skipped > 0}
    line = skipped
    try:
        with path.open(encoding=encoding) as file:
            texts = (text.rstrip(" \n") + "\n" for text in islice(file, skipped, None))
            for cells in (reader := csv.reader(texts, **dialect)):
                line = skipped + reader.line_num
                yield line, cells
    except csv.Error as error:
        if skipped:
            cause = f"a quotation mark or character is out of place ({error})"
            raise AffectError(f"{path}, line {line + 1}: {cause}") from None


def _worksheets(path: Path) -> list[Sheet]:
    import python_calamine as calamine

    check_size(path, path.stat().st_size, MAX_BYTES)
    try:
        file, ods = _for_calamine(path)
        # Its releases for Python 3.10 always load merged cells, and take no such argument.
        asked = {"load_merged_cells": not ods} if hasattr(calamine, "MergedCellsNotLoaded") else {}
        with file:
            book = calamine.CalamineWorkbook.from_filelike(file)  # By content, not by extension.
            sheets = [
                book.get_sheet_by_name(sheet.name, **asked)
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
            ]
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise AffectError(f"{path}: not readable as a workbook ({first_line(error)})") from None
    unread = bool(MERGED_ROWS.search(ods))
    return [
        Sheet(partial(_workbook_lines, sheet, bool(ods)), sheet.name, has_unread_merges=unread)
        for sheet in sheets
    ]


def _for_calamine(path: Path) -> tuple[BinaryIO, bytes]:
    """The workbook's bytes, if they do not unpack to too many, and its XML if it is ODS."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()), MAX_BYTES)
            if "content.xml" in archive.namelist():
                # Scripts write ODS cells that state no type, which calamine would take as empty.
                typed = io.BytesIO()
                with zipfile.ZipFile(typed, "w") as copy:
                    for name in {"mimetype", "META-INF/manifest.xml"} & {*archive.namelist()}:
                        copy.writestr(name, archive.read(name))
                    content = archive.read("content.xml")
                    copy.writestr("content.xml", UNTYPED_CELL.sub(AS_TEXT, content))
                return io.BytesIO(typed.getvalue()), content
    return path.open("rb"), b""


def _workbook_lines(sheet: "CalamineSheet", is_ods: bool, skipped: int) -> Lines:
    """A cell that is merged downwards stands in each of its rows that is not empty."""
    merges = defaultdict(list)  # By their top row. calamine does not give those of ODS.
    for (top, column), (bottom, _) in [] if is_ods else sheet.merged_cell_ranges or []:
        if sheet.start and 0 <= (index := column - sheet.start[1]) < sheet.width:
            merges[top].append((index, bottom))
    above: dict[int, tuple[int, str]] = {}
    for row, values in islice(enumerate(sheet.iter_rows() if sheet.height else ()), skipped, None):
        cells = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in values]
        for index, (bottom, text) in above.items():
            if row <= bottom and any(cells):
                cells[index] = text
        above |= {index: (bottom, cells[index]) for index, bottom in merges.get(row, ())}
        yield row + 1, cells
