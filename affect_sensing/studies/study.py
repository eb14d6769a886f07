"""What any study is and reports, and the study of a user's own recipe."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import FEWEST_UNITS, Interval
from affect_sensing.studies.corpus import SPLIT_NAMES, StudyCorpus
from affect_sensing.studies.recipe import StudyFittingSettings, StudyNetworkSettings, StudyRecipe
from affect_sensing.studies.results import Experiment, Factors, StudyResults
from affect_sensing.training.examples import TRAIN

DECIMALS = {"r": 3, "mse": 3, "spread_r": 3, "exact": 1, "within_one": 1}
ABSENT = "-"
# Neither paper gives a batch size. A small corpus still gets this many steps an epoch.
LEAST_STEPS = 12
MOST_CLIPS = 128
# Rprop takes one step for all batches, so their size is only a matter of speed and memory.
RPROP_CLIPS = 256
RPROP_SESSIONS = 8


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
    decimals = 2 if measure == "mse" else DECIMALS[measure]
    return f"{figure(value, measure)} ({published:.{decimals}f})"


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
            judged = [" to ".join(ends), verdict] if enough else [ABSENT, "too little data"]
            rows.append([claim.text, claim.measure, there, here, *judged])
    return ResultTable(
        "Findings",
        "Each gain is a mean over pairs of experiments that differ in nothing else. Its 95% "
        f"interval comes from resampling the {first.resampled}, and leaves out "
        "the luck of the seeds.",
        ["The paper's finding", "Measure", "Gain there", "Gain here", "Interval", "Verdict"],
        rows,
    )


def describe(corpus: StudyCorpus) -> ResultTable:
    """The corpus's labels, and the size of each split."""
    kinds = ", ".join(f"{name} {corpus.kind_of_labels(name)}" for name in corpus.dimensions)
    memory = (
        "A network's memory spans a session."
        if corpus.has_sessions
        else "It has no sessions, so no memory passes from one clip to the next."
    )
    unknown = " Its speakers are unknown, so scores may be too good."
    rows = []
    for split, name in SPLIT_NAMES.items():
        clips = corpus.clips(split)
        rows.append([name, str(len({clip.speaker for clip in clips})), str(len(clips))])
    note = f"Labels: {kinds}. {memory}" + unknown * (not corpus.part.corpus.knows_speakers)
    return ResultTable(f"Corpus: {corpus.part.title}", note, ["Split", "Speakers", "Clips"], rows)


@dataclass(frozen=True)
class Study(ABC):
    """The experiments to run on a corpus, and the tables to make of their results."""

    recipe: StudyRecipe
    """A paper's study takes only the corpus and the numbers of networks and epochs from it."""
    corpus: StudyCorpus
    full_grid: bool = True

    @abstractmethod
    def experiments(self) -> list[Experiment]: ...

    @abstractmethod
    def tables(self, results: StudyResults) -> list[ResultTable]: ...

    def experiment(self, factors: Factors, **settings: Any) -> Experiment:
        """One with these settings of a recipe."""
        recipe = StudyRecipe(name="study", corpora=self.recipe.corpora, **settings)
        return Experiment(factors, recipe)

    def fitting(self, optimiser: str, **changes: Any) -> dict[str, Any]:
        """The papers' way of fitting: squared error, a sequence to itself, and no averaging."""
        clips, sessions = min(MOST_CLIPS, 1 + len(self.corpus.clips(TRAIN)) // LEAST_STEPS), 1
        if optimiser == "rprop":
            clips, sessions = RPROP_CLIPS, RPROP_SESSIONS
        return {
            **self.recipe.fitting.model_dump(include={"networks", "max_epochs", "patience"}),
            "optimiser": optimiser,
            "loss": "squared",
            "averaged_epochs": 0,
            "clips_in_sequence": 1,
            "batch_size": sessions if self.corpus.has_sessions else clips,
            **changes,
        }


class OneRecipe(Study):
    """Scores one recipe, which may hold what a saved model could not."""

    def experiments(self) -> list[Experiment]:
        recipe, corpus, baseline = self.recipe, self.corpus, self.recipe.baseline
        defaults = StudyNetworkSettings(), StudyFittingSettings()
        shaped = (recipe.network, recipe.fitting) != defaults
        levelled = baseline and baseline.kind == "svr" and "levels" in baseline.model_fields_set
        spread = "spread" in recipe.targets.model_fields_set and recipe.targets.spread
        faults = {
            "augmentation.copies, as it hears each clip as recorded": recipe.augmentation.copies,
            "corpus_directions, as it has one corpus": recipe.corpus_directions,
            "emotion_weights, as it counts every clip alike": recipe.emotion_weights,
            "network or fitting beside a baseline": recipe.baseline and shaped,
            "targets.spread beside a baseline": baseline and spread,
            "baseline.levels with svr": levelled,
            "a step over 1 s with frames": recipe.by_frame and recipe.segments.step > 1,
        }
        if found := [fault for fault, applies in faults.items() if applies]:
            raise AffectError(f"a study cannot honour {'; or '.join(found)}")
        if recipe.by_speaker and not corpus.part.corpus.knows_speakers:
            raise AffectError(f"{recipe.normalisation} needs a corpus that names its speakers")
        known = [name for name in corpus.dimensions if name in recipe.targets.dimensions]
        if not known:
            raise AffectError(f"the corpus has labels only for {', '.join(corpus.dimensions)}")
        changes = {"targets": recipe.targets.model_copy(update={"dimensions": known})}
        return [Experiment({"recipe": recipe.name}, recipe.model_copy(update=changes))]

    def tables(self, results: StudyResults) -> list[ResultTable]:
        measures, rows = [measure for measure in DECIMALS if results.where(measure, {})], []
        for score in results.scores:
            figures = (figure(score.test.get(m, [math.nan])[0], m) for m in measures)
            rows.append([score.factors["dimension"], str(score.facts["features"]), *figures])
        note = "Over every segment of the test speakers."
        return [ResultTable("Scores", note, ["Dimension", "Features", *measures], rows)]
