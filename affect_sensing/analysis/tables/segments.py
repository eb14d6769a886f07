"""Reads the turns that the user marked in a table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from affect_sensing.analysis.files_and_bags import is_bag
from affect_sensing.analysis.marked_turns import Boundary
from affect_sensing.analysis.own_columns import Cells, shared
from affect_sensing.analysis.tables.cells import CellReader
from affect_sensing.analysis.tables.rows import rows_for, without_remarks
from affect_sensing.audio.files import duration_of
from affect_sensing.corpora.tables.columns import Layout, meaning
from affect_sensing.corpora.tables.recordings import Recording, Recordings, span
from affect_sensing.corpora.tables.table import MISSING, Row, Table
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS

LAYOUT = Layout(("file", "speaker", "start", "end", "text"), needs=[["start"], ["end"]])
MIN_SECONDS = 0.05
# Unlike in other columns, "none" is a word here.
NO_TEXT = MISSING - {"none"}


def read_boundaries(path: Path, files: Sequence[str] = ()) -> dict[str, list[Boundary]]:
    """Each file's turns, in the order of time, from a table or from ELAN's or Audacity's export.

    Without ``files``, it takes every file that the table names. Rows that repeat a turn, as those
    of several raters do, give it once.
    """
    if bag := next((file for file in files if is_bag(Path(file))), None):
        raise AffectError(f"{bag}: --segments takes audio files, not bags")
    try:
        table = Table(path, LAYOUT, exports=True)
    except AffectError as error:
        advice = "\nA table without times is for --conditions" * ("found no header" in str(error))
        raise AffectError(f"{error}{advice}") from None
    if "file" not in table.columns and len(files) != 1:
        raise AffectError(f"{path} has no file column, so give exactly one audio file")
    by_path = {Path(file): Recording(Path(file), duration_of(Path(file))) for file in files}
    given = {file: by_path[Path(file)] for file in files}
    recordings = Recordings(table)
    rows = without_remarks(table, LAYOUT.columns)
    all_rows = ((row, recordings.of(row)) for row in rows)
    chosen_rows = ((row, by_path[path]) for row, path in rows_for(table, rows, [*by_path]))
    turns = _turns(table, chosen_rows if given else all_rows)
    table.faults.raise_any()
    for file, recording in given.items():
        if recording not in turns:
            table.faults.add(0, f"no row is for {file}")
    table.faults.raise_any()
    if not turns:
        raise AffectError(f"{path}: there are no rows below the header")
    table.show_columns()
    names = given or {str(recording.path): recording for recording in turns}
    return {name: sorted(turns[recording]) for name, recording in names.items()}


def _turns(
    table: Table, rows: Iterable[tuple[Row, Recording | None]]
) -> dict[Recording, list[Boundary]]:
    # In a ratings table, a row without times rates the whole recording.
    has_ratings = any(meaning(heading) in DIMENSIONS for heading in table.other_headings)
    reader = CellReader(table)
    speakers: dict[tuple[Recording, float, float], dict[str, Cells]] = defaultdict(dict)
    texts: dict[tuple[Recording, float, float], dict[str, str]] = defaultdict(dict)
    points = 0
    for row, recording in rows:
        if table.is_export and row["start"] == row["end"]:
            points += 1
        elif (bounds := span(table, row, recording, required=not has_ratings)) and recording:
            if round(bounds[1] - bounds[0], 6) < MIN_SECONDS:
                table.faults.add(row.line, f"a segment should last at least {MIN_SECONDS} s")
            key, speaker = (recording, *bounds), table.name(row, "speaker")
            cells, earlier = reader.cells(row), speakers[key].get(speaker)
            speakers[key][speaker] = shared([earlier, cells]) if earlier else cells
            if row["text"].lower() not in NO_TEXT:
                texts[key].setdefault(speaker, row["text"])
    if points:
        table.faults.note(f"labels that mark only a moment are left out: {points:,}")
    turns: dict[Recording, list[Boundary]] = defaultdict(list)
    for (recording, start, end), names in speakers.items():
        said = texts[recording, start, end]
        turns[recording] += [
            Boundary(start, end, name, said.get(name, said.get("", "")), names[name])
            for name in names.keys() - {""} or {""}
        ]
    return turns
