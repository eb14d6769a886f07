"""What a study reports, and the tables that any study has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affect_sensing.evaluation.intervals import FEWEST_UNITS, interval
from affect_sensing.studies.cast import SPLIT_NAMES, Cast
from affect_sensing.studies.results import MEASURES, Factors, Results

DECIMALS = {"r": 3, "mse": 3, "spread_r": 3, "exact": 1, "within_one": 1}
ABSENT = "-"
UNJUDGED = [ABSENT, "too little data"]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        cells = [" | ".join(cell.replace("|", r"\|") for cell in line) for line in lines]
        return "\n".join([f"## {self.title}\n\n{self.note}\n", *(f"| {c} |" for c in cells), ""])


@dataclass(frozen=True)
class Claim:
    """A paper's finding that ``better`` beats ``worse``, and by how much it did there."""

    text: str
    measure: str
    better: Factors
    worse: Factors
    published: float


def figure(value: float, measure: str = "r", sign: str = "") -> str:
    return f"{value:{sign}.{DECIMALS[measure]}f}" if math.isfinite(value) else ABSENT


def beside(value: float, published: float, measure: str = "r") -> str:
    """What was measured, and the paper's figure in brackets."""
    return (
        f"{figure(value, measure)} ({published:.{2 if measure == 'mse' else DECIMALS[measure]}f})"
    )


def findings(results: Results, claims: Sequence[Claim]) -> Table:
    rows, first = [], results.scores[0]
    for claim in claims:
        better, worse = results.compare(claim.measure, [claim.better, claim.worse])
        gain = worse - better if claim.measure == "mse" else better - worse
        if np.isfinite(gain[0]):
            low, high = interval(gain)
            verdict = "holds" if low > 0 else "reversed" if high < 0 else "not shown"
            there, here, *ends = (
                figure(x, claim.measure, "+") for x in (claim.published, gain[0], low, high)
            )
            judged = [" to ".join(ends), verdict] if first.units >= FEWEST_UNITS else UNJUDGED
            rows.append([claim.text, claim.measure, there, here, *judged])
    return Table(
        "Findings",
        "Each gain is a mean over pairs of trials that differ in nothing else. Its 95% interval "
        f"comes from resampling the {first.units} test {first.resampled}, and leaves out the "
        "luck of the seeds.",
        ["The paper's finding", "Measure", "Gain there", "Gain here", "Interval", "Verdict"],
        rows,
    )


def every_score(results: Results) -> Table:
    measures = [measure for measure in MEASURES if results.where(measure, {})]
    rows = [
        [
            score.factors["dimension"],
            str(score.facts["features"]),
            *(figure(score.test.get(m, [math.nan])[0], m) for m in measures),
        ]
        for score in results.scores
    ]
    note = "Over every segment of the test speakers."
    return Table("Scores", note, ["Dimension", "Features", *measures], rows)


def describe(cast: Cast) -> Table:
    kinds = ", ".join(f"{name} {cast.kind_of_labels(name)}" for name in cast.dimensions)
    memory = (
        "A network's memory spans a session."
        if cast.has_sessions
        else "It has no sessions, so no memory passes from one clip to the next."
    )
    unknown = " Its speakers are unknown, so scores may be too good."
    rows = [
        [name, str(len(cast.speakers(split))), str(len(cast.clips(split)))]
        for split, name in SPLIT_NAMES.items()
    ]
    note = f"Labels: {kinds}. {memory}" + unknown * (not cast.part.corpus.knows_speakers)
    return Table(f"Corpus: {cast.part.title}", note, ["Split", "Speakers", "Clips"], rows)
