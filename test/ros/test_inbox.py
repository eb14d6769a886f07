"""The nodes' own reader of topics, on a real node in this process."""

import time

import pytest
from helpers import wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from std_msgs.msg import String

from affect_sensing.ros import topics
from affect_sensing.ros.ending import Ending
from affect_sensing.ros.inputs.inbox import MAX_AT_ONCE, Inbox


class Desk:
    """An inbox that reads audio, which can wait, and mutes, which cannot."""

    def __init__(self, node, patience):
        self.inbox, self.read, self._publishers = Inbox(node), [], {}
        for topic, wait in {"mute": None, "audio": lambda: patience}.items():
            self.inbox.subscribe(String, topic, self._hear, topics.STREAM, wait)
            self._publishers[topic] = node.create_publisher(String, topic, topics.STREAM)
            wait_until(self._publishers[topic].get_subscription_count, "the match")

    def _hear(self, message):
        self.read.append(message.data)

    def send(self, *names):
        for name in names:
            self._publishers[name.split()[0]].publish(String(data=name))


@pytest.fixture
def ending(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return Ending()


def test_a_mute_keeps_its_place_behind_any_amount_of_waiting_audio(graph, ending):
    desk = Desk(graph.node, patience=0)
    audio = [f"audio {index}" for index in range(6 * MAX_AT_ONCE)]
    sent = [*audio[:150], "mute on", *audio[150:300], "mute off", *audio[300:]]
    desk.send(*sent)
    with desk.inbox.serving(lambda: None, ending):
        wait_until(lambda: len(desk.read) == len(sent), "the messages")
    assert desk.read == sent


def test_audio_waits_while_it_can_but_never_behind_a_mute(graph, ending, monkeypatch):
    monkeypatch.setattr("affect_sensing.ros.inputs.inbox.MAX_REST_SECONDS", 600)
    desk, chores = Desk(graph.node, patience=600), []
    with desk.inbox.serving(lambda: chores.append(time.monotonic()), ending):
        desk.send("audio 1")
        wait_until(lambda: desk.read, "the first message")
        desk.send("audio 2")
        sent_at = time.monotonic()
        wait_until(lambda: chores and chores[-1] > sent_at + 0.1, "the chores")
        assert desk.read == ["audio 1"]
        desk.send("mute on")
        wait_until(lambda: len(desk.read) == 3, "the rest")
    assert desk.read == ["audio 1", "audio 2", "mute on"]
