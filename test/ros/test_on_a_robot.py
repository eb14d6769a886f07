"""The robot's own voice, several people, the lifecycle and the diagnostics page."""

import time

import numpy as np
import pytest
from helpers import ROOT, blocks, estimates, silence, tone, values, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from audio_common_msgs.msg import AudioData
from graph import Feed, HealthPage, Robot, change_state, in_real_time, seconds
from hri_msgs.msg import Expression, IdsList
from lifecycle_msgs.srv import GetState
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from affect_sensing.model.folder import load_model
from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header
from affect_sensing.ros.startup.arguments import NODES
from affect_sensing.stream import DIMENSIONS

PAUSE = silence(1.024)


def say(publisher, message):
    """Topics keep no order between them, so leave room on both sides."""
    time.sleep(0.3)
    publisher.publish(message)
    time.sleep(0.3)


@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_robots_own_voice_and_its_echo_are_not_rated(graph, sentence, composed):
    robot = Robot(graph, f"composed:={composed}")
    speaking = robot.publisher(Bool, "/robot_speaking")
    assert "/robot_speaking" in robot.process.log()
    robot.feed.play(sentence)
    say(speaking, Bool(data=True))
    robot.wait_for_turns(1)
    robot.feed.play(sentence)
    say(speaking, Bool(data=False))
    robot.feed.play(np.concatenate([sentence[:7_000], PAUSE, sentence, PAUSE]))
    _, second = robot.wait_for_turns(2)
    assert seconds(second) == pytest.approx(robot.feed.stamp_ns / 1e9 - 1, abs=0.3)


def test_the_mute_ends_when_its_publisher_is_gone(graph, sentence):
    robot = Robot(graph)
    speaking = graph.node.create_publisher(Bool, "/robot_speaking", topics.LATCHED)
    speaking.publish(Bool(data=True))
    robot.health.wait("audio_capture", lambda status: status.values["robot_speaking"] == "True")
    graph.destroy(speaking)
    robot.health.wait("audio_capture", lambda status: status.values["robot_speaking"] == "False")
    robot.feed.play(np.concatenate([PAUSE, sentence, PAUSE]))
    robot.wait_for_turns(1)


def test_a_robot_that_cancels_its_echo_can_listen_while_it_talks(graph, sentence):
    speaking = graph.node.create_publisher(Bool, "/robot_speaking", topics.LATCHED)
    speaking.publish(Bool(data=True))
    robot = Robot(graph, graph.parameters(audio_capture={"mute_while_speaking": False}))
    robot.feed.play(np.concatenate([sentence, PAUSE]))
    robot.wait_for_turns(1)


@pytest.mark.parametrize("composed", ["true", "false"])
def test_a_new_voice_ends_the_turn_and_clears_the_memory(graph, sentence, composed):
    robot = Robot(graph, f"composed:={composed}")
    voice = robot.publisher(String, "/affect/voice_id")
    for name in ("Zoë", "left guest"):
        say(voice, String(data=name))
        robot.feed.play(sentence)
    turns = robot.wait_for_turns(2)
    assert [(turn.voice_id, turn.turn_id) for turn in turns] == [("Zoë", 0), ("left guest", 1)]
    assert robot.values(0) == robot.values(1)


def test_the_reset_service_clears_the_memory(graph, sentence):
    robot = Robot(graph)
    for turn in range(3):
        if turn == 2:
            assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
        robot.feed.stamp_ns += 10**9  # A gap gives each turn the very same features.
        robot.feed.play(np.concatenate([sentence, PAUSE]))
        robot.wait_for_turns(turn + 1)
    assert robot.values(0) == robot.values(2) != robot.values(1)


def test_eight_voices_at_once_read_as_each_alone_and_are_freed(graph, speech, pipeline):
    names = [f"voice_{number}" for number in range(8)]
    pcm = {
        n: (np.concatenate([speech[at * 22_000 :][:48_000], PAUSE]) * 32_767).astype("<i2")
        for at, n in enumerate(names)
    }
    heard, _ = graph.listen_to_results()
    health = HealthPage(graph)
    expressions = graph.listen(Expression, "/humans/voices/voice_7/expression")
    tracked = graph.node.create_publisher(IdsList, "/humans/voices/tracked", topics.LATCHED)
    tracked.publish(IdsList(ids=[*names, "not a name"]))
    audio = {
        n: graph.node.create_publisher(AudioData, f"/humans/voices/{n}/audio", 1000) for n in names
    }
    graph.wait_until_heard(graph.start(f"params_file:={ROOT / 'config' / 'ros4hri.yaml'}"))
    wait_until(lambda: all(p.get_subscription_count() for p in audio.values()), "subscriptions")
    for first in in_real_time(range(0, len(pcm[names[0]]), 3200), 0.2):
        for name in names:
            audio[name].publish(AudioData(data=pcm[name][first : first + 3200].tobytes()))
    alone = {n: estimates(pipeline.run(blocks(pcm[n].astype(np.float32) / 32_768))) for n in names}
    wait_until(lambda: len(heard) >= sum(map(len, alone.values())), "every estimate")
    for name in names:
        own = [message for message in heard if message.voice_id == name]
        assert [m.turn_id for m in own] == [e.segment.turn_id for e in alone[name]]
        said = np.array([[getattr(m, dimension).value for dimension in DIMENSIONS] for m in own])
        assert said == pytest.approx(values(alone[name]), abs=1e-6)
    wait_until(lambda: expressions and expressions[-1].header == own[-1].header, "the expression")
    assert (expressions[-1].arousal, expressions[-1].valence) == (
        own[-1].activation.value,
        own[-1].valence.value,
    )

    health.wait("affect_estimator", lambda status: status.values["voices"] == "8")
    tracked.publish(IdsList(ids=names[:1]))
    health.wait("affect_estimator", lambda status: status.values["voices"] == "1")
    wait_until(lambda: not audio["voice_7"].get_subscription_count(), "the unsubscription")
    wait_until(
        lambda: not graph.node.count_publishers("/humans/voices/voice_7/expression"), "the end"
    )


