import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import SAMPLE, silence, write
from media import CODECS, encode

from affect_sensing.audio.files import AUDIO_SUFFIXES, open_audio, read_blocks, read_mono
from affect_sensing.errors import AffectError


@pytest.fixture(scope="module")
def talk(speech):
    """Six seconds inside one turn."""
    return speech[128_000:224_000]


@pytest.fixture
def save(tmp_path):
    def save(data, name="recording"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def warnings_of(path):
    found = []
    for _ in read_blocks(path, warn=found.append):
        pass
    return "\n".join(found)


def time_of_fifth_second(path, talk):
    """Where the file has what ``talk`` has from 5 s on."""
    spectra = [np.fft.rfft(samples, 2**18) for samples in (read_mono(path), talk[80_000:])]
    return np.fft.irfft(spectra[0] * spectra[1].conj()).argmax() / 16_000


def vorbis(samples):
    file = io.BytesIO()
    soundfile.write(file, samples, 16_000, format="OGG")
    return file.getvalue()


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_is_read_whole_and_from_any_time(save, talk, suffix):
    path = save(encode(suffix, talk))
    assert f".{suffix}" in AUDIO_SUFFIXES
    assert warnings_of(path) == ""
    assert time_of_fifth_second(path, talk) == pytest.approx(5, abs=0.07)
    whole = read_mono(path)
    with open_audio(path) as sound:
        assert sound.duration == pytest.approx(len(whole) / 16_000, abs=1e-4)
        assert sound.duration == pytest.approx(6, abs=0.15)
    for first in (8_000, 24_000, 68_000):
        part = read_mono(path, first / 16_000, first / 16_000 + 1)
        assert part[200:-200] == pytest.approx(whole[first + 200 : first + 15_800], abs=0.01)


def test_amr_is_read(save):
    frames = (b"\x3c" + bytes(31)) * 50  # 20 ms each, at 12.2 kbit/s.
    assert len(read_mono(save(b"#!AMR\n" + frames, "call.amr"))) == 16_000


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        *(("a.wav", kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "FLOAT", "DOUBLE", "ULAW")),
        *(("a.aiff", kind) for kind in ("PCM_S8", "PCM_24", "PCM_32", "FLOAT")),
        *[("a.flac", "PCM_24"), ("a.rf64", "PCM_16"), ("a.w64", "PCM_16"), ("a.ogg", "OPUS")],
    ],
)
def test_the_samples_are_libsndfiles(tmp_path, talk, name, subtype):
    path = write(tmp_path / name, talk[:20_000, None] * [1, 0.5, -1], subtype=subtype)
    found = np.concatenate([block.samples for block in read_blocks(path)])
    assert np.array_equal(found, soundfile.read(path, dtype="float32")[0])


@pytest.mark.parametrize("suffix", ["mp3", "flac", "wav", "webm"])
def test_a_file_that_was_written_to_a_pipe_is_read_whole(save, talk, suffix):
    path = save(encode(suffix, talk, piped=True))
    assert (warnings_of(path), len(read_mono(path)) / 16_000) == ("", pytest.approx(6, abs=0.15))


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "webm"])
def test_a_pipe_is_read_whole(tmp_path, talk, suffix):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[encode(suffix, talk)], daemon=True).start()
    assert len(read_mono(pipe)) / 16_000 == pytest.approx(6, abs=0.15)


@pytest.mark.parametrize("change", [{}, {"rate": 48_000, "layout": "stereo"}])
@pytest.mark.parametrize("suffix", ["mp3", "opus", "flac", "wav", "webm", "m4a"])
def test_joined_files_are_read_whole(save, talk, suffix, change):
    path = save(encode(suffix, talk[:32_000]) + encode(suffix, talk[32_000:], **change))
    assert warnings_of(path) == ""
    assert time_of_fifth_second(path, talk) == pytest.approx(5, abs=0.07)
    assert read_mono(path, 4, 5)[200:-200] == pytest.approx(
        read_mono(path)[64_200:79_800], abs=0.03
    )


@pytest.mark.parametrize("stated", [0, 2, 64_000])
@pytest.mark.parametrize("is_riff_size_wrong", [True, False])
def test_a_wav_from_a_killed_recorder_is_read_whole(tmp_path, talk, stated, is_riff_size_wrong):
    path = write(tmp_path / "a.wav", talk)
    expected, data = read_mono(path), bytearray(path.read_bytes())
    data[40:44] = stated.to_bytes(4, "little")
    if is_riff_size_wrong:
        data[4:8] = (stated + 36).to_bytes(4, "little")
    path.write_bytes(data)
    assert np.array_equal(read_mono(path), expected)
    assert np.array_equal(read_mono(path, 3.3, 4), expected[52_800:64_000])
    assert "length is wrong" in warnings_of(path)


@pytest.mark.parametrize("tail", [b"LIST\x10\0\0\0" + b"x" * 16, b"TAG" + b"x" * 125])
@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_a_tag_after_the_audio_is_neither_sound_nor_damage(save, talk, suffix, tail):
    path = save(encode(suffix, talk) + tail)
    assert (warnings_of(path), len(read_mono(path))) == ("", len(talk))


@pytest.mark.parametrize("suffix", ["ogg", "opus", "flac", "mp3", "m4a", "mkv"])
def test_damage_is_told_and_later_times_stay_true(save, talk, suffix):
    data = bytearray(vorbis(talk) if suffix == "ogg" else encode(suffix, talk))
    data[len(data) // 2 : len(data) // 2 + 1500] = bytes(1500)
    path = save(data)
    assert "audio is damaged or missing at" in warnings_of(path)
    assert time_of_fifth_second(path, talk) == pytest.approx(5, abs=0.03)


def test_a_damaged_first_page_is_told_and_later_times_stay_true(save, talk):
    data = bytearray(encode("opus", talk))
    data[2000] ^= 0xFF
    assert "missing at 0.0 s" in warnings_of(save(data))
    assert time_of_fifth_second(save(data), talk) == pytest.approx(5, abs=0.03)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "opus", "webm", "aiff"])
