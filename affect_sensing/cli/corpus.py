"""``affect-sensing corpus``."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from affect_sensing.cli.options import corpus_options, rating_option
from affect_sensing.cli.output import write_table
from affect_sensing.corpora.clips import OWN_SPLITS, read_corpus
from affect_sensing.corpora.summary import summarise
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.escaping import printable

FORMATS = ("table", "json")
STATISTICS = ("min", "max", "mean", "std")
DECIMALS = 6

Figures = Mapping[str, Any]


@click.command("corpus")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--format", "output_format", type=click.Choice(FORMATS), default="table", show_default=True
)
@click.option(
    "--split",
    "splits",
    type=click.Choice(OWN_SPLITS),
    multiple=True,
    help="Only this one of the corpus's own splits. Can be repeated.",
)
@rating_option
@corpus_options
def command(
    path: Path,
    output_format: str,
    splits: Sequence[str],
    own_ratings: Sequence[str],
    reader: str | None,
    reader_options: Mapping[str, Any],
) -> None:
    """Show what a corpus or a ratings table holds.

    It gives the hours, the speakers, the labels' statistics, and the agreement between raters and
    between dimensions.
    """
    corpus = read_corpus(path, reader, reader_options, own_ratings)
    for split in splits:
        if split not in corpus.own_splits:
            raise AffectError(f"{path} lays down no {split} split")
    if splits:
        corpus = replace(corpus, clips=[clip for clip in corpus.clips if clip.split in splits])
    summary = summarise(corpus)
    if output_format == "json":
        plain = json.loads(
            json.dumps(summary),
            parse_float=lambda text: round(float(text), DECIMALS),
            parse_constant=lambda _: None,  # JSON has no NaN.
        )
        print(json.dumps(plain, indent=2))
        return
    _show_size(summary)
    _show_labels(summary["dimensions"])
    _show_raters(summary["dimensions"])
    _show_dimensions(summary)


def _show_size(summary: Figures) -> None:
    click.echo(printable(summary["credit"] or summary["name"]) + "\n")
    columns = ("recordings", "clips", "hours", "speakers")
    groups = {"all": summary, **summary["splits"]}
    rows = [[name, *(_text(size[column]) for column in columns)] for name, size in groups.items()]
    write_table(["split", *columns], rows)
    counts = {f"{sex} speakers": count for sex, count in summary["sexes"].items()}
    counts["sessions"] = summary["sessions"]
    if facts := [f"{what}: {count:,}" for what, count in counts.items() if count]:
        click.echo("\n" + printable(", ".join(facts).capitalize()))


def _show_labels(dimensions: Mapping[str, Figures]) -> None:
    if not dimensions:
        return
    click.echo("\nLabels from -1 to 1: the raters' mean, and their spread\n")
    rows = []
    for name, figures in dimensions.items():
        kind = "derived" if figures["derived"] else "rated" if name in DIMENSIONS else "own scale"
        rows.append([name, kind, _text(figures["labels"]), *_statistics(figures)])
        if math.isfinite(figures["spread"]["mean"]):
            rows.append(["  spread", "", "", *_statistics(figures["spread"])])
    write_table(["dimension", "kind", "labels", *STATISTICS], rows)


def _show_raters(dimensions: Mapping[str, Figures]) -> None:
    rated = {name: d for name, d in dimensions.items() if d["raters"] > 1}
    if not rated:
        return
    click.echo("\nAgreement between raters: Pearson's r. * is not significant at p = 0.05\n")
    cells = {
        name: {tuple(pair["raters"]): _correlation(pair) for pair in figures["rater_pairs"]}
        for name, figures in rated.items()
    }
    rows = [
        [" and ".join(pair), *(cells[name].get(pair, "-") for name in rated)]
        for pair in sorted({pair for pairs in cells.values() for pair in pairs})
    ]
    totals = {"mean of pairs": "rater_r", "raters": "raters", "for each label": "ratings_per_label"}
    rows += [[title, *(_text(d[key]) for d in rated.values())] for title, key in totals.items()]
    write_table(["", *rated], rows)


def _show_dimensions(summary: Figures) -> None:
    names = list(summary["dimensions"])
    cells = {tuple(p["dimensions"]): _correlation(p) for p in summary["between_dimensions"]}
    if cells:
        click.echo("\nBetween dimensions: Pearson's r. * is not significant at p = 0.05\n")
        rows = [
            [row, *(cells.get((row, column), "") for column in names[1:])] for row in names[:-1]
        ]
        write_table(["", *names[1:]], rows)


def _statistics(figures: Figures) -> list[str]:
    return [_text(figures[name]) for name in STATISTICS]


def _correlation(pair: Figures) -> str:
    return _text(pair["r"]) + "*" * (math.isfinite(pair["r"]) and not pair["significant"])


def _text(number: float) -> str:
    if isinstance(number, int):
        return f"{number:,}"
    return f"{number:.3f}" if math.isfinite(number) else "-"
