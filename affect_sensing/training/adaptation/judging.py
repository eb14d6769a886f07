"""Whether one set of estimates is better than another by more than chance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affect_sensing.evaluation.intervals import Draws, Resampler
from affect_sensing.evaluation.metrics import concordance, pearson
from affect_sensing.model.confidence import TOLERANCE
from affect_sensing.stream import Floats
from affect_sensing.training.examples import Indices

RESAMPLES = 400
CERTAINTY = 0.95
MIN_CCC_GAIN = 0.01
MIN_ERROR_FALL = 1 / 3
# Standard deviations by which estimates must fit traces better in step than out of step.
MIN_LEAD = 2.0


@dataclass(frozen=True)
class Judge:
    """The segments that are scored. Its methods take an estimate for every segment there is."""

    rows: Indices
    targets: Floats
    takes: Indices
    folds: Indices

    @property
    def clips(self) -> int:
        """A piece of a traced recording counts once, although all its segments are scored."""
        return len(np.unique(self.takes[self.rows]))

    def follows_better(self, after: Floats, before: Floats) -> bool:
        new, old, targets = after[self.rows], before[self.rows], self.targets[self.rows]
        gain = concordance(new, targets) - concordance(old, targets)
        if not gain >= MIN_CCC_GAIN or self._may_drift_together(after):
            return False
        return self._holds(
            lambda drawn: drawn.concordance(new, targets) - drawn.concordance(old, targets)
        )

    def lies_nearer(self, after: Floats, before: Floats) -> bool:
        new, old = ((said - self.targets)[self.rows] ** 2 for said in (after, before))
        fell = old.any() and 1 - new.sum() / old.sum() >= MIN_ERROR_FALL
        return bool(fell) and self._holds(lambda drawn: drawn.mean(old - new))

    def figures(self, estimates: Floats) -> dict[str, float]:
        """Those that are defined, as a card keeps them."""
        values, targets = estimates[self.rows].astype(np.float64), self.targets[self.rows]
        figures = {
            "r": pearson(values, targets),
            "ccc": concordance(values, targets),
            "mse": float(np.mean((values - targets) ** 2)),
            "hit_rate": float(np.mean(np.heaviside(TOLERANCE - np.abs(values - targets), 1))),
        }
        defined = {name: round(value, 4) for name, value in figures.items() if np.isfinite(value)}
        return {"clips": self.clips, **defined}

    def _may_drift_together(self, estimates: Floats) -> bool:
        """Two series that wander slowly often correlate by chance, and then at other lags too.

        Resampling cannot see that, since a slow swing spans many clips and folds.
        """
        if self.clips == len(self.rows):
            return False  # No traces.
        pair = np.array([estimates, self.targets], float)[:, np.sort(self.rows)]
        said, rated = np.fft.rfft(pair - pair.mean(axis=1, keepdims=True))
        by_lag = np.fft.irfft(said * rated.conj(), len(self.rows))
        return bool(by_lag[0] <= MIN_LEAD * by_lag.std())

    def _holds(self, gain: Callable[[Resampler], Draws]) -> bool:
        """Segments of one clip are alike, and so are clips of one fold: both are drawn whole."""
        random = np.random.default_rng(0)
        return all(
            np.mean(gain(Resampler(owners[self.rows], RESAMPLES, random))[1:] > 0) >= CERTAINTY
            for owners in (self.takes, self.folds)
        )
