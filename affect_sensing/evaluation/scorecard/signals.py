"""Cuts, joins and mixes 16 kHz mono samples for the scorecard's streams."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import add_noise
from affect_sensing.stream import Floats, level_db, rms, to_samples

FRAME = to_samples(0.02)
SPEECH_RANGE_DB = 25


def speech_frames(samples: Floats) -> NDArray[np.bool_]:
    """For each 20 ms of a clean clip, whether its level is that of speech."""
    powers = np.mean(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME) ** 2, axis=1)
    floor = max(powers.max() * 10 ** (-SPEECH_RANGE_DB / 10), 10 * np.quantile(powers, 0.1))
    return np.asarray(powers > floor)


def trim(samples: Floats) -> Floats:
    """A clean clip without the silence at its ends."""
    (frames,) = np.nonzero(speech_frames(samples))
    return samples[frames[0] * FRAME : (frames[-1] + 1) * FRAME] if len(frames) else samples


def loudest(samples: Floats, seconds: float) -> Floats:
    """The stretch of this length around the highest peak, or all of a shorter clip."""
    length = to_samples(seconds)
    first = max(0, min(int(np.argmax(np.abs(samples))) - length // 2, len(samples) - length))
    return samples[first : first + length]


def steady_talk(clips: Iterable[Clip]) -> Floats:
    """The clips' speech at one level, with no pause between them."""
    return np.concatenate([(speech := trim(clip.read())) / rms(speech) for clip in clips])


def mix(samples: Floats, noise: Floats, speech: Floats, below_db: float, seed: int) -> Floats:
    """Add looped noise at so far below the level of ``speech``, however long the silences are."""
    snr_db = below_db + level_db(samples) - level_db(speech)
    return add_noise(samples, noise, snr_db, np.random.default_rng(seed))


def frame_span(start: float, end: float) -> slice:
    """The 20 ms frames between these seconds."""
    return slice(round(to_samples(start) / FRAME), round(to_samples(end) / FRAME))