def test_a_truncated_file_gives_what_it_has_and_says_so(save, talk, suffix, caplog):
    data = encode(suffix, talk)
    path = save(data[: len(data) * 3 // 4])
    assert 3.5 < len(read_mono(path)) / 16_000 < 5
    assert f"{path}: the file is cut short" in caplog.text


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
def test_a_videos_times_count_from_its_first_picture(save, talk, suffix):
    path = save(encode(suffix, talk, picture="video", delay=2))
    assert warnings_of(path) == ""
    assert time_of_fifth_second(path, talk) == pytest.approx(7, abs=0.01)


@pytest.mark.parametrize("suffix", ["mp3", "m4a"])
def test_cover_art_changes_nothing(save, talk, suffix):
    plain, covered = (save(encode(suffix, talk, picture=p), str(p)) for p in (None, "cover"))
    assert np.array_equal(read_mono(covered), read_mono(plain))
    assert warnings_of(covered) == ""


def test_of_several_tracks_the_first_is_read_and_that_is_told(save, talk):
    path = save(encode("mkv", talk, silence(6)))
    assert read_mono(path) == pytest.approx(talk, abs=1e-4)
    assert warnings_of(path) == "of 2 audio tracks, only track 0 is read"


@pytest.mark.parametrize(
    "name", ["10:30.m4a", "concat:a|b", "pipe:0", "Zoë 会,,%d?#.m4a", "\udcff"]
)
def test_a_name_is_only_a_name(save, tmp_path, monkeypatch, talk, name):
    monkeypatch.chdir(tmp_path)
    save(encode("m4a", talk[:16_384]), name)
    assert len(read_mono(Path(name))) == 16_384


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:6,\nother.mp3\n#EXT-X-ENDLIST\n"),
        ("a.mp3", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_playlist_is_not_followed(save, talk, name, text):
    save(encode("mp3", talk), "other.mp3")
    with pytest.raises(AffectError, match="not readable"):
        read_mono(save(text.encode(), name))


@pytest.mark.parametrize("suffix", ["wav", "flac", "opus", "mp3", "webm"])
@pytest.mark.parametrize("size", [5, 30])
def test_a_scrap_of_a_header_is_refused(save, talk, suffix, size):
    with pytest.raises(AffectError, match="not readable"):
        read_mono(save(encode(suffix, talk[:1000])[:size]))


def test_a_video_without_sound_and_an_unfinished_mp4_name_the_cause(save, talk):
    with pytest.raises(AffectError, match="has no audio track"):
        read_mono(save(encode("mp4", picture="video")))
    with pytest.raises(AffectError, match="unfinished"):
        read_mono(save(encode("m4a", talk)[:20_000]))


def test_pcm_and_flac_load_no_ffmpeg():
    code = (
        "import sys, pathlib, affect_sensing.audio.formats, affect_sensing.audio.files as files;"
        "files.read_mono(pathlib.Path(sys.argv[1])); sys.exit('av' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, SAMPLE], check=True)


@pytest.mark.parametrize("suffix", ["aiff", "au", "caf", "rf64", "w64"])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "ULAW"])
def test_other_pcm_files_may_be_joined_cut_short_or_unfinished(
    tmp_path, save, talk, suffix, subtype
):
    frames = talk[:48_000, None] * [1, 0.5]
    path = write(tmp_path / f"a.{suffix}", frames, subtype=subtype)
    expected, data = read_mono(path), path.read_bytes()
    assert warnings_of(path) == warnings_of(save(data * 2)) == ""
    assert np.array_equal(read_mono(save(data * 2)), np.tile(expected, 2))
    assert warnings_of(save(data[:-999])) == "the file is cut short"
    with soundfile.SoundFile(path, "w", 16_000, 2, subtype) as recorder:
        recorder.write(frames)
        killed = save(path.read_bytes())
    assert np.array_equal(read_mono(killed), expected)
    assert np.array_equal(read_mono(killed, 2.3, 2.5), expected[36_800:40_000])
    assert "length is wrong" in warnings_of(killed)


def test_joined_wma_files_are_read_whole(save, talk):
    path = save(encode("wma", talk[:32_000]) + encode("wma", talk[32_000:]))
    assert (warnings_of(path), len(read_mono(path)) / 16_000) == ("", pytest.approx(6, abs=0.15))


@pytest.mark.parametrize("suffix", ["mp3", "aac"])
def test_damage_before_an_excerpt_is_told(save, talk, suffix, caplog):
    data = encode(suffix, talk)
    read_mono(save(data[:9000] + data[12_000:]), 4, 5)
    assert "audio is damaged or missing at 1." in caplog.text


def test_an_early_end_says_where_reading_stopped(save, talk):
    data = bytearray(encode("m4a", talk))
    first, index = len(data) // 2, data.rindex(b"moov") - 4
    data[first:index] = bytes(index - first)
    seconds = len(read_mono(path := save(data))) / 16_000
    assert seconds < 4
    assert f"reading stopped at {seconds:.1f} s" in warnings_of(path)


def test_a_pipe_is_named_as_the_cause_if_the_index_comes_last(tmp_path, talk):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[encode("mov", talk)], daemon=True).start()
    with pytest.raises(AffectError, match=r"from a pipe .* index comes last"):
        read_mono(pipe)
