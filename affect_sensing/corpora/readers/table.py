"""The user's own ratings, from a spreadsheet."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

from affect_sensing.corpora.clips import LONG_CLIP_SECONDS, Clip
from affect_sensing.corpora.labels import mean_by_dimension
from affect_sensing.corpora.readers.table_rows import ClipRows, RaterRows, RowCollector
from affect_sensing.corpora.scales import StatedScales, normalise, parse_scales
from affect_sensing.corpora.tables.columns import Layout, meaning
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.sheets import TABLE_SUFFIXES
from affect_sensing.corpora.tables.table import Table
from affect_sensing.corpora.traces import Delay, Trace, for_each_rater
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.escaping import printable

FACTS = ("file", "speaker", "session", "rater", "start", "end", "time", "split", "sex", "text")
# A model's card lists them all.
MAX_SPEAKERS = 20_000
IDENTIFYING_BYTES = 2**16


class RatingsTable:
    """Your own ratings, as text or a workbook: a row for each clip, each rater or each moment.

    ``columns`` chooses columns by their headings, as in ``power=control,file=Datei``. ``ratings``
    names columns of other things that were rated, which join the labels on their own scales. The
    manual's page on corpora describes the other options.
    """

    def __init__(
        self,
        *,
        scale: StatedScales | None = None,
        columns: str | dict[str, str] = "",
        normalise: bool = False,
        delay: Delay = 0.0,
        name: str = "",
        credit: str = "",
        ratings: Sequence[str] = (),
    ) -> None:
        self._layout, self._scales = _layout(columns, ratings), parse_scales(scale, ratings)
        self._normalise, self._delay = normalise, delay
        self.edition, self.credit = printable(name), credit

    def recognises(self, path: Path) -> bool:
        return (
            any(self._tables_in(path)) if path.is_dir() else path.suffix.lower() in TABLE_SUFFIXES
        )

    def read(self, path: Path) -> list[Clip]:
        table = self._only_table(path) if path.is_dir() else Table(path, self._layout)
        self._check_columns(table)
        entries = RowCollector(table, self._layout.ratings, self._scales).collect()
        clips = _unlabelled_clips(table, entries)
        table.faults.raise_any()
        if not entries:
            raise AffectError(f"{table.path}: no row has a rating")
        table.show_columns()
        if {"time", "text"} <= table.columns.keys():
            table.faults.note("with traces the text is not used, as its words have no times")
        label = self._with_traces if "time" in table.columns else self._with_ratings
        return [clip for clip in label(clips, entries) if clip.labels]

    def _tables_in(self, folder: Path) -> Iterator[Table]:
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith((".", "~$")):
                try:
                    table = Table(path, self._layout)
                except (AffectError, OSError):
                    continue
                if "use_in_training" not in table.other_headings:  # That is evaluate's report.
                    yield table

    def _only_table(self, folder: Path) -> Table:
        tables = list(self._tables_in(folder))
        if len(tables) != 1:
            found = " and ".join(t.path.name for t in tables) or "no ratings table that can be read"
            raise AffectError(printable(f"{folder} holds {found}. Give the table's own path"))
        return tables[0]

    def _check_columns(self, table: Table) -> None:
        is_traced = "time" in table.columns
        if is_traced and "start" in table.columns:
            raise AffectError(
                f"{table.path}: time marks a trace, while start and end mark clips. "
                "Remove or rename one or the other"
            )
        if self._delay and not is_traced:
            raise AffectError(f"{table.path}: delay is for traces, and there is no time column")
        for name, column in table.columns.items():
            if column.rater and "rater" in table.columns:
                raise AffectError(
                    f"{table.path}: both {quoted(table.columns['rater'].heading)} and the heading "
                    f"{quoted(column.heading)} name a rater. Remove or rename one or the other"
                )
            scale = self._scales.get(rating := column.rating or name)
            if scale and scale.contradicts(column.heading):
                raise AffectError(
                    f"{table.path}: the heading {quoted(column.heading)} is at odds with the scale "
                    f"of {scale}. Give this column its own, as in --scale {rating}=1..5"
                )

    def _with_ratings(self, clips: Sequence[Clip], entries: Sequence[ClipRows]) -> Iterator[Clip]:
        # Someone who rated a clip twice must still count once.
        means = [for_each_rater(entry.series, lambda rows: fmean(rows.values)) for entry in entries]
        for clip, rated in zip(clips, normalise(means) if self._normalise else means, strict=True):
            yield replace(clip, labels=mean_by_dimension(rated))

    def _with_traces(self, clips: Sequence[Clip], entries: Sequence[ClipRows]) -> Iterator[Clip]:
        def trace(rows: RaterRows) -> Trace:
            return Trace.from_samples(rows.times, rows.values, self._delay)

        traces = [for_each_rater(entry.series, trace) for entry in entries]
        for clip, each in zip(clips, normalise(traces) if self._normalise else traces, strict=True):
            yield replace(clip, traces=each).part(0.0, None)


def _layout(columns: str | dict[str, str], own: Sequence[str]) -> Layout:
    for name in own:
        if (taken := meaning(name)) in FACTS or name.lower() in DIMENSIONS or not name.strip():
            raise AffectError(
                f"{quoted(name)} cannot be a rating of your own, as it stands for "
                f"{taken or 'nothing'}. Rename the column"
            )
    ratings = (*DIMENSIONS, *own)
    known = (*FACTS, *ratings)
    return Layout(known, [["file"], ratings], _parse_columns(columns, known), ratings)


def _parse_columns(columns: str | dict[str, str], known: Sequence[str]) -> dict[str, str]:
    if isinstance(columns, str):
        pairs = [pair.partition("=") for pair in re.split(r",(?=\s*\w+\s*=)", columns) if pair]
        columns = {name.strip(): heading for name, _, heading in pairs}
    for name, heading in columns.items():
        if not heading.strip():
            raise AffectError("columns should be given as in power=control, with the heading last")
        if name not in known:
            raise AffectError(f"columns: {unknown('column', name, known)}")
    return columns


def _unlabelled_clips(table: Table, entries: Sequence[ClipRows]) -> list[Clip]:
    """Each entry's place and speaker. One row's split or sex holds for all of that speaker."""
    anonymous = not any(entry["speaker"] for entry in entries)
    stand_in = cache(_stand_in)
    spoken = [(stand_in(e.recording.path) if anonymous else e["speaker"], e) for e in entries]
    if len({speaker for speaker, _ in spoken}) > MAX_SPEAKERS:
        table.faults.add(0, f"more than the limit of {MAX_SPEAKERS:,} speakers, or files with none")
    splits = {speaker: entry["split"] for speaker, entry in spoken if entry["split"]}
    sexes = {speaker: entry["sex"] for speaker, entry in spoken if entry["sex"]}
    clips = []
    for speaker, entry in spoken:
        if not speaker:
            table.faults.add(entry.line, "the speaker is missing")
        is_whole = not entry.start and entry.end == entry.recording.duration <= LONG_CLIP_SECONDS
        clips.append(
            Clip(
                entry.recording.path,
                speaker,
                {},
                sex=sexes.get(speaker, ""),
                start=entry.start,
                end=None if is_whole else entry.end,
                session=entry["session"],
                split=splits.get(speaker, ""),
                anonymous=anonymous,
                text=entry["text"],
            )
        )
    return clips


def _stand_in(path: Path) -> str:
    """A speaker's name for a file. Its content tells it from another table's 001.wav."""
    with path.open("rb") as file:
        checksum = zlib.crc32(file.read(IDENTIFYING_BYTES), path.stat().st_size)
    return f"{printable(path.name)} {checksum:08x}"
