"""Rooms, noise and damage for 16 kHz mono samples, by which models are both tested and trained."""

from functools import cache
from pathlib import Path

import numpy as np
import pyroomacoustics
import soxr
from scipy import fft, ndimage, signal

from affect_sensing.audio.files import read_mono
from affect_sensing.errors import AffectError
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples

# Cepstral coefficients that keep the formants, and lose the harmonics of any voice under 650 Hz.
ENVELOPE_ORDER = 24


def simulate_room(reverberation: float, random: np.random.Generator) -> Floats:
    """The response from a talker to a microphone 0.5 to 2.5 m away, from the direct sound on.

    ``reverberation`` is the seconds in which a sound falls by 60 dB.
    """
    size = random.uniform([3.5, 3, 2.4], [7, 5.5, 3.2])
    absorption, order = pyroomacoustics.inverse_sabine(reverberation, size)
    room = pyroomacoustics.ShoeBox(
        size,
        fs=SAMPLE_RATE,
        materials=pyroomacoustics.Material(absorption),
        max_order=min(order, 50),
    )
    while True:
        talker, microphone = random.uniform([0.5, 0.5, 0.8], [*(size[:2] - 0.5), 1.8], (2, 3))
        if 0.5 <= np.linalg.norm(talker - microphone) <= 2.5:
            break
    room.add_source(talker)
    room.add_microphone(microphone)
    room.compute_rir()
    return _from_onset(np.asarray(room.rir[0][0], np.float32))


@cache
def read_room(path: Path) -> Floats:
    """A measured response, from the direct sound on."""
    return _from_onset(read_noise(path))


def _from_onset(response: Floats) -> Floats:
    onset = int(np.argmax(np.abs(response) > 0.2 * np.abs(response).max()))
    return response[max(0, onset - 16) :]


def reverberate(samples: Floats, response: Floats) -> Floats:
    """Convolve, keeping the length and the level."""
    wet = np.asarray(signal.fftconvolve(samples, response)[: len(samples)], np.float32)
    return np.asarray(wet * (rms(samples) / rms(wet)), np.float32)


def add_noise(samples: Floats, noise: Floats, snr_db: float, random: np.random.Generator) -> Floats:
    """Mix in ``noise``, looped from a random place, at ``snr_db`` below the samples' level."""
    stretch = noise[(random.integers(len(noise)) + np.arange(len(samples))) % len(noise)]
    gain = rms(samples) / rms(stretch) * 10 ** (-snr_db / 20)
    return np.asarray(samples + gain * stretch, np.float32)


def change_speed(samples: Floats, factor: float) -> Floats:
    """Play ``factor`` times as fast, which raises the pitch and the formants as much."""
    return np.asarray(soxr.resample(samples, SAMPLE_RATE * factor, SAMPLE_RATE), np.float32)


def overdrive(samples: Floats, gain_db: float) -> Floats:
    """Clip the samples, as a gain that puts their peak this far above full scale would."""
    limit = np.abs(samples).max() * 10 ** (-gain_db / 20)
    return np.asarray(np.clip(samples, -limit, limit), np.float32)


def devoice(samples: Floats, random: np.random.Generator) -> Floats:
    """Imitate whispering: noise takes the place of the voice, under the same formants."""
    transform = signal.ShortTimeFFT(signal.get_window("hann", 512), 128, SAMPLE_RATE)
    padded = np.pad(samples, (0, 512))
    cepstra = fft.irfft(np.log(np.abs(transform.stft(padded)) + 1e-7), axis=0)
    cepstra[ENVELOPE_ORDER : 1 - ENVELOPE_ORDER] = 0
    # A whisper has next to nothing below 500 Hz.
    envelopes = np.exp(fft.rfft(cepstra, axis=0).real) * np.minimum(transform.f / 500, 1)[:, None]
    hiss = transform.stft(random.normal(size=len(padded)))
    whispered = transform.istft(envelopes * hiss)[: len(samples)].astype(np.float32)
    return np.asarray(whispered * (rms(samples) / rms(whispered)), np.float32)


def trim_silence(samples: Floats) -> Floats:
    """From just before the first sound to just after the last, as a turn would hold them."""
    frame, margin = to_samples(0.02), to_samples(0.12)
    if len(samples) < 10 * frame:
        return samples
    powers = np.mean(samples[: len(samples) // frame * frame].reshape(-1, frame) ** 2, axis=1)
    powers = ndimage.median_filter(powers, 5)  # A click is no speech.
    quiet, loud = np.quantile(powers, 0.1), powers.max()
    sound = np.flatnonzero(powers >= np.clip(4 * quiet, loud / 1000, loud / 10))
    return samples[max(0, sound[0] * frame - margin) : (sound[-1] + 1) * frame + margin]


@cache
def read_noise(path: Path) -> Floats:
    noise = read_mono(path)
    if not noise.any():
        raise AffectError(f"{path}: this recording is silent")
    return noise
