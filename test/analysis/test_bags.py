import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import soundfile
import soxr
import yaml
from helpers import SAMPLE, cli, json_rows, write
from recorder import EPOCH, SECOND, audio, header, info, make, record, speaking, store

from affect_sensing import AffectError, Analyzer

STORAGES = ["MCAP", "SQLITE3"]
LAYOUTS = ["AudioDataStamped", "AudioData", "AudioStamped", "Audio"]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


@pytest.fixture(scope="module")
def pcm():
    """Two turns."""
    return soundfile.read(SAMPLE, frames=88_000, dtype="int16")[0]


@pytest.fixture(scope="module")
def expected(analyzer, pcm):
    rows = analyzer.analyze_array(pcm, 16_000)
    assert {row.turn_id for row in rows} == {0, 1}
    return rows


@pytest.fixture(scope="module")
def talk():
    """Six seconds inside one turn."""
    return soundfile.read(SAMPLE, frames=96_000, start=128_000, dtype="int16")[0]


@pytest.fixture
def analyze(analyzer, tmp_path):
    def analyze(messages, **options):
        shutil.rmtree(tmp_path / "bag", ignore_errors=True)
        return analyzer.analyze_file(record(tmp_path / "bag", messages), **options)

    return analyze


def assert_same(found, expected):
    assert len(found) == len(expected) > 0
    for one, other in zip(found, expected, strict=True):
        assert one.as_row() == pytest.approx(other.as_row(), abs=1e-4)


def bounds(turns):
    return [time for turn in turns for time in (turn.start, turn.end)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_what_the_same_audio_does(analyzer, analyze, pcm, layout):
    stereo = (soxr.resample(pcm, 16_000, 44_100)[:, None] * [1, 0.5]).astype(np.int16)
    late_info = info(44_100, 2, at=4) if layout.startswith("AudioData") else []
    found = analyze(audio(stereo, layout=layout, rate=44_100, size=441) + late_info)
    assert_same(found, analyzer.analyze_array(stereo, 44_100))


def test_floats_and_messages_that_split_samples(analyze, pcm, expected):
    assert_same(analyze(audio((pcm / 32_768).astype("f4"), layout="AudioStamped")), expected)
    assert_same(analyze(audio(pcm.view("u1"), rate=32_000, size=777) + info()), expected)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("SQLITE3", "NONE"), ("SQLITE3", "FILE"), ("SQLITE3", "MESSAGE"), ("MCAP", "STORAGE")],
)
def test_storage_and_compression(analyzer, tmp_path, pcm, expected, storage, compression):
    folder = record(tmp_path / "bag", audio(pcm) + info(), storage, compression)
    folder = folder.rename(tmp_path / "take #2, 100%25 é?")
    assert_same(analyzer.analyze_file(folder), expected)


@pytest.mark.parametrize("storage", STORAGES)
def test_a_split_bag_and_a_bare_file(analyzer, tmp_path, pcm, expected, storage):
    messages = info() + audio(pcm)
    folder = record(tmp_path / "whole", messages, storage)
    (bare,) = folder.glob("whole.*")
    assert_same(analyzer.analyze_file(bare), expected)
    names = []
    for number, part in ((9, messages[:11]), (10, messages[11:])):  # Inside the first turn.
        (file,) = record(tmp_path / f"part_{number}", part, storage).glob("part*")
        names.append(file.rename(folder / file.name).name)
    bare.unlink()
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"] = names
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert_same(analyzer.analyze_file(folder), expected)


@pytest.mark.parametrize("layout", ["AudioDataStamped", "AudioStamped"])
def test_a_bag_of_humble_has_no_definitions(analyzer, tmp_path, pcm, expected, layout):
    messages = audio(pcm, layout=layout) + info() * (layout == "AudioDataStamped")
    file = record(tmp_path / "bag", messages, "SQLITE3") / "bag.db3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    assert_same(analyzer.analyze_file(file), expected)


