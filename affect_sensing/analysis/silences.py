"""Finds the long silences in a turn that the user marked."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from affect_sensing.stream import Floats, level_db, to_samples
from affect_sensing.support import registry
from affect_sensing.turns.detector import Detector
from affect_sensing.turns.silero import FRAME
from affect_sensing.turns.taking import TurnSettings

LIVE = TurnSettings()
# A frame without a voice is silent below this level, or this far below the voice's loudest frame.
QUIET_DB = -40.0
BELOW_VOICE_DB = 20.0
# The detector misses much of the speech in so brief a turn, which must be quieter to be silent.
BRIEF_SECONDS = 0.5
BRIEF_QUIET_DB = -60.0


class SilenceFinder:
    """A silence is long if it would end a live turn. Any loud sound breaks it, but for a click."""

    def __init__(self) -> None:
        self._detector: Detector = registry.create("detector", "silero")

    def split(self, pieces: Iterable[Floats]) -> list[tuple[range, bool]]:
        """The parts of a turn, as the indices of their samples and whether they are silent.

        The pieces are 16 kHz mono, and all but the last hold whole frames.
        """
        self._detector.reset()
        levels: list[float] = []
        probabilities: list[float] = []
        length = 0
        for samples in pieces:
            length += len(samples)
            levels += [level_db(samples[at : at + FRAME]) for at in range(0, len(samples), FRAME)]
            frames = samples[: len(samples) - len(samples) % FRAME].reshape(-1, FRAME)
            probabilities += self._detector.detect(frames).tolist() if len(frames) else []
        if length < to_samples(BRIEF_SECONDS) and level_db(samples) > BRIEF_QUIET_DB:
            return [(range(length), False)]
        probabilities += [0.0] * (len(levels) - len(probabilities))
        edges = [0, *_edges_of_sound(np.array(levels), np.array(probabilities), length), length]
        parts = enumerate(pairwise(edges))
        return [(range(start, end), at % 2 == 0) for at, (start, end) in parts if start < end]


def _edges_of_sound(levels: Floats, probabilities: Floats, length: int) -> list[int]:
    """From each frame's dBFS and probability of speech, the samples where sounds start and end."""
    is_voice = probabilities >= LIVE.start_threshold
    quiet_db = (levels[is_voice] - BELOW_VOICE_DB).max(initial=QUIET_DB)
    is_sound = is_voice | (levels > quiet_db)
    heard = np.flatnonzero(is_sound | (probabilities >= LIVE.continue_threshold))
    long, edges = to_samples(LIVE.end_silence), []
    for frames in np.split(heard, np.flatnonzero((np.diff(heard) - 1) * FRAME >= long) + 1):
        if sounding := np.count_nonzero(is_sound[frames]) * FRAME:
            start, end = int(frames[0]) * FRAME, (int(frames[-1]) + 1) * FRAME
            start = start - to_samples(LIVE.pre_roll) if start >= long else 0
            end = end if length - end >= long else length
            if sounding >= to_samples(LIVE.min_speech) or end - start == length:
                edges += [start, end]
    return edges
