"""Checks a ratings table's rows, and collects them by clip."""

import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from affect_sensing.corpora.scales import UNIT_SCALE, Scale
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.recordings import Recording, Recordings, span
from affect_sensing.corpora.tables.table import MISSING, Row, Table
from affect_sensing.stream import DIMENSIONS

SPLIT_NAMES = {
    "train": ("train", "training"),
    "dev": ("dev", "devel", "development", "val", "valid", "validation"),
    "test": ("test", "testing", "eval", "evaluation"),
}
SPLITS = {name: split for split, names in SPLIT_NAMES.items() for name in names}
SEXES = dict.fromkeys(["f", "w", "woman", "female"], "female")
SEXES |= dict.fromkeys(["m", "man", "male"], "male")
# Seconds that a trace may run on after its recording, as raters stop a little late.
TRACE_OVERRUN = 2.0
CLIP_COLUMNS = ("file", "start", "end", "speaker", "session", "split", "sex", "text")
MAX_REMEMBERED = 10_000
# What statistics programs and their users write for a rating that is missing.
MISSING_CODES = {-9, *(sign * code for sign in (-1, 1) for code in (99, 999, 9999))}
ONE_ROW = "this trace has only one row. If the table holds no traces, rename time"

Cell = tuple[str, int]
"""A cell's text, and its line."""
Ratings = Mapping[str, float | None]
"""One rater's in one row, by dimension. None stands for an empty cell."""


@dataclass(slots=True)
class RaterRows:
    """One rater's ratings of one dimension of one clip, from -1 to 1, and a trace's seconds."""

    line: int
    values: "array[float]" = field(default_factory=lambda: array("d"))
    times: "array[float]" = field(default_factory=lambda: array("d"))


@dataclass
class ClipRows:
    """What the rows say of one clip, which runs from ``start`` to ``end`` in seconds.

    ``facts`` has its speaker, session, split, sex and text. ``series`` is by dimension, then by
    rater.
    """

    line: int
    recording: Recording
    start: float
    end: float
    facts: dict[str, Cell] = field(default_factory=dict)
    series: dict[str, dict[str, RaterRows]] = field(default_factory=lambda: defaultdict(dict))

    def __getitem__(self, column: str) -> str:
        return self.facts[column][0] if column in self.facts else ""


