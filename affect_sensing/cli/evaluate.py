"""``affect-sensing evaluate``."""

import io
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click

from affect_sensing.cli.options import (
    corpus_options,
    format_option,
    jobs_option,
    model_option,
    rating_option,
    text_model_option,
)
from affect_sensing.cli.output import Row, write_csv, write_rows
from affect_sensing.cli.verbs import report
from affect_sensing.conversation.words.model import DEFAULT
from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.splits import SPLITS, clips_in_split
from affect_sensing.errors import AffectError, counted
from affect_sensing.evaluation.corpus_evaluation import COLUMNS, CorpusEvaluation
from affect_sensing.evaluation.result_files import ResultFiles
from affect_sensing.evaluation.scoring import Score, predict_clips
from affect_sensing.evaluation.words import rate_words, with_words
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.support.console import say
from affect_sensing.support.outputs import Output
from affect_sensing.support.packages import require_packages
from affect_sensing.support.workers import Workers

PAGE_IN_FOLDER = "report.html"
REPORT = Output("report", inputs_are="scored", marked_bytes=2048)
# What an earlier report's files have near their start.
PAGE_MARK = b'<meta name="generator" content="affect-sensing">'
TABLE_MARK = ",".join(COLUMNS).encode()
SCORE_COLUMNS = ("corpus", *(field.name for field in fields(Score)))
OWN_COLUMNS = ("corpus", "rating", "dimension", "clips", "coverage", "r", "r_low", "r_high")


@click.command("evaluate")
@click.argument("corpora", nargs=-1, required=True, type=click.Path(path_type=Path))
@model_option
@text_model_option
@format_option
@click.option(
    "--split",
    type=click.Choice(SPLITS),
    default="unseen",
    show_default=True,
    help="Which speakers to score, by the corpus's own splits or else the model's card.",
)
@rating_option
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
@click.option("--overwrite", is_flag=True, help="Replace a report of other results there.")
@jobs_option
def command(
    corpora: Sequence[Path],
    model: str,
    text_model: str,
    output_format: str,
    split: str,
    own_ratings: Sequence[str],
    reader: str | None,
    reader_options: Mapping[str, Any],
    report_path: Path | None,
    overwrite: bool,
    jobs: int | None,
) -> None:
    """Score a model on labelled corpora.

    Each clip is streamed from a fresh state, and its longest segment is scored. With traces,
    every segment is. Coverage is the share of clips that got an estimate. A table's text adds
    words_valence and overall_valence, and each --rating is correlated with every dimension.
    """
    # Scoring is slow, so whatever can fail does so before it.
    loaded = load_model(model)
    Pipeline(loaded)
    read = [read_corpus(path, reader, reader_options, own_ratings) for path in corpora]
    chosen = [clips_in_split(corpus, loaded.card, split) for corpus in read]
    paths = [path.resolve() for path in corpora]
    subject: tuple[object, ...] = loaded.card.model_dump(), paths, reader_options, split
    if own_ratings or text_model != DEFAULT:
        subject += (own_ratings, text_model)
    files = report_path and report_files(report_path, corpora, subject, overwrite=overwrite)
    scored = {"valence", *own_ratings}
    words = rate_words((c for own in chosen for c in own if scored & c.labels.keys()), text_model)

    evaluations = []
    with Workers(jobs) as workers:
        for path, corpus, clips in zip(corpora, read, chosen, strict=True):
            speakers = counted(len({clip.speaker for clip in clips}), "speaker")
            whose = f" of {speakers}" if corpus.knows_speakers else ""
            say(f"{path}: {counted(len(clips), 'clip')}{whose} ({split})")
            if not any(clip.labels or clip.emotion for clip in clips):
                say(f"{path}: with no labels, only coverage is scored. analyze gives the estimates")
            predictions = predict_clips(loaded.folder, clips, workers)
            predictions = with_words(predictions, words, loaded.card.words)
            evaluations.append(CorpusEvaluation(path, corpus, loaded.card, predictions))
            if cautions := evaluations[-1].cautions():
                say(f"{path}: the scores may be too good. {' '.join(cautions)}")

    faults = [p.fault for each in evaluations for p in each.predictions if p.fault]
    for fault in faults:
        report(fault)
    write_scores(output_format, evaluations)
    if files:
        write_report(files, evaluations, split, text_model)
    sys.exit(1 if faults else 0)


def write_scores(output_format: str, evaluations: Sequence[CorpusEvaluation]) -> None:
    """People get the user's own ratings in a second table. Programs get one set of columns."""
    scores: list[Row] = []
    own: list[Row] = []
    for each in evaluations:
        corpus = {"corpus": each.corpus.name}
        scores += [corpus | asdict(score) for score in each.scores]
        for found in each.correlations:
            r = dict(zip(("r", "r_low", "r_high"), found.r, strict=True))
            own.append({**corpus, "labels": "own", **vars(found), **r})
    if not own:
        write_rows(output_format, SCORE_COLUMNS, scores)
    elif output_format != "table":
        write_rows(output_format, list(dict.fromkeys(SCORE_COLUMNS + OWN_COLUMNS)), scores + own)
    else:
        if scores:
            write_rows(output_format, SCORE_COLUMNS, scores)
            click.echo()
        write_rows(output_format, OWN_COLUMNS, own)


def report_files(
    path: Path, corpora: Sequence[Path], subject: object, *, overwrite: bool
) -> ResultFiles:
    """The files that ``--report`` stands for, checked now as scoring is slow."""
    require_packages("--report", "jinja2", "matplotlib")
    page = path = path.expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        if not path.is_dir() and (path.suffix or path.exists()):
            raise AffectError(f"{path}: --report takes a name that ends in .html, or a folder")
        page = path / PAGE_IN_FOLDER
    marks = {page: PAGE_MARK, page.with_suffix(".csv"): TABLE_MARK}
    files = ResultFiles(REPORT, marks, corpora, subject, overwrite)
    files.check()
    return files


def write_report(
    files: ResultFiles,
    evaluations: Sequence[CorpusEvaluation],
    split: str,
    text_model: str = DEFAULT,
) -> None:
    from affect_sensing.evaluation.report.page import render  # It needs the extra plots.

    (page, table), text = files.marks, io.StringIO()
    columns = list(dict.fromkeys(column for each in evaluations for column in each.columns))
    write_csv(text, columns, (row for each in evaluations for row in each.rows()))
    html = render(evaluations, split, table.name, text_model)
    # Without the byte-order mark, Excel garbles names outside ASCII.
    files.write(html.encode(), text.getvalue().encode("utf-8-sig"))
    say(f"Wrote {page} and {table}")
