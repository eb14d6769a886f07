"""Tries a correction of one dimension on left-out speech, and keeps it only if it helps."""

import enum
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from affect_sensing.evaluation.metrics import Bootstrap, Draws, agreement
from affect_sensing.evaluation.scoring import card_figures, longest_segment
from affect_sensing.model.card import LearnedDimension
from affect_sensing.model.confidence import confidence, cues
from affect_sensing.stream import DIMENSIONS, Dimension, Floats
from affect_sensing.training.adaptation.correction import Correction, Regression
from affect_sensing.training.calibration import UNCHECKED_CEILING, Outcomes, calibrate, series_of
from affect_sensing.training.examples import SPREADS, Examples, Indices
from affect_sensing.training.standardising import Standardiser

MIN_CLIPS = 10
RESAMPLES = 400
CERTAINTY = 0.95
MIN_GAIN = 0.01
MIN_ERROR_FALL = 1 / 3
# Standard deviations by which estimates must fit traces better in step than out of step.
MIN_LEAD = 2.0
UNCHANGED = Correction()


@dataclass(frozen=True)
class ScoredSegments:
    """Tells whether some estimates beat others on the ``rows`` by more than chance.

    The other arrays, and the estimates, cover all the rows.
    """

    rows: Indices
    targets: Floats
    takes: Indices
    folds: Indices

    @property
    def clips(self) -> int:
        """A piece of a traced recording counts once, although all its segments are scored."""
        return len(np.unique(self.takes[self.rows]))

    def raises_ccc(self, after: Floats, before: Floats) -> bool:
        return self._rises(Bootstrap.concordance, after, before) and not self._may_drift(after)

    def raises_r(self, after: Floats, before: Floats) -> bool:
        """Unlike CCC, r does not rise when estimates are only shifted or stretched."""
        return self._rises(Bootstrap.correlation, after, before)

    def lowers_error(self, after: Floats, before: Floats) -> bool:
        new, old = ((said - self.targets)[self.rows] ** 2 for said in (after, before))
        fell = old.any() and 1 - new.sum() / old.sum() >= MIN_ERROR_FALL
        return bool(fell) and self._holds(lambda drawn: drawn.mean(old - new))

    def figures(self, estimates: Floats) -> dict[str, float]:
        """The clips, r, CCC, MSE and hit rate where they are defined, as a card keeps them."""
        figures = agreement(estimates[self.rows], self.targets[self.rows])
        return card_figures({"clips": self.clips, **figures})

    def _rises(self, measure: Callable[..., Draws], after: Floats, before: Floats) -> bool:
        new, old, targets = after[self.rows], before[self.rows], self.targets[self.rows]
        return self._holds(lambda b: measure(b, new, targets) - measure(b, old, targets), MIN_GAIN)

    def _may_drift(self, estimates: Floats) -> bool:
        """Two series that wander slowly often correlate by chance, and then at other lags too.

        Resampling cannot see that, since a slow swing spans many clips and folds.
        """
        if self.clips == len(self.rows):
            return False  # No traces.
        pair = np.array([estimates, self.targets], float)[:, self.rows]
        said, rated = np.fft.rfft(pair - pair.mean(axis=1, keepdims=True))
        by_lag = np.fft.irfft(said * rated.conj(), len(self.rows))
        return bool(by_lag[0] <= MIN_LEAD * by_lag.std())

    def _holds(self, gain: Callable[[Bootstrap], Draws], least: float = 0.0) -> bool:
        """Segments of one clip are alike, and so are clips of one fold: both are drawn whole."""
        random = np.random.default_rng(0)
        each = (gain(Bootstrap(u[self.rows], RESAMPLES, random)) for u in (self.takes, self.folds))
        return all(draws[0] >= least and np.mean(draws[1:] > 0) >= CERTAINTY for draws in each)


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
    figures: dict[str, dict[str, float]] = field(default_factory=dict)
    """The scores on left-out speech, ``before`` and ``after``."""
    predictions: dict[int, list[float]] = field(default_factory=dict)
    """For each row that those are taken over, its label and its estimates before and after."""
    learned: LearnedDimension | None = None
    value: Correction = UNCHANGED
    spread: Correction = UNCHANGED
    estimates: dict[int, Dimension] = field(default_factory=dict)
    """For the same rows, the left-out values and confidences as adapting leaves them."""
    base_estimates: dict[int, Dimension] = field(default_factory=dict)
    """The same from the unadapted model."""


