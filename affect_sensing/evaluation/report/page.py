"""Fills the report's page, which needs no other file and runs no script."""

import math
import os
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from affect_sensing.conversation.words.model import DEFAULT
from affect_sensing.corpora.clips import GENERAL_READERS
from affect_sensing.errors import counted
from affect_sensing.evaluation import metrics
from affect_sensing.evaluation.corpus_evaluation import CorpusEvaluation
from affect_sensing.evaluation.report import findings, plots
from affect_sensing.evaluation.scoring import OVERALL, WORDS
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.display import POLES
from affect_sensing.support.escaping import printable

# The table of predictions has what these limits leave out.
MOST_SPEAKERS = 100
MOST_UNHEARD = 20
SCALES = {
    **{name: " to ".join(poles) for name, poles in POLES.items()},
    WORDS: "unpleasant to pleasant, by the words alone",
    OVERALL: "unpleasant to pleasant, by voice and words, or by the voice where there are no words",
}


def render(
    evaluations: Sequence[CorpusEvaluation], split: str, table_name: str, text_model: str = DEFAULT
) -> str:
    """The HTML for one model's evaluations. ``table_name`` is that of the table beside it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_number, share=_share, thousands="{:,}".format)
    environment.filters["heading"] = lambda name: name.replace("_", " ").capitalize()
    environment.globals["counted"] = counted
    environment.tests["known"] = math.isfinite
    return environment.get_template("page.html").render(
        card=evaluations[0].card,
        evaluations=evaluations,
        findings_of=_findings,
        split=split,
        table_name=table_name,
        table_link=quote(os.fsencode(table_name)),
        today=date.today(),
        version=version("affect_sensing"),
        metrics=metrics,
        plots=plots,
        GENERAL_READERS=GENERAL_READERS,
        ENOUGH_SPEAKERS=findings.ENOUGH_SPEAKERS,
        RESAMPLES=metrics.RESAMPLES,
        MOST_SPEAKERS=MOST_SPEAKERS,
        DIMENSIONS=DIMENSIONS,
        text_model=Path(text_model).name,
        MOST_UNHEARD=MOST_UNHEARD,
        SCALES=SCALES,
        TOLERANCE=TOLERANCE,
    )


def _findings(evaluation: CorpusEvaluation) -> dict[str, findings.DimensionFindings]:
    """For each dimension that has both labels and estimates."""
    names = (s.dimension for s in evaluation.scores if s.labels != "none" and s.coverage)
    return {name: findings.DimensionFindings(evaluation, name) for name in names}


def _shown(value: object) -> object:
    # A file's name can hold bytes that UTF-8 cannot encode.
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _number(value: float, decimals: int = 2, sign: str = "") -> str:
    if not math.isfinite(value):
        return "\N{EN DASH}"
    if not round(value, decimals):
        return f"{0:.{decimals}f}"
    return f"{value:{sign}.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def _share(value: float) -> str:
    """A percentage that reads 100% only for all, and 0% only for none."""
    if not math.isfinite(value):
        return "\N{EN DASH}"
    return f"{value:.0%}" if value in (0, 1) else f"{min(max(value, 0.001), 0.999):.1%}"
