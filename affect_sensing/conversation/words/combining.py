"""Combines the valence of the voice with that of the words."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import Dimension

FULL_SHARE = 1 / 3
"""With this share of the weight, the voice or the words can be heard in full."""
# Added to the voice's confidence, so that the voice decides when neither has any.
VOICE_HEAD_START = 0.01
MILD = 0.25
"""Words this near to zero, such as a polite greeting, hardly move the voice's value."""
STEEPEST = 2.5
"""Stronger words move it by at most so many times what they have beyond ``MILD``."""
USUAL_WEIGHTS = WordsWeights()

Numbers = float | NDArray[Any]


def overall_valence(
    voice: Dimension, words: Dimension, weights: WordsWeights | None = None
) -> Dimension:
    """How pleasant a turn is, by its voice and its words together.

    The value lies between the two. Its confidence is their weighted mean, lowered as far as they
    disagree, and its spread is unknown. Without words, the result is ``voice`` itself.
    """
    if math.isnan(words.value):
        return voice
    if math.isnan(voice.value):
        return Dimension(words.value, confidence=words.confidence, derived=True)
    weights = weights or USUAL_WEIGHTS
    share = words_share(voice.confidence, words.confidence, weights)
    confidence = (1 - share) * voice.confidence + share * words.confidence
    # From 0 to 1, which it reaches for opposite values that count alike.
    disagreement = 2 * share * (1 - share) * abs(voice.value - words.value)
    return Dimension(
        float(blend(voice.value, words.value, share, weights)),
        confidence=float(confidence * max(1 - disagreement, 0.0)),
        derived=True,
    )


def words_share(voice: Numbers, words: Numbers, weights: WordsWeights) -> Numbers:
    """The words' share of the weight, from 0 to 1, for the confidence of each."""
    for_words = weights.share * words
    return for_words / (for_words + (1 - weights.share) * (voice + VOICE_HEAD_START))


def blend(voice: Numbers, words: Numbers, share: Numbers, weights: WordsWeights) -> NDArray[Any]:
    """The overall value, for one turn's values or for arrays of them.

    In a mean, a neutral source would halve the other. So the mean is mixed with the stronger of
    the two, from which only a source of the opposite sign takes away. However sure the words
    are, they then move the voice's value only towards their own sign, and only if they are not
    mild. ``weights.emphasis`` says how far each of the two steps is taken.
    """
    mean = (1 - share) * voice + share * words
    heard = (
        voice * np.minimum((1 - share) / FULL_SHARE, 1),
        words * np.minimum(share / FULL_SHARE, 1),
    )
    stronger = np.maximum(np.maximum(*heard), 0) + np.minimum(np.minimum(*heard), 0)
    mixed = mean + weights.emphasis * (stronger - mean)
    reach = STEEPEST * (words - np.clip(words, -MILD, MILD))
    limited = voice + np.clip(mixed - voice, np.minimum(reach, 0), np.maximum(reach, 0))
    return np.asarray(np.clip(mixed + weights.emphasis * (limited - mixed), -1, 1))
