"""Whisper's log-mel spectrogram."""

import numpy as np

from affect_sensing.stream import SAMPLE_RATE, Floats

WINDOW = 400
HOP = 160
BANDS = 80


def _band_edges() -> Floats:
    """Slaney's mel scale: evenly spaced below 1 kHz, and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, BANDS + 2)
    return np.asarray(np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15))))


EDGES = _band_edges()
"""In hertz. Band ``n`` is a triangle over edges ``n`` to ``n + 2``."""


def _filters() -> Floats:
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, EDGES[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.transpose(triangles) * 2 / (EDGES[2:] - EDGES[:-2]), np.float32)


_FILTERS = _filters()
# The filters are nearly all zeros, so each band sums only its own few bins.
_BAND_OF, _BINS = np.nonzero(_FILTERS.T)
_WEIGHTS = _FILTERS[_BINS, _BAND_OF]
_FIRSTS = np.searchsorted(_BAND_OF, np.arange(BANDS))
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_mel(samples: Floats) -> Floats:
    """Frames by bands, with a frame every 10 ms. It takes 20 ms or more."""
    # With cold caches, NumPy's own pad and sliding_window_view cost as much as the transform.
    half = WINDOW // 2
    padded = np.concatenate([samples[half:0:-1], samples, samples[-2 : -half - 2 : -1]])
    steps = (HOP * padded.itemsize, padded.itemsize)
    frames = np.ndarray((len(samples) // HOP, WINDOW), padded.dtype, padded, strides=steps)
    magnitudes = np.abs(np.fft.rfft(frames * _HANN)).astype(np.float32, copy=False)
    power = magnitudes * magnitudes
    bands = np.add.reduceat(power[:, _BINS] * _WEIGHTS, _FIRSTS, axis=1)
    logs = np.log10(np.maximum(bands, 1e-10))
    return np.asarray((np.maximum(logs, logs.max() - 8) + 4) / 4)
