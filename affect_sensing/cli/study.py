"""``affect-sensing study``."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from affect_sensing.cli.options import corpus_options, jobs_option
from affect_sensing.cli.output import write_csv, write_table
from affect_sensing.errors import AffectError, unknown
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable
from affect_sensing.support.files import default_cache, replacing
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers
from affect_sensing.training.needs import STUDYING
from affect_sensing.training.recipe import CorpusEntry, Recipe, read_recipe

if TYPE_CHECKING:
    from affect_sensing.studies.results import Results
    from affect_sensing.studies.tables import Table

PAPERS = ("2008", "2012")
PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1, 10_000)


@click.command("study")
@click.argument("name")
@click.argument("corpus", type=PATH)
@corpus_options
@click.option("--dev-speakers", metavar="A,B", help="[default: the corpus's own, or an eighth]")
@click.option("--test-speakers", metavar="A,B", help="[default: the corpus's own, or an eighth]")
@click.option("--max-train-speakers", type=COUNT, help="Train on no more speakers than this.")
@click.option(
    "--grid",
    type=click.Choice(["full", "small"]),
    default="full",
    show_default=True,
    help="For 2012: the paper's whole grid, or enough of it for each comparison.",
)
@click.option(
    "--seeds", type=click.IntRange(1, 50), default=5, show_default=True, help="Networks a trial."
)
@click.option("--max-epochs", type=COUNT, default=200, show_default=True)
@click.option(
    "--patience", type=COUNT, default=20, show_default=True, help="Epochs to wait for a better one."
)
@click.option("--output", type=PATH, help="The folder for the tables.  [default: study-NAME]")
@click.option("--cache", type=PATH, help="Where features and finished fits are kept.")
@jobs_option
def command(
    name: str,
    corpus: Path,
    reader: str | None,
    reader_options: dict[str, Any],
    dev_speakers: str | None,
    test_speakers: str | None,
    max_train_speakers: int | None,
    grid: str,
    seeds: int,
    max_epochs: int,
    patience: int,
    output: Path | None,
    cache: Path | None,
    jobs: int | None,
) -> None:
    """Run a paper's comparisons on a corpus. After Ctrl-C, the same command resumes.

    NAME is 2008, 2012, or a recipe's file to score that recipe alone. CORPUS then takes the place
    of the recipe's corpora.
    """
    entry = CorpusEntry(
        path=str(corpus.absolute()),
        reader=reader,
        options=reader_options,
        dev_speakers=_names(dev_speakers),
        test_speakers=_names(test_speakers),
    )
    recipe = _recipe(name, entry)
    require_packages("a study", *STUDYING)
    # Imported late, as torch is slow to load and may be missing.
    from affect_sensing.studies.cast import read_cast
    from affect_sensing.studies.grid import run_grid
    from affect_sensing.studies.one_recipe import OneRecipe
    from affect_sensing.studies.paper_2008 import Paper2008
    from affect_sensing.studies.paper_2012 import Paper2012
    from affect_sensing.studies.study import Size, Study
    from affect_sensing.studies.tables import describe
    from affect_sensing.training.dataset import Run

    size = Size(grid == "full", seeds, max_epochs, patience)
    papers: dict[str, Study] = {"2008": Paper2008(size), "2012": Paper2012(size)}
    study = papers.get(name) or OneRecipe(recipe)
    output = output or Path(f"study-{recipe.name}")
    with Workers(jobs) as workers:
        run = Run(recipe, Path(name).parent, cache or default_cache(), workers)
        cast = read_cast(run, max_train_speakers)
        trials = study.trials(cast)
        output.mkdir(parents=True, exist_ok=True)  # A bad folder should fail before the work.
        results = run_grid(run, cast, trials)
    _report(f"Study {recipe.name}", [describe(cast), *study.tables(cast, results)], results, output)


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def _recipe(name: str, entry: CorpusEntry) -> Recipe:
    if name not in PAPERS and not Path(name).is_file():
        raise AffectError(f"{unknown('study', name, PAPERS)}, or a recipe's file")
    unused = {"2012": [], "2008": ["grid"]}.get(name, ["grid", "seeds", "max_epochs", "patience"])
    for option in unused:
        if click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT:
            raise AffectError(f"--{option.replace('_', '-')} does not apply to the study {name}")
    return Recipe(name=name, corpora=[entry]) if name in PAPERS else read_recipe(Path(name), entry)


def _report(title: str, tables: Sequence["Table"], results: "Results", output: Path) -> None:
    with replacing(output / "tables.md") as scratch:
        text = "\n".join([f"# {title}\n", *(table.markdown() for table in tables)])
        scratch.write_text(text, encoding="utf-8")
    rows = [score.row() for score in results.scores]
    with replacing(output / "results.csv") as scratch, scratch.open("w", encoding="utf-8") as file:
        write_csv(file, list(dict.fromkeys(column for row in rows for column in row)), rows)
    for table in tables:
        click.echo(f"\n{printable(table.title)}\n{table.note}")
        write_table(table.columns, table.rows)
    say(f"Wrote tables.md and results.csv to {output.resolve()}")
