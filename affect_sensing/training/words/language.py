"""Learns to tell the model's own language from others, in which its values mean nothing."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from affect_sensing.training.words.encoder import TextEncoder
from affect_sensing.training.words.sources import Line
from affect_sensing.training.words.tuning import Head, make_batches

DEPTH = 2
"""The layer whose state it reads. Early ones hold more of the spelling, and less of the topic."""
LINES = 4000
MOST_WORDS = 12
MOST_CHARACTERS = 60
INVERSE_PENALTY = 0.05


def fit_language(
    encoder: TextEncoder, own: Sequence[Sequence[str]], others: Sequence[Sequence[str]], seed: int
) -> Head:
    """The log odds that a text is like those in the groups ``own``, and not ``others``."""
    random = Random(seed)
    lines = [
        Line(_excerpt(text, random), float(groups is own))
        for groups in (own, others)
        for texts in groups
        for text in random.sample(texts, min(len(texts), LINES // len(groups)))
    ]
    batches = make_batches(encoder, lines, 64, seed)
    with torch.no_grad():
        states = np.concatenate([encoder.states(batch.tokens, DEPTH) for batch in batches])
    mean, deviation = states.mean(axis=0), states.std(axis=0) + 1e-6
    fitted = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    fitted.fit((states - mean) / deviation, np.concatenate([batch.targets for batch in batches]))
    weights = fitted.coef_[0] / deviation
    return Head(weights.astype(np.float32), float(fitted.intercept_[0] - weights @ mean))


def _excerpt(text: str, random: Random) -> str:
    """As short as a turn often is, so that length tells nothing of the language."""
    words, count = text.split(), random.randint(2, MOST_WORDS)
    first = random.randint(0, max(0, len(words) - count))
    return " ".join(words[first : first + count])[:MOST_CHARACTERS]
