"""Reads the robot's speech recogniser. No message or log line holds its words."""

import re
import time
from collections import deque
from contextlib import suppress
from functools import partial
from importlib import import_module  # noqa: TID251 - For other packages' messages, never ours.

from affect_sensing.conversation.words.model import MAX_CHARACTERS
from affect_sensing.conversation.words.turn_words import TOO_LONG
from affect_sensing.live.faults import Fault
from affect_sensing.live.recognisers import ANONYMOUS, EACH_VOICE, FINAL_TEXT, voice_of
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.nodes.diagnostics import Problem
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.ros.topics import check_topic_name
from affect_sensing.stream import SECOND_NS, Transcript

MAX_A_SECOND = 20
MAX_VOICES = 32
# Partial results come many times a second, and must not push a final one out of the queue.
DEPTH = 100
SEARCH_SECONDS = 1.0
NO_PUBLISHER_SECONDS = 10.0


class Transcripts:
    """Queues the final words on ``topic`` for the node's stage. ``EACH_VOICE`` stands for many."""

    def __init__(self, node: AnyNode, topic: str) -> None:
        self.received = 0
        self._node, self._kinds = node, _installed_types()
        self._topics: dict[str, MatchingSubscription] = {}
        self._arrivals: deque[int] = deque(maxlen=MAX_A_SECOND)
        self._searched_at, self._published_at = 0.0, time.monotonic()
        self.name = re.sub(r"<\w+>|\{\w*id\}", "*", topic.strip())
        if self.name == EACH_VOICE:
            node.host.inbox.on_tick.append(self._follow_voices)
        else:
            check_topic_name(self.name)
            self.name = node.resolve_topic_name(self.name)
            voice_id = voice_of(self.name)
            self._subscribe(self.name, "" if voice_id == ANONYMOUS else voice_id)
        node.get_logger().info(f"Reading the words on {self.name}")

    def problems(self) -> list[Problem]:
        """A voice's topic is there only while the voice is, so none is no fault."""
        now = time.monotonic()
        if self.name == EACH_VOICE or self._topics[self.name].publishers:
            self._published_at = now
        if now - self._published_at < NO_PUBLISHER_SECONDS:
            return []
        return [Problem(Fault.NOT_CONNECTED, f"nothing publishes {self.name}, so no words count")]

    def _subscribe(self, topic: str, voice_id: str) -> None:
        read = partial(self._hear, voice_id)
        self._topics[topic] = MatchingSubscription(
            self._node, topic, list(self._kinds), read, takes_kept=False, depth=DEPTH
        )

    def _follow_voices(self) -> None:
        if time.monotonic() - self._searched_at < SEARCH_SECONDS:
            return
        self._searched_at, node = time.monotonic(), self._node
        names = (name for name, _ in node.get_topic_names_and_types())
        present = {name for name in names if voice_of(name) and node.count_publishers(name)}
        for topic in self._topics.keys() - present:
            self._topics.pop(topic).close()
        if len(present) > MAX_VOICES:
            node.report(f"{len(present)} voices publish words. The limit is {MAX_VOICES}")
        for topic in sorted(present - self._topics.keys())[: MAX_VOICES - len(self._topics)]:
            self._subscribe(topic, voice_of(topic))

    def _hear(self, voice_id: str, receipt: Receipt) -> None:
        text = FINAL_TEXT[self._kinds[receipt.kind]](receipt.decode())
        if not (text and self._node.is_active):
            return
        self.received += 1
        is_full = len(self._arrivals) == MAX_A_SECOND
        if len(text) > MAX_CHARACTERS:
            self._node.report(TOO_LONG)
        elif is_full and receipt.arrival_ns - self._arrivals[0] < SECOND_NS:
            self._node.report(f"transcripts beyond {MAX_A_SECOND} a second are left out")
        else:
            self._arrivals.append(receipt.arrival_ns)
            self._node.host.pipeline.backlog.put(Transcript(0, text, voice_id))


def _installed_types() -> dict[type, str]:
    """The recognisers' messages that this robot has, each with its name."""
    kinds = {}
    for name in FINAL_TEXT:
        package, _, message = name.split("/")
        with suppress(ImportError, AttributeError):
            kinds[getattr(import_module(f"{package}.msg"), message)] = name
    return kinds
