"""A table's header and rows, and the names, numbers and times in its cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from affect_sensing.corpora.tables.columns import find_columns, meaning
from affect_sensing.corpora.tables.faults import Faults, quoted
from affect_sensing.corpora.tables.sheets import Sheet, open_sheets
from affect_sensing.errors import AffectError
from affect_sensing.support.escaping import printable

HEADER_LINES = 100
MISSING = {"", "-", "--", "?", ".", "na", "n/a", "#n/a", "nan", "none", "null"}
DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "---")
NUMBER = re.compile(r"[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:e[+-]?\d{1,2})?")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
MAX_NUMBER_LENGTH = 40


@dataclass(frozen=True)
class Layout:
    """The columns that a kind of table may have, and those that make a row its header."""

    columns: Sequence[str]
    suffices: Callable[[Collection[str | None]], bool]
    needs: str


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


class Table:
    """Its rows can be gone through once. A bad cell is noted in ``faults``, and reads as NaN."""

    def __init__(self, path: Path, sheets: Sequence[Sheet], layout: Layout) -> None:
        self.path, self.faults = path, Faults(path)
        self._sheet, self._line, self._headings = _find_header(path, sheets, layout)
        try:
            self.columns = find_columns(self._headings, layout.columns)
        except AffectError as error:
            raise AffectError(printable(f"{path}, line {self._line}: {error}")) from None
        self._decimal_marks: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}
        self._spellings: dict[tuple[str, str], str] = {}

    @property
    def other_headings(self) -> list[str]:
        used = {column.index for column in self.columns.values()}
        return [text for index, text in enumerate(self._headings) if text and index not in used]

    def rows(self) -> Iterator[Row]:
        places = [(name, column.index) for name, column in self.columns.items()]
        width, delimiter = len(self._headings), self._sheet.delimiter
        for line, cells in self._sheet.lines_after(self._line):
            if delimiter and "".join(cells[width:]).strip():
                hint = ". Decimal commas need semicolons between the cells" * (delimiter == ",")
                self.faults.add(line, f"{len(cells)} cells, but {width} headings{hint}")
                continue
            named = {name: cells[index].strip() for name, index in places if index < len(cells)}
            if any(named.values()):
                yield Row(line, named)
        self._check_decimal_marks()

    def name(self, row: Row, column: str) -> str:
        """A name as it was first spelt, since Anna and anna are one person."""
        text = _tidy(row[column])
        return self._spellings.setdefault((column, name_key(text)), text)

    def number(self, row: Row, column: str) -> float | None:
        """None if the cell is empty, or says so."""
        text = _plain(row[column])
        if text in MISSING:
            return None
        match = NUMBER.fullmatch(text) if len(text) <= MAX_NUMBER_LENGTH else None
        if not match:
            self.complain(row, column, "not a number")
            return math.nan
        if mark := match[1] or match[2]:
            if MAYBE_THOUSANDS.fullmatch(text):
                self._doubtful.setdefault(mark, (row.line, text))
            else:
                self._decimal_marks.add(mark)
        return float(text.replace(",", "."))

    def seconds(self, row: Row, column: str) -> float | None:
        """A time as a number, as m:ss or as h:mm:ss."""
        if ":" in row[column] and (clock := CLOCK.fullmatch(_plain(row[column]))):
            hours, minutes, seconds = (float(x.replace(",", ".")) for x in clock.groups("0"))
            return 3600 * hours + 60 * minutes + seconds
        value = self.number(row, column)
        if value is not None and value < 0:
            self.complain(row, column, "before the recording starts")
            return math.nan
        return None if value is None else value * self.columns[column].unit

    def complain(self, row: Row, column: str, cause: str) -> None:
        heading = " ".join(self.columns[column].heading.split())
        self.faults.add(row.line, f"{heading} is {quoted(row[column])}, {cause}")

    def _check_decimal_marks(self) -> None:
        """1,234 is a decimal only if nothing in the table says that a comma groups thousands."""
        marks = self._decimal_marks or ({"."} if self._sheet.delimiter == "," else set())
        for mark, (line, text) in self._doubtful.items():
            if (marks or set(self._doubtful)) - {mark}:
                self.faults.add(
                    line,
                    f"'{text}' could be a decimal or thousands. "
                    "Use one decimal mark throughout, and no thousands separator",
                )


@contextmanager
def open_table(path: Path, layout: Layout) -> Iterator[Table]:
    with open_sheets(path) as sheets:
        yield Table(path, sheets, layout)


def name_key(name: str) -> str:
    """What outlasts retyping, and a spreadsheet that turns 03 into 3."""
    return (name.lstrip("0") or "0") if name.isdecimal() else name.casefold()


@lru_cache(maxsize=4096)
def _tidy(name: str) -> str:
    name = unicodedata.normalize("NFKC", " ".join(name.split()))
    is_given_name = name in ("Na", "Nan")
    return "" if name.lower() in MISSING and not is_given_name else name


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(DASHES)
    return text.lower()


def _find_header(
    path: Path, sheets: Sequence[Sheet], layout: Layout
) -> tuple[Sheet, int, list[str]]:
    headers = []
    nearest: tuple[int, int, list[str]] = (0, 0, [])
    for sheet in sheets:
        for line, cells in islice(sheet.lines_after(0), HEADER_LINES):
            meanings = {meaning(cell) for cell in cells}
            if layout.suffices(meanings):
                headers.append((sheet, line, [cell.strip() for cell in cells]))
                break
            nearest = max(nearest, (len(meanings - {None}), -line, cells))
    if not headers:
        known, above, cells = nearest
        seen = f". Line {-above} has {quoted(', '.join(filter(None, cells)))}" if known else ""
        raise AffectError(printable(f"{path}: found no header that names {layout.needs}{seen}"))
    if len(titles := [quoted(sheet.title) for sheet, _, _ in headers if sheet.title]) > 1:
        cause = f"the sheets {' and '.join(titles)} each hold a table. Hide or remove all but one"
        raise AffectError(printable(f"{path}: {cause}"))
    return headers[0]
