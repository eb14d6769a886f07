"""``affect-sensing study``."""

import io
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from affect_sensing.cli.options import corpus_options, jobs_option
from affect_sensing.cli.output import write_csv, write_table
from affect_sensing.corpora.clips import CorpusEntry
from affect_sensing.errors import AffectError, unknown
from affect_sensing.evaluation.result_files import ResultFiles
from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable
from affect_sensing.support.outputs import Output
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers
from affect_sensing.training import TRAINING
from affect_sensing.training.recipe import read_recipe

OUTPUT = Output("output", inputs_are="studied", marked_bytes=2048)
# What an earlier study's files have near their start.
MARKS = {"tables.md": b"\n\n## Corpus: ", "results.csv": b",dimension,features,epochs,"}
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
    "--seeds", type=click.IntRange(1, 50), default=5, show_default=True, help="Networks to average."
)
@click.option("--max-epochs", type=COUNT, default=200, show_default=True)
@click.option(
    "--patience", type=COUNT, default=20, show_default=True, help="Epochs to wait for a better one."
)
@click.option("--output", type=PATH, help="The folder for the tables.  [default: study-NAME]")
@click.option("--overwrite", is_flag=True, help="Replace another study's tables there.")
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
    overwrite: bool,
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
    effort = {"networks": seeds, "max_epochs": max_epochs, "patience": patience}
    recipe = _recipe(name, entry, effort)
    require_packages("a study", *TRAINING, "sklearn", "pycrfsuite")
    # Imported late, as torch is slow to load and may be missing.
    from affect_sensing.studies.corpus import read_study_corpus
    from affect_sensing.studies.grid import run_grid
    from affect_sensing.studies.paper_2008 import Paper2008
    from affect_sensing.studies.paper_2012 import Paper2012
    from affect_sensing.studies.study import OneRecipe, describe
    from affect_sensing.training.cache import find_cache
    from affect_sensing.training.dataset import Run

    output = (output or Path(f"study-{recipe.name}")).expanduser()
    marks = {output / file: mark for file, mark in MARKS.items()}
    # More seeds or epochs only refine the same study.
    subject = recipe.model_dump(exclude={"fitting": set(effort)}), grid, max_train_speakers
    files = ResultFiles(OUTPUT, marks, [corpus], subject, overwrite)
    with Workers(jobs) as workers:
        run = Run(recipe, Path(name).parent, find_cache(cache), workers)
        kind = {"2008": Paper2008, "2012": Paper2012}.get(name, OneRecipe)
        study = kind(recipe, read_study_corpus(run, max_train_speakers), grid == "full")
        experiments = study.experiments()
        files.check()
        results = run_grid(run, study.corpus, experiments)

    tables = [describe(study.corpus), *study.tables(results)]
    page = "\n".join([f"# Study {recipe.name}\n", *(table.markdown() for table in tables), ""])
    rows, text = [score.row() for score in results.scores], io.StringIO()
    write_csv(text, list(dict.fromkeys(column for row in rows for column in row)), rows)
    files.write(page.encode(), text.getvalue().encode())
    for table in tables:
        click.echo(f"\n{printable(table.title)}\n{table.note}")
        write_table(table.columns, table.rows)
    say(f"Wrote tables.md and results.csv to {output.resolve()}")


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def _recipe(name: str, entry: CorpusEntry, effort: Any) -> StudyRecipe:
    if name not in PAPERS and not Path(name).is_file():
        raise AffectError(f"{unknown('study', name, PAPERS)}, or a recipe's file")
    unused = {"2012": [], "2008": ["grid"]}.get(name, ["grid", "seeds", "max_epochs", "patience"])
    for option in unused:
        if click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT:
            raise AffectError(f"--{option.replace('_', '-')} does not apply to the study {name}")
    if name in PAPERS:
        return StudyRecipe(name=name, corpora=[entry], fitting=effort)
    return read_recipe(Path(name), StudyRecipe, entry)
