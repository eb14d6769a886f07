"""Set A of the 2012 paper: 47 descriptors and their deltas by 20 functionals, and two extras."""

import math
from pathlib import Path

import numpy as np

from affect_sensing.features.functionals import FUNCTIONALS, Contours, deltas, functionals, smooth
from affect_sensing.features.smile_engine import SmileEngine, require_opensmile, without_top
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples

require_opensmile()

HOP = to_samples(0.010)
# A 50 ms frame, and one more, for which the pitch smoother waits.
SPAN = to_samples(0.050) + HOP
REFERENCE_RMS = 0.05
# 60 dB below the speech. It makes digital silence and a quiet room look alike.
DITHER_RMS = REFERENCE_RMS / 1000
MEL_BANDS = 26
HAMMING_MEAN = 0.54
REFERENCE_INTENSITY = 1e-6

_FROM_ENGINE = (
    *("intensity", "rms_energy", "f0", "voicing"),
    *(f"mfcc{index}" for index in (*range(1, 13), 0)),
    *(f"rasta_plp{index}" for index in range(8)),
    *(f"band{index}" for index in range(1, 15)),
    *("roll_off", "flux", "centroid", "entropy", "variance", "crossing_rate"),
)
DESCRIPTORS = (*_FROM_ENGINE, "loudness", "log_energy")
_ROW = {name: row for row, name in enumerate(DESCRIPTORS)}
_BANDS = slice(_ROW["band1"], _ROW["band14"] + 1)


class SetA:
    """The paper's set A: 1,882 features from one streaming openSMILE engine.

    Each segment is described as if at one fixed level, so a louder recording reads the same.
    """

    names = (
        *(
            f"{descriptor}{kind}_{functional}"
            for kind in ("", "_delta")
            for descriptor in DESCRIPTORS
            for functional in FUNCTIONALS
        ),
        "voiced_regions",
        "duration",
    )

    def __init__(self, _folder: Path) -> None:
        self._engine = SmileEngine(Path(__file__).with_suffix(".conf"), span=SPAN, hop=HOP)
        self.reset()

    def reset(self) -> None:
        self._engine.reset()
        self._dither = np.random.default_rng(0)
        self._gain = 1.0
        self._heard = 0
        self._frames = np.zeros((0, len(_FROM_ENGINE)), np.float32)
        self._first_frame = 0

    def extract(self, samples: Floats, start: int) -> Floats:
        if not self._heard:
            # Held for the whole turn: a changing gain would show in the engine's filters.
            self._gain = REFERENCE_RMS / rms(samples)
        fresh = without_top(samples, self._heard - start)
        self._heard += len(fresh)
        heard = fresh * self._gain + self._dither.normal(0, DITHER_RMS, len(fresh))
        frames = np.vstack([self._frames, *self._engine.push(heard.astype(np.float32))])
        stale = -(-start // HOP) - self._first_frame
        self._frames, self._first_frame = frames[stale:], self._first_frame + stale
        if not len(self._frames):
            return np.zeros(len(self.names), np.float32)
        return _summarise(self._contours(samples), duration=len(samples) / SAMPLE_RATE)

    def _contours(self, samples: Floats) -> Contours:
        """The 47 descriptors as they would be had this segment been at ``REFERENCE_RMS``."""
        gain = REFERENCE_RMS / (rms(samples) * self._gain)
        contours = np.zeros((len(DESCRIPTORS), len(self._frames)))
        contours[: len(_FROM_ENGINE)] = self._frames.T
        power = gain * gain
        contours[_ROW["intensity"]] *= power / HAMMING_MEAN
        contours[[_ROW["rms_energy"], _ROW["flux"]]] *= gain
        contours[_ROW["mfcc0"]] += math.sqrt(2 * MEL_BANDS) * math.log(power)
        contours[_BANDS] = np.log(contours[_BANDS] * power + 1e-20)
        contours[_ROW["loudness"]] = (contours[_ROW["intensity"]] / REFERENCE_INTENSITY) ** 0.3
        contours[_ROW["log_energy"]] = 2 * np.log(contours[_ROW["rms_energy"]] + 1e-10)
        return contours


def _summarise(contours: Contours, duration: float) -> Floats:
    smoothed = smooth(contours)
    table = functionals(np.concatenate([smoothed, deltas(smoothed)]))
    # F0 is 0 where there is no voice, and those frames must not enter its statistics.
    f0 = _ROW["f0"]
    voiced = contours[f0] > 0
    voiced_share = smooth(voiced[None].astype(np.float64))
    pitch = (smoothed[f0] / np.maximum(voiced_share, 1e-9))[:, voiced]
    if pitch.size:
        table[[f0, len(DESCRIPTORS) + f0]] = functionals(np.concatenate([pitch, deltas(pitch)]))
    regions = int(voiced[0]) + np.count_nonzero(voiced[1:] & ~voiced[:-1])
    return np.append(table, [regions, duration]).astype(np.float32)
