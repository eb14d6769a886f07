"""A text file or a workbook as numbered rows of text."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from affect_sensing.errors import AffectError, first_line

# The libraries are imported on use, as a node's plugins import this file and read no table.
if TYPE_CHECKING:
    from python_calamine import CalamineSheet

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Apple's is listed so that it is refused with advice.
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".numbers")
DELIMITERS = ",;\t|"
MAX_BYTES = 256 * 2**20
# Unicode, and the code pages in which Excel saves a plain CSV file.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
]
UNTYPED_CELL = re.compile(rb"<table:table-cell(?![^>]*office:value-type)(?=[^>]*>\s*<text:p)")
AS_TEXT = b'<table:table-cell office:value-type="string"'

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


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's visible sheets, or a text file split at each of ``DELIMITERS``."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise AffectError(f"{path}: no such table")
    if suffix not in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise AffectError(f"{path}: a table should be saved as .csv, .tsv, .xlsx, .xls or .ods")
    if suffix in WORKBOOK_SUFFIXES:
        return [Sheet(partial(_workbook_lines, sheet), sheet.name) for sheet in _worksheets(path)]
    _, encoding = decode(path)  # The rows are read from the file, so a long table is not held.
    return [Sheet(partial(_csv_lines, path, encoding, d), "", d, encoding) for d in DELIMITERS]


def decode(path: Path) -> tuple[str, str]:
    """A file's text, and the name of the encoding that it was read in."""
    import chardet

    _check_size(path, path.stat().st_size)
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        return data.decode(encoding), encoding.lower()
    except UnicodeDecodeError:
        raise AffectError(f"{path}: not text in a known encoding. Save it as CSV UTF-8") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise AffectError(f"{path}: holds more than the limit of {MAX_BYTES // 2**20} MB")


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


def _worksheets(path: Path) -> list["CalamineSheet"]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_size(path, path.stat().st_size)
    try:
        with _for_calamine(path) as file, warnings.catch_warnings():
            # It asks for an argument that its releases for Python 3.10 do not take.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            book = CalamineWorkbook.from_filelike(file)  # By its content, not by its extension.
            return [
                book.get_sheet_by_name(sheet.name)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise AffectError(f"{path}: not readable as a workbook ({first_line(error)})") from None


def _for_calamine(path: Path) -> BinaryIO:
    """The workbook's bytes, once it is known that they do not unpack to too many."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            if "content.xml" in archive.namelist():
                # Scripts write ODS cells that state no type, which calamine would take as empty.
                typed = io.BytesIO()
                with zipfile.ZipFile(typed, "w") as copy:
                    for name in {"mimetype", "META-INF/manifest.xml"} & {*archive.namelist()}:
                        copy.writestr(name, archive.read(name))
                    content = archive.read("content.xml")
                    copy.writestr("content.xml", UNTYPED_CELL.sub(AS_TEXT, content))
                return io.BytesIO(typed.getvalue())
    return path.open("rb")


def _workbook_lines(sheet: "CalamineSheet", skipped: int) -> Lines:
    rows = enumerate(sheet.iter_rows() if sheet.height else (), start=1)
    for line, cells in islice(rows, skipped, None):
        yield line, [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]