def state(graph, node):
    return graph.call(GetState, f"/{node}/get_state", GetState.Request()).current_state.label


@pytest.mark.parametrize("composed", ["true", "false"])
def test_a_manager_can_take_the_nodes_through_their_lifecycle(graph, sentence, composed):
    _, turns = graph.listen_to_results()
    feed = Feed(graph)
    process = graph.start("source:=topic", "autostart:=false", f"composed:={composed}")
    assert {state(graph, node) for node in NODES} == {"unconfigured"}
    assert not change_state(graph, "turn_detector", "activate")
    for count in (1, 2):
        for transition in ("configure", "activate"):
            assert not feed.audio.get_subscription_count()
            assert all(change_state(graph, node, transition) for node in reversed(NODES))
        graph.wait_until_heard(process)
        feed.wait()
        feed.play(sentence)
        with feed.holding():
            wait_until(lambda: turns and turns[-1].speaking, "a turn")
            for transition in ("deactivate", "cleanup"):
                assert all(change_state(graph, node, transition) for node in NODES)
            wait_until(lambda: not turns[-1].speaking, "its end")
        wait_until(lambda: not feed.audio.get_subscription_count(), "the source to close")
        assert [(t.turn_id, t.speaking) for t in turns[-2:]] == [
            (count - 1, True),
            (count - 1, False),
        ]
    assert process.poll() is None


def test_the_estimator_can_be_cleaned_up_while_the_other_processes_go_on(graph, sentence):
    robot = Robot(graph, "composed:=false")
    assert all(change_state(graph, "affect_estimator", step) for step in ("deactivate", "cleanup"))
    robot.feed.play(np.concatenate([sentence, PAUSE]), speed=2)
    time.sleep(0.5)
    assert robot.process.poll() is None
    assert all(change_state(graph, "affect_estimator", step) for step in ("configure", "activate"))
    robot.feed.play(np.concatenate([sentence, PAUSE]))
    robot.wait_for_turns(1)


def test_a_failed_transition_says_why(graph):
    process = graph.start("source:=topic", "autostart:=false", "model:=nonesuch")
    assert not change_state(graph, "affect_estimator", "configure")
    assert state(graph, "affect_estimator") == "unconfigured"
    assert "unknown model 'nonesuch'" in process.log()


def test_simulated_time_stamps_the_estimates_and_may_jump_back(graph, sentence):
    robot = Robot(graph, "use_sim_time:=true")
    clock = robot.publisher(Clock, "/clock")
    state(graph, "audio_capture")
    for began in (500, 490):
        for first in range(0, len(sentence), 3200):
            chunk = sentence[first : first + 3200]
            clock.publish(
                Clock(clock=to_header(began * 10**9 + (first + len(chunk)) * 62_500).stamp)
            )
            time.sleep(0.05)
            state(graph, "audio_capture")  # The thread that answers this also reads the clock.
            robot.feed.send(chunk.tobytes(), 0)
            time.sleep(0.05)
    turns = robot.wait_for_turns(2)
    assert [seconds(turn) for turn in turns] == pytest.approx([502.6, 492.6], abs=0.25)
    assert robot.values(0) == robot.values(1)


def test_diagnostics_show_the_input_and_the_model(graph, sentence):
    robot = Robot(graph)

    def status_during(samples, condition):
        robot.feed.play(samples)
        with robot.feed.holding():
            return robot.health.wait("audio_capture", condition)

    def shows(name, value, tolerance):
        """The first statuses may be of a second that began before the sound did."""
        return lambda status: float(status.values[name]) == pytest.approx(value, abs=tolerance)

    is_at_level = shows("level_db", -23, 0.1)
    good = status_during(tone(3, height=0.1), lambda s: s.level == 0 and is_at_level(s))
    assert 0 < float(good.values["process_cpu_share"]) < 2
    clipped = status_during(np.clip(tone(3, height=2), -1, 1), shows("clipped_share", 2 / 3, 0.03))
    assert "clipping" in clipped.message
    status_during(silence(3), lambda status: "muted or dead" in status.message)
    robot.feed.stamp_ns += 2 * 10**9
    status_during(sentence, lambda status: status.values["lost_audio_s"] == "2.000")
    robot.health.wait("audio_capture", lambda status: "no audio is arriving" in status.message)
    estimator = robot.health.wait("affect_estimator", lambda status: status.level == 0)
    assert estimator.values["model"] == load_model("default").card.name
    assert float(estimator.values["delay_s"]) > 0


def test_deactivating_keeps_the_audio_that_was_being_gathered(graph, sentence):
    robot = Robot(graph)
    robot.feed.play(sentence[: 77 * 512], speed=1)
    time.sleep(0.4)
    assert change_state(graph, "audio_capture", "deactivate")
    (turn,) = robot.wait_for_turns(1)
    assert turn.duration == pytest.approx(77 * 512 / 16_000, abs=0.04)
