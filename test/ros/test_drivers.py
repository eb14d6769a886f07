import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from helpers import ROOT, json_rows, wait_until, write

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from audio_common_msgs.msg import AudioInfo
from graph import Feed, HealthPage, Robot, assert_equal_to_analyze

from affect_sensing.ros import topics
from affect_sensing.stream import DIMENSIONS

SECONDS = 7.6
WAVE = {"coding_format": "wave", "sample_format": "S16LE", "sample_rate": 48_000, "channels": 2}


def drive(graph, data, environment=None, **options):
    path = graph.folder / "bytes"
    path.write_bytes(data)
    request = json.dumps({"path": str(path), "seconds": SECONDS, **options})
    graph.wait_until_heard(graph.processes[0])
    graph.start(
        request, command=[sys.executable, ROOT / "test" / "driver.py"], environment=environment
    )


def recording(folder, speech, rate, gains):
    """Three turns as 16-bit frames, and what analyze makes of them."""
    frames = soxr.resample(speech[: round(SECONDS * 16_000)], 16_000, rate)[:, None] * gains
    pcm = np.round(frames * 32_767).astype("<i2")
    return pcm, json_rows("analyze", write(folder / "same.wav", pcm, rate))


@pytest.fixture
def other_audio_common():
    """The environment of a robot with mgonzs13's package of that name."""
    prefix = (
        Path(os.environ.get("AFFECT_SENSING_ENV", "")) / "install" / "mgonzs13_audio_common_msgs"
    )
    if not prefix.is_dir():
        pytest.skip("mgonzs13's messages are not built: use scripts/test")
    paths = {
        "PYTHONPATH": prefix / "python",
        "LD_LIBRARY_PATH": prefix / "lib",
        "AMENT_PREFIX_PATH": prefix,
    }
    return {name: f"{path}:{os.environ[name]}" for name, path in paths.items()}


@pytest.mark.parametrize(
    ("layout", "chunk", "announce", "reliable"),
    [
        ("AudioDataStamped", 9601, "latched", True),
        ("AudioDataStamped", 9600, "late", False),
        ("AudioData", 7777, "late", True),
    ],
)
def test_audio_common_pcm(graph, tmp_path, speech, layout, chunk, announce, reliable):
    pcm, rows = recording(tmp_path, speech, 48_000, [1, 0.5])
    heard, _ = graph.listen_to_results()
    graph.start("source:=topic", "audio_topic:=/head/audio")
    options = {"layout": layout, "chunk": chunk, "announce": announce, "reliable": reliable}
    drive(graph, pcm.tobytes(), topic="/head/audio", info=WAVE, **options)
    assert_equal_to_analyze(heard, rows, stamped=layout != "AudioData")


@pytest.mark.parametrize("layout", ["AudioData", "AudioDataStamped"])
def test_audio_common_mp3_joined_mid_stream(graph, tmp_path, speech, layout):
    path = tmp_path / "stream.mp3"
    samples = speech[: round(SECONDS * 16_000)]
    soundfile.write(path, samples, 16_000, bitrate_mode="CONSTANT", compression_level=0.2)
    _, turns = graph.listen_to_results()
    graph.start("source:=topic", "audio_topic:=/audio/audio")
    info = {"coding_format": "mp3", "sample_format": "S16LE", "sample_rate": 16_000, "channels": 1}
    drive(
        graph,
        path.read_bytes()[1501:],
        topic="/audio/audio",
        layout=layout,
        chunk=700,
        info=info,
        announce="late",
    )
    wait_until(lambda: len(turns) == 6, "three turns")
    for turn, row in zip(turns[1::2], json_rows("analyze", path, "--per", "turn"), strict=True):
        assert turn.duration == pytest.approx(row["end"] - row["start"], abs=0.1)
        said = [getattr(turn, name).value for name in DIMENSIONS]
        assert said == pytest.approx([row[name] for name in DIMENSIONS], abs=0.2)


