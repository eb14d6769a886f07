"""Measures how well ``--channel each`` gives speech to its speaker when microphones leak.

Usage: scripts/with-env python benchmarks/channels.py DATA [--split dev] [--scenes 12]

DATA holds the public corpora, as for ``affect-sensing scorecard``. Choose on the dev split, and
only report the test split, which has other actors, rooms and noises.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

from affect_sensing import Analyzer
from affect_sensing.cli.output import write_table
from affect_sensing.evaluation import acoustics
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples

TURNS = 8
LEAKS_DB = (10, 20)
GAINS_DB = (0, 10, 20, 30)
NOISE_DB = 35
MARGIN = to_samples(0.4)
Random = np.random.Generator


def conversation(data: ScorecardData, random: Random) -> Floats:
    """A row for each of two actors, who take turns in mixed emotions, and at times overlap."""
    clips = data.clips[random.choice(["ravdess", "nemo", "crema-d"])]
    people = random.choice(sorted({clip.speaker for clip in clips}), 2, replace=False)
    voices, end = np.zeros((2, to_samples(10 * TURNS)), np.float32), 0
    for turn in range(TURNS):
        own = [clip for clip in clips if clip.speaker == people[turn % 2]]
        said = acoustics.trim_silence(own[random.integers(len(own))].read())
        start = max(0, end + to_samples(random.uniform(-0.3, 1.2)))
        end = start + len(said)
        voices[turn % 2, start:end] += said * 0.02 * random.uniform(0.5, 2) / rms(said)
    return voices[:, : end + SAMPLE_RATE]


def microphones(voices: Floats, leak_db: float, data: ScorecardData, random: Random) -> Floats:
    """Each has its wearer, the partner 4 ms later through a room, and the room's noise."""
    room = np.pad(acoustics.read_room(data.rooms[random.integers(len(data.rooms))]), (64, 0))
    noise = acoustics.read_noise(data.noises[random.integers(len(data.noises))])
    mixed = (
        own + 10 ** (-leak_db / 20) * acoustics.reverberate(other, room)
        for own, other in (voices, voices[::-1])
    )
    return np.column_stack([acoustics.add_noise(each, noise, NOISE_DB, random) for each in mixed])


def score(analyzer: Analyzer, samples: Floats, voices: Floats) -> list[float]:
    """The samples of speech, those in its speaker's turns, of all turns, and of the wrong ones."""
    found, spoken = np.zeros(voices.shape, bool), voices != 0
    for turn in analyzer.analyze_array(samples, SAMPLE_RATE, per="turn"):
        found[int(turn.speaker[-1]), to_samples(turn.start) : to_samples(turn.end)] = True
    near = spoken | np.roll(spoken, MARGIN, axis=1) | np.roll(spoken, -MARGIN, axis=1)
    return [spoken.sum(), (spoken & found).sum(), found.sum(), (found & ~near).sum()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--scenes", type=int, default=12)
    options = parser.parse_args()
    data, analyzer = ScorecardData(options.data, options.split), Analyzer(channel="each")
    warnings.simplefilter("ignore")
    rows = []
    for leak_db in LEAKS_DB:
        sums = np.zeros((len(GAINS_DB), 4))
        for scene in range(options.scenes):
            random = np.random.default_rng(scene)
            voices = conversation(data, random)
            samples = microphones(voices, leak_db, data, random)
            for row, gain_db in enumerate(GAINS_DB):
                gains = np.roll([1, 10 ** (-gain_db / 20)], scene)
                sums[row] += score(analyzer, samples * gains, voices)
        rows += [
            [str(leak_db), str(gain_db), f"{heard / spoken:.1%}", f"{wrong / found:.1%}"]
            for gain_db, (spoken, heard, found, wrong) in zip(GAINS_DB, sums, strict=True)
        ]
    write_table(["leak, dB", "gains, dB", "speech found", "turns' time that is wrong"], rows)


if __name__ == "__main__":
    main()
