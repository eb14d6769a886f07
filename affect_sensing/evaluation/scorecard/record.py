"""The table of figures in a Markdown page, against which later runs are compared."""

import math
from collections.abc import Sequence
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.support.files import replacing

START = "<!-- The scorecard writes from here -->"
END = "<!-- to here -->"
HEADER = ("| Test | Better | Value |", "|---|---|---|")


def read_record(page: Path) -> dict[str, float]:
    """The page's values by their tests. One that could not be measured is NaN."""
    _, table, _ = _split_page(page)
    record = {}
    for line in table.strip().splitlines()[len(HEADER) :]:
        try:
            test, _, cell = (cell.strip() for cell in line.strip("| ").split("|"))
            record[test] = math.nan if cell == "-" else float(cell.partition(" ")[0])
        except ValueError:
            raise AffectError(f"{page}: this is not a row of figures: {line}") from None
    return record


def write_record(page: Path, figures: Sequence[Figure]) -> None:
    """Replace the page's table, and leave the rest of it as it is."""
    before, _, after = _split_page(page)
    rows = [f"| {figure.test} | {figure.direction()} | {figure} |" for figure in figures]
    table = "\n".join([*HEADER, *rows])
    with replacing(page) as scratch:
        scratch.write_text(f"{before}{START}\n\n{table}\n\n{END}{after}", encoding="utf-8")


def regressions(record: dict[str, float], figures: Sequence[Figure]) -> list[str]:
    """A line for each figure that is worse than the record's, and for each that has gone."""
    taken = {figure.test: figure for figure in figures}
    return [
        f"{test}: {taken.get(test, 'not taken')}, and was {earlier:g}"
        for test, earlier in record.items()
        if test not in taken or taken[test].is_worse_than(earlier)
    ]


def _split_page(page: Path) -> tuple[str, str, str]:
    try:
        before, _, rest = page.read_text(encoding="utf-8").partition(START)
    except UnicodeDecodeError:
        raise AffectError(f"{page}: this is not a page of text") from None
    table, end, after = rest.partition(END)
    if not end:
        raise AffectError(f"{page}: the table needs a place between the lines {START} and {END}")
    return before, table, after
