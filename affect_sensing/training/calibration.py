"""Fits confidence to how often a model's estimates agree with listeners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from affect_sensing.evaluation.metrics import is_hit
from affect_sensing.model.card import Calibration
from affect_sensing.model.confidence import CUES, cues
from affect_sensing.stream import Floats
from affect_sensing.training.examples import Mask

RIDGE = 1e-3
# The least that each doubt must weigh, in log odds for a unit of its cue. The corpora hold few
# very short or strange segments, so a free fit could leave confidence blind to them.
DOUBTS = {"disagreement": 0.0, "disturbance": 0.5, "novelty": 0.7, "shortness": 1.5}
# A ceiling that most estimates reached would hide which of them are doubtful.
SHARE_BELOW_CEILING = 0.9
# For a derived dimension, when there is no rated one to take a ceiling from.
UNCHECKED_CEILING = 0.5


@dataclass(frozen=True)
class Outcomes:
    """For one dimension, some segments' cues and whether their estimates were hits."""

    cues: Floats
    """Segments by ``CUES``."""
    hits: Mask
    rated: bool
    origin: str

    @classmethod
    def of(
        cls, series: Mapping[str, Floats], labels: Floats, *, rated: bool, origin: str
    ) -> "Outcomes":
        """From a series for each argument of ``cues``. Segments with a NaN label are left out."""
        known = np.isfinite(series["value"] - labels)
        segments = zip(*(values[known] for values in series.values()), strict=True)
        signs = (cues(**dict(zip(series, segment, strict=True))) for segment in segments)
        table = np.array([[sign[cue] for cue in CUES] for sign in signs], np.float32)
        return cls(table, is_hit(series["value"], labels)[known], rated, origin)


def series_of(outputs: Mapping[str, Floats], column: int) -> dict[str, Floats]:
    """One dimension's part of outputs that are segments by dimensions, or just segments."""
    return {name: each[:, column] if each.ndim > 1 else each for name, each in outputs.items()}


def calibrate(
    tests: Sequence[Outcomes], *, has_spread: bool, ceiling: float = 1.0, evidence: int = 0
) -> Calibration:
    """A logistic regression of hits on cues, lowered if need be to fit under the ceiling.

    ``evidence`` is how many independent cases the outcomes are worth, if not one each.
    """
    if not tests or not ceiling:
        return Calibration(intercept=0, ceiling=0, fitted_on="nothing")
    signs = np.concatenate([outcomes.cues for outcomes in tests]).astype(np.float64)
    hits = np.concatenate([outcomes.hits for outcomes in tests])
    # One hit and one miss more, so that a small sample never gives certainty.
    evidence = evidence or len(hits)
    targets = (hits * evidence + 1) / (evidence + 2)
    mean, deviation = signs.mean(axis=0), np.maximum(signs.std(axis=0), 1e-3)
    design = np.column_stack([np.ones(len(hits)), (signs - mean) / deviation])
    ridge = np.array([0] + [RIDGE + 2 / evidence] * len(CUES))

    def cost(weights: Floats) -> tuple[float, Floats]:
        logits = design @ weights
        loss = np.mean(np.logaddexp(0, logits) - targets * logits) + ridge @ weights**2
        return float(loss), design.T @ (expit(logits) - targets) / len(hits) + 2 * ridge * weights

    scales = dict(zip(CUES, deviation, strict=True))
    limits = {cue: (-np.inf, -least * scales[cue]) for cue, least in DOUBTS.items()}
    if not has_spread:
        limits["spread"] = (0.0, 0.0)
    bounds = [limits.get(name, (-np.inf, np.inf)) for name in ("intercept", *CUES)]
    fitted = minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    excess = max(0.0, np.quantile(design @ fitted, SHARE_BELOW_CEILING) - logit(ceiling))
    weights = fitted[1:] / deviation
    labels = "listeners' ratings" if tests[0].rated else "derived labels"
    return Calibration(
        intercept=round(float(fitted[0] - excess - weights @ mean), 4),
        weights={cue: round(float(weight), 4) for cue, weight in zip(CUES, weights, strict=True)},
        ceiling=round(ceiling, 3),
        fitted_on=f"{labels} of {len(hits)} segments: {', '.join(o.origin for o in tests)}",
    )
