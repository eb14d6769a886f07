"""``affect-sensing train``."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from affect_sensing.cli.options import corpus_options, jobs_option
from affect_sensing.cli.output import Row, write_rows
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import SEXES
from affect_sensing.model.card import Card
from affect_sensing.model.folder import load_model
from affect_sensing.support.console import say
from affect_sensing.support.files import default_cache
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers
from affect_sensing.training.needs import ADAPTING, TRAINING
from affect_sensing.training.ready_made import recipe_for_corpus
from affect_sensing.training.recipe import read_recipe

if TYPE_CHECKING:
    from affect_sensing.training.adaptation.adapt import Adaptation

FOLDER = click.Path(path_type=Path)


@click.command("train")
@click.argument("path", metavar="RECIPE.yaml|CORPUS", type=click.Path(path_type=Path))
@click.option(
    "--from", "base", metavar="NAME_OR_PATH", help="Adapt this model. Best for little data."
)
@click.option("--output", type=FOLDER, help="The model's folder.  [default: the recipe's name]")
@click.option("--data", type=FOLDER, help="Where the recipe's paths start.  [default: its folder]")
@click.option("--cache", type=FOLDER, help="Where features and checkpoints are kept.")
@corpus_options
@jobs_option
def command(
    path: Path,
    base: str | None,
    output: Path | None,
    data: Path | None,
    cache: Path | None,
    reader: str | None,
    reader_options: Mapping[str, Any],
    jobs: int | None,
) -> None:
    """Train a model from a recipe, a ratings table or a corpus's folder.

    After Ctrl-C, the same command resumes.
    """
    if path.suffix.lower() in (".yaml", ".yml"):
        if reader or reader_options:
            raise AffectError("with a recipe, give a reader and its options there, under corpora")
        recipe = read_recipe(path)
    elif data:
        raise AffectError("--data is for a recipe. A table's files are found from its own folder")
    else:
        recipe = recipe_for_corpus(path, reader, reader_options, adapting=base is not None)
    model = None if base is None else load_model(base)
    output = output or Path(recipe.name)
    require_packages(*(("adapting", *ADAPTING) if model else ("training", *TRAINING)))
    # Imported late, as these need packages that are slow to load and may be missing.
    from affect_sensing.training.dataset import Run

    with Workers(jobs) as workers:
        run = Run(recipe, data or path.parent, cache or default_cache(), workers)
        if model:
            from affect_sensing.training.adaptation.adapt import adapt

            _show_adaptation(adapt(run, model, output))
        else:
            from affect_sensing.training.train import train

            _show_scores(train(run, output))
    say(f"Wrote the model to {output.resolve()}")


def _show_scores(card: Card) -> None:
    rows = [
        {"test": test, "dimension": dimension, **figures}
        for test, dimensions in card.scores.items()
        for dimension, figures in dimensions.items()
        if figures.get("labels", "none") != "none" and test.rpartition(", ")[2] not in SEXES
    ]
    if rows:
        write_rows("table", ["test", "dimension", "labels", "coverage", "r", "ccc", "mse"], rows)


def _show_adaptation(adaptation: "Adaptation") -> None:
    say(f"With {adaptation.left_out} left out in turn:")
    rows: list[Row] = [
        {"dimension": name, "when": when, **figures}
        for name, verdict in adaptation.verdicts.items()
        for when, figures in (
            ("before", verdict.before),
            (f"after: {verdict.change.value}", verdict.after),
        )
        if figures
    ]
    write_rows("table", ["dimension", "when", "clips", "r", "ccc", "mse", "hit_rate"], rows)
    _show_scores(adaptation.card)
    for remark in adaptation.remarks():
        say(remark)
