"""The extractors that only the studies need."""

from pathlib import Path
from statistics import fmean, median, pstdev

import numpy as np
import pytest
from helpers import silence, tone
from scipy import signal
from stages import describe, named

from affect_sensing.features import hierarchical
from affect_sensing.features.set_a import SetA
from affect_sensing.stream import SAMPLE_RATE
from affect_sensing.studies import frames

FORMANTS = range(500, 7000, 1000)


@pytest.fixture(scope="module")
def extractor():
    return hierarchical.Hierarchical(Path())


def vowel(noise=0.0):
    """Pulses at 100 Hz, through resonances that are each 100 Hz wide."""
    samples = signal.lfilter([1], [1, -0.97], np.arange(SAMPLE_RATE) % 160 == 0)
    radius = np.exp(-np.pi * 100 / SAMPLE_RATE)
    for hertz in FORMANTS:
        poles = [1, -2 * radius * np.cos(2 * np.pi * hertz / SAMPLE_RATE), radius**2]
        samples = signal.lfilter([1], poles, samples)
    hiss = noise * np.random.default_rng(0).normal(size=len(samples))
    return np.float32(0.1 * (samples / samples.std() + hiss))


def test_the_2008_set_has_86_contours_by_56_functionals_and_ignores_level(extractor, speech):
    turn = speech[8 * SAMPLE_RATE : 10 * SAMPLE_RATE]
    loud, quiet = (extractor.extract(turn * gain, 0) for gain in (4, 1 / 16))
    assert len(set(extractor.names)) == len(loud) == 86 * (7 + 7 * 7) == 4816
    assert np.count_nonzero(loud) > 0.8 * len(loud)
    assert quiet == pytest.approx(loud, rel=1e-4)


def test_hierarchical_functionals_match_an_independent_calculation(extractor):
    def seven(values):
        values = list(values)
        high, low, steps = max(values), min(values), len(values) - 1
        extremes = [high, values.index(high) / steps, low, values.index(low) / steps]
        figures = [*extremes, fmean(values), median(values), pstdev(values)]
        return dict(zip(hierarchical.FUNCTIONALS, figures, strict=True))

    contours = np.random.default_rng(0).normal(size=(86, 330))
    found = dict(zip(extractor.names, hierarchical.summarise(contours), strict=True))
    pitch = contours[hierarchical.DESCRIPTORS.index("f0")]
    seconds = [seven(piece) for piece in (pitch[:100], pitch[100:200], pitch[200:])]
    for inner, whole in seven(pitch).items():
        assert found[f"f0_{inner}"] == pytest.approx(whole, abs=1e-6)
        for outer, value in seven(second[inner] for second in seconds).items():
            assert found[f"f0_{outer}_of_{inner}"] == pytest.approx(value, abs=1e-6)


def test_the_2008_set_measures_a_known_vowel(extractor):
    found = named(extractor, vowel())
    assert found["f0_median"] == pytest.approx(100, abs=1)
    for index, hertz in enumerate(FORMANTS, start=1):
        assert found[f"formant{index}_frequency_median"] == pytest.approx(hertz, abs=15)
        assert found[f"formant{index}_bandwidth_median"] == pytest.approx(100, abs=15)
    assert named(extractor, vowel(noise=0.1))["hnr_median"] == pytest.approx(20, abs=1.5)


def test_the_2008_set_measures_a_known_tone(extractor):
    found = named(extractor, tone(1, 440))
    assert found["centroid_median"] == pytest.approx(440, rel=0.02)
    assert found["roll_off_median"] == pytest.approx(440, abs=40)
    assert found["band_650_median"] > 1000 * found["band_250_median"]
    assert found["crossing_rate_median"] == pytest.approx(880 / SAMPLE_RATE, rel=0.05)
    assert found["elongation_median"] == pytest.approx(0.05 * 2**0.5, rel=0.02)
    assert found["log_energy_median"] == pytest.approx(np.log(0.05**2), abs=0.02)
    assert found["time_centroid_median"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("samples", [silence(1), tone(0.02), tone(0.06), np.ones(9000, np.float32)])
def test_both_are_finite_for_odd_segments(extractor, samples):
    for each in (extractor, frames.Frames(Path())):
        values = each.extract(samples, 0)
        assert len(values) == len(each.names)
        assert np.isfinite(values).all()


def test_frames_are_each_given_once_and_are_what_set_a_sums_up(speech):
    turn = speech[8 * SAMPLE_RATE : round(14.5 * SAMPLE_RATE)]
    segments = [frames.unpack(f.values) for f in describe(frames.Frames(Path()), turn)]
    assert [starts for starts, _ in segments] == [True] + [False] * 6
    assert [len(found) for _, found in segments] == [95, 100, 100, 100, 100, 100, 50]
    summary = named(SetA(Path()), turn[:SAMPLE_RATE])
    for name in ("mfcc3", "flux", "loudness_delta"):
        contour = segments[0][1][:, frames.CONTOURS.index(name)]
        assert contour.max() == pytest.approx(summary[f"{name}_max"], rel=1e-5)
