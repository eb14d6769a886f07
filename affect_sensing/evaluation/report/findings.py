"""What a trial shows about one dimension: overall, by group and clip by clip."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from affect_sensing.corpora.labels import Label
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.report.intervals import (
    Figure,
    Indices,
    Measures,
    Values,
    average,
    measure,
)
from affect_sensing.evaluation.report.trial import ROLES, Trial
from affect_sensing.evaluation.scoring import Prediction, counting_for
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.stream import Dimension

WORST_CLIPS = 10
MOST_BINS = 8
FEWEST_CLIPS_IN_BIN = 25


@dataclass(frozen=True)
class Group:
    """The scores of some clips. ``speakers`` counts those with an estimate."""

    name: str
    clips: int
    speakers: int
    coverage: float
    bias: float
    measures: Measures


@dataclass(frozen=True)
class Bin:
    """Estimates of similar confidence, and the share of them that were hits."""

    confidence: float
    hit_rate: Figure


class Findings:
    """For a dimension that has labels. Each array has an entry for every clip that counts."""

    def __init__(self, trial: Trial, dimension: str) -> None:
        self._trial = trial
        self.dimension, self.unit = dimension, trial.unit
        self.kind, self._predictions = counting_for(dimension, trial.predictions)
        self._clips = [prediction.clip for prediction in self._predictions]
        self._labels = [clip.labels[dimension] for clip in self._clips]
        said = [p.reading[dimension] if p.reading else Dimension() for p in self._predictions]
        self.values = np.array([each.value for each in said])
        self.means = np.array([label.mean for label in self._labels])
        self._confidences = np.array([each.confidence for each in said])
        self._speakers = np.unique([clip.speaker for clip in self._clips], return_inverse=True)[1]
        self.heard = np.flatnonzero(np.isfinite(self.values))

    @cached_property
    def overall(self) -> Group:
        return self._group("", np.arange(len(self._clips)))

    @cached_property
    def listener(self) -> Group | None:
        """One listener against the mean of the rest, on the clips that got an estimate."""
        own, rest, indices = one_against_rest([self._labels[index] for index in self.heard])
        if not own.size:
            return None
        rows = self.heard[indices]
        measures = measure(own, rest, self._speakers_of(rows))
        clips, speakers = len(np.unique(rows)), len(np.unique(self._speakers[rows]))
        return Group("", clips, speakers, math.nan, math.nan, measures)

    @property
    def label_variance(self) -> float:
        """The MSE of the best constant guess."""
        return float(self.means[self.heard].var())

    def by_sex(self) -> list[Group]:
        sexes = [clip.sex for clip in self._clips]
        return self._groups(sex or "not given" for sex in sexes) if any(sexes) else []

    def by_role(self) -> list[Group]:
        roles = [self._trial.roles[clip.speaker] for clip in self._clips]
        groups = self._groups(roles) if len(set(roles)) > 1 else []
        return sorted(groups, key=lambda group: ROLES.index(group.name))

    def by_speaker(self) -> list[Group]:
        """The largest MSE first, after any speaker who got no estimate at all."""
        if not self._trial.speakers_known:
            return []
        groups = self._groups(clip.speaker for clip in self._clips)
        return sorted(groups, key=lambda g: -g.measures.mse.value if g.coverage else -math.inf)

    def worst(self) -> list[Prediction]:
        errors = np.abs(self.values - self.means)[self.heard]
        rows = self.heard[np.argsort(-errors, kind="stable")[:WORST_CLIPS]]
        return [self._predictions[row] for row in rows]

    def calibration(self) -> list[Bin]:
        """Bins of about equal size. Equal confidences, as at a model's ceiling, share one."""
        confidences = self._confidences[self.heard]
        count = min(MOST_BINS, max(1, len(confidences) // FEWEST_CLIPS_IN_BIN))
        edges = np.quantile(confidences, np.arange(1, count) / count)
        numbers = np.searchsorted(edges, confidences, "right")
        hits = (np.abs(self.values - self.means) <= TOLERANCE).astype(float)
        return [
            Bin(mean(self._confidences[rows]), average(hits[rows], self._speakers_of(rows)))
            for rows in (self.heard[numbers == number] for number in np.unique(numbers))
        ]

    def _groups(self, names: Iterable[str]) -> list[Group]:
        members = defaultdict(list)
        for row, name in enumerate(names):
            members[name].append(row)
        return [self._group(name, np.array(members[name])) for name in sorted(members)]

    def _group(self, name: str, rows: Indices) -> Group:
        heard = rows[np.isfinite(self.values[rows])]
        values, means = self.values[heard], self.means[heard]
        return Group(
            name=name,
            clips=len(rows),
            speakers=len(np.unique(self._speakers[heard])),
            coverage=len(heard) / len(rows),
            bias=mean(values - means),
            measures=measure(values, means, self._speakers_of(heard)),
        )

    def _speakers_of(self, rows: Indices) -> Indices | None:
        return self._speakers[rows] if self._trial.speakers_known else None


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
