import numpy as np
import pytest
import soxr
from helpers import blocks, estimates, tone, values
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block


def captured(pieces, channel="auto", **options):
    capture = Capture(channel, **options)
    return [audio for block in pieces for audio in capture.push(block)] + capture.flush()


def samples_of(pieces):
    return np.concatenate([audio.samples for audio in pieces])


def noise(like, level):
    return np.random.default_rng(0).normal(0, level, len(like)).astype(np.float32)


def until(seconds, speech):
    return speech * (np.arange(len(speech)) < seconds * 16_000)


STEREO = {
    "inverted": lambda x: (x, -x),
    "9 cm apart": lambda x: (x, np.roll(x, 4)),
    "a metre apart": lambda x: (0.8 * np.roll(x, 47), x),
    "left only": lambda x: (x, 0 * x),
    "right only": lambda x: (0 * x, x),
    "right, beside hiss": lambda x: (noise(x, 0.003), x),
    "right, beside loud hiss": lambda x: (noise(x, 0.1), x),
    "right, beside a loud hum": lambda x: (tone(len(x) / 16_000, 50, 0.5), x),
    "right, beside crackle": lambda x: (0.8 * (noise(x, 1) > 3), x),
    "moves in a pause": lambda x: (until(2.5, x), x - until(2.5, x)),
    "moves in a turn": lambda x: (x - until(10, x), until(10, x)),
}


@pytest.fixture(scope="module")
def mono(pipeline, speech):
    return values(estimates(pipeline.run(blocks(speech))))


@pytest.mark.parametrize("kind", STEREO)
def test_stereo_gives_the_mono_estimates(pipeline, speech, mono, kind):
    frames = np.column_stack(STEREO[kind](speech)).astype(np.float32)
    # A voice that jumps across in mid-word is lost for the moment that it takes to follow it.
    # A delay can move a turn's edge by a frame.
    tolerance = 0.15 if kind in ("moves in a turn", "a metre apart") else 0.05
    found = values(estimates(pipeline.run(blocks(frames))))
    assert found == pytest.approx(mono, abs=tolerance)
    assert np.abs(found - mono).mean() < 0.02


@given(rate=st.sampled_from([4_000, 16_000, 44_100]), size=st.integers(30, 20_000))
def test_the_choice_of_side_does_not_depend_on_the_chunks(speech, rate, size):
    frames = np.column_stack(STEREO["moves in a pause"](speech[:64_007]))
    frames = soxr.resample(frames, 16_000, rate)
    pieces = captured(blocks(frames, size, rate))
    assert np.array_equal(samples_of(pieces), samples_of(captured([Block(frames, rate)])))
    assert len(samples_of(pieces)) == pytest.approx(64_007, abs=2)
    assert pieces[-1].stamp_ns == (len(samples_of(pieces)) - len(pieces[-1].samples)) * 62_500


def test_stamps_allow_for_the_stereo_that_is_held_back():
    frames, heard = np.zeros((1600, 2), np.float32), 0
    for audio in captured(Block(frames, 16_000, 7 * 10**9 + n * 10**8) for n in range(9)):
        assert audio.stamp_ns == 7 * 10**9 + heard * 62_500
        heard += len(audio.samples)
    assert heard == 9 * 1600


def test_a_change_of_channels_keeps_the_order_of_the_samples():
    ramp = np.linspace(0, 1, 900, dtype=np.float32)[:, None]
    pieces = [Block(np.tile(ramp[n * 300 :][:300], 2 - n % 2), 16_000) for n in range(3)]
    assert np.array_equal(samples_of(captured(pieces)), ramp[:, 0])


@pytest.mark.parametrize(
    ("frames", "channel", "expected"),
    [
        (lambda x: [x], "auto", []),
        (lambda x: [x, -x], "auto", ["channel 0 of 2"]),
        (lambda x: [x, np.roll(x, 4)], "auto", ["channel 0 of 2"]),
        (STEREO["moves in a pause"], "auto", ["channel 0 of 2", "channel 1 of 2"]),
        (STEREO["right only"], "auto", ["channel 1 of 2"]),
        (lambda x: [x] * 6, "auto", ["channel 0 of 6"]),
        (lambda x: [x] * 6, "4", ["channel 4 of 6"]),
        (lambda x: [x] * 2, "mix", ["the mix of 2 channels"]),
    ],
)
def test_the_channel_in_use_is_named_once(speech, frames, channel, expected):
    named = []
    captured(blocks(np.column_stack(frames(speech))), channel, on_channel=named.append)
    assert named == expected


@pytest.mark.parametrize(("channel", "share"), [("auto", 0.67), ("mix", 0.67), ("0", 0)])
def test_clipping_is_measured_before_mixing_on_the_channels_in_use(channel, share):
    meter = Meter()
    frames = np.column_stack([tone(2, 210, 0.1), tone(2, 210, 2).clip(-1, 1)])
    captured(blocks(frames, 512), channel, meter=meter)
    assert meter.latest.clipped_share == pytest.approx(share, abs=0.02)
