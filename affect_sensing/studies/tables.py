"""What a study reports, and the tables that any study has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from affect_sensing.evaluation.intervals import FEWEST_UNITS, Interval
from affect_sensing.studies.corpus import SPLIT_NAMES, StudyCorpus
from affect_sensing.studies.results import MEASURES, Factors, StudyResults

DECIMALS = {"r": 3, "mse": 3, "spread_r": 3, "exact": 1, "within_one": 1}
ABSENT = "-"
UNJUDGED = [ABSENT, "too little data"]


@dataclass(frozen=True)
class ResultTable:
    """Cells of text, under a title and a note on how to read them."""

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


def findings(results: StudyResults, claims: Sequence[Claim]) -> ResultTable:
    """A row for each claim that the results can test."""
    rows, first = [], results.scores[0]
    for claim in claims:
        better, worse = results.compare(claim.measure, [claim.better, claim.worse])
        gain = Interval.of(worse - better if claim.measure == "mse" else better - worse)
        if math.isfinite(gain.value):
            verdict = "holds" if gain.low > 0 else "reversed" if gain.high < 0 else "not shown"
            there, here, *ends = (figure(x, claim.measure, "+") for x in (claim.published, *gain))
            enough = first.units >= FEWEST_UNITS and math.isfinite(gain.low)
            judged = [" to ".join(ends), verdict] if enough else UNJUDGED
            rows.append([claim.text, claim.measure, there, here, *judged])
    return ResultTable(
        "Findings",
        "Each gain is a mean over pairs of experiments that differ in nothing else. Its 95% "
        f"interval comes from resampling the {first.resampled}, and leaves out "
        "the luck of the seeds.",
        ["The paper's finding", "Measure", "Gain there", "Gain here", "Interval", "Verdict"],
        rows,
    )


def every_score(results: StudyResults) -> ResultTable:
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
    return ResultTable("Scores", note, ["Dimension", "Features", *measures], rows)


def describe(corpus: StudyCorpus) -> ResultTable:
    """The corpus's labels, and the size of each split."""
    kinds = ", ".join(f"{name} {corpus.kind_of_labels(name)}" for name in corpus.dimensions)
    memory = (
        "A network's memory spans a session."
        if corpus.has_sessions
        else "It has no sessions, so no memory passes from one clip to the next."
    )
    unknown = " Its speakers are unknown, so scores may be too good."
    rows = [
        [name, str(len(corpus.speakers(split))), str(len(corpus.clips(split)))]
        for split, name in SPLIT_NAMES.items()
    ]
    note = f"Labels: {kinds}. {memory}" + unknown * (not corpus.part.corpus.knows_speakers)
    return ResultTable(f"Corpus: {corpus.part.title}", note, ["Split", "Speakers", "Clips"], rows)
