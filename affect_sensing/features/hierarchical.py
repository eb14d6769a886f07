"""The 2008 paper's features: functionals of its table 1, and functionals of those functionals."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from affect_sensing.features.functionals import Contours, deltas
from affect_sensing.features.set_a import DITHER_RMS, HOP, REFERENCE_RMS, SPAN
from affect_sensing.features.smile_engine import SmileEngine, without_top
from affect_sensing.stream import SAMPLE_RATE, Floats, rms, to_samples

FRAME = to_samples(0.025)
FRAMES_IN_SECOND = SAMPLE_RATE // HOP
FUNCTIONALS = ("max", "max_position", "min", "min_position", "mean", "median", "deviation")
# The ratio of harmonics to noise is kept between -20 and 40 dB.
PERIODIC_SHARES = (0.01, 0.9999)
FORMANTS = 7
# A pair of poles for each formant, and one for the slope of the spectrum.
ORDER = 2 * FORMANTS + 2
PRE_EMPHASIS = 0.97
MARGIN_HERTZ = 50

_FORMANTS = tuple(
    f"formant{index + 1}_{kind}" for kind in ("frequency", "bandwidth") for index in range(FORMANTS)
)
_MFCC = tuple(f"mfcc{index}" for index in range(1, 16))
_FROM_ENGINE = ("band_250", "band_650", "roll_off", "flux", "centroid", "f0", *_MFCC)
_FROM_SAMPLES = ("elongation", "time_centroid", "crossing_rate", "log_energy", "hnr", *_FORMANTS)
_WITH_DELTAS = ("roll_off", "centroid", *_FORMANTS, *_MFCC)
DESCRIPTORS = (
    *_FROM_ENGINE,
    *_FROM_SAMPLES,
    *(f"{name}_delta" for name in _WITH_DELTAS),
    *(f"{name}_delta_delta" for name in _MFCC),
)


class Hierarchical:
    """The 2008 paper's set: 4,816 features, over a whole segment and over each of its seconds.

    Each segment is described afresh, as if at one fixed level.
    """

    names = (
        *(f"{descriptor}_{name}" for descriptor in DESCRIPTORS for name in FUNCTIONALS),
        *(
            f"{descriptor}_{outer}_of_{inner}"
            for descriptor in DESCRIPTORS
            for inner in FUNCTIONALS
            for outer in FUNCTIONALS
        ),
    )

    def __init__(self, _folder: Path) -> None:
        self._engine = SmileEngine(Path(__file__).with_suffix(".conf"), span=SPAN, hop=HOP)

    def extract(self, samples: Floats, start: int) -> Floats:
        if len(samples) < SPAN:
            return np.zeros(len(self.names), np.float32)
        dither = np.random.default_rng(0).normal(0, DITHER_RMS, len(samples))
        heard = (without_top(samples) * (REFERENCE_RMS / rms(samples)) + dither).astype(np.float32)
        self._engine.reset()
        rows = dict(zip(_FROM_ENGINE, np.array(self._engine.push(heard), float).T, strict=True))
        rows |= zip(_FROM_SAMPLES, _waveform_contours(heard, rows["f0"]), strict=True)
        slopes = deltas(np.array([rows[name] for name in _WITH_DELTAS]))
        return summarise(np.vstack([*rows.values(), slopes, deltas(slopes[-len(_MFCC) :])]))

    def reset(self) -> None:
        """Nothing is kept between segments."""


def summarise(contours: Contours) -> Floats:
    """The functionals of each contour, and then those of its functionals second by second."""
    # What is left over joins the last second, unless it is half a second itself.
    count = max(1, (contours.shape[1] + FRAMES_IN_SECOND // 2) // FRAMES_IN_SECOND)
    seconds = np.split(contours, FRAMES_IN_SECOND * np.arange(1, count), axis=1)
    by_second = np.stack([_functionals(second) for second in seconds], axis=-1)
    return np.append(_functionals(contours), _functionals(by_second)).astype(np.float32)


def _functionals(contours: Contours) -> Contours:
    """Puts ``FUNCTIONALS`` in the place of the last axis."""
    intervals = max(contours.shape[-1] - 1, 1)
    columns = [
        contours.max(axis=-1),
        contours.argmax(axis=-1) / intervals,
        contours.min(axis=-1),
        contours.argmin(axis=-1) / intervals,
        contours.mean(axis=-1),
        np.median(contours, axis=-1),
        contours.std(axis=-1),
    ]
    return np.stack(columns, axis=-1)


def _waveform_contours(samples: Floats, f0: Contours) -> list[Contours]:
    spans = sliding_window_view(samples.astype(np.float64), SPAN)[::HOP]
    frames = spans[:, :FRAME]
    power = frames * frames
    # A frame is as periodic as it resembles itself one pitch period later.
    periods = np.round(SAMPLE_RATE / np.where(f0 > 0, f0, np.inf)).astype(np.int64)
    later = np.take_along_axis(spans, np.arange(FRAME) + periods[:, None], axis=1)
    likeness = (frames * later).sum(axis=1) / np.sqrt(power.sum(axis=1) * (later**2).sum(axis=1))
    periodic = np.clip(np.where(f0 > 0, likeness, 0), *PERIODIC_SHARES)
    return [
        np.abs(frames).max(axis=1),
        power @ np.linspace(0, 1, FRAME) / power.sum(axis=1),
        np.diff(frames > 0, axis=1).mean(axis=1),
        np.log(power.mean(axis=1)),
        10 * np.log10(periodic / (1 - periodic)),
        *_formants(frames),
    ]


def _formants(frames: Contours) -> Contours:
    """The lowest formants' frequencies and then their bandwidths, in hertz, by frames.

    ``frames`` is frames by samples, none silent. A formant that is not found gives zeros.
    This is linear prediction, as openSMILE's cFormantLpc misses those of a synthetic vowel.
    """
    emphasised = frames[:, 1:] - PRE_EMPHASIS * frames[:, :-1]
    size = emphasised.shape[1]
    windowed = emphasised * np.hamming(size)
    lags = np.arange(ORDER + 1)
    correlations = np.column_stack(
        [np.einsum("ij,ij->i", windowed[:, lag:], windowed[:, : size - lag]) for lag in lags]
    )
    toeplitz = correlations[:, np.abs(lags[1:, None] - lags[1:])]
    companion = np.tile(np.eye(ORDER, k=-1), (len(frames), 1, 1))
    companion[:, 0] = np.linalg.solve(toeplitz, correlations[:, 1:, None])[..., 0]
    poles = np.linalg.eigvals(companion)
    frequencies = np.angle(poles) * SAMPLE_RATE / (2 * np.pi)
    bandwidths = -np.log(np.abs(poles)) * SAMPLE_RATE / np.pi
    found = (frequencies > MARGIN_HERTZ) & (frequencies < SAMPLE_RATE / 2 - MARGIN_HERTZ)
    lowest = np.argsort(np.where(found, frequencies, np.inf), axis=1)[:, :FORMANTS]
    return np.vstack(
        [np.take_along_axis(each * found, lowest, axis=1).T for each in (frequencies, bandwidths)]
    )
