"""Each experiment's scores, and comparisons between those that differ in one respect alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from affect_sensing.errors import counted
from affect_sensing.evaluation.metrics import FEWEST_UNITS, Bootstrap, Draws, pearson
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.studies.baselines import to_levels
from affect_sensing.studies.examples import StudyExamples
from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.training.examples import DEV, SPREADS, TEST

RESAMPLES = 1000

Factors = Mapping[str, str]


@dataclass(frozen=True)
class Experiment:
    """One place in a study's grid: what the tables call it, and how it is made."""

    factors: Factors
    recipe: StudyRecipe


@dataclass(frozen=True)
class ExperimentScore:
    """One experiment on one dimension, which is among the factors."""

    factors: Factors
    test: Mapping[str, Draws]
    dev: Mapping[str, float]
    facts: Mapping[str, int]
    resampled: str
    units: int
    """What was resampled, such as "9 test clips", and that number."""

    def row(self) -> dict[str, str | float]:
        """Its line in the table of results."""
        return {
            **self.factors,
            **self.facts,
            **{measure: float(draws[0]) for measure, draws in self.test.items()},
            **{f"dev_{measure}": value for measure, value in self.dev.items()},
        }


@dataclass(frozen=True)
class StudyResults:
    """The scores of all of a study's experiments."""

    scores: Sequence[ExperimentScore]
    examples: StudyExamples
    """The first experiment's, whose segments the figures without a learner are taken over."""

    def labels(self, dimension: str) -> tuple[Floats, Floats]:
        """Those of the training segments, and those of the test segments."""
        examples, column = self.examples, DIMENSIONS.index(dimension)
        train = examples.training_targets[:, column]
        test = examples.targets[examples.splits == TEST, column]
        return train[np.isfinite(train)], test[np.isfinite(test)]

    def where(self, measure: str, factors: Factors) -> list[ExperimentScore]:
        return [
            score
            for score in self.scores
            if measure in score.test and factors.items() <= score.factors.items()
        ]

    def mean(self, measure: str, factors: Factors) -> float:
        return float(self.compare(measure, [factors])[0][0])

    def compare(self, measure: str, sides: Sequence[Factors]) -> list[Draws]:
        """Each side's mean, over those settings of the other factors that every side has."""
        named = {name for side in sides for name in side}
        tables = [
            {
                frozenset((k, v) for k, v in score.factors.items() if k not in named): draws
                for score in self.where(measure, side)
                if np.isfinite((draws := score.test[measure])[0])
            }
            for side in sides
        ]
        shared = [key for key in tables[0] if all(key in table for table in tables)]
        if not shared:
            return [np.full(1 + RESAMPLES, np.nan)] * len(sides)
        return [np.mean([table[key] for key in shared], axis=0) for table in tables]


def score_experiment(
    experiment: Experiment, outputs: Floats, examples: StudyExamples, facts: Mapping[str, int]
) -> list[ExperimentScore]:
    """Score every segment, as the papers do. ``outputs`` are those for ``examples.rows``."""
    test, dev = examples.splits == TEST, examples.splits == DEV
    # With too few test speakers or sessions, clips are resampled instead.
    by_group = len(np.unique(examples.groups[test])) >= FEWEST_UNITS
    bootstrap = Bootstrap((examples.groups if by_group else examples.clips)[test], RESAMPLES)
    size = bootstrap.size
    resampled = f"{size} test speakers or sessions" if by_group else counted(size, "test clip")
    recipe, baseline, scores = experiment.recipe, experiment.recipe.baseline, []
    for name in recipe.targets.dimensions:
        columns = {"r": DIMENSIONS.index(name)}
        if recipe.targets.spread and not baseline:
            columns["spread_r"] = SPREADS.start + columns["r"]
        said, truth = outputs[test, columns["r"]], examples.targets[test, columns["r"]]
        on_test, on_dev = {}, {}
        if baseline and baseline.kind != "svr":
            levels = [to_levels(np.nan_to_num(x), baseline.levels) for x in (said, truth)]
            off = np.where(np.isfinite(truth), np.abs(levels[0] - levels[1]), np.nan)
            for measure, allowed in (("exact", 0), ("within_one", 1)):
                on_test[measure] = 100 * bootstrap.mean(np.where(off >= 0, off <= allowed, np.nan))
        else:
            on_test["mse"] = bootstrap.mean((said - truth) ** 2)
            for measure, column in columns.items():
                said, truth = outputs[:, column], examples.targets[:, column]
                if (known := dev & np.isfinite(truth)).any():
                    on_dev[measure] = pearson(said[known], truth[known])
                    on_test[measure] = bootstrap.correlation(said[test], truth[test])
        named = {**experiment.factors, "dimension": name}
        scores.append(ExperimentScore(named, on_test, on_dev, facts, resampled, size))
    return scores
