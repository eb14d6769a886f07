"""``affect-sensing evaluate``."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click

from affect_sensing.cli.options import (
    corpus_options,
    format_option,
    jobs_option,
    model_option,
)
from affect_sensing.cli.output import Row, write_csv, write_rows
from affect_sensing.cli.verbs import report
from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.splits import SPLITS, clips_in_split
from affect_sensing.evaluation.report.destination import PAGE_IN_FOLDER, prepare_destination
from affect_sensing.evaluation.report.table import COLUMNS, prediction_rows
from affect_sensing.evaluation.report.trial import Trial
from affect_sensing.evaluation.scoring import Score, predict_clips, score
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.support.console import say
from affect_sensing.support.files import replacing
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers


@click.command("evaluate")
@click.argument("corpora", nargs=-1, required=True, type=click.Path(path_type=Path))
@model_option
@format_option
@click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="unseen",
    show_default=True,
    help="Which speakers to score, by the corpus's own splits or else the model's card.",
)
@corpus_options
@click.option(
    "--report",
    "report_path",
    type=click.Path(path_type=Path, readable=False),
    is_flag=False,
    flag_value=PAGE_IN_FOLDER,
    metavar="[PAGE.html|FOLDER]",
    help=f"Also write a page, and a CSV of predictions beside it.  [alone: {PAGE_IN_FOLDER}]",
)
@jobs_option
def command(
    corpora: Sequence[Path],
    model: str,
    output_format: str,
    split: str,
    reader: str | None,
    reader_options: Mapping[str, Any],
    report_path: Path | None,
    jobs: int | None,
) -> None:
    """Score a model on labelled corpora.

    Each clip is streamed from a fresh state, and its longest segment is scored. With traces,
    every segment is. Coverage is the share of clips that got an estimate.
    """
    # Scoring is slow, so whatever can fail does so before it.
    loaded = load_model(model)
    Pipeline(loaded)
    write_report = _report_writer(report_path, corpora, split) if report_path else None
    read = [read_corpus(path, reader, reader_options) for path in corpora]
    chosen = [clips_in_split(corpus, loaded.card, split) for corpus in read]

    trials = []
    with Workers(jobs) as workers:
        for path, corpus, clips in zip(corpora, read, chosen, strict=True):
            speakers = len({clip.speaker for clip in clips})
            whose = f" of {speakers} speakers" if corpus.knows_speakers else ""
            say(f"{path}: {len(clips)} clips{whose} ({split})")
            predictions = predict_clips(loaded.folder, clips, workers)
            trials.append(Trial(path, corpus, loaded.card, predictions))
            if cautions := trials[-1].cautions():
                say(f"{path}: the scores may be too good. {' '.join(cautions)}")

    faults = [p.fault for trial in trials for p in trial.predictions if p.fault]
    for fault in faults:
        report(fault)
    rows: list[Row] = [
        {"corpus": trial.corpus.name, **asdict(result)}
        for trial in trials
        for result in score(trial.predictions)
    ]
    write_rows(output_format, ["corpus", *(field.name for field in fields(Score))], rows)
    if write_report:
        write_report(trials)
    sys.exit(1 if faults else 0)


def _report_writer(
    path: Path, corpora: Sequence[Path], split: str
) -> Callable[[Sequence[Trial]], None]:
    """Check now that a report can be written, and return what will write it."""
    require_packages("--report", "jinja2", "matplotlib")
    from affect_sensing.evaluation.report.page import render

    destination = prepare_destination(path, corpora)

    def write(trials: Sequence[Trial]) -> None:
        with replacing(destination.page) as page, replacing(destination.table) as table:
            page.write_text(render(trials, split, destination.table.name), encoding="utf-8")
            # Without the byte-order mark, Excel garbles names outside ASCII.
            with table.open("w", encoding="utf-8-sig", newline="") as file:
                write_csv(file, COLUMNS, prediction_rows(trials))
        say(f"Wrote {destination.page} and {destination.table}")

    return write
