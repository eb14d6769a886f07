"""The scorecard's streams, each of which a worker plays through the pipeline."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from affect_sensing.analysis.stretches import per_estimate
from affect_sensing.audio.source import Block
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import add_noise, read_noise, reverberate, simulate_room
from affect_sensing.evaluation.scoring import Prediction, clip_reading, pipeline_for
from affect_sensing.stream import (
    SAMPLE_NS,
    SAMPLE_RATE,
    Estimate,
    Floats,
    Reading,
    rms,
    to_samples,
)
from affect_sensing.turns.silero import Silero

ROOMS = 12
ROOM_SEED = 1_000_000
HALF_PAUSE = SAMPLE_RATE // 2
FRAME = to_samples(0.02)
SPEECH_RANGE_DB = 25


def changed_clip(
    model: Path, change: str, noises: Sequence[Path], job: tuple[int, Clip, Clip]
) -> Prediction:
    """Score a clip after one change. ``job`` is a seed, the clip, and another speaker's clip."""
    seed, clip, other = job
    random, samples = np.random.default_rng(seed), clip.read()
    if change == "quieter":
        samples = np.round(samples * 0.1 * 32_768) / np.float32(32_768)
    elif change == "room":
        samples = reverberate(np.pad(samples, (0, to_samples(0.2))), _room(seed % ROOMS))
        samples = add_noise(samples, read_noise(noises[seed // ROOMS % len(noises)]), 15, random)
    elif change == "overlapped":
        samples = add_noise(samples, other.read(), 3, random)
    elif change == "short":
        first = max(0, int(np.argmax(np.abs(samples))) - to_samples(0.25))
        samples = samples[first : first + to_samples(0.5)]
    return Prediction(clip, clip_reading(pipeline_for(model).run_samples(samples)))


def after_context(model: Path, job: tuple[Sequence[Clip], Sequence[Clip]]) -> list[Reading | None]:
    """Play the context and then the probes as one conversation, and read each probe."""
    context, probes = job
    bounds = [0]

    def blocks() -> Iterator[Block]:
        for clip in chain(context, probes):
            # In whole frames of the detector, so that every context frames a probe alike.
            samples = np.pad(clip.read(), HALF_PAUSE)
            samples = np.pad(samples, (0, -len(samples) % Silero.frame_length))
            bounds.append(bounds[-1] + len(samples) * SAMPLE_NS)
            yield Block(samples, SAMPLE_RATE)

    estimates = [r for r in pipeline_for(model).run(blocks()) if isinstance(r, Estimate)]
    owners = np.searchsorted(bounds, [estimate.segment.stamp_ns for estimate in estimates]) - 1
    return [
        clip_reading(estimates[at] for at in np.flatnonzero(owners == len(context) + index))
        for index in range(len(probes))
    ]


def heard_frames(model: Path, clip: Clip) -> tuple[Floats, list[Reading]]:
    """For each 20 ms, whether some estimate's segment holds it; and the estimates."""
    samples = clip.read()
    heard = np.zeros(len(samples) // FRAME, np.float32)
    stretches = list(per_estimate(pipeline_for(model).run_samples(samples)))
    for stretch in stretches:
        heard[frame_span(stretch.start, stretch.end)] = 1
    return heard, [stretch.reading for stretch in stretches]


def clip_speech_heard(model: Path, clip: Clip) -> tuple[float, int]:
    """How many frames of speech were heard, and of how many. With no marks, level tells."""
    heard, _ = heard_frames(model, clip)
    powers = np.mean(clip.read()[: len(heard) * FRAME].reshape(-1, FRAME) ** 2, axis=1)
    floor = max(powers.max() * 10 ** (-SPEECH_RANGE_DB / 10), 10 * np.quantile(powers, 0.1))
    return float(heard[powers > floor].sum()), int(np.count_nonzero(powers > floor))


def noise_estimates(model: Path, job: tuple[Path | None, float]) -> tuple[list[Reading], float]:
    """The estimates for a noise at a level in dBFS, or for silence; and its length in seconds."""
    path, level_db = job
    noise = np.zeros(30 * SAMPLE_RATE, np.float32) if path is None else read_noise(path)
    results = pipeline_for(model).run_samples(noise * (10 ** (level_db / 20) / rms(noise)))
    return [r.reading for r in results if isinstance(r, Estimate)], len(noise) / SAMPLE_RATE


def frame_span(start: float, end: float) -> slice:
    return slice(round(to_samples(start) / FRAME), round(to_samples(end) / FRAME))


@cache
def _room(index: int) -> Floats:
    return simulate_room(0.4, np.random.default_rng(ROOM_SEED + index))
