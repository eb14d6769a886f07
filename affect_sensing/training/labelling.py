"""Fits the rule that names the emotion of a whole turn."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from affect_sensing.conversation.labels import (
    LABELS,
    OTHER,
    UNSURE,
    label,
    mean_confidence,
    value_table,
)
from affect_sensing.evaluation.scoring import Prediction, score
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import DIMENSIONS, Reading
from affect_sensing.training.scale import MIN_CORRELATION

THRESHOLDS = np.arange(50, 96) / 100
PLAIN = "plain"
# How likely each kind of speech is taken to be. The first two share the label neutral.
PRIORS = {
    PLAIN: 0.9,
    "neutral": 0.3,
    "angry": 1.0,
    "happy": 1.0,
    "sad": 0.8,
    "surprised": 0.3,
    OTHER: 0.2,
}
# How far a strange voice or microphone moves each value. A rule that is fitted without this leans
# on small differences, and is surer of strangers than it should be.
STRANGENESS = dict.fromkeys(DIMENSIONS, 0.15) | {"expectation": 0.5, "intensity": 0.25}
NOISY_COPIES = 10
SHARE_RIGHT = 0.74


def rule_for_corpora(corpora: Mapping[str, Sequence[Prediction]]) -> LabelRule | None:
    """Fit the rule on acted and plain clips. The corpora that have a kind share it evenly."""
    clips = [
        (title, LABELS.get(emotion, OTHER) if emotion else PLAIN, emotion, each.reading)
        for title, predictions in corpora.items()
        if _is_followed(predictions)
        for each in predictions
        if each.reading and ((emotion := each.clip.emotion) or each.clip.is_plain)
    ]
    if not clips:
        return None
    titles, kinds, emotions, readings = zip(*clips, strict=True)
    sizes = Counter(zip(titles, kinds, strict=True))
    sharers = Counter(kind for _, kind in sizes)
    return fit_label_rule(
        readings,
        emotions,
        [PRIORS[kind] / sharers[kind] / sizes[title, kind] for title, kind, _, _ in clips],
        noise=STRANGENESS,
        share_right=SHARE_RIGHT,
        fitted_on=f"{len(clips)} clips: {', '.join(dict.fromkeys(titles))}",
    )


def _is_followed(predictions: Sequence[Prediction]) -> bool:
    """False if the model's valence has nothing to do with the corpus's labels."""
    return not any(s.dimension == "valence" and s.r < MIN_CORRELATION for s in score(predictions))


def fit_label_rule(
    readings: Sequence[Reading],
    emotions: Sequence[str],
    weights: Sequence[float],
    *,
    noise: Mapping[str, float] | None = None,
    share_right: float = 0.8,
    share_doubted: float = 0.02,
    fitted_on: str = "",
) -> LabelRule | None:
    """A multinomial logistic regression, or None if fewer than two classes have turns.

    Args:
        readings: Each whole turn's, from a model that did not learn from that turn's speaker.
        emotions: What was acted in each. Give sound that is no speech the emotion ``"other"``.
        weights: How much each counts. They set the classes' prior probabilities too.
        noise: The standard deviation of the noise that is added to each value while fitting.
        share_right: The least probability is the lowest, from 0.5 to 0.95, at which this share
            of the labels that are given is right.
        share_doubted: The least confidence is that which this share of the labelled turns lacks.
        fitted_on: A note for the card.
    """
    names = [n for n in DIMENSIONS if any(np.isfinite(each[n].value) for each in readings)]
    table = value_table(readings, names)
    classes, counts = np.array([LABELS.get(each, OTHER) for each in emotions]), np.array(weights)
    if not names:
        return None
    usable = np.isfinite(table).all(axis=1) & (counts > 0)
    table, classes, counts = table[usable], classes[usable], counts[usable]
    kept = [each for each, is_usable in zip(readings, usable, strict=True) if is_usable]
    if len(set(classes)) < 2:
        return None
    mean, deviation = table.mean(axis=0), np.maximum(table.std(axis=0), 1e-3)
    fitted = LogisticRegression(max_iter=1000)
    sizes = [(noise or {}).get(name, 0) for name in names]
    noisy = np.random.default_rng(0).normal(np.tile(table, (NOISY_COPIES, 1)), sizes)
    shares = np.tile(counts / counts.mean() / NOISY_COPIES, NOISY_COPIES)
    fitted.fit((noisy - mean) / deviation, np.tile(classes, NOISY_COPIES), sample_weight=shares)
    slopes = fitted.coef_ / deviation
    rows = np.column_stack([fitted.intercept_ - slopes @ mean, slopes])
    if len(rows) == 1:  # Two classes share one row, which is the second's against the first.
        rows = np.vstack([np.zeros_like(rows), rows])
    confidences = np.array([mean_confidence(each) for each in kept])
    least_confidence = np.quantile(confidences[classes != OTHER], share_doubted)
    rule = LabelRule.model_validate(
        {
            "classes": {
                str(name): {"intercept": row[0], "weights": dict(zip(names, row[1:], strict=True))}
                for name, row in zip(fitted.classes_, rows.round(4).tolist(), strict=True)
            },
            "least_confidence": float(np.floor(least_confidence * 1000) / 1000),
            "fitted_on": fitted_on,
        }
    )
    said, probabilities = map(np.array, zip(*(label(rule, each) for each in kept), strict=True))
    counts = counts * (said != UNSURE)
    for least in THRESHOLDS:
        given = counts * (probabilities >= least)
        if given @ (said == classes) >= share_right * given.sum():
            break
    return rule.model_copy(update={"least_probability": float(least)})
