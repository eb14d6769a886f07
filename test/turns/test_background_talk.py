from itertools import pairwise

import numpy as np
import pytest
from helpers import SAMPLE_TURNS, silence, tone
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal
from stages import bounds, take_turns

from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, Audio, rms, to_samples
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Every level here is above the energy detector's threshold.
DETECTORS = [
    {"detector": "silero"},
    {"detector": "webrtc", "detector_options": {"aggressiveness": 0}},
    {"detector": "energy", "detector_options": {"threshold_db": -70}},
]
NEAR_DB = -15
START = 3.2


def at_level(samples, level_db):
    return samples * np.float32(10 ** (level_db / 20) / rms(samples))


def seconds(samples):
    return len(samples) / SAMPLE_RATE


def turns(*parts, **settings):
    return np.array(bounds(take_turns(np.concatenate(parts), **settings)))


@pytest.fixture(scope="module")
def near(sentence):
    return at_level(sentence, NEAR_DB)


@pytest.fixture(scope="module")
def talk(speech):
    """20 s of talk without a pause that would end a turn, 25 dB below the near speaker."""
    longest = speech[slice(*map(to_samples, SAMPLE_TURNS[3]))]
    return at_level(np.resize(np.roll(longest, 3 * SAMPLE_RATE), 20 * SAMPLE_RATE), NEAR_DB - 25)


@pytest.fixture(scope="module")
def mix(near, talk):
    """The near speaker from ``START`` on, with faint talk before, under and after."""
    samples = np.concatenate([silence(START), near, silence(3)])
    return samples + talk[: len(samples)]


@pytest.mark.parametrize("detector", DETECTORS, ids=lambda each: each["detector"])
def test_the_near_speaker_has_a_turn_of_their_own(mix, near, detector):
    before, own, after = turns(mix, **detector)
    assert [before[1], after[0]] == pytest.approx(own, abs=0.2)
    assert own[0] == pytest.approx(START, abs=0.2)
    assert own[1] == pytest.approx(START + seconds(near), abs=0.3)


@pytest.mark.parametrize(("gain", "offset"), [(0.01, 0), (1, 0.1)])
def test_neither_gain_nor_offset_matters(mix, gain, offset):
    assert turns(mix * gain + offset) == pytest.approx(turns(mix), abs=0.1)


def test_a_faint_answer_without_a_pause_gets_its_own_turn(near, talk):
    own, answer = turns(near, talk[: 4 * SAMPLE_RATE])
    assert own[1] == pytest.approx(seconds(near), abs=0.5)
    assert answer == pytest.approx([own[1], seconds(near) + 4], abs=0.1)


@pytest.mark.parametrize("pause", [1.1, 2, 4])
def test_the_near_speakers_next_turn_is_their_own_too(near, talk, pause):
    samples = np.concatenate([silence(START), near, silence(pause), near, silence(2)])
    assert turns(samples + talk[: len(samples)])[1::2] == pytest.approx(turns(samples), abs=0.35)


@pytest.mark.parametrize("before", ["nothing", "a loud person", "a bang", "a background"])
def test_a_quiet_person_is_cut_as_when_alone(near, mix, before):
    noise = np.random.default_rng(0).normal(0, 0.3, 8192) * np.exp(-np.arange(8192) / 1500)
    earlier = {
        "nothing": silence(1.024),
        "a loud person": np.concatenate([near, silence(1.024)]),
        "a bang": np.concatenate([noise.astype(np.float32), silence(1.024)]),
        "a background": np.concatenate([mix, silence(1)]),
    }[before]
    found = turns(earlier, at_level(near, -60), silence(1))[-1] - seconds(earlier)
    assert found == pytest.approx([0, seconds(near)], abs=0.3)


@pytest.mark.parametrize("detector", [DETECTORS[0], DETECTORS[2]], ids=["silero", "energy"])
def test_a_bang_does_not_cut_a_quiet_person(talk, detector):
    samples = talk[: 7 * SAMPLE_RATE].copy()
    bang = np.random.default_rng(0).normal(0, 0.5, 4000) * np.exp(-np.arange(4000) / 800)
    samples[3 * SAMPLE_RATE :][:4000] += bang
    assert turns(samples, **detector) == pytest.approx(np.array([[0, 7]]), abs=0.3)


@pytest.mark.parametrize("lower_db", [10, 15])
def test_a_quieter_second_person_is_heard_without_a_pause(near, talk, lower_db):
    second = at_level(talk[: 5 * SAMPLE_RATE], NEAR_DB - lower_db)
    whole = [0, seconds(near) + 5]
    assert turns(near, second) == pytest.approx(np.array([whole]), abs=0.3)


def test_a_shout_is_part_of_the_turn(near):
    """A raised voice gains far more in the treble than in the bass."""
    treble = signal.sosfilt(signal.butter(2, 900, "high", fs=SAMPLE_RATE, output="sos"), near)
    normal, shout = at_level(near, -37), at_level(treble.astype(np.float32), -15)
    whole = [0, 3 * seconds(near)]
    assert turns(normal, shout, normal) == pytest.approx(np.array([whole]), abs=0.3)


def test_a_soft_start_and_a_soft_ending_are_part_of_the_turn(near):
    soft = to_samples(0.4)
    gains = np.pad(np.ones(len(near) - 2 * soft, np.float32), soft, constant_values=0.06)
    pause = silence(1.024)
    assert turns(pause, near * gains, pause) == pytest.approx(turns(pause, near, pause), abs=0.1)


@settings(max_examples=15)
@given(st.integers(100, 40_000), st.sampled_from([{}, {"end_silence": 0.1}, {"min_speech": 3.0}]))
def test_turns_hold_the_very_audio_once_whatever_the_chunk_size(near, mix, size, changed):
    samples = np.concatenate([near, mix])
    pieces = take_turns(samples, size, **changed)
    assert bounds(pieces) == bounds(take_turns(samples, len(samples), **changed))
    for piece in pieces:
        first = piece.stamp_ns // SAMPLE_NS
        assert np.array_equal(piece.samples, samples[first : first + len(piece.samples)])
    for piece, following in pairwise(pieces):
        assert piece.stamp_ns + len(piece.samples) * SAMPLE_NS <= following.stamp_ns


@pytest.mark.parametrize("end_silence", [0.3, 0.6, 2.0])
def test_no_turn_ends_before_it_is_due(mix, end_silence):
    taker, ends = TurnTaker(TurnSettings(end_silence=end_silence)), 0
    for first in range(0, len(mix), 512):
        due_ns = taker.due_ns
        pieces = taker.push(Audio(mix[first : first + 512], first * SAMPLE_NS))
        if any(piece.end_of_turn for piece in pieces):
            ends += 1
            assert due_ns <= (first + 512) * SAMPLE_NS
    assert ends >= 2


def test_a_rise_is_not_lost_when_the_stream_ends():
    samples = np.concatenate([tone(1, 200, 0.02), tone(0.3, 200, 0.5)])
    assert turns(samples, detector="energy") == pytest.approx(np.array([[0, 1.3]]))


@pytest.mark.parametrize("forget", [TurnTaker.reset, TurnTaker.flush])
def test_a_new_stream_has_no_speakers_level(near, talk, forget):
    taker, quiet = TurnTaker(TurnSettings()), talk[: 3 * SAMPLE_RATE]
    taker.push(Audio(near, 0))
    forget(taker)
    assert bounds(taker.push(Audio(quiet, 0)) + taker.flush()) == bounds(take_turns(quiet))
