"""Puts a turn into one English sentence. It says how a person sounds, and never what they feel."""

import math

from affect_sensing.conversation.labels import SIDES, UNSURE, excess
from affect_sensing.stream import Summary

# A value outside ordinary talk's range is worth a word, and from this far outside a "very".
STRONG = 0.25
# The least difference from the baseline, or of the ending from the whole turn, that is mentioned.
NOTABLE_CHANGE = 0.4
LEAST_CONFIDENCE = 0.2
# A doubtful value near zero mostly stands for an emotion that the model could not place.
LEAST_MIDDLING_CONFIDENCE = 0.5
# For each dimension, the words for low, middling and high.
WORDS = {
    "activation": ("subdued", "steady", "animated"),
    "valence": ("negative", "neither positive nor negative", "positive"),
}


def describe(summary: Summary) -> str:
    """The sentence holds no id and none of the words, so no user's text reaches a prompt."""
    values = {
        name: dimension.value
        for name in WORDS
        if (dimension := summary.reading[name]).confidence >= LEAST_CONFIDENCE
        and math.isfinite(dimension.value)
    }
    return _voice(summary, values) + _disagreement(summary, values) + "."


def _disagreement(summary: Summary, values: dict[str, float]) -> str:
    """Neutral words go with any voice."""
    words = summary.words_valence
    if not (excess("valence", words.value) >= 0 and words.confidence >= LEAST_CONFIDENCE):
        return ""
    voice = values.get("valence", 0)
    sides = SIDES.get(summary.label, 0), voice if excess("valence", voice) >= 0 else 0
    is_alike = any(side * words.value > 0 for side in sides)
    return "" if is_alike else f", but their words are {_word('valence', words.value)}"


def _voice(summary: Summary, values: dict[str, float]) -> str:
    tone = " and ".join(
        _word(name, value) for name, value in values.items() if _is_told(summary, name)
    )
    if summary.label != UNSURE:
        sound = f"{summary.label}, in a tone that is {tone}" if tone else summary.label
    elif not (sound := tone):
        return "It is hard to tell how the speaker sounds"
    changes = {name: getattr(summary, f"{name}_change") for name in values}
    endings = {name: getattr(summary, f"{name}_ending") - values[name] for name in values}
    clauses = [f"The speaker sounds {sound}"]
    if change := _comparison(changes):
        clauses.append(f"{change} than in their earlier turns")
    if change := _comparison(endings):
        clauses.append(f"and {change} towards the end")
    return ", ".join(clauses)


def _is_told(summary: Summary, name: str) -> bool:
    """A middling value adds nothing to a label."""
    dimension = summary.reading[name]
    is_sure = dimension.confidence >= LEAST_MIDDLING_CONFIDENCE
    return excess(name, dimension.value) >= 0 or (is_sure and summary.label == UNSURE)


def _word(name: str, value: float) -> str:
    low, middling, high = WORDS[name]
    if (beyond := excess(name, value)) < 0:
        return middling
    return "very " * (beyond >= STRONG) + (high if value > 0 else low)


def _comparison(differences: dict[str, float]) -> str:
    return " and ".join(
        f"more {WORDS[name][2 if difference > 0 else 0]}"
        for name, difference in differences.items()
        if abs(difference) >= NOTABLE_CHANGE
    )
