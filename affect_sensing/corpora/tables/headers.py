"""Finds a table's header, or works out the columns of ELAN's and Audacity's exports."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path, PurePath

from affect_sensing.audio.files import AUDIO_SUFFIXES
from affect_sensing.corpora.tables.columns import Column, Layout, find_columns, meaning
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.sheets import Lines, Sheet
from affect_sensing.errors import AffectError, some_of
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.escaping import printable

HEADER_LINES = 100
ELAN_HEADING = re.compile(r"(Begin|End) Time - (hh:mm:ss\.ms|ss\.msec|msec)")
ELAN_SUFFIX = ".eaf"
ELAN_TIMES = {"hh:mm:ss.ms": r"\d+:\d\d:\d\d\.\d+", "ss.msec": r"\d+\.\d+", "msec": r"\d+"}
# In its CSV, the tier and the participant are in quotation marks, and the times are not.
ELAN_CSV_ROW = re.compile(r'(?:"[^"]*",){1,2}\d')
TIMECODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d|(?:Begin|End) Time - (?:PAL|NTSC|SMPTE).*")
TIMECODE_ADVICE = "Give the times in seconds. In ELAN, export them as ss.msec or hh:mm:ss.ms"
OWN_RATING_ADVICE = ". For a rating of your own, give evaluate --rating HEADING"
AUDACITY_TIME = re.compile(r"\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Header:
    """How to read a table: its sheet, the line that its rows follow, and its columns by name."""

    sheet: Sheet
    line: int
    headings: list[str]
    """Empty if the table has none."""
    columns: dict[str, Column]


def find_header(path: Path, sheets: Sequence[Sheet], layout: Layout) -> Header:
    """The first row that has what the layout needs. Only one sheet of a workbook may have it."""
    found = []
    nearest: tuple[int, int, list[str]] = (0, 0, [])
    for sheet in sheets:
        rows = list(islice(sheet.lines_after(0), HEADER_LINES + 1))
        for at, (line, cells) in enumerate(rows[:HEADER_LINES]):
            if header := _header_at(path, rows, at, layout):
                found.append((sheet, *header))
                break
            nearest = max(nearest, (len({*layout.meanings(cells)} - {None}), -line, cells))
    if not found:
        needs = " and ".join("at least one of " * (len(g) > 1) + ", ".join(g) for g in layout.needs)
        known, above, cells = nearest
        seen = f". Line {-above} has {quoted(', '.join(filter(None, cells)))}" if known else ""
        firsts = (row for sheet in sheets for _, row in islice(sheet.lines_after(0), HEADER_LINES))
        if not known and layout.hint and (row := max(firsts, key=_width, default=None)):
            seen = f". Its headings are {some_of(map(quoted, filter(None, row)), 8)}. {layout.hint}"
        advice = layout.advice(cells, layout.meanings(cells))
        advice += OWN_RATING_ADVICE * bool(known and layout.ratings == DIMENSIONS)
        raise AffectError(printable(f"{path}: found no header that names {needs}{seen}{advice}"))
    if len(titles := [quoted(sheet.title) for sheet, _, _ in found if sheet.title]) > 1:
        cause = f"the sheets {' and '.join(titles)} each hold a table. Hide or remove all but one"
        raise AffectError(printable(f"{path}: {cause}"))
    sheet, line, headings = found[0]
    try:
        return Header(sheet, line, headings, find_columns(headings, layout))
    except AffectError as error:
        raise AffectError(printable(f"{path}, line {line}: {error}")) from None


def _width(cells: Sequence[str]) -> int:
    """The first of the widest rows is taken for the header, and not a title above it."""
    return sum(map(bool, cells))


def find_export(path: Path, sheets: Sequence[Sheet]) -> Header | None:
    """The start, end, speaker and file of the turns in ELAN's or Audacity's text, if it is that."""
    for sheet in sheets:
        is_tabbed = sheet.delimiter == "\t"
        export = replace(sheet, lines_after=partial(_tabbed_lines, sheet)) if is_tabbed else sheet
        # ELAN can begin with a line for each media file.
        rows = (row for row in export.lines_after(0) if any(row[1]) and "#file:" not in row[1][0])
        line, cells = next(rows, (0, []))
        if columns := _elan_header(cells):
            return Header(export, line, cells, columns)
        if is_tabbed and _is_audacity_row(cells):
            return Header(export, line - 1, [], {"start": _nth(0), "end": _nth(1)})
        if (columns := _elan_row(cells)) and (
            is_tabbed or ":" in "".join(cells[1:3]) or _is_elan_csv(sheet, line)
        ):
            return Header(export, line - 1, [], columns)
        if sheet.delimiter and sum(bool(TIMECODE.fullmatch(cell)) for cell in cells) > 1:
            cause = f"these are timecodes, which count a video's frames. {TIMECODE_ADVICE}"
            raise AffectError(printable(f"{path}, line {line}: {cause}"))
    return None


def _header_at(
    path: Path, rows: Sequence[tuple[int, list[str]]], at: int, layout: Layout
) -> tuple[int, list[str]] | None:
    """The last line and the headings of a header that starts in this row, if one does."""
    line, cells = rows[at]
    candidates = [(line, [cell.strip() for cell in cells])]
    if layout.ratings and at + 1 < len(rows):
        next_line, below = rows[at + 1]
        joined = _join_rows(cells, below)
        raters = layout.raters(joined)
        ratings = {each.rating for each in raters.values()}
        if len(raters) > max(len(ratings), *(len(layout.raters(row)) for row in (cells, below))):
            lower = {cell.strip() for index, cell in enumerate(below) if index in raters and cell}
            if stray := lower.intersection(joined):
                cause = f"a column {quoted(min(stray))} has no heading above it or to its left"
                advice = "Put each upper heading over the first of its columns"
                raise AffectError(printable(f"{path}, line {next_line}: {cause}. {advice}"))
            candidates.insert(0, (next_line, joined))
    for line, headings in candidates:
        meanings = {*layout.meanings(headings)}
        if all(meanings.intersection(group) for group in layout.needs):
            return line, headings
    return None


def _join_rows(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The headings if each cell of the upper row spans several below, as Arousal does R1 and R2.

    There are none if the lower row names a file, and so is no part of the header.
    """
    headings, span = [], ""
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        if meaning(above) == "file" and below not in ("", above):
            return []
        stands_alone = not below or meaning(below) not in (None, "rater", *DIMENSIONS)
        stands_alone |= {meaning(above or span), meaning(below)} <= {*DIMENSIONS}
        span = "" if stands_alone else above or span
        headings.append(f"{span} {below}" if span and span != below else below or above)
    return headings