def test_these_tests_write_the_bytes_that_ros_does():
    serialization = pytest.importorskip("rclpy.serialization", reason="ROS 2 is absent")
    from audio_common_msgs import msg

    for _, _, message in audio(np.arange(8, dtype=np.int16)) + info():
        ours = bytes(store().serialize_cdr(message, message.__msgtype__))
        theirs = serialization.deserialize_message(ours, getattr(msg, type(message).__name__[24:]))
        again = store().deserialize_cdr(
            serialization.serialize_message(theirs), message.__msgtype__
        )
        assert repr(again) == repr(message)


@pytest.mark.parametrize("layout", ["AudioData", "AudioDataStamped"])
def test_mp3(analyzer, analyze, tmp_path, pcm, layout):
    path = tmp_path / "talk.mp3"
    soundfile.write(path, pcm, 16_000, bitrate_mode="CONSTANT", compression_level=0.2)
    data = np.frombuffer(path.read_bytes(), np.uint8)
    messages = audio(data, layout=layout, rate=len(data) / 5.65, size=700)
    found = analyze(messages + info(coding="mp3"), per="turn")
    assert bounds(found) == pytest.approx(bounds(analyzer.analyze_file(path, per="turn")), abs=0.2)
    assert analyze(messages, per="turn", audio_format="mp3") == found


def test_a_format_is_given_and_never_guessed(analyze, pcm, expected):
    messages = audio(pcm, layout="AudioData", topic="/audio")
    with pytest.raises(AffectError, match=r"has no /audio_info\. Give it with --audio-format"):
        analyze(messages + info())
    with pytest.raises(AffectError, match="such as S16LE:16000:1, not '16000'"):
        analyze(messages, audio_format="16000")
    assert_same(analyze(messages, audio_format="s16le:16000:1"), expected)


def test_a_restarted_driver_is_not_decoded_in_its_old_format(analyze, talk):
    doubled = np.repeat(talk[:, None], 2, axis=1)
    messages = audio(talk) + info(at=1) + audio(doubled, at=7) + info(channels=2, at=11)
    first, second = analyze(messages, per="turn")
    assert bounds([second]) == pytest.approx([first.start + 7, first.end + 7])


def test_topics(analyze, pcm, expected):
    twins = audio(pcm * 0, layout="AudioData") + audio(pcm, topic="/audio/audio_stamped") + info()
    assert_same(analyze(twins), expected)
    two = audio(pcm * 0, layout="Audio", topic="/left") + audio(pcm, layout="Audio", topic="/right")
    with pytest.raises(AffectError, match="Choose one with --topic: /left, /right"):
        analyze(two)
    with pytest.raises(AffectError, match="Did you mean '/right'"):
        analyze(two, topic="/rihgt")
    assert_same(analyze(two, topic="right"), expected)


@pytest.mark.parametrize("layout", ["AudioDataStamped", "AudioData"])
@pytest.mark.parametrize("gap", [0.3, 3600])
def test_a_gap_ends_the_turn_where_it_was(analyze, talk, layout, gap):
    before, after = talk[:48_000], talk[48_000:]
    messages = audio(before, layout=layout) + audio(after, layout=layout, at=3 + gap) + info()
    assert bounds(analyze(messages, per="turn")) == pytest.approx([0, 3, 3 + gap, 6 + gap], abs=0.1)


