"""Fits the rule that names the emotion of a whole turn."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from affect_sensing.conversation.labels import (
    LABELS,
    OTHER,
    label_cues,
    likeliest,
    mean_confidence,
)
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import DIMENSIONS, Reading

THRESHOLDS = np.arange(50, 96) / 100
# How likely each class is taken to be. A robot hears plain speech most of all.
PRIORS = {"neutral": 2.0, "angry": 1.0, "happy": 1.0, "sad": 1.0, "surprised": 0.4, OTHER: 0.4}
SHARE_RIGHT = 0.8


def rule_for_corpora(corpora: Mapping[str, Sequence[Prediction]]) -> LabelRule | None:
    """Fit the rule on acted and plain clips. The corpora that have a class share it evenly."""
    clips = [
        (title, LABELS.get(each.clip.emotion, OTHER), each.clip.emotion, each.reading)
        for title, predictions in corpora.items()
        for each in predictions
        if each.reading and (each.clip.emotion or is_plain(each.clip))
    ]
    if not clips:
        return None
    titles, classes, emotions, readings = zip(*clips, strict=True)
    sizes = Counter(zip(titles, classes, strict=True))
    sharers = Counter(name for _, name in sizes)
    weights = [PRIORS[name] / sharers[name] / sizes[title, name] for title, name, _, _ in clips]
    fitted_on = f"{len(clips)} clips: {', '.join(dict.fromkeys(titles))}"
    return fit_label_rule(readings, emotions, weights, share_right=SHARE_RIGHT, fitted_on=fitted_on)


def is_plain(clip: Clip) -> bool:
    """Whether it was neither acted nor rated."""
    return not clip.emotion and all(label.derived for label in clip.labels.values())


def fit_label_rule(
    readings: Sequence[Reading],
    emotions: Sequence[str],
    weights: Sequence[float],
    *,
    share_right: float = 0.8,
    share_doubted: float = 0.02,
    use_confidence: bool = False,
    fitted_on: str = "",
) -> LabelRule | None:
    """A multinomial logistic regression, or None if fewer than two classes have turns.

    Args:
        readings: Each whole turn's, from a model that did not learn from that turn's speaker.
        emotions: What was acted in each. Give sound that is no speech the emotion ``"other"``.
        weights: How much each counts. They set the classes' prior probabilities too.
        share_right: The least probability is the lowest, from 0.5 to 0.95, at which this share
            of the labels that are given is right.
        share_doubted: The least confidence is that which this share of the labelled turns lacks.
        use_confidence: Whether the regression also weighs each dimension's confidence.
        fitted_on: A note for the card.
    """
    names = [n for n in DIMENSIONS if any(np.isfinite(each[n].value) for each in readings)]
    cues = names + [f"{name}_confidence" for name in names] * use_confidence
    table = np.array([[label_cues(each)[cue] for cue in cues] for each in readings])
    classes, counts = np.array([LABELS.get(each, OTHER) for each in emotions]), np.array(weights)
    if not cues:
        return None
    usable = np.isfinite(table).all(axis=1) & (counts > 0)
    table, classes, counts = table[usable], classes[usable], counts[usable]
    kept = [each for each, is_usable in zip(readings, usable, strict=True) if is_usable]
    if len(set(classes)) < 2:
        return None
    mean, deviation = table.mean(axis=0), np.maximum(table.std(axis=0), 1e-3)
    fitted = LogisticRegression(max_iter=1000)
    fitted.fit((table - mean) / deviation, classes, sample_weight=counts / counts.mean())
    slopes = fitted.coef_ / deviation
    rows = np.column_stack([fitted.intercept_ - slopes @ mean, slopes])
    if len(rows) == 1:  # Two classes share one row, which is the second's against the first.
        rows = np.vstack([np.zeros_like(rows), rows])
    confidences = np.array([mean_confidence(each) for each in kept])
    least_confidence = np.quantile(confidences[classes != OTHER], share_doubted)
    rule = LabelRule.model_validate(
        {
            "classes": {
                str(name): {"intercept": row[0], "weights": dict(zip(cues, row[1:], strict=True))}
                for name, row in zip(fitted.classes_, rows.round(4).tolist(), strict=True)
            },
            "least_confidence": float(np.floor(least_confidence * 1000) / 1000),
            "fitted_on": fitted_on,
        }
    )
    said, probabilities = map(np.array, zip(*(likeliest(rule, each) for each in kept), strict=True))
    counts = counts * (said != OTHER) * (confidences >= rule.least_confidence)
    for least in THRESHOLDS:
        given = counts * (probabilities >= least)
        if given @ (said == classes) >= share_right * given.sum():
            break
    return rule.model_copy(update={"least_probability": float(least)})
