"""Voice prints from Resemblyzer's network, which was trained with the GE2E loss."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from affect_sensing.stream import Floats, rms
from affect_sensing.support.inference import open_network

NETWORK = Path(__file__).with_suffix(".onnx")
WINDOW = 400
HOP = 160
HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
# The network reads linear power, so it needs one level, and it was trained without pauses.
LEVEL_DB = -24.0
PAUSE_DB = -30.0
PEAK_FRAMES = 5
# Of a second's 98 frames. The faintest cost as much as the others, and say the least.
MAX_FRAMES = 78


def speech_spectra(samples: Floats) -> Floats:
    """Power spectra of the frames that are no pause, of shape (frames, 201), at one level."""
    levelled = (samples - samples.mean()) * np.float32(10 ** (LEVEL_DB / 20) / rms(samples))
    frames = np.lib.stride_tricks.sliding_window_view(levelled, WINDOW)[::HOP]
    spectra = np.abs(np.fft.rfft(frames * HANN)).astype(np.float32) ** 2
    powers = spectra.sum(axis=1)
    loudest = np.sort(powers)[-MAX_FRAMES:]
    is_speech = powers >= max(loudest[-PEAK_FRAMES] * 10 ** (PAUSE_DB / 10), loudest[0])
    return np.asarray(spectra[is_speech] * np.float32(is_speech.mean()))


class Ge2e:
    """Resemblyzer's speaker network, with a projection that leaves out much of the emotion."""

    def __init__(self, *, threshold: Annotated[float, Field(gt=0, lt=1)] = 0.2) -> None:
        self.threshold = threshold
        self._network = open_network(NETWORK)

    def embed(self, samples: Floats) -> Floats:
        (voice_print,) = self._network.run(["print"], {"spectra": speech_spectra(samples)})
        return np.asarray(voice_print[0])