@pytest.mark.parametrize("layout", ["AudioDataStamped", "AudioData"])
def test_a_recorder_that_stalls_and_jitters_loses_nothing(analyze, pcm, expected, layout):
    jitter = np.random.default_rng(0)
    messages = []
    for index, (time, topic, message) in enumerate(audio(pcm, layout=layout)):
        late = int(jitter.integers(SECOND // 20))
        if layout == "AudioDataStamped":
            message.header = header(time - SECOND // 10 + late)
        stalled = EPOCH + 4 * SECOND + index if 10 < index < 39 else 0
        messages.append((max(time + late, stalled), topic, message))
    assert_same(analyze(messages + info()), expected)


def test_stamps_that_count_from_zero_or_are_left_empty(analyze, pcm, expected):
    for stamp in (lambda index: index * SECOND // 10, lambda _: 0):
        messages = audio(pcm)
        for index, (_, _, message) in enumerate(messages):
            message.header = header(stamp(index))
        assert_same(analyze(messages + info()), expected)


def test_time_follows_the_stamps_over_small_losses_and_never_runs_back(analyze, talk):
    lossy = [each for index, each in enumerate(audio(talk)) if index % 10 != 5]
    assert [turn.end for turn in analyze(lossy + info(), per="turn")] == pytest.approx([6], abs=0.3)
    again = [(time + 6 * SECOND, topic, message) for time, topic, message in audio(talk)]
    turns = analyze(audio(talk) + again + info(), per="turn")
    assert bounds(turns) == pytest.approx([0, 6, 6, 12], abs=0.1)


def test_robot_speaking_mutes_until_the_echo_is_over(analyze, talk):
    def turns(topic, **options):
        robot = speaking(2.01, True, topic) + speaking(3.01, False, topic)
        other = audio(talk[:1600], topic="/other/audio")
        messages = audio(talk) + info() + robot + other
        return bounds(analyze(messages, per="turn", topic="/audio/audio", **options))

    assert turns("/robot_speaking") == turns("/tiago/robot_speaking")
    assert turns("/robot_speaking") == pytest.approx([0, 2, 3.5, 6], abs=0.1)
    assert turns("/robot_speaking", mute=False) == turns("/other/robot_speaking")
    assert turns("/other/robot_speaking") == pytest.approx([0, 6], abs=0.1)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("kept", [0, 0.001, 0.6])
def test_a_truncated_bag_says_so(analyzer, tmp_path, pcm, storage, kept):
    (file,) = record(tmp_path / "bag", audio(pcm) + info(), storage).glob("bag.*")
    file.write_bytes(file.read_bytes()[: round(kept * file.stat().st_size)])
    for path in (file, file.parent):
        with pytest.raises(AffectError, match=f"^{path}: the bag is cut short"):
            analyzer.analyze_file(path)


def test_other_faults_name_their_cause(analyzer, analyze, tmp_path, pcm):
    chatter = [(EPOCH, "/chatter", make("std_msgs/msg/String", "hello"))]
    with pytest.raises(AffectError, match=r"has no audio .* Topics with messages: /chatter$"):
        analyze(chatter)
    with pytest.raises(AffectError, match="a rate of 0 Hz"):
        analyze(audio(pcm) + info(rate=0))
    packed = record(tmp_path / "packed", audio(pcm) + info(), "SQLITE3", "MESSAGE")
    causes = {
        packed / "packed.db3": "If the bag is compressed, give its folder",
        packed / "metadata.yaml": "Give the bag's folder",
        tmp_path / "absent.mcap": "No such file",
        tmp_path / "old.bag": "ROS 1",
    }
    for path, cause in causes.items():
        with pytest.raises(AffectError, match=cause):
            analyzer.analyze_file(path)


def test_the_command_gives_a_bag_the_rows_of_the_wav(tmp_path, pcm):
    messages = audio(pcm, layout="AudioData") + audio(pcm * 0, topic="/b") + speaking(0, True)
    record(tmp_path / "bag", messages)
    write(tmp_path / "same.wav", pcm)
    options = ["--topic", "/audio/audio", "--audio-format", "S16LE:16000:1", "--jobs", 1]
    rows = json_rows("analyze", "bag", "same.wav", *options, "--no-mute", cwd=tmp_path)
    names = [row.pop("file") for row in rows]
    half = names.count("bag")
    assert rows[:half] == rows[half:] != []
    muted = cli("analyze", "bag", *options, cwd=tmp_path)
    assert muted.stderr == "bag: 5.5 s were muted by /robot_speaking\n"
