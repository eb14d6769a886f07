"""Correlation-based feature selection (Hall 1998), for a numeric target."""

import numpy as np

from affect_sensing.stream import Floats

# The search goes on this many steps past its best subset, in case that is only a local best.
STEPS_PAST_BEST = 5


class FeatureSearch:
    """Grows the subset of features that best follows a target while least repeating itself.

    A subset's merit is the sum of its features' correlations with the target, over the root of
    the sum of their correlations with each other. All correlations are absolute. ``values`` is
    segments by features, and ``target`` has an entry for each segment.
    """

    def __init__(self, values: Floats, target: Floats) -> None:
        self._columns = _unit_columns(values)
        relevance = _unit_columns(target[:, None])[:, 0] @ self._columns
        self._relevance = np.abs(relevance).astype(np.float64)
        self._shared = np.zeros(len(relevance))
        self._total_relevance = self._total_shared = self._best_merit = 0.0
        self._available = np.asarray(self._columns.any(axis=0))
        self.chosen: list[int] = []
        self._best: list[int] = []

    def run(self) -> list[int]:
        """The columns of the best subset that was found."""
        while self._available.any() and len(self.chosen) < len(self._best) + STEPS_PAST_BEST:
            self.step()
        return self._best

    def step(self) -> None:
        """Add the feature that gives the most merit."""
        self.change(*self.best_change(1), 1)

    def best_change(self, sign: int) -> tuple[int, float]:
        """The best feature to add (``sign`` 1) or to drop (-1), and the merit after that."""
        features = np.flatnonzero(self._available) if sign > 0 else np.array(self.chosen)
        shared = self._total_shared + sign * 2 * self._shared[features] + 1
        merits = (self._total_relevance + sign * self._relevance[features]) / np.sqrt(shared)
        return int(features[np.argmax(merits)]), float(merits.max())

    def change(self, feature: int, merit: float, sign: int) -> None:
        """Make the change that ``best_change`` found."""
        (self.chosen.append if sign > 0 else self.chosen.remove)(feature)
        self._available[feature] = sign < 0
        self._total_relevance += sign * self._relevance[feature]
        self._total_shared += sign * 2 * self._shared[feature] + 1
        self._shared += sign * np.abs(self._columns[:, feature] @ self._columns)
        if merit > self._best_merit:
            self._best, self._best_merit = list(self.chosen), merit


def _unit_columns(values: Floats) -> Floats:
    centred = values - values.mean(axis=0, dtype=np.float64).astype(np.float32)
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64))
    varying = np.ptp(values, axis=0) > 0
    return np.asarray(centred / np.where(varying, norms, np.inf).astype(np.float32))
