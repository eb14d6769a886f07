"""The audio that every measure uses."""

from pathlib import Path

import numpy as np

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples

SAMPLE = Path(__file__).parents[2] / "samples" / "conversation.flac"
LONGEST_TURN = slice(to_samples(8.0), to_samples(15.4))
ROOM_DB = -60
LOWEST_HERTZ = 30


def speech(seconds: float) -> Floats:
    """One turn without end: the sample's longest sentence, over and over."""
    return np.resize(read_mono(SAMPLE)[LONGEST_TURN], to_samples(seconds))


def quiet_room(seconds: float) -> Floats:
    """Steady pink noise, as of a ventilator."""
    count = to_samples(seconds)
    hertz = np.fft.rfftfreq(count, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=count))
    noise = np.fft.irfft(spectrum * (hertz >= LOWEST_HERTZ) / np.sqrt(hertz + 1), count)
    return np.asarray(noise * 10 ** (ROOM_DB / 20) / rms(noise), np.float32)
