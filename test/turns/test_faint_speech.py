import numpy as np
import pytest
from helpers import silence
from hypothesis import given
from hypothesis import strategies as st
from stages import bounds, take_turns

from affect_sensing.stream import SAMPLE_RATE, rms


def room(seconds, slope):
    """Noise at -60 dBFS: white with a slope of 0, and pink with 0.5."""
    count = round(seconds * SAMPLE_RATE)
    hertz = np.fft.rfftfreq(count, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=count))
    noise = np.fft.irfft(spectrum * (hertz > 30) / (hertz + 1) ** slope, count)
    return (noise * 0.001 / rms(noise)).astype(np.float32)


def talk_in_a_room(speech, slope, above_db):
    """The sample's turns, each after a silence in which the state is cleared."""
    turns = np.split(speech, [round(second * SAMPLE_RATE) for second in (2.4, 5.6, 7.4)])
    talk = np.concatenate([part for turn in turns for part in (silence(4.3), turn)])
    return talk * (0.001 * 10 ** (above_db / 20) / rms(speech)) + room(
        len(talk) / SAMPLE_RATE, slope
    )


@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_a_quiet_room_has_no_turn_even_after_a_muted_start(slope):
    assert not take_turns(np.concatenate([silence(1), room(120, slope)]))


@pytest.mark.parametrize("slope", [0, 0.5])
@pytest.mark.parametrize("above_db", [10, 0, -5])
def test_faint_speech_is_found_after_a_long_quiet(speech, slope, above_db):
    samples = talk_in_a_room(speech, slope, above_db)
    turns = bounds(take_turns(samples))
    assert turns[0][0] == pytest.approx(4.3 + 0.5, abs=0.5)
    assert above_db < 0 or turns[-1][1] == pytest.approx(4 * 4.3 + 15.45, abs=1)


@given(st.integers(500, 40_000))
def test_faint_turns_do_not_depend_on_the_chunk_size(speech, size):
    samples = talk_in_a_room(speech, 0.5, 0)[: 15 * SAMPLE_RATE]
    assert bounds(take_turns(samples, size)) == bounds(take_turns(samples, len(samples)))


@pytest.mark.parametrize(("level_db", "count"), [(-95, 1), (-125, 0)])
def test_sound_far_below_16_bits_is_no_speech(sentence, level_db, count):
    samples = sentence * np.float32(10 ** (level_db / 20) / rms(sentence))
    assert len(bounds(take_turns(samples))) == count
