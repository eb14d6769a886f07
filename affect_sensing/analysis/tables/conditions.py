"""A study's spreadsheet, with a row for each recording, for each speaker, or for each of both."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from pathlib import Path

from affect_sensing.analysis.columns import own_name
from affect_sensing.analysis.conditions import Conditions, speaker_key
from affect_sensing.analysis.own_columns import Cells, Values, merged, value_key, values_of
from affect_sensing.analysis.tables.cells import CellReader
from affect_sensing.analysis.tables.rows import rows_for, without_remarks
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.table import Table
from affect_sensing.errors import AffectError, some_of
from affect_sensing.support.names import tidy

LAYOUT = Layout(
    ("file", "speaker"),
    needs=[["file", "speaker"]],
    hint="Rename the one that names the recordings to 'file'",
)

Entry = tuple[int, str, Cells]
"""A row's line, its speaker if it names one, and its other cells."""


def read_conditions(
    path: Path, recordings: Sequence[Path], has_speakers: bool, warn: Callable[[str], None]
) -> tuple[list[Conditions], Values]:
    """Each recording's conditions, and the table's columns.

    ``has_speakers`` is whether the analysis tells who speaks, which a row for each speaker needs.
    """
    table = Table(path, LAYOUT)
    reader, entries = CellReader(table), defaultdict[Path | None, list[Entry]](list)
    has_files = "file" in table.columns
    for row, recording in (
        rows_for(table, without_remarks(table, LAYOUT.columns), recordings)
        if has_files
        else ((row, None) for row in table.rows())
    ):
        entries[recording].append((row.line, table.name(row, "speaker"), reader.cells(row)))
    table.faults.raise_any()
    if not entries:
        raise table.faults.error(f"{path}: no row is for {some_of(map(str, recordings), 3)}")
    heading = tidy(table.columns["speaker"].heading) if "speaker" in table.columns else ""
    has_several = any(len({name for _, name, _ in own} - {""}) > 1 for own in entries.values())
    is_by_speaker = has_several or not has_files
    if is_by_speaker and not has_speakers:
        raise AffectError(
            f"{path} has a row for each speaker, so say who speaks when, "
            "with --speakers, --segments or --channel each"
        )
    if heading and not is_by_speaker and not heading.lower().startswith(("speaker", "spk")):
        # A recording's one participant is a fact about it, whatever its voices are called.
        for own in entries.values():
            own[:] = [(line, "", {own_name(heading): name, **cells}) for line, name, cells in own]
    found = {place: _conditions(table, own, has_speakers) for place, own in entries.items()}
    table.faults.raise_any()
    table.show_columns()
    if has_files and (missing := [str(each) for each in recordings if each not in found]):
        warn(f"{path} has no row for {some_of(missing, 5)}")
    in_order = sorted((entry for own in entries.values() for entry in own), key=itemgetter(0))
    values = values_of(cells for _, _, cells in in_order)
    return [found.get(each if has_files else None, Conditions()) for each in recordings], values


def _conditions(table: Table, entries: Iterable[Entry], has_speakers: bool) -> Conditions:
    rows: dict[str, Entry] = {}
    for entry in entries:
        line, speaker, cells = entry
        earlier_line, _, earlier = rows.setdefault(speaker_key(speaker), entry)
        if differing := [
            name for name in cells if value_key(cells[name]) != value_key(earlier[name])
        ]:
            table.faults.add(
                line,
                f"line {earlier_line} has another {quoted(differing[0])} for this "
                f"{'speaker' if speaker else 'file'}. "
                "Add a speaker column, or for parts of a recording use --segments",
            )
    everyone = rows.pop("")[2] if "" in rows else {}
    if rows and not has_speakers:
        ((_, speaker, cells),) = rows.values()
        return Conditions(merged(everyone, cells), only_speaker=speaker)
    return Conditions(everyone, {key: cells for key, (_, _, cells) in rows.items()})
