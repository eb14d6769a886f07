"""Fills the report's page, which needs no other file and runs no script."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from affect_sensing.evaluation import intervals as resampling
from affect_sensing.evaluation.report import intervals, plots
from affect_sensing.evaluation.report.findings import Findings
from affect_sensing.evaluation.report.trial import Trial
from affect_sensing.evaluation.scoring import Prediction, Score, score
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.support.escaping import printable

# The table of predictions has what these limits leave out.
MOST_SPEAKERS = 100
MOST_UNHEARD = 20
SCALES = {
    "activation": "calm to aroused",
    "expectation": "surprised to expecting",
    "intensity": "no emotion to strong emotion",
    "power": "weak to dominant",
    "valence": "unpleasant to pleasant",
}


@dataclass(frozen=True)
class Section:
    """A trial's part of the page."""

    trial: Trial
    scores: list[Score]
    findings: dict[str, Findings]
    """For each dimension that has both labels and estimates."""
    derived: set[str]
    """The dimensions that the model learned from emotion categories."""
    unlearned: set[str]
    unheard: list[Prediction]


def render(trials: Sequence[Trial], split: str, table_name: str) -> str:
    """The page for one model's trials. ``table_name`` is the table of predictions beside it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_number, share=_share, thousands="{:,}".format)
    environment.tests["known"] = math.isfinite
    return environment.get_template("page.html").render(
        card=trials[0].card,
        sections=[_section(trial) for trial in trials],
        split=split,
        table_name=table_name,
        table_link=quote(os.fsencode(table_name)),
        today=date.today(),
        version=version("affect_sensing"),
        intervals=intervals,
        plots=plots,
        resampling=resampling,
        MOST_SPEAKERS=MOST_SPEAKERS,
        MOST_UNHEARD=MOST_UNHEARD,
        SCALES=SCALES,
        TOLERANCE=TOLERANCE,
    )


def _section(trial: Trial) -> Section:
    scores = score(trial.predictions)
    reading = next((p.reading for p in trial.predictions if p.reading), {})
    return Section(
        trial=trial,
        scores=scores,
        findings={
            each.dimension: Findings(trial, each.dimension)
            for each in scores
            if each.labels != "none" and each.coverage
        },
        derived={name for name, said in reading.items() if said.derived},
        unlearned={name for name, said in reading.items() if math.isnan(said.value)},
        unheard=[p for p in trial.predictions if not p.reading],
    )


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
