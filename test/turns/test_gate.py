import numpy as np
import pytest
from helpers import silence
from hypothesis import given
from hypothesis import strategies as st
from stages import bounds, take_turns

from affect_sensing.stream import SAMPLE_RATE, rms
from affect_sensing.turns.gate import Gate
from affect_sensing.turns.silero import FRAME, Silero


def room(seconds, slope):
    """Noise at -60 dBFS: white with a slope of 0, and pink with 0.5."""
    count = round(seconds * SAMPLE_RATE)
    hertz = np.fft.rfftfreq(count, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=count))
    noise = np.fft.irfft(spectrum * (hertz > 30) / (hertz + 1) ** slope, count)
    return (noise * 0.001 / rms(noise)).astype(np.float32)


def talk_in_a_room(speech, slope, above_db):
    """The sample's turns, each after a silence in which the detector falls asleep."""
    turns = np.split(speech, [round(second * SAMPLE_RATE) for second in (2.4, 5.6, 7.4)])
    talk = np.concatenate([part for turn in turns for part in (silence(4.3), turn)])
    return talk * (0.001 * 10 ** (above_db / 20) / rms(speech)) + room(
        len(talk) / SAMPLE_RATE, slope
    )


@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_the_network_sleeps_in_a_quiet_room_even_after_a_muted_start(monkeypatch, slope):
    counts, run = [], Silero._run
    monkeypatch.setattr(Silero, "_run", lambda self, f: counts.append(len(f)) or run(self, f))
    samples = np.concatenate([silence(1), room(120, slope)])
    assert not take_turns(samples)
    assert sum(counts) < 0.25 * len(samples) / FRAME


@pytest.mark.parametrize("slope", [0, 0.5])
@pytest.mark.parametrize("above_db", [10, 0, -5])
def test_the_gate_loses_no_faint_speech(monkeypatch, speech, slope, above_db):
    samples = talk_in_a_room(speech, slope, above_db)
    gated = bounds(take_turns(samples))
    monkeypatch.setattr(Gate, "is_awake", lambda _self, frames: [True] * len(frames))
    # Noise can move the moment at which the network's state is cleared, and so an edge by a frame.
    assert np.array(gated) == pytest.approx(np.array(bounds(take_turns(samples))), abs=0.033)
    assert gated


@given(st.integers(500, 40_000))
def test_sleep_does_not_depend_on_the_chunk_size(speech, size):
    samples = talk_in_a_room(speech, 0.5, 0)[: 15 * SAMPLE_RATE]
    assert bounds(take_turns(samples, size)) == bounds(take_turns(samples, len(samples)))
