"""The nodes' own reader of topics, on a real node in this process."""

import itertools
import time
from types import SimpleNamespace

import pytest
from helpers import wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from std_msgs.msg import String

from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import MAX_AT_ONCE, Inbox, Unattended
from affect_sensing.ros.inputs.rcl import Taker, publisher_id
from affect_sensing.ros.startup.ending import Ending

pytestmark = pytest.mark.quick


class Desk:
    """An inbox that reads audio, which can wait, and mutes, which cannot."""

    def __init__(self, node, rest):
        self.inbox, self.read, self._publishers = Inbox(pytest.fail, node.context), [], {}
        self._rest = rest
        for topic in ("mute", "audio"):
            self.inbox.subscribe(
                node, String, topic, self._hear, topics.STREAM, is_audio=topic == "audio"
            )
            self._publishers[topic] = node.create_publisher(String, topic, topics.STREAM)
            wait_until(self._publishers[topic].get_subscription_count, "the match")

    def _hear(self, receipt):
        self.read.append(receipt.decode().data)
        return self._rest if self.read[-1].startswith("audio") else None

    def send(self, *names):
        for name in names:
            self._publishers[name.split()[0]].publish(String(data=name))


@pytest.fixture
def ending(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return Ending()


def test_a_mute_keeps_its_place_behind_any_amount_of_waiting_audio(graph, ending):
    desk = Desk(graph.node, rest=0)
    audio = [f"audio {index}" for index in range(6 * MAX_AT_ONCE)]
    sent = [*audio[:150], "mute on", *audio[150:300], "mute off", *audio[300:]]
    desk.send(*sent)
    with desk.inbox.serving(ending):
        wait_until(lambda: len(desk.read) == len(sent), "the messages")
    assert desk.read == sent


def test_a_message_that_was_resent_keeps_its_place(graph, ending, monkeypatch):
    take = Taker.take

    def take_the_second_late(*arguments):
        if receipt := take(*arguments):
            receipt.arrival_ns += 10**8 * (receipt.decode().data == "audio 2")
        return receipt

    monkeypatch.setattr(Taker, "take", take_the_second_late)
    desk, sent = Desk(graph.node, rest=0), ["audio 1", "audio 2", "audio 3"]
    desk.send(*sent)
    with desk.inbox.serving(ending):
        wait_until(lambda: len(desk.read) == len(sent), "the messages")
    assert desk.read == sent


def test_audio_waits_while_it_can_but_never_behind_a_mute(graph, ending):
    desk, ticks = Desk(graph.node, rest=600), []
    desk.inbox.on_tick.append(lambda: ticks.append(time.monotonic()))
    with desk.inbox.serving(ending):
        desk.send("audio 1")
        wait_until(lambda: desk.read, "the first message")
        desk.send("audio 2")
        sent_at = time.monotonic()
        wait_until(lambda: ticks and ticks[-1] > sent_at + 0.1, "the ticks")
        assert desk.read == ["audio 1"]
        desk.send("mute on")
        wait_until(lambda: len(desk.read) == 3, "the rest")
    assert desk.read == ["audio 1", "audio 2", "mute on"]


def test_a_thread_that_is_held_up_between_two_clocks_keeps_the_order(graph, ending, monkeypatch):
    system_ns, delays = time.time_ns, itertools.cycle([0, 10**8])
    desk, sent = Desk(graph.node, rest=0), ["audio 1", "mute on", "audio 2"]
    desk.send(*sent)
    time.sleep(0.2)
    clocks = SimpleNamespace(time_ns=lambda: system_ns() - next(delays))
    clocks.monotonic_ns = time.monotonic_ns
    monkeypatch.setattr("affect_sensing.ros.inputs.inbox.time", clocks)
    with desk.inbox.serving(ending):
        wait_until(lambda: len(desk.read) == len(sent), "the messages")
    assert desk.read == sent


def test_catching_up_waits_for_what_has_arrived(graph, ending):
    desk = Desk(graph.node, rest=0)
    with desk.inbox.serving(ending):
        with desk.inbox.lock:
            desk.send("mute on")
            is_read = desk.inbox.catch_up()
            assert not is_read.wait(0.1)
        assert is_read.wait(60)
        assert desk.read == ["mute on"]


def test_rclpys_private_api_and_rcls_structures_are_as_we_take_them(graph):
    node, taker = graph.node, Taker(graph.context)
    subscription = node.create_subscription(
        String, "words", id, topics.STREAM, callback_group=Unattended()
    )
    publishers = [node.create_publisher(String, "words", topics.STREAM) for _ in range(2)]
    wait_until(lambda: all(p.get_subscription_count() for p in publishers), "the matches")
    assert taker.wait([subscription], 0.01) == []
    texts, began_ns = ["a", "é" * 50_000, "c"], time.monotonic_ns()
    for index, text in zip((0, 1, 0), texts, strict=True):
        publishers[index].publish(String(data=text))
    sent_ns = time.monotonic_ns()
    time.sleep(1)
    assert taker.wait([subscription], 30) == [subscription]
    clocks = time.time_ns(), time.monotonic_ns()
    *receipts, last = (taker.take(subscription, *clocks) for _ in range(4))
    assert ([each.decode().data for each in receipts], last) == (texts, None)
    first, other, second = receipts
    assert (second.publisher, second.number) == (first.publisher, first.number + 1)
    listed = set(map(publisher_id, node.get_publishers_info_by_topic("/words")))
    assert {first.publisher, other.publisher} == listed
    assert began_ns - 10**8 < first.arrival_ns < sent_ns + 5 * 10**8
