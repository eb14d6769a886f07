"""Other publishers, restarts and pauses, as a real robot has them."""

import io
import os
import signal
import time
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from helpers import ROOT, silence, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

import rclpy
from audio_common_msgs.msg import AudioData, AudioDataStamped
from graph import Feed, HealthPage, Robot, in_real_time, node_processes, seconds
from hri_msgs.msg import IdsList
from std_msgs.msg import Bool, String

from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header

PAUSE = silence(1.024)


def wait_for_mute(robot, muted):
    robot.health.wait("audio_capture", lambda s: s.values["robot_speaking"] == str(muted))


def kill_and_wait_for_restart(robot):
    starts = robot.process.log().count("Listening")
    os.kill(node_processes(robot.process)["affect_nodes"], signal.SIGKILL)
    wait_until(lambda: robot.process.log().count("Listening") > starts, "the restart", 60)
    robot.health.wait("audio_capture", lambda _status: True)


def play_until_heard(robot, sentence):
    count = len(robot.turns)
    talk = np.concatenate([PAUSE, sentence, PAUSE])
    wait_until(lambda: robot.feed.play(talk) or len(robot.turns) > count, "a new turn", 40)
    wait_until(lambda: not robot.turns[-1].speaking, "its end")


def test_a_killed_process_ends_its_turn_and_keeps_the_voice_and_the_count(graph, sentence):
    robot = Robot(graph)
    robot.publisher(String, "/affect/voice_id").publish(String(data="Zoë"))
    time.sleep(0.3)
    robot.feed.play(sentence, speed=2)
    wait_until(lambda: robot.heard, "an estimate")
    kill_and_wait_for_restart(robot)
    wait_until(lambda: len(robot.turns) == 2, "the open turn's end")
    play_until_heard(robot, sentence)
    said = [(turn.voice_id, turn.turn_id, turn.speaking) for turn in robot.turns[:4]]
    assert said == [("Zoë", 0, True), ("Zoë", 0, False), ("Zoë", 1, True), ("Zoë", 1, False)]


def test_a_killed_process_stays_muted(graph, sentence):
    robot = Robot(graph)
    speaking = robot.publisher(Bool, "/robot_speaking")
    speaking.publish(Bool(data=True))
    wait_for_mute(robot, True)
    kill_and_wait_for_restart(robot)
    for _ in range(4):  # For longer than the new process takes to find the publishers.
        robot.feed.play(sentence, speed=1)
    assert not robot.turns
    speaking.publish(Bool(data=False))
    wait_for_mute(robot, False)
    play_until_heard(robot, sentence)


def test_the_input_is_muted_while_any_publisher_says_so(graph, sentence):
    robot = Robot(graph)
    speech, sounds = (robot.publisher(Bool, "/robot_speaking") for _ in range(2))
    for publisher, value in ((speech, True), (sounds, False), (sounds, True), (sounds, False)):
        publisher.publish(Bool(data=value))
        time.sleep(0.1)
    time.sleep(1.6)
    robot.feed.play(np.concatenate([PAUSE, sentence, PAUSE]))
    wait_for_mute(robot, True)
    assert not robot.turns
    graph.destroy(speech)
    wait_for_mute(robot, False)
    play_until_heard(robot, sentence)


def test_of_two_drivers_one_is_followed_and_the_other_takes_over(graph, sentence):
    robot = Robot(graph)
    second = robot.publisher(AudioDataStamped, "/audio/audio_stamped", topics.STREAM)

    def play(*publishers):
        talk = np.concatenate([PAUSE, sentence, PAUSE])
        for first in range(0, len(talk), 1600):
            message = AudioDataStamped(header=to_header(robot.feed.stamp_ns))
            message.audio.data.frombytes(talk[first : first + 1600].tobytes())
            robot.feed.stamp_ns += 10**8
            for publisher in publishers:
                publisher.publish(message)
            time.sleep(0.025)

    play(robot.feed.audio, second)
    robot.wait_for_turns(1)
    assert "/audio/audio_stamped has more than one publisher: /listener" in robot.process.log()
    play(second)
    assert [turn.duration for turn in robot.wait_for_turns(2)] == pytest.approx([2.8] * 2, abs=0.2)


