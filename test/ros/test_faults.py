"""No fault may publish a wrong estimate or leave a turn open. The microphone's are beside it."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import blocks, estimates, silence, values, wait_until, write_outside_model

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from graph import Feed, Robot, node_processes, seconds

from affect_sensing.ros.startup.arguments import NODES

PAUSE = silence(1.024)
STALLED_SUBSCRIBER = """
import rclpy
from affect_sensing_msgs.msg import Affect
from audio_common_msgs.msg import AudioDataStamped
rclpy.init()
node = rclpy.create_node("stalled")
node.create_subscription(Affect, "affect/estimate", id, 1)
node.create_subscription(AudioDataStamped, "affect/audio", lambda _: print("heard", flush=True), 1)
rclpy.spin(node)
"""


def level(seconds, height):
    return silence(seconds) + height


def test_a_driver_that_stops_ends_the_turn_and_may_restart(graph, sentence, pipeline):
    robot = Robot(graph)
    robot.feed.play(sentence)
    for publisher in (robot.feed.audio, robot.feed.info):
        graph.destroy(publisher)
    robot.wait_for_turns(1)
    assert robot.values(0) == pytest.approx(
        values(estimates(pipeline.run(blocks(sentence)))), abs=1e-6
    )
    robot.feed = Feed(graph)
    robot.feed.wait()
    robot.feed.play(sentence)
    robot.wait_for_turns(2)
    assert robot.values(1) == robot.values(0)


def test_lost_messages_end_the_turn_but_jitter_does_not(graph, sentence):
    robot = Robot(graph)
    robot.feed.play(sentence, jitter=0.08)
    robot.feed.stamp_ns += 300_000_000
    robot.feed.play(sentence)
    assert [turn.duration for turn in robot.wait_for_turns(2)] == pytest.approx([2.6, 2.6], abs=0.1)


@pytest.mark.parametrize("composed", ["true", "false"])
def test_a_starved_pipeline_drops_the_oldest_audio_and_counts_it(
    graph, tmp_path, outside_plugin, composed
):
    model = write_outside_model(tmp_path, extractor="slow")
    quick = {"max_delay": 1.0}
    parameters = graph.parameters(
        audio_capture=quick, feature_extractor=quick, turn_detector={"detector": "any_sound"}
    )
    robot = Robot(
        graph, f"model:={model}", f"composed:={composed}", parameters, environment=outside_plugin
    )
    for turn in range(1, 16):
        robot.feed.play(np.concatenate([level(2.5, turn / 20), silence(0.7)]), speed=8)
    began = time.monotonic()
    node = "audio_capture" if composed == "true" else "feature_extractor"
    status = robot.health.wait(node, lambda status: status.values["dropped_audio_s"] != "0.000")
    assert float(status.values["dropped_audio_s"]) > 10
    # The newest piece is never dropped, so it can also wait out a slow step, of up to two calls.
    assert float(status.values["queue_delay_s"]) < 1.0 + 2 * 0.5
    time.sleep(max(0, began + 3.5 - time.monotonic()))
    count = len(robot.heard)
    robot.wait_for_turns(len(robot.turns) // 2)
    assert len(robot.heard) == count
    for message in robot.heard:
        turn = 1 + (seconds(message) - 1000) // 3.2
        assert message.activation.value == pytest.approx(turn / 20)


@pytest.mark.parametrize("victim", NODES)
def test_a_killed_process_is_restarted_and_estimates_resume(graph, sentence, victim):
    robot = Robot(graph, "composed:=false")
    robot.feed.play(sentence)
    wait_until(lambda: robot.heard and robot.turns, "an estimate")
    os.kill(node_processes(robot.process)[victim], signal.SIGKILL)
    wait_until(lambda: not robot.turns[-1].speaking, "the open turn's end", 40)

    def has_resumed():
        began = robot.feed.stamp_ns / 1e9
        robot.feed.play(np.concatenate([PAUSE, sentence, PAUSE]), speed=4)
        return robot.heard[-1].end_of_turn and seconds(robot.heard[-1]) > began

    wait_until(has_resumed, "new estimates", 40)
    wait_until(lambda: not robot.turns[-1].speaking, "the turn's end")
    assert robot.process.poll() is None


def test_a_killed_estimators_turn_is_ended_though_the_talk_goes_on(graph, sentence):
    robot = Robot(graph, "composed:=false")
    robot.feed.play(sentence[:30_000])
    wait_until(lambda: robot.heard, "an estimate")
    os.kill(node_processes(robot.process)["affect_estimator"], signal.SIGKILL)

    def has_ended():
        robot.feed.play(np.concatenate([sentence, PAUSE]), speed=2)
        return any(turn.turn_id == 0 and not turn.speaking for turn in robot.turns)

    assert wait_until(has_ended, "the first turn's end", 40)


def test_a_slow_estimator_repeats_no_turn(graph, sentence):
    robot = Robot(graph, "composed:=false")
    robot.feed.play(sentence[:30_000])
    wait_until(lambda: robot.heard, "an estimate")
    estimator = node_processes(robot.process)["affect_estimator"]
    os.kill(estimator, signal.SIGSTOP)
    time.sleep(4)
    os.kill(estimator, signal.SIGCONT)
    robot.wait_for_turns(1)


def test_a_stalled_subscriber_holds_nothing_up(graph, sentence):
    robot = Robot(graph, "publish_audio:=true")
    stalled = graph.start(STALLED_SUBSCRIBER, command=[sys.executable, "-c"])
    wait_until(lambda: robot.feed.play(PAUSE) or "heard" in stalled.printed(), "the subscriber")
    stalled.send_signal(signal.SIGSTOP)
    try:
        for count in range(1, 37):  # More than either queue keeps.
            robot.feed.play(np.concatenate([sentence, PAUSE]), speed=8)
            wait_until(lambda count=count: len(robot.turns) >= 2 * count, "the turn's end")
        assert len(robot.wait_for_turns(36)) == 36
    finally:
        stalled.kill()


@pytest.mark.parametrize("kind", ["detector", "extractor", "estimator"])
def test_a_plugin_that_raises_is_named_and_the_next_turn_works(
    graph, tmp_path, outside_plugin, kind
):
    model = write_outside_model(tmp_path, **({} if kind == "detector" else {kind: "faulty"}))
    detector = {"detector": "faulty" if kind == "detector" else "any_sound"}
    robot = Robot(
        graph,
        f"model:={model}",
        graph.parameters(turn_detector=detector),
        environment=outside_plugin,
    )
    robot.feed.play(np.concatenate([level(1.5, 0.25), level(1, 1), PAUSE, level(1.5, 0.5), PAUSE]))
    robot.wait_for_turns(2)
    said = [(m.turn_id, m.activation.value, m.end_of_turn) for m in robot.heard]
    assert said == [(0, 0.25, False), (0, 0.25, True), (1, 0.5, False), (1, 0.5, True)]
    assert f"the {kind} 'faulty' failed: ZeroDivisionError: too loud" in robot.process.log()


def test_a_source_that_raises_is_named_and_made_again(graph, tmp_path, outside_plugin):
    heard, turns = graph.listen_to_results()
    parameters = graph.parameters(turn_detector={"detector": "any_sound"})
    process = graph.run(
        "source:=faulty",
        f"model:={write_outside_model(tmp_path)}",
        parameters,
        environment=outside_plugin,
    )
    assert "the source 'faulty' failed: ZeroDivisionError" in process.log()
    wait_until(lambda: len(turns) == 4 and heard[-1].end_of_turn, "two turns")
    assert [m.activation.value for m in heard if m.end_of_turn] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("announced", "message"),
    [
        ({"sample_rate": 2**31}, "outside 4,000 to 768,000 Hz"),
        ({"channels": 255}, "255 channels is outside 1 to 128"),
        ({"sample_format": "S12LE"}, "unknown sample format 'S12LE'"),
    ],
)
def test_an_absurd_message_is_refused_without_flooding_the_log(graph, sentence, announced, message):
    robot = Robot(graph)
    robot.feed.announce(**announced)
    wait_until(lambda: "no audio is arriving" in robot.process.log(), "another fault just before")
    time.sleep(0.3)
    for _ in range(10):
        robot.feed.send(bytes(400), robot.feed.stamp_ns)
        time.sleep(0.05)
    wait_until(lambda: message in robot.process.log(), "the refusal")
    time.sleep(1)
    robot.feed.announce()
    time.sleep(0.3)
    robot.feed.play(np.concatenate([sentence, PAUSE]))
    robot.wait_for_turns(1)
    # Once as a warning, and perhaps once more as the reason why no audio is arriving.
    assert robot.process.log().count(message) <= 2


def test_the_others_do_not_run_on_when_one_node_is_stopped(graph):
    process = graph.start("source:=topic", "composed:=false")
    graph.wait_for_listening(process)
    os.kill(node_processes(process)["turn_detector"], signal.SIGINT)
    assert process.wait(20) == 0


def test_nodes_that_are_slow_to_stop_still_end_their_turn(graph, sentence):
    robot = Robot(graph)
    nodes = node_processes(robot.process)["affect_nodes"]
    robot.feed.play(sentence)
    with robot.feed.holding():
        wait_until(lambda: robot.heard, "an estimate")
        os.kill(nodes, signal.SIGSTOP)
    robot.process.terminate()
    time.sleep(1.8)
    os.kill(nodes, signal.SIGCONT)
    assert robot.process.wait(30) == 0
    robot.wait_for_turns(1)


def test_the_nodes_do_not_outlive_a_killed_launcher(graph):
    process = graph.start("source:=topic")
    graph.wait_for_listening(process)
    with Path(f"/proc/{node_processes(process)['affect_nodes']}/cmdline").open("rb") as command:
        process.kill()
        with suppress(ProcessLookupError):  # Until it is reaped, a dead process's command is empty.
            assert wait_until(lambda: not os.pread(command.fileno(), 1, 0), "the nodes' exit")