@pytest.mark.parametrize(("code", "composed"), [(8, "true"), (1, "false")])
def test_mgonzs13_audio_common(graph, tmp_path, speech, other_audio_common, code, composed):
    pcm, rows = recording(tmp_path, speech, 16_000, [1])
    frames = pcm if code == 8 else (pcm / 32_768).astype("<f4")
    heard, _ = graph.listen_to_results()
    graph.start(
        "source:=topic",
        "audio_topic:=audio",
        f"composed:={composed}",
        environment=other_audio_common,
    )
    info = {"format": code, "channels": 1, "rate": 16_000, "chunk": 1024}
    options = {"layout": "AudioStamped", "chunk": 1024 * frames.itemsize, "reliable": False}
    drive(graph, frames.tobytes(), other_audio_common, topic="/audio", info=info, **options)
    assert_equal_to_analyze(heard, rows)


@pytest.mark.parametrize("gains", [[1], [1, 0.1, 0.1, 0.1, 0.1, -1]])
def test_a_respeaker_with_its_config(graph, tmp_path, speech, gains):
    pcm, rows = recording(tmp_path, speech, 16_000, gains)
    config = (ROOT / "config" / "respeaker.yaml").read_text()
    (tmp_path / "array.yaml").write_text(config.replace("channels: 1", f"channels: {len(gains)}"))
    heard, _ = graph.listen_to_results()
    graph.start(f"params_file:={tmp_path / 'array.yaml'}")
    drive(graph, pcm.tobytes(), topic="/audio", layout="AudioData", chunk=2048 * len(gains))
    assert_equal_to_analyze(heard, rows, stamped=False)


def test_an_unknown_format_is_never_guessed(graph, speech):
    heard, _ = graph.listen_to_results()
    health = HealthPage(graph)
    process = graph.start("source:=topic", "audio_topic:=audio")
    drive(
        graph,
        (speech * 32_767).astype("<i2").tobytes(),
        topic="/audio",
        layout="AudioData",
        chunk=4096,
    )
    health.wait("audio_capture", lambda status: "source_options.sample_format" in status.message)
    assert "source_options.sample_format" in process.log()
    assert not heard


def test_a_format_that_comes_just_after_the_audio_is_not_missed(graph, sentence):
    _, turns = graph.listen_to_results()
    feed = Feed(graph)
    graph.destroy(feed.info)
    feed.info = graph.node.create_publisher(AudioInfo, "/audio/audio_info", 1)
    graph.wait_until_heard(process := graph.start("source:=topic"))
    feed.wait()
    feed.play(sentence[:16_000])
    feed.announce()
    feed.play(np.pad(sentence[16_000:], (0, 16_000)))
    wait_until(lambda: len(turns) == 2, "the turn")
    assert "is unknown" not in process.log()


def test_a_change_of_format_ends_the_turn_and_is_followed(graph, sentence):
    robot = Robot(graph)
    robot.feed.play(sentence)
    time.sleep(0.3)
    robot.feed.announce(sample_format="S16BE", sample_rate=32_000)
    time.sleep(0.3)
    doubled = soxr.resample(np.pad(sentence, (0, 16_000)), 16_000, 32_000)
    robot.feed.send_all((doubled * 32_767).astype(">i2").tobytes(), robot.feed.stamp_ns, 64_000)
    first, second = robot.wait_for_turns(2)
    assert second.duration == pytest.approx(first.duration, abs=0.2)
    assert second.activation.value == pytest.approx(first.activation.value, abs=0.15)


def test_a_driver_that_restarts_is_not_decoded_in_its_old_format(graph, sentence):
    robot = Robot(graph)
    feed = robot.feed
    feed.play(sentence)
    graph.destroy(feed.info)
    robot.wait_for_turns(1)
    feed.info = robot.publisher(AudioInfo, "/audio/audio_info", topics.LATCHED)
    feed.send_all(np.repeat(sentence, 2).tobytes(), feed.stamp_ns + 10**9, 128_000)
    time.sleep(1)
    feed.announce(channels=2)
    robot.wait_for_turns(2)
    assert robot.turns[3].duration == robot.turns[1].duration


def test_a_wrong_topic_is_named_with_the_right_ones(graph):
    Feed(graph)
    process = graph.start("source:=topic", "audio_topic:=/wrong")
    message = "nothing publishes /wrong. Audio topics: /audio/audio_stamped"
    assert wait_until(lambda: message in process.log(), "the warning", 30)