@dataclass(frozen=True)
class CrossValidation:
    """The user's examples, with each row's fold and its ``outputs`` from the unadapted model."""

    examples: Examples
    standardiser: Standardiser
    outputs: dict[str, Floats]
    folds: Indices
    origin: str

    def adapt(self, name: str, old: LearnedDimension | None) -> AdaptedDimension:
        """Adapt one dimension. ``old`` is its entry on the card, if the model has learned it."""
        column = DIMENSIONS.index(name)
        targets, series = self.examples.targets[:, column], series_of(self.outputs, column)
        scored = self._scored(targets)
        if scored.clips < MIN_CLIPS or len(np.unique(self.folds[scored.rows])) < 2:
            return AdaptedDimension(Change.NOT_TRIED)

        change, value, after = self._adapt_value(scored, series["value"], trusted=old is not None)
        before = series["value"] if old else np.nan * after
        figures = {"before": scored.figures(before), "after": scored.figures(after)}
        predictions = {int(r): [float(x[r]) for x in (targets, before, after)] for r in scored.rows}
        if change is Change.NOT_KEPT:
            if old is None:
                return AdaptedDimension(change, figures, predictions)
            value, after = UNCHANGED, before

        had_spread = bool(old and old.has_spread)
        spread, spreads = self._adapt_spread(column, trusted=had_spread)
        has_spread = had_spread or spread is not None
        rated = bool(self.examples.rated[:, column].any())
        derived = not (rated and change is Change.CORRECTED) and (old is None or old.derived)
        # What no listener has taught may be no surer than it was.
        old_ceiling = old.calibration.ceiling if old else UNCHECKED_CEILING
        ceiling = 1.0 if rated and not derived else old_ceiling
        base = (
            _estimates(series, predictions, old) if old else dict.fromkeys(predictions, Dimension())
        )
        series |= {"value": after, "spread": spreads}
        rows = np.arange(len(targets))
        outcomes = Outcomes.of(series, self.examples, rows, column, rated=rated, origin=self.origin)
        calibration = calibrate(
            [outcomes],
            has_spread=has_spread,
            ceiling=ceiling,
            evidence=scored.clips,
            before=old.calibration if old else None,
        )
        learned = LearnedDimension(derived=derived, has_spread=has_spread, calibration=calibration)
        estimates = _estimates(series, predictions, learned)
        spread = spread or UNCHANGED
        return AdaptedDimension(
            change, figures, predictions, learned, value, spread, estimates, base
        )

    def _adapt_value(
        self, scored: ScoredSegments, before: Floats, *, trusted: bool
    ) -> tuple[Change, Correction, Floats]:
        """With the correction come the left-out estimates that it was judged by."""
        correction, after = self._regress(before, scored.targets, trusted=trusted, stretched=True)
        after = np.clip(after, -1, 1)
        if scored.raises_ccc(after, before if trusted else 0 * before):
            follows = not trusted or scored.raises_r(after, before)
            return Change.CORRECTED if follows else Change.RESCALED, correction, after
        errors, folds = (scored.targets - before)[scored.rows], self.folds[scored.rows]
        offsets = np.array([errors[folds != fold].mean() for fold in range(self.folds.max() + 1)])
        shifted = np.clip(before + offsets[self.folds], -1, 1)
        if trusted and scored.lowers_error(shifted, before):
            return Change.SHIFTED, Correction(offset=float(errors.mean())), shifted
        return Change.NOT_KEPT, correction, after

    def _adapt_spread(self, column: int, *, trusted: bool) -> tuple[Correction | None, Floats]:
        """The correction if there is one worth keeping, and the spreads as they then are."""
        before = self.outputs["spread"][:, column]
        targets = self.examples.targets[:, SPREADS.start + column]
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
        examples = self.examples
        copies = examples.copy.max() + 1  # Copies of a clip are no new evidence.
        weights = np.sqrt(examples.durations) * examples.weight[examples.takes] / copies
        return Regression(
            examples, self.standardiser, outputs, targets, weights, self.folds, trusted, stretched
        ).fit()

    def _scored(self, targets: Floats) -> ScoredSegments:
        """As in ``evaluate``: each clean clip's longest segment, or all if its label moves."""
        examples, rows = self.examples, []
        for take in np.flatnonzero(examples.copy == 0):
            own = np.arange(examples.first[take], examples.last[take] + 1)
            own = own[np.isfinite(targets[own])]
            if len(np.unique(targets[own])) == 1:
                own = own[[longest_segment(examples.durations[own])]]
            rows += own.tolist()
        return ScoredSegments(np.array(rows, np.int64), targets, examples.takes, self.folds)


def _estimates(
    series: Mapping[str, Floats], rows: Iterable[int], learned: LearnedDimension
) -> dict[int, Dimension]:
    estimates = {}
    for row in rows:
        signs = cues(**{cue: float(values[row]) for cue, values in series.items()})
        sure = confidence(learned.calibration, signs)
        estimates[row] = Dimension(signs["value"], confidence=sure)
    return estimates
