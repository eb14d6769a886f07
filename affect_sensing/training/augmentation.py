"""Makes a clip sound as it might to a robot: in a room, in noise, through a poor channel."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import fft, signal

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import add_noise, read_noise, reverberate, simulate_room
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples
from affect_sensing.training.recipe import AugmentationSettings

ROOMS = 150
REVERBERATION_SECONDS = (0.15, 0.7)
SNR_DB = (5, 35)
OVERLAP_DB = (0, 12)
LEVEL_DB = (-45, -15)
MAX_SPEED_CHANGE = 0.1
COLOUR_DB = 4
MAX_LEAD_SECONDS = 0.3
TAIL_SECONDS = 0.2
CODECS = (("OGG", "VORBIS"), ("MP3", "MPEG_LAYER_III"), ("WAV", "ULAW"), ("WAV", "IMA_ADPCM"))


def augment(
    samples: Floats,
    settings: AugmentationSettings,
    random: np.random.Generator,
    noises: Sequence[Path] = (),
    talkers: Sequence[Clip] = (),
) -> tuple[Floats, float]:
    """The changed 16 kHz samples, and how badly they are disturbed, from 0 to 1.

    The recorded ``noises`` and the other ``talkers`` may be heard beside them.
    """
    disturbance = 0.0
    if random.random() < settings.speed:
        speed = np.exp(random.uniform(-MAX_SPEED_CHANGE, MAX_SPEED_CHANGE))
        samples = soxr.resample(samples, SAMPLE_RATE * speed, SAMPLE_RATE)
    # A varying lead moves the segment boundaries, and lets noise be heard before the speech.
    lead = random.uniform(0, MAX_LEAD_SECONDS)
    samples = np.pad(samples, (to_samples(lead), to_samples(TAIL_SECONDS)))
    if talkers and random.random() < settings.overlap:
        talker = talkers[int(random.integers(len(talkers)))]
        samples = add_noise(samples, talker.read(), random.uniform(*OVERLAP_DB), random)
        disturbance += 0.7
    if random.random() < settings.room:
        samples = reverberate(samples, _training_room(int(random.integers(ROOMS))))
        disturbance += 0.3
    if random.random() < settings.noise:
        snr_db = random.uniform(*SNR_DB)
        samples = add_noise(samples, _noise(noises, random), snr_db, random)
        disturbance += float(np.interp(snr_db, SNR_DB, (0.7, 0)))
    if random.random() < settings.colour:
        samples = _colour(samples, COLOUR_DB, random)
    if random.random() < settings.band_limit:
        samples = _limit_band(samples, random)
    if random.random() < settings.gain:
        samples = samples * (10 ** (random.uniform(*LEVEL_DB) / 20) / rms(samples))
    samples = np.clip(samples, -1, 1).astype(np.float32)
    if random.random() < settings.codec:
        samples = _through_codec(samples, *CODECS[random.integers(len(CODECS))])
    return samples, min(disturbance, 1.0)


@cache
def _training_room(index: int) -> Floats:
    random = np.random.default_rng(index)
    return simulate_room(random.uniform(*REVERBERATION_SECONDS), random)


def _noise(recordings: Sequence[Path], random: np.random.Generator) -> Floats:
    """A few seconds of a recording or of hiss, in a new colour."""
    length = 2**16
    if recordings and random.random() < 0.6:
        recording = read_noise(recordings[int(random.integers(len(recordings)))])
        stretch = recording[(random.integers(len(recording)) + np.arange(length)) % len(recording)]
        return _colour(stretch, 1.5 * COLOUR_DB, random)
    spectrum = np.fft.rfft(random.normal(size=length))
    spectrum /= np.maximum(np.arange(len(spectrum)), 200) ** random.uniform(0, 1)
    return np.fft.irfft(spectrum).astype(np.float32)


def _colour(samples: Floats, deviation_db: float, random: np.random.Generator) -> Floats:
    """Give each octave a random gain, as another microphone would."""
    length = fft.next_fast_len(len(samples) + 256, real=True)
    octaves = np.log2(np.maximum(fft.rfftfreq(length, 1 / SAMPLE_RATE) / 62.5, 1))
    gains = 10 ** (np.interp(octaves, np.arange(8), random.normal(0, deviation_db, 8)) / 20)
    spectrum = fft.rfft(samples, length) * gains.astype(np.float32)
    return np.asarray(fft.irfft(spectrum, length)[: len(samples)], np.float32)


def _limit_band(samples: Floats, random: np.random.Generator) -> Floats:
    high_pass = signal.butter(2, random.uniform(50, 350), "highpass", fs=SAMPLE_RATE, output="sos")
    filtered = np.asarray(signal.sosfilt(high_pass, samples), np.float32)
    rate = int(random.choice([8_000, 8_000, 11_025, 12_000, SAMPLE_RATE]))
    return np.asarray(soxr.resample(soxr.resample(filtered, SAMPLE_RATE, rate), rate, SAMPLE_RATE))


def _through_codec(samples: Floats, container: str, codec: str) -> Floats:
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, SAMPLE_RATE, codec, format=container)
    encoded.seek(0)
    return np.asarray(soundfile.read(encoded, dtype="float32")[0])