def test_a_second_start_is_named(graph):
    first = graph.start("source:=topic")
    graph.wait_for_listening(first)
    second = graph.start("source:=topic")
    warning = "another node also publishes /affect/estimate: /affect_estimator"
    wait_until(lambda: warning in first.log() and warning in second.log(), "both warnings")
    assert f"process {node_processes(first)['affect_nodes']} " in second.log()
    HealthPage(graph).wait("affect_estimator", lambda status: status.values["fault"] == "duplicate")


def test_a_voice_that_was_listed_once_before_the_start_is_found(graph, sentence):
    heard, _ = graph.listen_to_results()
    tracked = graph.node.create_publisher(IdsList, "/humans/voices/tracked", 1)
    audio = graph.node.create_publisher(AudioData, "/humans/voices/anonymous_speaker/audio", 1000)
    tracked.publish(IdsList(ids=["anonymous_speaker"]))
    graph.wait_until_heard(graph.start(f"params_file:={ROOT / 'config' / 'ros4hri.yaml'}"))
    wait_until(audio.get_subscription_count, "the subscription")
    for chunk in in_real_time(np.array_split((sentence * 32_767).astype("<i2"), 26), 0.1):
        audio.publish(AudioData(data=chunk.tobytes()))
    assert wait_until(lambda: heard, "an estimate")[0].voice_id == "anonymous_speaker"


def test_without_a_front_end_the_diagnostics_say_so(graph):
    health = HealthPage(graph)
    graph.start("source:=voices")
    health.wait("audio_capture", lambda status: "nothing publishes /humans" in status.message)


@pytest.mark.parametrize("truth", ["48,000 Hz", "mp3"])
def test_a_wrong_format_is_named_and_gives_no_estimate(graph, speech, truth):
    robot = Robot(graph)
    robot.feed.announce(sample_format="S16LE")
    time.sleep(0.5)
    file = io.BytesIO()
    soundfile.write(file, np.tile(speech, 2), 16_000, format="MP3")
    tripled = (np.repeat(speech[128_000:], 3) * 32_767).astype("<i2").tobytes()
    data, size = (file.getvalue(), 4_000) if truth == "mp3" else (tripled, 96_000)
    robot.feed.send_all(data, robot.feed.stamp_ns, size)
    robot.health.wait("audio_capture", lambda status: truth in status.message, ever=True)
    assert "gain" not in robot.process.log()
    assert all(message.duration < 1 for message in robot.heard)


@pytest.mark.parametrize("stamped", [True, False])
def test_lost_messages_are_counted_and_reported(graph, stamped):
    robot = Robot(graph)
    launched = node_processes(robot.process)["affect_nodes"]
    data = np.random.default_rng(0).normal(0, 0.01, 160).astype("f4").tobytes()
    if stamped:  # Every fifth is missing.
        for index in range(1000):
            if index % 5 != 4:
                robot.feed.send(data, robot.feed.stamp_ns + index * 10**7)
            time.sleep(0.002)
    else:  # A flood, of which the middleware keeps only the last thousand.
        robot.feed.send(data, 0)
        time.sleep(0.5)
        os.kill(launched, signal.SIGSTOP)
        for _ in range(4000):
            robot.feed.send(data, 0)
        os.kill(launched, signal.SIGCONT)
    least = 1.8 if stamped else 10
    status = robot.health.wait("audio_capture", lambda s: float(s.values["lost_audio_s"]) > least)
    assert float(status.values["lost_audio_s"]) < (2.1 if stamped else 40)
    assert "audio is being lost" in robot.process.log()


