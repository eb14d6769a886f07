"""``affect-sensing evaluate``."""

import io
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click

from affect_sensing.cli.options import corpus_options, format_option, jobs_option, model_option
from affect_sensing.cli.output import Row, write_csv, write_rows
from affect_sensing.cli.verbs import report
from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.splits import SPLITS, clips_in_split
from affect_sensing.errors import AffectError, counted
from affect_sensing.evaluation.corpus_evaluation import COLUMNS, CorpusEvaluation
from affect_sensing.evaluation.result_files import ResultFiles
from affect_sensing.evaluation.scoring import Score, predict_clips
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
TABLE_MARK = ",".join(COLUMNS).encode() + b"\n"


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
@click.option("--overwrite", is_flag=True, help="Replace a report of other results there.")
@jobs_option
def command(
    corpora: Sequence[Path],
    model: str,
    output_format: str,
    split: str,
    reader: str | None,
    reader_options: Mapping[str, Any],
    report_path: Path | None,
    overwrite: bool,
    jobs: int | None,
) -> None:
    """Score a model on labelled corpora.

    Each clip is streamed from a fresh state, and its longest segment is scored. With traces,
    every segment is. Coverage is the share of clips that got an estimate.
    """
    # Scoring is slow, so whatever can fail does so before it.
    loaded = load_model(model)
    Pipeline(loaded)
    read = [read_corpus(path, reader, reader_options) for path in corpora]
    chosen = [clips_in_split(corpus, loaded.card, split) for corpus in read]
    subject = loaded.card.model_dump(), [path.resolve() for path in corpora], reader_options, split
    files = report_path and report_files(report_path, corpora, subject, overwrite=overwrite)

    evaluations = []
    with Workers(jobs) as workers:
        for path, corpus, clips in zip(corpora, read, chosen, strict=True):
            speakers = counted(len({clip.speaker for clip in clips}), "speaker")
            whose = f" of {speakers}" if corpus.knows_speakers else ""
            say(f"{path}: {counted(len(clips), 'clip')}{whose} ({split})")
            if not any(clip.labels or clip.emotion for clip in clips):
                say(f"{path}: with no labels, only coverage is scored. analyze gives the estimates")
            predictions = predict_clips(loaded.folder, clips, workers)
            evaluations.append(CorpusEvaluation(path, corpus, loaded.card, predictions))
            if cautions := evaluations[-1].cautions():
                say(f"{path}: the scores may be too good. {' '.join(cautions)}")

    faults = [p.fault for each in evaluations for p in each.predictions if p.fault]
    for fault in faults:
        report(fault)
    rows: list[Row] = [
        {"corpus": each.corpus.name, **asdict(score)}
        for each in evaluations
        for score in each.scores
    ]
    write_rows(output_format, ["corpus", *(field.name for field in fields(Score))], rows)
    if files:
        write_report(files, evaluations, split)
    sys.exit(1 if faults else 0)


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


def write_report(files: ResultFiles, evaluations: Sequence[CorpusEvaluation], split: str) -> None:
    from affect_sensing.evaluation.report.page import render  # It needs the extra plots.

    (page, table), text = files.marks, io.StringIO()
    write_csv(text, COLUMNS, (row for each in evaluations for row in each.rows()))
    html = render(evaluations, split, table.name)
    # Without the byte-order mark, Excel garbles names outside ASCII.
    files.write(html.encode(), text.getvalue().encode("utf-8-sig"))
    say(f"Wrote {page} and {table}")
