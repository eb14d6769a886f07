"""``affect-sensing scorecard``."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from affect_sensing.cli.options import format_option, jobs_option
from affect_sensing.cli.output import Row, write_rows, write_table
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.record import read_record, regressions, write_record
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.support.console import say
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers

COLUMNS = ("model", "test", "value", "better", "lower_quartile", "upper_quartile")


@click.command("scorecard")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--model",
    "models",
    multiple=True,
    default=["default"],
    show_default=True,
    metavar="NAME_OR_PATH",
    help="Give it again for each further column.",
)
@click.option(
    "--split",
    type=click.Choice(["test", "dev"]),
    default="test",
    show_default=True,
    help="dev plays nothing that is kept for testing, so it can guide choices.",
)
@click.option(
    "--record",
    "record_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE.csv",
    help="Also keep the figures in this file, and say which are worse than those it held.",
)
@format_option
@jobs_option
def command(
    data: Path,
    models: Sequence[str],
    split: str,
    record_path: Path | None,
    output_format: str,
    jobs: int | None,
) -> None:
    """Take the figures by which models are compared.

    DATA holds the folders crema-d, ravdess, nemo, readers, meetings, noise, rooms and sounds.
    """
    require_packages("the scorecard", "scipy", "pyroomacoustics")
    from affect_sensing.evaluation.scorecard.data import ScorecardData
    from affect_sensing.evaluation.scorecard.figures import take_figures

    # Scoring is slow, so whatever can fail does so before it.
    if record_path and (len(models) > 1 or split != "test"):
        raise AffectError("--record takes one model, on the test split")
    if record_path and not record_path.parent.is_dir():
        raise AffectError(f"there is no folder {record_path.parent}")
    record = read_record(record_path) if record_path and record_path.exists() else {}
    loaded = {name: load_model(name) for name in models}
    for model in loaded.values():
        Pipeline(model)
    chosen = ScorecardData(data, split)

    columns = {}
    with Workers(jobs) as workers:
        for name, model in loaded.items():
            say(f"Scoring {name}")
            columns[name] = take_figures(model, chosen, workers)
    write_figures(output_format, columns)
    if record_path:
        (figures,) = columns.values()
        write_record(record_path, figures)
        for line in regressions(record, figures):
            say(f"Worse than recorded: {line}")
        say(f"Wrote {record_path}")


def write_figures(output_format: str, columns: Mapping[str, Sequence[Figure]]) -> None:
    """Print each model's figures. Models can differ in the corpora that they left out."""
    if output_format == "table":
        cells = [{figure.test: str(figure) for figure in each} for each in columns.values()]
        tests = {figure.test: figure.direction() for each in columns.values() for figure in each}
        lines = [[test, tests[test], *(each.get(test, "-") for each in cells)] for test in tests]
        write_table(["test", "better", *columns], lines)
    else:
        rows = (_row(name, figure) for name, figures in columns.items() for figure in figures)
        write_rows(output_format, COLUMNS, rows)


def _row(model: str, figure: Figure) -> Row:
    lower, upper = figure.quartiles or (None, None)
    cells = (model, figure.test, figure.value, figure.direction() or None, lower, upper)
    return dict(zip(COLUMNS, cells, strict=True))
