"""The CSV file of figures against which later runs are compared."""

import csv
from collections.abc import Sequence
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scorecard.figure import DECIMALS, Figure
from affect_sensing.support.files import replacing

HEADER = ["test", "better", "value", "lower_quartile", "upper_quartile"]


def read_record(path: Path) -> dict[str, float]:
    """The values by their tests. One that could not be measured is NaN."""
    try:
        header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
        if header == HEADER:
            return {test: float(value) for test, _, value, _, _ in rows}
    except (ValueError, csv.Error):
        pass
    raise AffectError(f"{path}: this is not a record of figures as the scorecard writes it")


def write_record(path: Path, figures: Sequence[Figure]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(HEADER)
        for figure in figures:
            quartiles = [round(each, DECIMALS) for each in figure.quartiles or ()]
            value = round(figure.value, DECIMALS)
            writer.writerow([figure.test, figure.direction(), value, *(quartiles or ("", ""))])


def regressions(record: dict[str, float], figures: Sequence[Figure]) -> list[str]:
    """A line for each figure that is worse than the record's, and for each that has gone."""
    taken = {figure.test: figure for figure in figures}
    return [
        f"{test}: {taken.get(test, 'not taken')}, and was {earlier:g}"
        for test, earlier in record.items()
        if test not in taken or taken[test].is_worse_than(earlier)
    ]