def test_a_paused_process_stamps_a_turn_as_long_as_it_was(graph, speech):
    robot = Robot(graph)
    launched = node_processes(robot.process)["affect_nodes"]
    talk = np.concatenate([PAUSE, speech[124_000:], PAUSE])
    try:
        for count, first in enumerate(in_real_time(range(0, len(talk), 1600), 0.1)):
            robot.feed.send(talk[first : first + 1600].tobytes(), 0)
            if count in (25, 75):
                os.kill(launched, signal.SIGSTOP if count == 25 else signal.SIGCONT)
    finally:
        os.kill(launched, signal.SIGCONT)
    (end,) = robot.wait_for_turns(1)
    assert end.duration == pytest.approx(7.7, abs=0.2)
    assert seconds(end) - seconds(robot.turns[0]) == pytest.approx(end.duration, abs=0.2)


def test_a_warning_does_not_hide_an_error(graph):
    parameters = graph.parameters(audio_capture={"channel": 1})
    robot = Robot(graph, parameters)
    voice = robot.publisher(String, "/affect/voice_id")
    robot.feed.play(PAUSE)
    robot.health.wait("audio_capture", lambda status: "no channel 1" in status.message)
    voice.publish(String(data="x" * 300))
    wait_until(
        lambda: robot.feed.play(PAUSE[:160]) or "was cut" in robot.process.log(), "a warning"
    )
    status = robot.health.wait("audio_capture", lambda _status: True)
    assert (status.level, status.values["fault"]) == (2, "source_failed")


def test_the_log_names_the_channel_and_one_clipping_side_is_noticed(graph, sentence):
    robot = Robot(graph)
    robot.feed.announce(channels=2)
    time.sleep(0.5)
    loud = np.clip(sentence[:40_000] * 30, -1, 1)
    stereo = np.stack([loud * 0, loud], axis=1)

    def is_logged():
        robot.feed.send_all(stereo.tobytes(), robot.feed.stamp_ns, 128_000)
        robot.feed.stamp_ns += 25 * 10**8
        log = robot.process.log()
        return "the input is clipping" in log and "Using channel 1 of 2" in log

    assert wait_until(is_logged, "the warning and the channel")


def test_a_kept_mute_is_heard_beside_a_publisher_that_keeps_nothing(graph):
    graph.node.create_publisher(Bool, "/robot_speaking", 10)
    speech = graph.node.create_publisher(Bool, "/robot_speaking", topics.LATCHED)
    speech.publish(Bool(data=True))
    robot = Robot(graph)
    wait_for_mute(robot, True)
    speech.publish(Bool(data=False))
    wait_for_mute(robot, False)


def test_a_message_that_cannot_be_decoded_is_refused(graph, sentence):
    robot = Robot(graph)
    voice = robot.publisher(String, "/affect/voice_id")
    for publisher in (voice, robot.feed.info, robot.feed.audio):
        publisher.publish(b"\x00\x01\x00\x00\xff\xff\xff\x00")
        warning = f"refused a message on {publisher.topic_name}:"
        wait_until(lambda: warning in robot.process.log(), "the warning")  # noqa: B023
    play_until_heard(robot, sentence)


@pytest.mark.parametrize("in_own_node", [True, False])
def test_a_second_drivers_format_is_not_applied_to_the_first(graph, sentence, in_own_node):
    robot = Robot(graph)
    talk = np.concatenate([PAUSE, sentence, PAUSE])
    robot.feed.play(talk)
    node = rclpy.create_node("second", context=graph.context) if in_own_node else graph.node
    second = Feed(SimpleNamespace(node=node))
    second.wait()
    second.announce(sample_rate=48_000)
    for count in (2, 3):
        time.sleep(0.5)
        robot.feed.stamp_ns += 10**9
        robot.feed.play(talk)
        first, *_, latest = robot.wait_for_turns(count)
        assert latest.duration == first.duration
        if count == 2:
            graph.destroy(second.info, node)
