"""Speech that nobody acted: people who read aloud, and meetings."""

from collections.abc import Iterator

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.metrics import mean, pearson
from affect_sensing.evaluation.scorecard import signals, streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import coverage, mean_confidence, quantile, values
from affect_sensing.evaluation.scorecard.player import Player

DISTRESS = -0.35


def readers(player: Player, data: ScorecardData) -> Iterator[Figure]:
    for age, clips in data.readers.items():
        group, predictions = f"Readers, {age}", player.predict(clips)
        valences = values(predictions, "valence")
        yield coverage(group, [prediction.reading for prediction in predictions])
        yield Figure(
            f"{group}: share below {DISTRESS} in valence", mean(valences < DISTRESS), "lower"
        )


def meetings(player: Player, data: ScorecardData) -> Iterator[Figure]:
    paths = sorted({mark.path for mark in data.meetings})
    found = player.play(streams.heard_frames, [Clip(path, "", {}) for path in paths])
    readings = [reading for _, estimates in found for reading in estimates]
    said = {name: [r[name].value for r in readings] for name in ("activation", "power", "valence")}
    for name, numbers in said.items():
        yield Figure(f"Meetings: median {name}", quantile(numbers, 0.5), 0)
    yield Figure("Meetings: r of valence with power", pearson(said["valence"], said["power"]), 0)
    yield mean_confidence("meetings", readings)
    speech = []
    for path, (heard, _) in zip(paths, found, strict=True):
        marked = np.zeros(len(heard), bool)
        for mark in data.meetings:
            marked[signals.frame_span(mark.start, mark.end)] |= mark.path == path
        speech += heard[marked].tolist()
    yield Figure("Meetings: share of speech in a segment", mean(speech), "higher")
