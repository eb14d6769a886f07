import numpy as np
import pytest
import soundfile
from helpers import blocks, tone, write
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.channels import to_mono
from affect_sensing.audio.files import read_blocks
from affect_sensing.audio.pcm import SAMPLE_FORMATS, PcmDecoder
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError


def captured(pieces):
    capture = Capture()
    return [audio for block in pieces for audio in capture.push(block)] + capture.flush()


@given(st.sampled_from([8_000, 11_025, 22_050, 44_100, 48_000, 96_000]), st.integers(50, 20_000))
def test_any_rate_and_chunk_size_give_the_same_tone(rate, size):
    source = np.sin(2 * np.pi * 200 * np.arange(rate) / rate).astype(np.float32)
    pieces = captured(blocks(source, size, rate))
    samples = np.concatenate([audio.samples for audio in pieces])
    assert samples[200:-200] == pytest.approx(tone(1, height=1)[200:-200], abs=1e-3)
    whole = np.concatenate([audio.samples for audio in captured([Block(source, rate)])])
    assert np.array_equal(samples, whole)
    assert pieces[-1].stamp_ns + len(pieces[-1].samples) * 62_500 == 10**9


def test_stamps_allow_for_what_the_resampler_holds():
    source = [Block(np.zeros(4800, np.float32), 48_000, 7 * 10**9 + n * 10**8) for n in range(9)]
    heard = 0
    for audio in captured(source):
        assert audio.stamp_ns == 7 * 10**9 + heard * 62_500
        heard += len(audio.samples)


@pytest.mark.parametrize(
    ("channels", "channel", "expected"),
    [(1, "auto", 1), (2, "mix", 1.5), (6, "auto", 1), (6, "mix", 3.5), (6, "4", 5), (2, "0", 1)],
)
def test_channel_choice(channels, channel, expected):
    frame = np.arange(1, channels + 1, dtype=np.float32)[None]
    assert to_mono(frame, channel).tolist() == [expected]


def test_auto_takes_the_louder_side_of_stereo():
    assert np.array_equal(to_mono(tone(0.1)[:, None] * [-0.5, 1], "auto"), tone(0.1))


def test_a_missing_channel_lists_the_choices():
    with pytest.raises(AffectError, match=r"no channel 2\. Choices: auto, mix, 0, 1"):
        to_mono(np.zeros((1, 2), np.float32), "2")


def test_damaged_samples_become_silence():
    frames = np.array([[np.nan], [np.inf], [-1e30], [1.5]], np.float32)
    assert to_mono(frames, "auto").tolist() == [0, 0, 0, 1.5]


@pytest.mark.parametrize(
    ("name", "encoded"),
    [
        ("S8", "c0"),
        ("U8", "40"),
        ("S16LE", "00c0"),
        ("s16be", "c000"),
        ("U16LE", "0040"),
        ("S18LE", "0000ff"),
        ("S20BE", "fc0000"),
        ("S24LE", "0000c0"),
        ("U24BE", "400000"),
        ("S24_32LE", "0000c0ff"),
        ("S24_32BE", "00c00000"),
        ("S32LE", "000000c0"),
        ("F32LE", "000000bf"),
        ("F64BE", "bfe0000000000000"),
    ],
)
def test_pcm_formats_decode_minus_a_half(name, encoded):
    assert PcmDecoder(name, 16_000, 1).decode(bytes.fromhex(encoded)).tolist() == [[-0.5]]


@given(st.sampled_from(SAMPLE_FORMATS), st.integers(1, 6), st.integers(1, 50))
def test_pcm_chunks_may_split_a_frame(name, channels, size):
    data = np.random.default_rng(0).bytes(500)
    decoder = PcmDecoder(name, 16_000, channels)
    parts = [decoder.decode(data[first : first + size]) for first in range(0, len(data), size)]
    whole = PcmDecoder(name, 16_000, channels).decode(data)
    assert np.array_equal(np.concatenate(parts), whole, equal_nan=True)


def test_an_mp3_read_in_small_blocks_is_not_garbled(tmp_path, speech):
    path = write(tmp_path / "speech.mp3", speech[:64_000])
    pieces = np.concatenate([block.samples[:, 0] for block in read_blocks(path, 0.03)])
    assert pieces == pytest.approx(soundfile.read(path)[0], abs=1e-5)
