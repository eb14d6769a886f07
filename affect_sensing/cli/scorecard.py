"""``affect-sensing scorecard``."""

from collections.abc import Sequence
from pathlib import Path

import click

from affect_sensing.cli.options import format_option, jobs_option
from affect_sensing.cli.output import write_rows, write_table
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.support.console import say
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers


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
@format_option
@jobs_option
def command(data: Path, models: Sequence[str], output_format: str, jobs: int | None) -> None:
    """Take every figure of the model card, for any model.

    DATA holds the folders crema-d, emodb, ravdess, meetings and noise.
    """
    require_packages("the scorecard", "scipy", "pyroomacoustics")
    from affect_sensing.evaluation.scorecard.figures import Scorecard

    loaded = {name: load_model(name) for name in models}
    for model in loaded.values():
        Pipeline(model)  # A bad model should fail here, not in every worker.
    columns = {}
    with Workers(jobs) as workers:
        for name, model in loaded.items():
            say(f"Scoring {name}")
            columns[name] = list(Scorecard(model, data, workers).figures())
    if output_format == "table":
        lines = zip(*columns.values(), strict=True)
        cells = [[line[0].test, line[0].target(), *map(str, line)] for line in lines]
        write_table(["test", "target", *columns], cells)
    else:
        rows = [{"model": name, **vars(figure)} for name in columns for figure in columns[name]]
        write_rows(output_format, ["model", "test", "value", "low", "high"], rows)
