"""Carries a model's rule for labels over to the adapted model, whose values and confidences differ.

The user's ratings name no emotions, so the rule is made to give the labels that it gave before.
"""

from collections.abc import Sequence

import numpy as np

from affect_sensing.conversation.labels import (
    UNSURE,
    label,
    likeliest,
    mean_confidence,
    value_table,
)
from affect_sensing.model.card import LabelClass, LabelRule
from affect_sensing.model.folder import Model
from affect_sensing.model.lstm import Lstm
from affect_sensing.stream import Features, Reading, Segment, to_samples
from affect_sensing.training.examples import NOT_SPEECH, Examples

MOST_TAKES = 1000
# A value that varies by less than this in the user's speech keeps most of its weight.
MIN_DEVIATION = 0.02
MIN_AGREEMENT = 0.9
"""The share of the labelled segments whose likeliest class must stay the same."""
MIN_EXPLAINED = 0.8
"""The share of the old scores' variance that the new ones must explain.

If everyone is calm, labels agree even by a rule that could no longer hear anger.
"""


def adapt_label_rule(base: Model, adapted: Model, examples: Examples) -> LabelRule | None:
    """The rule for the adapted model, or None if there is none that can be trusted."""
    if base.card.labels is None:
        return None
    return carry_over(base.card.labels, _readings(base, examples), _readings(adapted, examples))


def carry_over(
    rule: LabelRule, before: Sequence[Reading], after: Sequence[Reading]
) -> LabelRule | None:
    """A rule that labels each reading ``after`` as this one labels that ``before``, or None.

    Each class's old score is regressed on the new values, which undoes a shift or a stretch.
    """
    names = sorted({name for each in rule.classes.values() for name in each.weights})
    weights = np.array([[c.weights.get(n, 0.0) for c in rule.classes.values()] for n in names])
    if not names:
        return rule
    old, new = value_table(before, names), value_table(after, names)
    centred, scores = new - new.mean(axis=0), (old - old.mean(axis=0)) @ weights
    squares = centred.T @ centred + len(new) * MIN_DEVIATION**2 * np.eye(len(names))
    slopes = weights + np.linalg.solve(squares, centred.T @ (scores - centred @ weights))
    # Only the differences between the classes' scores count.
    lost, total = (each.var(axis=1).sum() for each in (scores - centred @ slopes, scores))
    if not lost <= (1 - MIN_EXPLAINED) * total:
        return None
    shifts = old.mean(axis=0) @ weights - new.mean(axis=0) @ slopes
    classes = {
        name: LabelClass(
            intercept=round(each.intercept + float(shift), 4),
            weights=dict(zip(names, own.round(4).tolist(), strict=True)),
        )
        for (name, each), shift, own in zip(rule.classes.items(), shifts, slopes.T, strict=True)
    }
    was, now = (sum(map(mean_confidence, readings)) for readings in (before, after))
    least = min(round(rule.least_confidence * now / was, 3), 1.0) if was else rule.least_confidence
    carried = rule.model_copy(update={"classes": classes, "least_confidence": least})
    agreed = [
        likeliest(rule, first)[0] == likeliest(carried, second)[0]
        for first, second in zip(before, after, strict=True)
        if label(rule, first)[0] != UNSURE or label(carried, second)[0] != UNSURE
    ]
    return carried if sum(agreed) >= MIN_AGREEMENT * len(agreed) else None


def _readings(model: Model, examples: Examples) -> list[Reading]:
    """Of each segment of some evenly spaced takes of speech."""
    estimator, readings = Lstm(model), []
    takes = np.flatnonzero(examples.targets[examples.first, NOT_SPEECH] == 0)
    for take in takes[:: 1 + len(takes) // MOST_TAKES]:
        estimator.reset()
        rows = slice(examples.first[take], examples.last[take] + 1)
        for values, seconds in zip(examples.values[rows], examples.durations[rows], strict=True):
            segment = Segment(0, 0, 0, 0, to_samples(float(seconds)), False, 0.0)
            readings.append(estimator.estimate(Features(segment, values)))
    return readings
