"""Made-up conversations for the fifth stage, and a model whose readings a test can dictate."""

import shutil

import yaml

from affect_sensing.model.average import WholeTurn
from affect_sensing.model.folder import SHIPPED
from affect_sensing.stream import (
    DIMENSIONS,
    Dimension,
    Estimate,
    Segment,
    Speaker,
    TurnEnd,
    TurnStart,
    to_ns,
    to_samples,
)

RULE = {
    "classes": {
        "neutral": {"intercept": 2.0},
        "angry": {"intercept": 0.0, "weights": {"activation": 4.0, "valence": -4.0}},
        "happy": {"intercept": 0.0, "weights": {"activation": 4.0, "valence": 4.0}},
        "other": {"intercept": 0.0, "weights": {"activation": -6.0}},
    },
    "least_probability": 0.6,
    "least_confidence": 0.1,
}
# With these, any speech is upset, whatever the model makes of it.
ALWAYS_UPSET = {"upset_valence_below": 1.0, "upset_intensity_above": -1.0, "upset_seconds": 2.0}


def reading(activation=0.0, valence=0.0, confidence=0.7):
    values = dict.fromkeys(DIMENSIONS, 0.0) | {"activation": activation, "valence": valence}
    return {name: Dimension(value, 0.2, confidence) for name, value in values.items()}


PLAIN, ANGRY, HAPPY = reading(), reading(0.7, -0.7), reading(0.6, 0.7)


def said(voice_id, since):
    return Speaker(to_ns(since), voice_id)


def turn(start, readings, voice_id="", turn_id=None):
    """The results of a turn with an estimate a second, each of up to 3 s. Its id is its start."""
    turn_id, whole = round(start) if turn_id is None else turn_id, WholeTurn()
    results = [TurnStart(to_ns(start), turn_id, voice_id)]
    for end, each in enumerate(readings, 1):
        bounds = to_samples(max(0, end - 3)), to_samples(end)
        is_last = end == len(readings)
        segment = Segment(to_ns(start + end), turn_id, end - 1, *bounds, is_last, -20.0, voice_id)
        results.append(Estimate(segment, each))
        whole.add(results[-1])
    end_ns = to_ns(start + len(readings))
    return [*results, TurnEnd(end_ns, turn_id, len(readings), whole.result(), voice_id)]


def model_that_says(label, folder):
    """The default model, with a rule that gives every turn this label."""
    shutil.copytree(SHIPPED / "default", folder)
    card = yaml.safe_load((folder / "card.yaml").read_text())
    card["labels"] = {"classes": {label: {"intercept": 2.0}, "other": {"intercept": 0.0}}}
    (folder / "card.yaml").write_text(yaml.safe_dump(card))
    return folder