def _elan_header(cells: Sequence[str]) -> dict[str, Column]:
    """Each time can be there in several formats, and the other columns are tiers of any name."""
    columns: dict[str, Column] = {}
    for index, cell in enumerate(cells):
        if time := ELAN_HEADING.fullmatch(cell):
            columns.setdefault("start" if time[1] == "Begin" else "end", Column(index, cell))
        elif (name := cell.lower()) in ("speaker", "file", "file name", "file path"):
            columns.setdefault(name.split()[0], Column(index, cell))
    return columns if "start" in columns and "end" in columns else {}


def _elan_row(cells: Sequence[str]) -> dict[str, Column]:
    """A row has its tier, perhaps the participant, the times, the text, and perhaps its file."""
    if len(cells) < 4 or PurePath(cells[0]).suffix.lower() in AUDIO_SUFFIXES:
        return {}
    for form, pattern in ELAN_TIMES.items():
        times = [i for i, cell in enumerate(cells[:-1]) if re.fullmatch(pattern, cell)]
        if form == "msec":
            # Whole numbers could be anything, unless the last is the duration of the other two.
            times = times[-3:]
            numbers = [int(cells[i]) for i in times]
            if len(numbers) < 3 or numbers[1] - numbers[0] != numbers[2]:
                continue
        if len(times) > 1 and times[0] in (1, 2):
            columns = {"start": _nth(times[0], form), "end": _nth(times[1], form)}
            files = [i for i, cell in enumerate(cells) if cell.endswith(ELAN_SUFFIX)]
            columns |= {"speaker": _nth(1)} if times[0] == 2 else {}
            return columns | ({"file": _nth(files[0])} if files else {})
    return {}


def _is_elan_csv(sheet: Sheet, line: int) -> bool:
    if sheet.delimiter != ",":
        return False
    _, cells = next(sheet.lines_after(line - 1, quoting=csv.QUOTE_NONE))
    return bool(ELAN_CSV_ROW.match(",".join(cells)))


def _is_audacity_row(cells: Sequence[str]) -> bool:
    """Two times and a label, and not a row's number before two times."""
    times = [bool(AUDACITY_TIME.fullmatch(cell)) for cell in cells[:3]]
    return times[:2] == [True, True] and not (times[2:] == [True] and cells[0].isdecimal())


def _tabbed_lines(sheet: Sheet, skipped: int) -> Lines:
    """Labels are written as they are, so a quotation mark in one must not join lines."""
    for line, cells in sheet.lines_after(skipped, quoting=csv.QUOTE_NONE):
        if cells[:1] != ["\\"]:  # Such a line has the frequencies of Audacity's label above.
            yield line, [cell.strip('"') for cell in cells]


def _nth(index: int, form: str = "") -> Column:
    return Column(index, f"column {index + 1}" + f" ({form})" * bool(form))
