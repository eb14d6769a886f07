import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import silence, tone
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from stages import describe, named

from affect_sensing.features import set_a
from affect_sensing.features.functionals import FUNCTIONALS, deltas, functionals, smooth
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.features.smile_engine import SmileEngine
from affect_sensing.stream import SAMPLE_RATE, Features, Speech
from affect_sensing.support import registry


class FirstAndLast:
    names = ("first", "last")

    def extract(self, samples, start):
        return np.array([samples[0], samples[-1]])

    def reset(self):
        pass


@pytest.fixture(scope="module")
def extractor():
    return set_a.SetA(Path())


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        (0.3, [(0, 0.3)]),
        (2, [(0, 1), (0, 2)]),
        (7.5, [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 6), (2, 7), (2.5, 7.5)]),
    ],
)
@given(size=st.integers(300, 200_000))
def test_segments_grow_then_slide_and_the_last_ends_with_the_speech(length, expected, size):
    positions = np.arange(round(length * SAMPLE_RATE), dtype=np.float32)
    found = describe(FirstAndLast(), positions, size)
    assert [(f.values[0] / SAMPLE_RATE, (f.values[1] + 1) / SAMPLE_RATE) for f in found] == expected
    assert [f.segment.stamp_ns / 1e9 for f in found] == [end for _, end in expected]
    assert [f.segment.index for f in found] == list(range(len(expected)))
    assert [f.segment.end_of_turn for f in found] == [False] * (len(expected) - 1) + [True]


def test_a_turn_with_a_lost_piece_ends_there():
    segmenter = Segmenter(FirstAndLast(), SegmentSettings())
    segmenter.push(Speech(tone(0.5), 0, 0, 0))
    (last,) = segmenter.push(Speech(tone(0.5), 10**9, 0, SAMPLE_RATE))
    assert isinstance(last, Features)
    assert (last.segment.duration, last.segment.end_of_turn) == (0.5, True)
    assert not segmenter.push(Speech(tone(0.5), 0, 0, 24_000, end_of_turn=True))


def test_level_is_rms_in_dbfs():
    (features,) = describe(FirstAndLast(), tone(1, height=0.1))
    assert features.segment.level_db == pytest.approx(-23.01, abs=0.01)


def test_functionals_match_an_independent_calculation():
    contour = np.random.default_rng(1).gamma(2, size=200) + np.linspace(0, 2, 200)
    time = np.arange(200)
    slope, offset = np.polyfit(time, contour, 1)
    error = contour - (slope * time + offset)
    height = (contour - contour.min()) / np.ptp(contour)
    expected = [
        *(contour.max(), contour.min(), np.ptp(contour)),
        *(contour.argmax() / 199, contour.argmin() / 199, contour.mean()),
        *(slope, offset, np.mean(error**2), np.mean(abs(error))),
        *(contour.std(), stats.skew(contour), stats.kurtosis(contour, fisher=False)),
        *(np.mean(height > level) for level in (0.25, 0.5, 0.75, 0.9)),
        *(np.mean(height < 0.5), np.mean(np.diff(contour) > 0), np.mean(np.diff(contour) < 0)),
    ]
    assert len(FUNCTIONALS) == 20
    assert functionals(contour[None])[0] == pytest.approx(expected)


def test_smoothing_and_deltas():
    assert smooth(np.array([[0.0, 0, 3, 0, 0]])).tolist() == [[0, 1, 1, 1, 0]]
    assert deltas(3 * np.arange(7.0)[None])[0, 2:-2] == pytest.approx([3, 3, 3])


@pytest.mark.parametrize(("name", "count"), [("set_a", 1882), ("set_b", 1582), ("egemaps", 88)])
def test_each_set_has_its_size_and_ignores_level(speech, name, count):
    extractor = registry.create("extractor", name, Path())
    turn = speech[8 * SAMPLE_RATE : round(9.5 * SAMPLE_RATE)]
    loud, quiet = (describe(extractor, turn * gain)[-1].values for gain in (4, 1 / 16))
    assert len(set(extractor.names)) == len(loud) == count
    assert np.count_nonzero(loud) > 0.9 * count
    assert quiet == pytest.approx(loud, rel=1e-4)


def test_set_a_measures_a_known_voice(extractor):
    buzz = 0.1 * signal.sawtooth(2 * np.pi * 180 * np.arange(8000) / SAMPLE_RATE)
    found = named(extractor, np.concatenate([buzz, silence(0.5), buzz]).astype(np.float32))
    assert found["f0_mean"] == pytest.approx(180, rel=0.03)
    assert found["f0_min"] > 100
    assert (found["voiced_regions"], found["duration"]) == (2, 1.5)
    steady = named(extractor, tone(2, 1000))
    assert steady["centroid_mean"] == pytest.approx(1000, rel=0.02)
    assert steady["rms_energy_mean"] == pytest.approx(set_a.REFERENCE_RMS, rel=0.01)
    assert steady["intensity_mean"] == pytest.approx(set_a.REFERENCE_RMS**2, rel=0.01)


def test_set_a_describes_a_late_segment_whatever_the_level_of_the_turns_start(extractor, speech):
    rest = speech[round(8.5 * SAMPLE_RATE) : 15 * SAMPLE_RATE]
    same, louder = (named(extractor, np.append(tone(1, height=h), rest)) for h in (0.05, 0.005))
    for name in ("intensity_max", "log_energy_max", "mfcc0_max", "band5_max", "flux_max"):
        assert louder[name] == pytest.approx(same[name], rel=0.02)


def test_set_a_depends_on_neither_chunks_nor_earlier_turns(extractor, speech):
    turn = speech[8 * SAMPLE_RATE : 15 * SAMPLE_RATE]
    first = [features.values for features in describe(extractor, turn, 777)]
    describe(extractor, np.sign(speech[: 2 * SAMPLE_RATE]))
    assert np.array_equal(first, [features.values for features in describe(extractor, turn)])


@pytest.mark.parametrize("samples", [silence(1), tone(0.02), np.ones(9000, np.float32)])
def test_set_a_is_finite_for_odd_segments(extractor, samples):
    extractor.reset()
    assert np.isfinite(extractor.extract(samples, 0)).all()


def test_the_engine_runs_from_a_folder_with_an_accent(tmp_path):
    copy = shutil.copy(Path(set_a.__file__).with_suffix(".conf"), tmp_path / "réglages.conf")
    engine = SmileEngine(Path(copy), span=set_a.SPAN, hop=set_a.HOP)
    assert np.shape(engine.push(tone(1))) == (95, 45)
