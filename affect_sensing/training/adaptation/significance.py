"""Whether one set of estimates is better than another by more than chance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affect_sensing.evaluation.intervals import Bootstrap, Draws
from affect_sensing.evaluation.metrics import agreement
from affect_sensing.stream import Floats
from affect_sensing.training.examples import Indices

RESAMPLES = 400
CERTAINTY = 0.95
MIN_GAIN = 0.01
MIN_ERROR_FALL = 1 / 3
# Standard deviations by which estimates must fit traces better in step than out of step.
MIN_LEAD = 2.0


@dataclass(frozen=True)
class ScoredSegments:
    """The ``rows`` that are scored. The other arrays, and estimates, cover all the rows."""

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
        defined = {name: round(value, 4) for name, value in figures.items() if np.isfinite(value)}
        return {"clips": self.clips, **defined}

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
