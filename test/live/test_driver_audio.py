"""A driver's bytes: limits, formats that come late, and formats that are wrong."""

import io

import numpy as np
import pytest
import soundfile
import soxr
from helpers import silence, tone

from affect_sensing.audio.format_check import looks_like_mp3
from affect_sensing.audio.formats import Chunk, Decoder, Format
from affect_sensing.errors import AffectError
from affect_sensing.live.driver_audio import DriverAudio
from affect_sensing.stream import Cut, Marker

PCM = Format("wave", "S16LE", 16_000, 1)
SECOND = 10**9


def shorts(samples):
    return (samples * 32_767).astype("<i2").tobytes()


def mp3(samples, rate, **options):
    file = io.BytesIO()
    soundfile.write(file, soxr.resample(samples, 16_000, rate), rate, format="MP3", **options)
    return file.getvalue()


def play(data, seconds, *, stamped, speed=1, size=1024, jitter=0.0, form=PCM):
    """Decode bytes that truly last so long. Return the seconds let through, and all complaints."""
    complaints, passed = [], 0.0
    decoder, random = Decoder(form, complaints.append), np.random.default_rng(0)
    for first in range(0, len(data), size):
        time_ns = round((1 + seconds * first / len(data) + random.uniform(0, jitter)) * SECOND)
        chunk = Chunk(data[first : first + size], time_ns if stamped else None, time_ns // speed)
        try:
            passed += sum(block.duration for block in decoder.decode(chunk))
        except AffectError as error:
            complaints.append(str(error))
    return passed, set(complaints)


def test_a_stream_that_is_not_mp3_is_refused():
    with pytest.raises(AffectError, match="not mp3"):
        Decoder(Format("mp3")).decode(Chunk(bytes(100_000)))


def test_a_huge_message_is_refused():
    with pytest.raises(AffectError, match="over the limit of 16,777,216"):
        Decoder(Format("wave", "F64LE", 768_000, 128)).decode(Chunk(bytes(2**24 + 1)))


def test_a_message_of_over_a_minute_is_refused():
    with pytest.raises(AffectError, match="over the limit of 60 s"):
        Decoder(Format("wave", "U8", 4_000, 1)).decode(Chunk(bytes(250_000)))


@pytest.mark.parametrize("after", [Chunk(b"\x00\x40", SECOND), Chunk(b"\x00\x40", missed=1)])
def test_half_a_sample_is_not_carried_across_a_loss(after):
    decoder = Decoder(PCM)
    decoder.decode(Chunk(b"\x00\x40\x7f", 1))
    (block,) = decoder.decode(after)
    assert block.samples.tolist() == [[0.5]]


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(
    ("factor", "likely"),
    [
        (3, "48,000 Hz"),
        (44.1 / 16, "44,100 Hz"),
        (2, "2 channels"),
        (6, "6 channels"),
        (0.5, "8,000 Hz"),
    ],
)
def test_another_rate_than_the_stated_one_is_named(stamped, factor, likely):
    passed, complaints = play(bytes(round(16_000 * factor) * 40), 20, stamped=stamped, jitter=0.002)
    assert complaints
    assert all(likely in complaint for complaint in complaints)
    if stamped and factor > 1:
        assert passed < 1  # Too little for an estimate.


def test_a_rate_that_is_only_a_little_off_is_named():
    form = Format("wave", "S16LE", 44_100, 1)
    _, (complaint,) = play(bytes(48_000 * 40), 20, stamped=True, jitter=0.02, form=form)
    assert "probably has 48,000 Hz" in complaint


@pytest.mark.parametrize("speed", [1, 2, 3, 10])
@pytest.mark.parametrize("jitter", [0, 0.08])
def test_a_recording_that_is_played_faster_still_works(speech, speed, jitter):
    data, seconds = shorts(np.tile(speech, 4)), 4 * len(speech) / 16_000
    stamped = play(data, seconds, stamped=True, speed=speed, jitter=jitter)
    assert stamped == (pytest.approx(seconds), set())
    assert play(data, seconds, stamped=False, speed=speed, jitter=jitter)[0] == pytest.approx(
        seconds
    )


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100, 48_000])
@pytest.mark.parametrize("mode", ["CONSTANT", "VARIABLE"])
def test_mp3_that_is_stated_to_be_pcm_is_named(speech, rate, mode):
    data = mp3(speech, rate, bitrate_mode=mode, compression_level=0.1)[1501:]
    passed, complaints = play(data, 16, stamped=False, size=700)
    assert passed < 0.3
    assert any("is mp3" in complaint for complaint in complaints)


def test_no_pcm_passes_for_mp3(speech):
    noise = np.random.default_rng(0).uniform(-1, 1, 500_000)
    for samples in (speech, speech / 100, noise, noise / 3000, tone(5), silence(1) - 5 / 32_767):
        data = shorts(samples)
        assert not any(looks_like_mp3(data[at : at + 8192]) for at in range(0, len(data), 8192))


def test_audio_waits_for_a_late_format_but_not_for_ever():
    driver = DriverAudio(None, pytest.fail)
    for second in range(10):
        assert not list(driver.push(Chunk(bytes(32_000), arrival_ns=second * SECOND)))
    assert [block.arrival_ns // SECOND for block in driver.announce(PCM)] == list(range(3, 10))
    list(driver.announce(Format("wave", "S16LE", 8_000, 1)))
    marker, block = driver.push(Chunk(bytes(16_000)))
    assert (marker, block.duration) == (Marker(Cut.BREAK), 1)


@pytest.mark.parametrize("real_time_factor", [1 / 3, 1 / 2, 2 / 3])
def test_live_audio_may_be_stamped_by_a_slow_simulation(real_time_factor):
    seconds = 20 * real_time_factor
    decoder, passed = Decoder(PCM, pytest.fail), 0.0
    for index in range(1, 201):
        chunk = Chunk(bytes(3200), round(index / 200 * seconds * SECOND), index * SECOND // 10)
        passed += decoder.decode(chunk)[0].duration
    assert passed == pytest.approx(20)


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(("talk", "pause"), [(3, 3), (1, 3), (1.5, 0.7)])
def test_a_driver_that_sends_nothing_between_turns_is_not_doubted(stamped, talk, pause):
    decoder = Decoder(PCM, pytest.fail)
    for index in range(1, 600):
        time_ns = round((index / 10 + pause * (index // (10 * talk))) * SECOND)
        assert decoder.decode(Chunk(bytes(3200), time_ns if stamped else None, time_ns))


def test_a_loss_is_counted_though_the_next_message_has_no_whole_sample():
    decoder = Decoder(PCM)
    assert not decoder.decode(Chunk(b"\x00", missed=3))
    (block,) = decoder.decode(Chunk(bytes(3199)))
    assert block.lost == pytest.approx(0.3)


def test_audio_is_taken_again_as_soon_as_its_driver_is_mended():
    decoder, time_ns, refused = Decoder(PCM), SECOND, []
    for period_ns in [SECOND // 30] * 300 + [SECOND // 10] * 20:
        time_ns += period_ns
        try:
            refused.append(not decoder.decode(Chunk(bytes(3200), time_ns, time_ns)))
        except AffectError:
            refused.append(True)
    assert (refused[299], any(refused[-10:])) == (True, False)