class RowCollector:
    """Reads a table's ``ratings``, with the stated scale of each that has one."""

    def __init__(self, table: Table, ratings: Sequence[str], scales: Mapping[str, Scale]) -> None:
        self._table, self._scales = table, scales
        self._recordings = Recordings(table)
        # By the rater whom their headings name, if any, the columns of ratings and what they rate.
        self._columns: dict[str, dict[str, str]] = defaultdict(dict)
        for name, column in table.columns.items():
            if column.rater or name in ratings:
                self._columns[column.rater][name] = column.rating or name
        self._is_traced = "time" in table.columns
        self._entries: dict[tuple[Recording, float, float], ClipRows] = {}
        self._unscaled: dict[str, tuple[float, float]] = {}
        self._beyond_unit: list[tuple[Row, str]] = []
        self._codes: list[tuple[Row, str, str, float]] = []
        self._splits: dict[str, Cell] = {}
        # Most cells repeat, so those that were read without a fault are not read again.
        self._clip_columns = [name for name in CLIP_COLUMNS if name in table.columns]
        self._known_clips: dict[tuple[str | None, ...], ClipRows] = {}
        self._known_ratings: dict[tuple[str, str | None], float] = {}

    def collect(self) -> list[ClipRows]:
        """Each rated clip's rows. What is wrong goes into the table's faults."""
        unrated = 0
        for row in self._table.rows():
            ratings = {
                rater: {name: self._rating(row, column, name) for column, name in columns.items()}
                for rater, columns in self._columns.items()
            }
            is_rated = any(each is not None for own in ratings.values() for each in own.values())
            # In a trace, a row without a rating marks a gap.
            if is_rated or (self._is_traced and row["time"]):
                self._add(row, ratings)
            else:
                unrated += 1
        self._check_unstated_scales()
        self._check_codes()
        if self._is_traced:
            for entry in self._entries.values():
                self._check_traces(entry)
        if unrated:
            self._table.faults.note(f"rows without a rating are left out: {unrated:,}")
        return list(self._entries.values())

    def _rating(self, row: Row, column: str, dimension: str) -> float | None:
        cell = column, row.cells.get(column)
        if (known := self._known_ratings.get(cell)) is not None:
            return known
        doubts = self._doubts()
        rating = self._read_rating(row, column, dimension)
        is_sound = doubts == self._doubts()
        if rating is not None and is_sound and len(self._known_ratings) < MAX_REMEMBERED:
            self._known_ratings[cell] = rating
        return rating

    def _doubts(self) -> int:
        return self._table.faults.count + len(self._beyond_unit) + len(self._codes)

    def _read_rating(self, row: Row, column: str, dimension: str) -> float | None:
        value = self._table.number(row, column)
        if value is None or math.isnan(value):
            return value
        if scale := self._scales.get(dimension):
            if value not in scale:
                self._table.complain(row, column, f"outside the scale of {scale}")
            return scale.apply(value)
        if dimension not in DIMENSIONS and value in MISSING_CODES:
            self._codes.append((Row(row.line, {column: row[column]}), column, dimension, value))
            return value
        least, most = self._unscaled.get(dimension, (value, value))
        self._unscaled[dimension] = min(least, value), max(most, value)
        if dimension in DIMENSIONS and value not in UNIT_SCALE:
            self._beyond_unit.append((Row(row.line, {column: row[column]}), column))
        return value

    def _check_unstated_scales(self) -> None:
        ranges = {name: ends for name, ends in self._unscaled.items() if name in DIMENSIONS}
        positive = {name: ends for name, ends in ranges.items() if ends[0] >= 0}
        seen = ", ".join(f"{name} runs from {a:g} to {b:g}" for name, (a, b) in positive.items())
        if positive and positive == ranges:
            self._table.faults.add(
                0,
                f"no rating is negative, so the scale must be stated ({seen}). "
                "Give it as in --scale 1..5 or --scale=-1..1, or as the option scale in a recipe",
            )
            return
        for row, column in self._beyond_unit:
            self._table.complain(row, column, "outside -1 to 1. State the scale with --scale")
        if positive and not self._beyond_unit:
            self._table.faults.note(f"{seen}, which is read on a scale of -1 to 1. See --scale")

    def _check_codes(self) -> None:
        """One 99 among ratings from 1 to 5 would decide every correlation."""
        for row, column, name, code in self._codes:
            low, high = self._unscaled.get(name, (code, code))
            if max(low - code, code - high) > high - low:
                fault = (
                    f"far from the others, which run from {low:g} to {high:g}. If it stands for "
                    f"no rating, empty the cell. If not, add --scale {name}=LOW..HIGH"
                )
                self._table.complain(row, column, fault)

    def _check_traces(self, entry: ClipRows) -> None:
        faults = {}
        for by_rater in entry.series.values():
            for rater, series in list(by_rater.items()):
                times = np.asarray(series.times)[np.isfinite(series.values)]
                if not len(times):
                    del by_rater[rater]  # They only marked gaps.
                elif len(series.times) == 1:
                    faults[series.line] = ONE_ROW
                elif not rater and len(np.unique(times)) <= len(times) / 2:
                    faults[series.line] = "this file's times repeat. Name the raters in a column"
        for line, fault in faults.items():
            self._table.faults.add(line, fault)

    def _add(self, row: Row, ratings: Mapping[str, Ratings]) -> None:
        table, cells = self._table, tuple(map(row.cells.get, self._clip_columns))
        if (entry := self._known_clips.get(cells)) is None:
            faults = table.faults.count
            entry = self._clip(row)
            if entry and faults == table.faults.count:
                self._known_clips[cells] = entry
        time = self._time(row, entry.recording if entry else None) if self._is_traced else None
        if entry is None:
            return
        for rater, own in ratings.items():
            given = {dimension: rating for dimension, rating in own.items() if rating is not None}
            if given or self._is_traced:
                given = given or dict.fromkeys(own, math.nan)
                self._record(row, entry, rater or table.name(row, "rater"), given, time)

    def _clip(self, row: Row) -> ClipRows | None:
        """The clip that the row is about, with the row's facts. None if it cannot be found."""
        table = self._table
        recording = self._recordings.of(row)
        bounds, facts = span(table, row, recording), self._facts(row)
        self._check_split(row, facts, recording)
        if recording is None or bounds is None:
            return None
        if (key := (recording, *bounds)) not in self._entries:
            self._entries[key] = ClipRows(row.line, *key)
        entry = self._entries[key]
        for column, text in facts.items():
            earlier, line = entry.facts.setdefault(column, (text, row.line))
            if earlier != text and column != "split":
                table.complain(row, column, f"but {quoted(earlier)} on line {line} for this clip")
        if not self._is_traced and row["text"].lower() not in MISSING:
            self._add_text(row, entry)
        return entry

    def _add_text(self, row: Row, entry: ClipRows) -> None:
        text = " ".join(row["text"].split())
        earlier, line = entry.facts.setdefault("text", (text, row.line))
        if earlier.casefold() != text.casefold():  # Unlike other cells, words are never quoted.
            self._table.faults.add(row.line, f"this clip has another text on line {line}")

    def _record(
        self,
        row: Row,
        entry: ClipRows,
        rater: str,
        ratings: Mapping[str, float],
        time: float | None,
    ) -> None:
        repeated = 0
        for dimension, rating in ratings.items():
            if (series := entry.series[dimension].get(rater)) is None:
                series = entry.series[dimension][rater] = RaterRows(row.line)
            elif not rater and time is None:
                repeated = series.line
            series.values.append(rating)
            if time is not None:
                series.times.append(time)
        if repeated:
            self._table.faults.add(
                row.line,
                f"this clip is rated on line {repeated} too. "
                "Say in a rater column who gave each rating, or remove one",
            )

    def _time(self, row: Row, recording: Recording | None) -> float:
        time = self._table.seconds(row, "time", recording.duration if recording else math.inf)
        if time is None:
            self._table.faults.add(row.line, "the time is missing")
        elif recording and time > recording.duration + TRACE_OVERRUN:
            past = f"past the end of the recording at {recording.duration:.2f} s"
            self._table.complain(row, "time", past)
        return math.nan if time is None else time

    def _facts(self, row: Row) -> dict[str, str]:
        columns = ("speaker", "session", "split", "sex")
        facts = {column: self._table.name(row, column) for column in columns if row[column]}
        if split := facts.get("split"):
            facts["split"] = SPLITS.get(split.lower(), "")
            if not facts["split"]:
                self._table.complain(row, "split", "not train, dev or test")
        if sex := facts.get("sex"):
            facts["sex"] = SEXES.get(sex.lower(), sex.lower())
        return {column: text for column, text in facts.items() if text}

    def _check_split(self, row: Row, facts: Mapping[str, str], recording: Recording | None) -> None:
        if split := facts.get("split"):
            if "speaker" in facts:
                who = f"the speaker {quoted(facts['speaker'])}"
            else:
                who = f"the file {recording.path if recording else quoted(row['file'])}"
            earlier, line = self._splits.setdefault(who, (split, row.line))
            if earlier != split:
                fault = f"{who} is in two splits: {split} here, and {earlier} on line {line}"
                self._table.faults.add(row.line, fault)
