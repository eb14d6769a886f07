import numpy as np
import pytest
from helpers import DATA, SAMPLE_TURNS, needs_data, silence, tone
from hypothesis import given
from hypothesis import strategies as st
from stages import bounds, take_turns

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, Audio, rms
from affect_sensing.turns.taking import TurnSettings, TurnTaker


@pytest.mark.parametrize("detector", ["silero", "webrtc", "energy"])
def test_each_detector_finds_the_samples_turns_with_their_first_syllables(speech, detector):
    found = bounds(take_turns(speech, detector=detector))
    assert len(found) == len(SAMPLE_TURNS)
    for (start, end), (true_start, true_end) in zip(found, SAMPLE_TURNS, strict=True):
        assert true_start - 0.3 < start <= true_start
        assert end == pytest.approx(true_end, abs=0.3)


@given(st.integers(100, 40_000))
def test_turns_hold_the_very_audio_whatever_the_chunk_size(speech, size):
    samples = speech[: 7 * SAMPLE_RATE]
    pieces = take_turns(samples, size)
    assert bounds(pieces) == bounds(take_turns(samples, len(samples)))
    for piece in pieces:
        first = piece.stamp_ns // SAMPLE_NS
        assert np.array_equal(piece.samples, samples[first : first + len(piece.samples)])


@pytest.mark.parametrize(("pause", "turns"), [(0.58, [(0.8, 3.58)]), (0.6, [(0.8, 2), (2.4, 3.6)])])
def test_a_turn_ends_after_six_tenths_of_a_second(pause, turns):
    samples = np.concatenate([silence(1), tone(1), silence(pause), tone(1), silence(2)])
    assert np.array(bounds(take_turns(samples, detector="energy"))) == pytest.approx(
        np.array(turns)
    )


def test_a_short_word_is_a_turn_but_a_click_is_not(speech):
    word = speech[round(6.25 * SAMPLE_RATE) : round(6.55 * SAMPLE_RATE)]
    assert len(bounds(take_turns(np.pad(word, SAMPLE_RATE)))) == 1
    assert not take_turns(np.pad(tone(0.04), SAMPLE_RATE), detector="energy")


def test_a_pause_is_held_back_until_speech_resumes():
    taker = TurnTaker(TurnSettings(detector="energy"))
    (first,) = taker.push(Audio(np.concatenate([tone(0.8), silence(0.4)]), 0))
    assert len(first.samples) == 0.8 * SAMPLE_RATE
    (second,) = taker.push(Audio(tone(0.1), 1_200_000_000))
    assert len(second.samples) == 0.5 * SAMPLE_RATE


@pytest.mark.parametrize(("jump", "turns"), [(0.15, 1), (-0.15, 1), (0.25, 2), (-60, 2)])
def test_audio_is_not_spliced_across_a_gap_in_the_stamps(jump, turns):
    taker = TurnTaker(TurnSettings(detector="energy"))
    pieces = taker.push(Audio(tone(1), 100 * 10**9))
    pieces += taker.push(Audio(tone(1), round((101 + jump) * 1e9))) + taker.flush()
    assert len(bounds(pieces)) == turns


def test_quiet_speech_has_the_same_turns(speech):
    assert np.array(bounds(take_turns(speech / 20))) == pytest.approx(
        np.array(bounds(take_turns(speech))), abs=0.04
    )


def test_speech_under_a_louder_mains_hum_is_heard(speech):
    hum = tone(len(speech) / SAMPLE_RATE, 50, 0.02)
    assert len(bounds(take_turns(speech * (0.007 / rms(speech)) + hum))) == len(SAMPLE_TURNS)


@pytest.mark.parametrize("level", [0, 0.01, 0.1])
def test_silence_hiss_and_hum_are_no_turn(level):
    hiss = np.random.default_rng(0).normal(0, level, 10 * SAMPLE_RATE).astype(np.float32)
    assert not take_turns(hiss)
    assert not take_turns(tone(10, 100, level))


@needs_data
@pytest.mark.parametrize("name", ["boat", "fireplace", "rain", "train", "wind"])
def test_machines_and_weather_are_no_turn(name):
    noise = read_mono(DATA / "noise" / f"{name}.opus")
    assert not take_turns(noise * (0.03 / rms(noise)))
