"""What a model makes of silence, noise and sounds that are not speech."""

import math
from collections.abc import Iterator, Mapping, Sequence

from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import RATED, mean_confidence
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.stream import Reading

NOISE_LEVELS_DB = (-40.0, -30.0, -20.0)
CONFIDENT = 0.5


def noise(player: Player, data: ScorecardData) -> Iterator[Figure]:
    jobs = [(path, level) for path in data.voiceless_noises for level in NOISE_LEVELS_DB]
    found = player.play(streams.noise_estimates, [(None, -math.inf), *jobs])
    yield Figure("Silence, machines, weather: estimates", sum(len(r) for r, _ in found), "lower")
    for title, path in data.voiced_noises.items():
        ((readings, seconds),) = player.play(streams.noise_estimates, [(path, -30.0)])
        yield Figure(f"{title}: estimates a minute", 60 * len(readings) / seconds)
        yield mean_confidence(title.lower(), readings)


def sounds(player: Player, data: ScorecardData) -> Iterator[Figure]:
    kinds = {
        kind: [piece for found in player.play(streams.sound_estimates, paths) for piece in found]
        for kind, paths in {**data.sounds, "music": data.music}.items()
    }
    yield from sound_rows(kinds)


def sound_rows(kinds: Mapping[str, Sequence[Sequence[Reading]]]) -> Iterator[Figure]:
    """``kinds`` has the estimates for each recording of each kind of sound."""
    confident = {
        kind: [
            any(reading[name].confidence > CONFIDENT for reading in readings for name in RATED)
            for readings in recordings
        ]
        for kind, recordings in kinds.items()
    }
    title = "Sneezes, cries, barks and music: share with a confident estimate"
    yield Figure(title, mean([each for kind in confident.values() for each in kind]), "lower")
    for kind, each in confident.items():
        yield Figure(f"{title}, {kind} alone", mean(each))
