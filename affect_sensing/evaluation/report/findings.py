"""What an evaluation shows about one dimension: overall, by group and clip by clip."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.labels import Label
from affect_sensing.evaluation.corpus_evaluation import ROLES, CorpusEvaluation
from affect_sensing.evaluation.metrics import Bootstrap, Interval, is_hit, mean, over_speakers
from affect_sensing.evaluation.scoring import Prediction, rated_as, with_best_labels
from affect_sensing.stream import Dimension

Values = NDArray[np.float64]
Indices = NDArray[np.intp]

ENOUGH_SPEAKERS = 20
"""With fewer, intervals are clearly too narrow."""
WORST_CLIPS = 10
MOST_BINS = 8
FEWEST_CLIPS_IN_BIN = 25


@dataclass(frozen=True)
class GroupScore:
    """The scores of some clips. ``speakers`` counts those with an estimate."""

    name: str
    clips: int
    speakers: int
    coverage: float
    bias: float
    r: Interval
    ccc: Interval
    mse: Interval


class DimensionFindings:
    """For a dimension that has labels. Each array has an entry for every clip that counts."""

    def __init__(self, evaluation: CorpusEvaluation, dimension: str) -> None:
        self._evaluation = evaluation
        self.dimension, self.unit = dimension, evaluation.unit
        self.rated = rated_as(dimension)
        self.kind, self._predictions = with_best_labels(dimension, evaluation.predictions)
        self._clips = [prediction.clip for prediction in self._predictions]
        self._labels = [clip.labels[self.rated] for clip in self._clips]
        said = [p.reading[dimension] if p.reading else Dimension() for p in self._predictions]
        self.values = np.array([each.value for each in said])
        self.means = np.array([label.mean for label in self._labels])
        self._confidences = np.array([each.confidence for each in said])
        self._speakers = np.unique([clip.speaker for clip in self._clips], return_inverse=True)[1]
        self.heard = np.flatnonzero(np.isfinite(self.values))

    @cached_property
    def overall(self) -> GroupScore:
        return self._group("", np.arange(len(self._clips)))

    @cached_property
    def listener(self) -> GroupScore | None:
        """One listener against the mean of the rest, on the clips that got an estimate."""
        if self.rated != self.dimension:
            return None  # It stands under the voice's valence.
        own, rest, indices = one_against_rest([self._labels[index] for index in self.heard])
        if not own.size:
            return None
        rows = self.heard[indices]
        clips, speakers = len(np.unique(rows)), len(np.unique(self._speakers[rows]))
        return GroupScore("", clips, speakers, math.nan, math.nan, *self._compare(own, rest, rows))

    @property
    def label_variance(self) -> float:
        """The MSE of the best constant guess."""
        return float(self.means[self.heard].var())

    def by_sex(self) -> list[GroupScore]:
        sexes = [clip.sex for clip in self._clips]
        return self._groups(sex or "not given" for sex in sexes) if any(sexes) else []

    def by_role(self) -> list[GroupScore]:
        roles = [self._evaluation.roles[clip.speaker] for clip in self._clips]
        groups = self._groups(roles) if len(set(roles)) > 1 else []
        return sorted(groups, key=lambda group: ROLES.index(group.name))

    def by_speaker(self) -> list[GroupScore]:
        """The largest MSE first, after any speaker who got no estimate at all."""
        if not self._evaluation.speakers_known:
            return []
        groups = self._groups(clip.speaker for clip in self._clips)
        return sorted(groups, key=lambda g: -g.mse.value if g.coverage else -math.inf)

    def worst(self) -> list[Prediction]:
        errors = np.abs(self.values - self.means)[self.heard]
        rows = self.heard[np.argsort(-errors, kind="stable")[:WORST_CLIPS]]
        return [self._predictions[row] for row in rows]

    def calibration(self) -> list[tuple[float, Interval]]:
        """The mean confidence and the hit rate in bins of about equal size. Ties share a bin."""
        confidences = self._confidences[self.heard]
        count = min(MOST_BINS, max(1, len(confidences) // FEWEST_CLIPS_IN_BIN))
        edges = np.quantile(confidences, np.arange(1, count) / count)
        numbers = np.searchsorted(edges, confidences, "right")
        hits = is_hit(self.values, self.means)
        return [
            (mean(self._confidences[rows]), Interval.of(self._bootstrap(rows).mean(hits[rows])))
            for rows in (self.heard[numbers == number] for number in np.unique(numbers))
        ]

    def _groups(self, names: Iterable[str]) -> list[GroupScore]:
        members = defaultdict(list)
        for row, name in enumerate(names):
            members[name].append(row)
        return [self._group(name, np.array(members[name])) for name in sorted(members)]

    def _group(self, name: str, rows: Indices) -> GroupScore:
        heard = rows[np.isfinite(self.values[rows])]
        values, means = self.values[heard], self.means[heard]
        speakers, coverage = len(np.unique(self._speakers[heard])), len(heard) / len(rows)
        intervals = self._compare(values, means, heard)
        return GroupScore(name, len(rows), speakers, coverage, mean(values - means), *intervals)

    def _compare(self, first: Values, second: Values, rows: Indices) -> list[Interval]:
        """The r, CCC and MSE between two series, whose entries belong to these rows."""
        bootstrap = self._bootstrap(rows)
        r, ccc = bootstrap.correlation(first, second), bootstrap.concordance(first, second)
        return list(map(Interval.of, (r, ccc, bootstrap.mean((first - second) ** 2))))

    def _bootstrap(self, rows: Indices) -> Bootstrap:
        return over_speakers(self._speakers[rows], known=self._evaluation.speakers_known)


def one_against_rest(labels: Sequence[Label]) -> tuple[Values, Values, Indices]:
    """Each rating, the mean of the other ratings of its clip, and its label's index.

    A lone rating has nothing to be compared with, and is left out.
    """
    counts = np.array([len(label.ratings) for label in labels], np.intp)
    ratings = np.fromiter(chain.from_iterable(label.ratings for label in labels), np.float64)
    indices = np.repeat(np.arange(len(labels)), counts)
    totals = np.bincount(indices, ratings, len(labels))
    shared = counts[indices] > 1
    ratings, indices = ratings[shared], indices[shared]
    return ratings, (totals[indices] - ratings) / (counts[indices] - 1), indices
