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
from affect_sensing.training.examples import NOT_SPEECH, Examples, Indices, Mask

RIDGE = 1e-3
# The least that these doubts must weigh, in log odds for a unit of the cue. The corpora hold few
# very short or strange segments, so a free fit could leave confidence blind to them.
DOUBTS = {"novelty": 0.7, "shortness": 1.5}
# These cues may raise confidence. All the others, and every kind of damage, may only lower it.
EITHER_WAY = ("spread", "value", "extremity")
# A cue that hardly varied in the sample must not get a huge weight from its noise.
MIN_DEVIATION = 0.02
# A ceiling that most estimates reached would hide which of them are doubtful.
SHARE_BELOW_CEILING = 0.9
# For a derived dimension, when there is no rated one to take a ceiling from.
UNCHECKED_CEILING = 0.5


@dataclass(frozen=True)
class Outcomes:
    """For one dimension, some segments' cues and whether their estimates were hits."""

    cues: Mapping[str, Floats]
    hits: Mask
    speech: Mask
    """False for a sound that is not speech. No listener would agree with any estimate of it."""
    weights: Floats
    rated: bool
    origin: str

    @classmethod
    def of(
        cls,
        series: Mapping[str, Floats],
        examples: Examples,
        rows: Indices,
        column: int,
        *,
        rated: bool,
        origin: str,
    ) -> "Outcomes":
        """From a series for each argument of ``cues``. Speech without a label is left out."""
        labels, speech = examples.targets[rows, column], examples.targets[rows, NOT_SPEECH] == 0
        known = np.isfinite(series["value"]) & (np.isfinite(labels) | ~speech)
        segments = zip(*(values[known].tolist() for values in series.values()), strict=True)
        signs = [cues(**dict(zip(series, segment, strict=True))) for segment in segments]
        table = {cue: np.array([sign[cue] for sign in signs]) for cue in next(iter(signs), ())}
        # Speech as it was recorded counts for as much as all its changed copies.
        copies = examples.copy[examples.takes[rows[known]]]
        weights = np.where(copies, 1 / max(1, copies.max(initial=0)), 1)
        hits = is_hit(series["value"], labels)[known]
        return cls(table, hits, speech[known], weights, rated, origin)

    @property
    def hit_rate(self) -> float:
        return float(np.average(self.hits[self.speech], weights=self.weights[self.speech]))


def series_of(outputs: Mapping[str, Floats], column: int) -> dict[str, Floats]:
    """One dimension's part of outputs that are segments by dimensions, or just segments."""
    return {name: each[:, column] if each.ndim > 1 else each for name, each in outputs.items()}


def calibrate(
    tests: Sequence[Outcomes],
    *,
    has_spread: bool,
    ceiling: float = 1.0,
    evidence: int = 0,
    before: Calibration | None = None,
) -> Calibration:
    """A logistic regression of hits on cues, lowered if need be to fit under the ceiling.

    ``evidence`` is how many independent cases the outcomes are worth, if not one each. No kind of
    damage weighs less than it did ``before``, as a few ratings cannot show that it is harmless.
    """
    if not tests or not ceiling:
        return Calibration(intercept=0, ceiling=0, fitted_on="nothing")
    names = list(tests[0].cues)
    signs = np.column_stack([np.concatenate([each.cues[n] for each in tests]) for n in names])
    hits = np.concatenate([outcomes.hits for outcomes in tests])
    shares = np.concatenate([outcomes.weights for outcomes in tests]).astype(float)
    shares /= shares.sum()
    # One hit and one miss more, so that a small sample never gives certainty.
    evidence = evidence or len(hits)
    targets = (hits * evidence + 1) / (evidence + 2)
    mean, deviation = signs.mean(axis=0), np.maximum(signs.std(axis=0), MIN_DEVIATION)
    design = np.column_stack([np.ones(len(hits)), (signs - mean) / deviation])
    ridge = np.array([0] + [RIDGE + 2 / evidence] * len(names))

    def cost(weights: Floats) -> tuple[float, Floats]:
        logits = design @ weights
        loss = shares @ (np.logaddexp(0, logits) - targets * logits) + ridge @ weights**2
        return float(loss), design.T @ (shares * (expit(logits) - targets)) + 2 * ridge * weights

    earlier = {k: v for k, v in before.weights.items() if k not in CUES} if before else {}
    limits = {
        cue: (-np.inf, min(-DOUBTS.get(cue, 0), earlier.get(cue, 0)) * scale)
        for cue, scale in zip(names, deviation, strict=True)
        if cue not in EITHER_WAY
    }
    if not has_spread:
        limits["spread"] = (0.0, 0.0)
    bounds = [limits.get(name, (-np.inf, np.inf)) for name in ("intercept", *names)]
    fitted = minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    excess = max(0.0, np.quantile(design @ fitted, SHARE_BELOW_CEILING) - logit(ceiling))
    weights = fitted[1:] / deviation
    labels = "listeners' ratings" if tests[0].rated else "derived labels"
    return Calibration(
        intercept=round(float(fitted[0] - excess - weights @ mean), 4),
        weights={
            cue: round(float(weight), 4) + 0 for cue, weight in zip(names, weights, strict=True)
        },
        ceiling=round(ceiling, 3),
        fitted_on=f"{labels} of {len(hits)} segments: {', '.join(o.origin for o in tests)}",
    )
