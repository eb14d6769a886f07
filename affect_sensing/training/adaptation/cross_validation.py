"""Tries a correction of one dimension on left-out speech, and keeps it only if it helps."""

import enum
from dataclasses import dataclass, field, replace

import numpy as np

from affect_sensing.evaluation.scoring import longest_segment
from affect_sensing.model.card import LearnedDimension
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.adaptation.correction import Correction, Regression
from affect_sensing.training.adaptation.folds import MIN_CLIPS
from affect_sensing.training.adaptation.significance import ScoredSegments
from affect_sensing.training.calibration import UNCHECKED_CEILING, Outcomes, calibrate, series_of
from affect_sensing.training.examples import SPREADS, Examples
from affect_sensing.training.standardising import Standardiser


class Change(enum.Enum):
    """What adapting did to a dimension's values."""

    CORRECTED = "corrected"
    RESCALED = "rescaled"
    """CCC rose and r did not, so only the level and the range are better."""
    SHIFTED = "shifted"
    """Only the level moves. CCC cannot see that where ratings barely vary."""
    NOT_KEPT = "tried, not kept"
    NOT_TRIED = "too few ratings"


@dataclass(frozen=True)
class AdaptedDimension:
    """One dimension's corrections, its entry on the card, and the evidence for them."""

    change: Change
    value: Correction
    spread: Correction
    learned: LearnedDimension | None
    figures: dict[str, dict[str, float]] = field(default_factory=dict)
    """The scores on left-out speech, ``before`` and ``after``."""
    predictions: dict[int, list[float]] = field(default_factory=dict)
    """For each row that those are taken over, its label and its estimates before and after."""


class CrossValidation:
    """The user's examples, and the model's ``outputs`` for each row before it is adapted."""

    def __init__(
        self,
        examples: Examples,
        standardiser: Standardiser,
        outputs: dict[str, Floats],
        origin: str,
    ) -> None:
        self._examples, self._standardiser = examples, standardiser
        self._outputs, self._origin = outputs, origin
        self._folds = examples.fold[examples.takes]
        self.unchanged = Correction.none(len(standardiser.columns))

    def adapt(self, name: str, old: LearnedDimension | None) -> AdaptedDimension:
        """Adapt one dimension. ``old`` is its entry on the card, if the model has learned it."""
        column, unchanged = DIMENSIONS.index(name), self.unchanged
        targets, series = self._examples.targets[:, column], series_of(self._outputs, column)
        scored = self._scored(targets)
        if scored.clips < MIN_CLIPS or len(np.unique(self._folds[scored.rows])) < 2:
            return AdaptedDimension(Change.NOT_TRIED, unchanged, unchanged, old)

        change, value, after = self._adapt_value(scored, series["value"], trusted=old is not None)
        before = series["value"] if old else np.nan * after
        figures = {"before": scored.figures(before), "after": scored.figures(after)}
        predictions = {int(r): [float(x[r]) for x in (targets, before, after)] for r in scored.rows}
        if change is Change.NOT_KEPT:
            if old is None:
                return AdaptedDimension(change, unchanged, unchanged, None, figures, predictions)
            value, after = unchanged, before

        had_spread = bool(old and old.has_spread)
        spread, spreads = self._adapt_spread(column, trusted=had_spread)
        has_spread = had_spread or spread is not None
        rated = bool(self._examples.rated[:, column].any())
        derived = not (rated and change is Change.CORRECTED) and (old is None or old.derived)
        # What no listener has taught may be no surer than it was.
        old_ceiling = old.calibration.ceiling if old else UNCHECKED_CEILING
        ceiling = 1.0 if rated and not derived else old_ceiling
        series |= {"value": after, "spread": spreads}
        outcomes = Outcomes.of(series, targets, rated=rated, origin=self._origin)
        calibration = calibrate(
            [outcomes], has_spread=has_spread, ceiling=ceiling, evidence=scored.clips
        )
        learned = LearnedDimension(derived=derived, has_spread=has_spread, calibration=calibration)
        return AdaptedDimension(change, value, spread or unchanged, learned, figures, predictions)

    def _adapt_value(
        self, scored: ScoredSegments, before: Floats, *, trusted: bool
    ) -> tuple[Change, Correction, Floats]:
        """With the correction come the left-out estimates that it was judged by."""
        correction, after = self._regress(before, scored.targets, trusted=trusted, stretched=True)
        after = np.clip(after, -1, 1)
        if scored.raises_ccc(after, before if trusted else 0 * before):
            follows = not trusted or scored.raises_r(after, before)
            return Change.CORRECTED if follows else Change.RESCALED, correction, after
        errors, folds = (scored.targets - before)[scored.rows], self._folds[scored.rows]
        offsets = np.array([errors[folds != fold].mean() for fold in range(self._folds.max() + 1)])
        shifted = np.clip(before + offsets[self._folds], -1, 1)
        if trusted and scored.lowers_error(shifted, before):
            return Change.SHIFTED, replace(self.unchanged, offset=float(errors.mean())), shifted
        return Change.NOT_KEPT, correction, after

    def _adapt_spread(self, column: int, *, trusted: bool) -> tuple[Correction | None, Floats]:
        """The correction if there is one worth keeping, and the spreads as they then are."""
        before = self._outputs["spread"][:, column]
        targets = self._examples.targets[:, SPREADS.start + column]
        if not np.isfinite(targets).any():
            return None, before
        correction, after = self._regress(before, targets, trusted=trusted, stretched=False)
        known, after = np.isfinite(after), np.clip(after, 0, 1)
        errors = [np.sum((said - targets)[known] ** 2) for said in (before, after)]
        clips = self._scored(np.where(known, targets, np.nan)).clips
        if clips < MIN_CLIPS or (trusted and errors[1] >= errors[0]):
            return None, before
        return correction, np.where(known, after, before)

    def _regress(
        self, outputs: Floats, targets: Floats, *, trusted: bool, stretched: bool
    ) -> tuple[Correction, Floats]:
        examples = self._examples
        copies = examples.copy.max() + 1  # Copies of a clip are no new evidence.
        weights = np.sqrt(examples.durations) * examples.weight[examples.takes] / copies
        return Regression(
            examples, self._standardiser, outputs, targets, weights, self._folds, trusted, stretched
        ).fit()

    def _scored(self, targets: Floats) -> ScoredSegments:
        """As in ``evaluate``: each clean clip's longest segment, or all if its label moves."""
        examples, rows = self._examples, []
        for take in np.flatnonzero(examples.copy == 0):
            own = np.arange(examples.first[take], examples.last[take] + 1)
            own = own[np.isfinite(targets[own])]
            if len(np.unique(targets[own])) == 1:
                own = own[[longest_segment(examples.durations[own])]]
            rows += own.tolist()
        return ScoredSegments(np.array(rows, np.int64), targets, examples.takes, self._folds)
