"""A table's rows, and the names, numbers and times in its cells."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from affect_sensing.corpora.tables.columns import CLOCK_FORMAT, TIMES, Column, Layout
from affect_sensing.corpora.tables.faults import Faults, quoted
from affect_sensing.corpora.tables.headers import (
    TIMECODE,
    TIMECODE_ADVICE,
    find_export,
    find_header,
)
from affect_sensing.corpora.tables.sheets import read_sheets
from affect_sensing.errors import AffectError, some_of
from affect_sensing.support.names import name_key, tidy

MISSING = {"", "-", "--", "?", ".", "na", "n/a", "#n/a", "nan", "none", "null"}
DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "---")
NUMBER = re.compile(r"[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:e[+-]?\d{1,2})?")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# pandas writes 0 days 00:00:02.8, and Python 1 day, 0:00:02.8.
CLOCK = re.compile(r"(?:(\d{1,3}) days?,? )?(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
MAX_NUMBER_LENGTH = 40
RATERS_SHOWN = 12
DAY = 86_400
# No table ends this early in seconds. In days, it is 72 minutes.
MAX_DAYS = 0.05


@dataclass(frozen=True)
class Row:
    """A row's line number and its text by column. A column that it lacks reads as empty."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


class Table:
    """A text file or a workbook, read as ``layout`` says.

    With ``exports``, ELAN's and Audacity's text is taken too. A bad cell is recorded in ``faults``
    and reads as NaN, so call ``faults.raise_any`` before using what was read.
    """

    def __init__(self, path: Path, layout: Layout, *, exports: bool = False) -> None:
        sheets = read_sheets(path)
        self.path, self.faults, self._layout = path, Faults(path), layout
        if sheets and (encoding := sheets[0].encoding) and not encoding.startswith(("utf", "asc")):
            self.faults.guesses += [
                f"read as {encoding}. If names look wrong, save it as CSV UTF-8"
            ]
        try:
            export = find_export(path, sheets) if exports else None
            self._header = export or find_header(path, sheets, layout)
        except AffectError as error:
            raise self.faults.error(str(error)) from None
        self.columns, self.is_export = self._header.columns, export is not None
        self._decimal_marks: set[str] = set()
        self._maybe_thousands: dict[str, tuple[int, str]] = {}
        self._maybe_hours: tuple[Row, str] | None = None
        self._hours_are_too_long = False
        self._spellings: dict[tuple[str, str], str] = {}

    @property
    def other_headings(self) -> list[str]:
        """The headings of the columns that are not used."""
        used = {column.index for column in self.columns.values()}
        return [text for i, text in enumerate(self._header.headings) if text and i not in used]

    def take(self, heading: str) -> str:
        """Use the column with one of the ``other_headings`` too, and return its name in a row."""
        used = {column.index for column in self.columns.values()}
        places = (i for i, text in enumerate(self._header.headings) if text == heading)
        name = heading
        while name in self.columns or name in self._layout.columns:
            name += "_"
        self.columns[name] = Column(next(i for i in places if i not in used), heading)
        return name

    def show_columns(self) -> None:
        """Tell the user which column was taken for what, and what had to be inferred."""
        groups = defaultdict(list)
        for name, column in sorted(self.columns.items(), key=lambda item: item[1].index):
            groups[column.rating or name].append(column)
        readings = (_reading(name, columns) for name, columns in groups.items())
        others = ", ".join(map(quoted, self.other_headings))
        advice = self._layout.advice(self.other_headings, groups)
        self.faults.note(
            f"took {', '.join(readings)}{f'. Not used: {others}' * bool(others)}{advice}"
        )
        for guess in self.faults.guesses:
            self.faults.note(guess)
        if self._hours_are_too_long:
            self.faults.note("times such as 1:30 are read as minutes and seconds")

    def rows(self) -> Iterator[Row]:
        """The rows below the header that are not empty."""
        places = [(name, column.index) for name, column in self.columns.items()]
        sheet, width = self._header.sheet, len(self._header.headings)
        for line, cells in sheet.lines_after(self._header.line):
            if sheet.delimiter and width and "".join(cells[width:]).strip():
                hint = ". Decimal commas need semicolons between the cells"
                hint += ", and text with a comma needs quotation marks" * ("text" in self.columns)
                fault = f"{len(cells)} cells, but {width} headings{hint * (sheet.delimiter == ',')}"
                self.faults.add(line, fault)
                continue
            named = {name: cells[index].strip() for name, index in places if index < len(cells)}
            if any(named.values()):
                if sheet.has_unread_merges and not all(named.values()):
                    cause = "an empty cell may be a merged one, which cannot be read from .ods"
                    self.faults.add(line, f"{cause}. Save the table as .xlsx")
                yield Row(line, named)
        self._check_ambiguous_cells()

    def name(self, row: Row, column: str) -> str:
        """A name as it was first spelt, since Anna and anna are one person."""
        text = _known_name(row[column])
        return self._spellings.setdefault((column, name_key(text)), text)

    def number(self, row: Row, column: str) -> float | None:
        """A cell's number, with either decimal mark. None if the cell is empty, or says so."""
        text = _plain(row[column])
        if text in MISSING:
            return None
        match = NUMBER.fullmatch(text) if len(text) <= MAX_NUMBER_LENGTH else None
        if not match:
            self.complain(row, column, "not a number")
            return math.nan
        if mark := match[1] or match[2]:
            if MAYBE_THOUSANDS.fullmatch(text):
                self._maybe_thousands.setdefault(mark, (row.line, text))
            else:
                self._decimal_marks.add(mark)
        return float(text.replace(",", "."))

    def number_within(self, row: Row, column: str, low: float, high: float) -> float:
        """A cell's number, which must be there and lie in this range. ``low`` after a fault."""
        value = self.number(row, column)
        if value is None or value < low or value > high:
            self.complain(row, column, f"not a number from {low:g} to {high:g}")
        return value if value is not None and low <= value <= high else low

    def seconds(self, row: Row, column: str, duration: float = math.inf) -> float | None:
        """A cell's time: a number, m:ss or h:mm:ss. ``duration`` is the recording's, in seconds."""
        if ":" in row[column] and (clock := CLOCK.fullmatch(_plain(row[column]))):
            days, hours, minutes, seconds = (float(x.replace(",", ".")) for x in clock.groups("0"))
            time = DAY * days + 3600 * hours + 60 * minutes + seconds
            if time and clock[2] and self._has_whole_minutes:
                return self._whole_minutes(row, column, time, duration)
            return time
        if TIMECODE.fullmatch(row[column]):
            self.complain(row, column, f"a timecode. {TIMECODE_ADVICE}")
            return math.nan
        value = self.number(row, column)
        if value is not None and value < 0:
            self.complain(row, column, "before the recording starts")
            return math.nan
        if value and self._small_times:
            if self._has_days:
                return round(value * DAY, 6)
            if value >= MAX_DAYS and value * DAY < 2 * duration < math.inf:
                advice = "In pandas, save times as .dt.total_seconds(), or use to_csv"
                self.complain(
                    row, column, f"which could be seconds or a fraction of a day. {advice}"
                )
                return math.nan
        return None if value is None else value * self.columns[column].unit

    def complain(self, row: Row, column: str, cause: str) -> None:
        """Record a fault in one cell."""
        heading = " ".join(self.columns[column].heading.split())
        self.faults.add(row.line, f"{heading} is {quoted(row[column])}, {cause}")

    def _time_cells(self) -> Iterator[str]:
        places = [column.index for name, column in self.columns.items() if name in TIMES]
        for _, cells in self._header.sheet.lines_after(self._header.line):
            yield from (cells[index].strip() for index in places if index < len(cells))

    @cached_property
    def _small_times(self) -> list[float]:
        """The table's times, if all are numbers below 1. Otherwise none."""
        times = []
        for text in map(_plain, self._time_cells()):
            if NUMBER.fullmatch(text):
                times.append(float(text.replace(",", ".")))
            if ":" in text or (times and times[-1] >= 1):
                return []
        return times

    @cached_property
    def _has_days(self) -> bool:
        """Whether the times are fractions of a day, which pandas' to_excel does not mark."""
        times = self._small_times
        if has_days := max(times) < MAX_DAYS and any(time != round(time, 3) for time in times):
            self.faults.guesses += ["times are read as fractions of a day, as pandas saves them"]
        return has_days

    @cached_property
    def _has_whole_minutes(self) -> bool:
        """Whether this is a worksheet in which no time has seconds."""
        if self._header.sheet.delimiter:
            return False
        return all(text.endswith(":00") for text in self._time_cells() if text.count(":") > 1)

    def _whole_minutes(self, row: Row, column: str, time: float, duration: float) -> float:
        """A spreadsheet keeps a typed 1:30 as 1:30:00, though a minute and a half was meant.

        The heading can say which it is. If not, hours must be far too long for some recording.
        """
        if stated := CLOCK_FORMAT.search(self.columns[column].heading):
            return time if stated[1] else time / 60
        self._maybe_hours = self._maybe_hours or (row, column)
        self._hours_are_too_long |= time > 2 * duration
        return time / 60

    def _check_ambiguous_cells(self) -> None:
        if self._maybe_hours and not self._hours_are_too_long:
            advice = "Add (h:mm:ss) to the times' headings, or (m:ss) if 1:30 was typed for 90 s"
            self.complain(*self._maybe_hours, f"which could be minutes or seconds. {advice}")
        # 1,234 is a decimal only if nothing in the table says that a comma groups thousands.
        marks = self._decimal_marks or ({"."} if self._header.sheet.delimiter == "," else set())
        for mark, (line, text) in self._maybe_thousands.items():
            if (marks or set(self._maybe_thousands)) - {mark}:
                self.faults.add(
                    line,
                    f"'{text}' could be a decimal or thousands. "
                    "Use one decimal mark throughout, and no thousands separator",
                )


def _reading(name: str, columns: Sequence[Column]) -> str:
    headings = some_of((quoted(column.heading) for column in columns), RATERS_SHOWN)
    if columns[0].rater:
        return f"{headings} as raters of {name}"
    return name if columns[0].heading == name else f"{headings} as {name}"


@lru_cache(maxsize=4096)
def _known_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", tidy(name))
    is_given_name = name in ("Na", "Nan")
    return "" if name.lower() in MISSING and not is_given_name else name


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(DASHES)
    return text.lower()
