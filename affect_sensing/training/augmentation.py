"""Makes a clip sound as it might to a robot, and tells what damage that did."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile
import soxr
from scipy import fft, signal

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import (
    add_noise,
    change_speed,
    devoice,
    overdrive,
    read_noise,
    read_room,
    reverberate,
    simulate_room,
)
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples
from affect_sensing.training.recipe import AugmentationSettings

DAMAGE = (
    "noise",
    "reverberation",
    "narrow_band",
    "clipping",
    "high_voice",
    "whispering",
    "other_talk",
    "music",
    "not_speech",
)
"""The kinds of damage that a model learns to hear, each from 0 to 1."""

ROOMS = 150
REVERBERATION_SECONDS = (0.15, 0.7)
EARLY_REFLECTIONS = to_samples(0.02)
SNR_DB = (5, 35)
OVERLAP_DB = (0, 12)
FAINT_TALK_DB = (12, 32)
HARMLESS_TALK_DB = 25
MUSIC_DB = (0, 25)
CLIPPING_DB = (3, 30)
LEVEL_DB = (-45, -15)
MAX_SPEED_CHANGE = 0.1
HIGH_VOICE_SPEEDS = (1.1, 1.45)
COLOUR_DB = 4
RATES = (8_000, 8_000, 11_025, 12_000, SAMPLE_RATE)
CODECS = (("OGG", "VORBIS"), ("MP3", "MPEG_LAYER_III"), ("WAV", "ULAW"), ("WAV", "IMA_ADPCM"))

Item = TypeVar("Item")
Damage = dict[str, float]


@dataclass(frozen=True)
class Surroundings:
    """The recordings that augmentation draws on."""

    noises: Sequence[Path] = ()
    music: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    sounds: Sequence[Path] = ()
    talkers: Sequence[Clip] = ()


def augment(
    samples: Floats,
    settings: AugmentationSettings,
    random: np.random.Generator,
    around: Surroundings,
) -> tuple[Floats, Damage]:
    """The changed 16 kHz samples, and how much they have of each kind of ``DAMAGE``."""
    damage = dict.fromkeys(DAMAGE, 0.0)
    samples = _change_voice(samples, settings, random, damage)
    samples = _surround(samples, settings, random, around, damage)
    return _record(samples, settings, random, damage), damage


def _change_voice(
    samples: Floats, settings: AugmentationSettings, random: np.random.Generator, damage: Damage
) -> Floats:
    if random.random() < settings.whispering:
        samples, damage["whispering"] = devoice(samples, random), 1.0
    if random.random() < settings.high_voice:
        speed = random.uniform(*HIGH_VOICE_SPEEDS)
        samples = change_speed(samples, speed)
        damage["high_voice"] = _rise(speed, HIGH_VOICE_SPEEDS)
    elif random.random() < settings.speed:
        samples = change_speed(samples, np.exp(MAX_SPEED_CHANGE * random.uniform(-1, 1)))
    return samples


def _surround(
    samples: Floats,
    settings: AugmentationSettings,
    random: np.random.Generator,
    around: Surroundings,
    damage: Damage,
) -> Floats:
    for chance, levels_db in ((settings.faint_talk, FAINT_TALK_DB), (settings.overlap, OVERLAP_DB)):
        if around.talkers and random.random() < chance:
            below_db = random.uniform(*levels_db)
            samples = add_noise(samples, _pick(around.talkers, random).read(), below_db, random)
            damage["other_talk"] = 1 - _rise(below_db, (OVERLAP_DB[0], HARMLESS_TALK_DB))
    if random.random() < settings.room:
        response = _room(around.rooms, random)
        samples, damage["reverberation"] = reverberate(samples, response), _late_share(response)
    if around.music and random.random() < settings.with_music:
        below_db, music = random.uniform(*MUSIC_DB), _played(around.music, len(samples), random)
        samples = add_noise(samples, music, below_db, random)
        damage["music"] = 1 - _rise(below_db, MUSIC_DB)
    if random.random() < settings.noise:
        snr_db = random.uniform(*SNR_DB)
        samples = add_noise(samples, _noise(around.noises, random), snr_db, random)
        damage["noise"] = 1 - _rise(snr_db, SNR_DB)
    return samples


def _record(
    samples: Floats, settings: AugmentationSettings, random: np.random.Generator, damage: Damage
) -> Floats:
    if random.random() < settings.colour:
        samples = _colour(samples, COLOUR_DB, random)
    if random.random() < settings.clipping:
        gain_db = random.uniform(*CLIPPING_DB)
        samples, damage["clipping"] = overdrive(samples, gain_db), _rise(gain_db, CLIPPING_DB)
    if random.random() < settings.band_limit:
        rate = _pick(RATES, random)
        samples = _limit_band(samples, rate, random)
        damage["narrow_band"] = 1 - _rise(rate, (min(RATES), max(RATES)))
    if random.random() < settings.gain:
        samples = samples * (10 ** (random.uniform(*LEVEL_DB) / 20) / rms(samples))
    samples = np.clip(samples, -1, 1).astype(np.float32)
    if random.random() < settings.codec:
        samples = _through_codec(samples, *_pick(CODECS, random))
    return samples


def draw_sound(around: Surroundings, length: int, random: np.random.Generator) -> Floats:
    """About ``length`` samples of a sound or of music, to be heard in the place of speech."""
    kind = _pick([kind for kind in (around.sounds, around.sounds, around.music) if kind], random)
    return _played(kind, length, random)


def _pick(items: Sequence[Item], random: np.random.Generator) -> Item:
    return items[int(random.integers(len(items)))]


def _rise(value: float, ends: tuple[float, float]) -> float:
    return float(np.interp(value, ends, (0, 1)))


def _played(recordings: Sequence[Path], length: int, random: np.random.Generator) -> Floats:
    """A stretch of a recording at another speed, which makes a few recordings many."""
    recording, speed = read_noise(_pick(recordings, random)), np.exp(random.uniform(-0.4, 0.4))
    return change_speed(_stretch(recording, round(length * speed), random), speed)


def _stretch(recording: Floats, length: int, random: np.random.Generator) -> Floats:
    first = int(random.integers(len(recording)))
    return recording.take(np.arange(first, first + length), mode="wrap")


def _room(measured: Sequence[Path], random: np.random.Generator) -> Floats:
    if measured and random.random() < 0.6:
        return read_room(_pick(measured, random))
    return _training_room(int(random.integers(ROOMS)))


def _late_share(response: Floats) -> float:
    """The share of a response's energy that comes too late to pass for the voice itself."""
    return float(np.sum(response[EARLY_REFLECTIONS:] ** 2) / np.sum(response**2))


@cache
def _training_room(index: int) -> Floats:
    random = np.random.default_rng(index)
    return simulate_room(random.uniform(*REVERBERATION_SECONDS), random)


def _noise(recordings: Sequence[Path], random: np.random.Generator) -> Floats:
    """A few seconds of a recording or of hiss, in a new colour."""
    length = 2**16
    if recordings and random.random() < 0.6:
        stretch = _stretch(read_noise(_pick(recordings, random)), length, random)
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


def _limit_band(samples: Floats, rate: int, random: np.random.Generator) -> Floats:
    high_pass = signal.butter(2, random.uniform(50, 350), "highpass", fs=SAMPLE_RATE, output="sos")
    filtered = np.asarray(signal.sosfilt(high_pass, samples), np.float32)
    return np.asarray(soxr.resample(soxr.resample(filtered, SAMPLE_RATE, rate), rate, SAMPLE_RATE))


def _through_codec(samples: Floats, container: str, codec: str) -> Floats:
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, SAMPLE_RATE, codec, format=container)
    encoded.seek(0)
    return np.asarray(soundfile.read(encoded, dtype="float32")[0])
