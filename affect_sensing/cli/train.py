"""``affect-sensing train``."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from affect_sensing.cli.options import corpus_options, jobs_option, text_model_option
from affect_sensing.cli.output import Row, write_csv, write_rows
from affect_sensing.corpora.clips import CorpusEntry
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import SEXES
from affect_sensing.model.card import Card
from affect_sensing.model.folder import Model, load_model
from affect_sensing.studies.recipe import StudyRecipe, read_live_recipe
from affect_sensing.support.console import say
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers
from affect_sensing.training import ADAPTING, TRAINING
from affect_sensing.training.recipe import recipe_for_corpus
from affect_sensing.training.saving import LEFT_OUT, check_output, save_model
from affect_sensing.training.words.recipe import is_text_recipe, read_text_recipe
from affect_sensing.training.words.saving import check_text_output, save_text_model

if TYPE_CHECKING:
    from affect_sensing.training.adaptation.adapt import Adaptation
    from affect_sensing.training.dataset import Run

FOLDER = click.Path(path_type=Path)


@click.command("train")
@click.argument("path", metavar="RECIPE.yaml|CORPUS", type=click.Path(path_type=Path))
@click.option(
    "--from", "base", metavar="NAME_OR_PATH", help="Adapt this model. Best for little data."
)
@click.option("--output", type=FOLDER, help="The model's folder.  [default: the recipe's name]")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already there.")
@click.option("--data", type=FOLDER, help="Where the recipe's paths start.  [default: its folder]")
@click.option("--cache", type=FOLDER, help="Where features and checkpoints are kept.")
@text_model_option
@corpus_options
@jobs_option
def command(
    path: Path,
    base: str | None,
    output: Path | None,
    overwrite: bool,
    data: Path | None,
    cache: Path | None,
    text_model: str,
    reader: str | None,
    reader_options: dict[str, Any],
    jobs: int | None,
) -> None:
    """Train a model from a recipe, a ratings table or a corpus's folder.

    A recipe with "kind: text" makes a text model. After Ctrl-C, the same command resumes.
    """
    if path.suffix.lower() in (".yaml", ".yml"):
        if reader or reader_options:
            raise AffectError("with a recipe, give a reader and its options there, under corpora")
        if is_text_recipe(path):
            if base:
                raise AffectError("--from is for voice models. A text recipe names its encoder")
            _train_text(path, output, data, cache, overwrite=overwrite)
            return
        recipe = read_live_recipe(path)
    elif data:
        raise AffectError("--data is for a recipe. A table's files are found from its own folder")
    else:
        corpus = CorpusEntry(path=str(path.absolute()), reader=reader, options=reader_options)
        name = output.expanduser().resolve().name if output else ""
        recipe = recipe_for_corpus(corpus, adapting=base is not None, name=name)
    model = None if base is None else load_model(base)
    output = (output or Path(recipe.name)).expanduser()
    require_packages(*(("adapting", *ADAPTING) if model else ("training", *TRAINING)))
    if model and output.resolve() == model.folder.resolve():
        raise AffectError(f"{output} is the model to adapt. Choose another --output")
    check_output(output, overwrite=overwrite)
    # Imported late, as these need packages that are slow to load and may be missing.
    from affect_sensing.training.cache import find_cache
    from affect_sensing.training.dataset import Run

    with Workers(jobs) as workers:
        run = Run(recipe, data or path.parent, find_cache(cache), workers)
        with run.scratch() as folder:
            result = _adapt(run, model, folder, text_model) if model else _train(run, folder)
            save_model(folder, output, overwrite=overwrite)
    if isinstance(result, Card):
        _show_scores(result)
        if not result.labels:
            say("Every label of this model will be unsure. A rule for labels needs acted emotions")
    else:
        _show_adaptation(result)
    say(f"Wrote the model to {output.resolve()}")


def _train_text(
    path: Path, output: Path | None, data: Path | None, cache: Path | None, *, overwrite: bool
) -> None:
    recipe = read_text_recipe(path)
    output = (output or Path(recipe.name)).expanduser()
    require_packages("training", *TRAINING, "sklearn", "tokenizers")
    check_text_output(output, overwrite=overwrite)
    from affect_sensing.training.cache import SCRATCH, find_cache, protect_cache
    from affect_sensing.training.words.train import train_text

    def locate(name: str) -> Path:
        start = data if data and not name.startswith("./") else path.parent
        return start.expanduser() / Path(name).expanduser()

    protect_cache(cache := find_cache(cache))
    with tempfile.TemporaryDirectory(dir=cache / SCRATCH) as folder:
        card = train_text(recipe, locate, cache, Path(folder))
        save_text_model(Path(folder), output, overwrite=overwrite)
    rows = [{"left out of": name, **figures} for name, figures in card.scores.items()]
    write_rows("table", ["left out of", "lines", "r", "ccc", "mse", "hit_rate"], rows)
    say(f"Wrote the text model to {output.resolve()}")


def _adapt(run: "Run", model: Model, folder: Path, text_model: str) -> "Adaptation":
    from affect_sensing.training.adaptation.adapt import adapt

    adaptation = adapt(run, model, folder, text_model)
    with (folder / LEFT_OUT).open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, list(adaptation.predictions[0]), adaptation.predictions)
    return adaptation


def _train(run: "Run", folder: Path) -> Card:
    from affect_sensing.studies.trainer import StudyTrainer
    from affect_sensing.training.fitting.trainer import Trainer
    from affect_sensing.training.train import train

    kind = StudyTrainer if isinstance(run.recipe, StudyRecipe) else Trainer
    return train(run, kind(run.recipe), folder)


def _show_scores(card: Card) -> None:
    rows = [
        {"test": test, "dimension": dimension, **figures}
        for test, dimensions in card.scores.items()
        for dimension, figures in dimensions.items()
        if figures.get("labels", "none") != "none" and test.rpartition(", ")[2] not in SEXES
    ]
    if rows:
        columns = ["test", "dimension", "labels", "clips", "coverage", "r", "ccc", "mse"]
        write_rows("table", columns, rows)


def _show_adaptation(adaptation: "Adaptation") -> None:
    say(f"With {adaptation.left_out} left out in turn:")
    rows: list[Row] = []
    for name, each in adaptation.dimensions.items():
        titles = {"before": "before", "after": f"after: {each.change.value}"}
        rows += [{"dimension": name, "when": titles[k], **v} for k, v in each.figures.items()]
    write_rows("table", ["dimension", "when", "clips", "r", "ccc", "mse", "hit_rate"], rows)
    _show_scores(adaptation.card)
    for remark in adaptation.remarks():
        say(remark)
