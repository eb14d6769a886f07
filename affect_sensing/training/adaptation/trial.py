"""Tries a correction of one dimension on left-out speech, and keeps it only if it helps."""

import enum
from dataclasses import dataclass, replace

import numpy as np

from affect_sensing.model.card import LearnedDimension
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.adaptation.correction import Correction, Regression
from affect_sensing.training.adaptation.folds import MIN_CLIPS
from affect_sensing.training.adaptation.judging import Judge
from affect_sensing.training.calibration import UNCHECKED_CEILING, Outcomes, calibrate, cue_table
from affect_sensing.training.examples import Examples, Indices
from affect_sensing.training.inputs import Inputs


class Change(enum.Enum):
    CORRECTED = "corrected"
    SHIFTED = "shifted"
    """Only the level moves. CCC cannot see that where ratings barely vary."""
    NOT_KEPT = "tried, not kept"
    NOT_TRIED = "too few ratings"


@dataclass(frozen=True)
class Verdict:
    change: Change
    value: Correction
    spread: Correction
    learned: LearnedDimension | None
    before: dict[str, float]
    after: dict[str, float]


@dataclass(frozen=True)
class Trial:
    """The user's examples, and what the model says of each segment before it is adapted."""

    examples: Examples
    inputs: Inputs
    outputs: dict[str, Floats]
    takes: Indices
    folds: Indices
    """The take and the fold of each segment."""
    origin: str

    def judge(self, name: str, old: LearnedDimension | None) -> Verdict:
        column, unchanged = DIMENSIONS.index(name), Correction.none(len(self.inputs.columns))
        targets, before = self.examples.targets[:, column], self.outputs["value"][:, column]
        judge = Judge(self._scored(targets), targets, self.takes, self.folds)
        if judge.clips < MIN_CLIPS or len(np.unique(self.folds[judge.rows])) < 2:
            return Verdict(Change.NOT_TRIED, unchanged, unchanged, old, {}, {})

        change, value, after = self._adapt_value(judge, before, trusted=old is not None)
        figures = judge.figures(before if old else np.nan * before), judge.figures(after)
        if change is Change.NOT_KEPT:
            if old is None:
                return Verdict(change, unchanged, unchanged, None, *figures)
            value, after = unchanged, before

        had_spread = bool(old and old.has_spread)
        spread, spreads = self._adapt_spread(column, trusted=had_spread)
        has_spread = had_spread or spread is not None
        rated = bool(self.examples.rated[:, column].any())
        derived = not (rated and change is Change.CORRECTED) and (old is None or old.derived)
        # What no listener has taught may be no surer than it was.
        old_ceiling = old.calibration.ceiling if old else UNCHECKED_CEILING
        ceiling = 1.0 if rated and not derived else old_ceiling
        outcomes = self._outcomes(column, after, spreads, rated=rated)
        calibration = calibrate(
            [outcomes], has_spread=has_spread, ceiling=ceiling, evidence=judge.clips
        )
        learned = LearnedDimension(derived=derived, has_spread=has_spread, calibration=calibration)
        return Verdict(change, value, spread or unchanged, learned, *figures)

    def _adapt_value(
        self, judge: Judge, before: Floats, *, trusted: bool
    ) -> tuple[Change, Correction, Floats]:
        """With the correction come the left-out estimates that it was judged by."""
        correction, after = self._regress(before, judge.targets, trusted=trusted, stretched=True)
        after = np.clip(after, -1, 1)
        if judge.follows_better(after, before if trusted else 0 * before):
            return Change.CORRECTED, correction, after
        errors, folds = (judge.targets - before)[judge.rows], self.folds[judge.rows]
        offsets = np.array([errors[folds != fold].mean() for fold in range(self.folds.max() + 1)])
        shifted = np.clip(before + offsets[self.folds], -1, 1)
        if trusted and judge.lies_nearer(shifted, before):
            shift = replace(Correction.none(len(correction.weights)), offset=float(errors.mean()))
            return Change.SHIFTED, shift, shifted
        return Change.NOT_KEPT, correction, after

    def _regress(
        self, outputs: Floats, targets: Floats, *, trusted: bool, stretched: bool
    ) -> tuple[Correction, Floats]:
        examples = self.examples
        if not np.isfinite(targets).any():
            return Correction.none(len(self.inputs.columns)), targets
        # Copies of a clip are no new evidence.
        copies = examples.copy.max() + 1
        weights = np.sqrt(examples.durations) * examples.weight[self.takes] / copies
        return Regression(
            examples, self.inputs, outputs, targets, weights, self.folds, trusted, stretched
        ).fit()

    def _adapt_spread(self, column: int, *, trusted: bool) -> tuple[Correction | None, Floats]:
        """The correction if there is one worth keeping, and the spreads as they then are."""
        before = self.outputs["spread"][:, column]
        targets = self.examples.targets[:, len(DIMENSIONS) + column]
        correction, after = self._regress(before, targets, trusted=trusted, stretched=False)
        known, after = np.isfinite(after), np.clip(after, 0, 1)
        errors = [np.sum((said - targets)[known] ** 2) for said in (before, after)]
        clips = len(np.unique(self.takes[self._scored(np.where(known, targets, np.nan))]))
        if clips < MIN_CLIPS or (trusted and errors[1] >= errors[0]):
            return None, before
        return correction, np.where(known, after, before)

    def _scored(self, targets: Floats) -> Indices:
        """As in ``evaluate``: each clean clip's longest segment, or all if its label moves."""
        examples, rows = self.examples, []
        for take in np.flatnonzero(examples.copy == 0):
            own = np.arange(examples.last[take], examples.first[take] - 1, -1)
            own = own[np.isfinite(targets[own])]
            if len(np.unique(targets[own])) == 1:
                own = own[[np.argmax(examples.durations[own])]]
            rows += own.tolist()
        return np.array(rows, np.int64)

    def _outcomes(self, column: int, values: Floats, spreads: Floats, *, rated: bool) -> Outcomes:
        errors = np.abs(values - self.examples.targets[:, column])
        known = np.flatnonzero(np.isfinite(errors))
        table = cue_table(
            value=values[known],
            spread=spreads[known],
            disagreement=self.outputs["disagreement"][known, column],
            disturbance=self.outputs["disturbance"][known],
            novelty=self.outputs["novelty"][known],
            duration=self.examples.durations[known],
        )
        return Outcomes(table, errors[known] <= TOLERANCE, rated, self.origin)
