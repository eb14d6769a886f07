"""Subscribes to another package's topic, whatever type and quality of service it offers."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import Read
from affect_sensing.ros.inputs.rcl import Receipt, publisher_id
from affect_sensing.ros.nodes.stage_node import AnyNode

# Listing publishers is costly, so it is done only this often unless their number changes.
REVIEW_SECONDS = 2.0
STATE_DEPTH = 10
VOLATILE, KEPT = DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL


class MatchingSubscription:
    """Subscribes reliably if every publisher offers that.

    With ``takes_kept``, but never for audio, it also gets the messages that publishers keep. If
    only some keep any, that takes two subscriptions, and ``read`` hears those twice.
    ``kinds`` are the usable types.
    """

    def __init__(
        self,
        node: AnyNode,
        topic: str,
        kinds: Sequence[type],
        read: Read,
        *,
        is_audio: bool = False,
        takes_kept: bool = True,
        review_seconds: float = REVIEW_SECONDS,
        depth: int = STATE_DEPTH,
    ) -> None:
        self.name: str = node.resolve_topic_name(topic)
        self.publishers: list[Any] = []
        """As they were at the latest review."""
        self._node, self._inbox, self._kinds, self._read = node, node.host.inbox, kinds, read
        self._is_audio, self._depth = is_audio, topics.STREAM.depth if is_audio else depth
        self._subscriptions: dict[tuple[type, ReliabilityPolicy, DurabilityPolicy], Any] = {}
        self._closed, self._takes_kept = False, takes_kept and not is_audio
        self._review_at, self._review_seconds = 0.0, review_seconds
        self._follow()
        self._inbox.on_tick.append(self._follow)

    def latching_publishers(self) -> list[Any]:
        """Those of ``publishers`` that keep their latest message."""
        return [each for each in self.publishers if each.qos_profile.durability == KEPT]

    def close(self) -> None:
        """The inbox's own thread then destroys the subscription, as no other safely can."""
        self._closed = True

    def publisher_ids(self) -> set[str]:
        """Who publishes the topic at this moment."""
        return set(map(publisher_id, self._node.get_publishers_info_by_topic(self.name)))

    def _follow(self) -> None:
        if self._closed:
            self._inbox.on_tick.remove(self._follow)
            self._subscribe(None)
            return
        count = self._node.count_publishers(self.name)
        if count != len(self.publishers) or (count and time.monotonic() >= self._review_at):
            self._review_at = time.monotonic() + self._review_seconds
            self.publishers = self._node.get_publishers_info_by_topic(self.name)
            self._match()
        elif not (count or self._subscriptions) and len(self._kinds) == 1:
            self._subscribe(self._kinds[0])

    def _match(self) -> None:
        offered = {publisher.topic_type for publisher in self.publishers}
        if kinds := [kind for kind in self._kinds if _type_name(kind) in offered]:
            self._subscribe(kinds[0])
        elif offered:
            usable = ", ".join(map(_type_name, self._kinds))
            self._node.report(
                f"{self.name} is a {min(offered)}. The types installed here: {usable}"
            )
            self._subscribe(None)

    def _subscribe(self, kind: type | None) -> None:
        latching = self.latching_publishers() if self._takes_kept else []
        wanted = set()
        if kind and latching:
            wanted.add((kind, _reliability(latching), KEPT))
        if kind and (not latching or len(latching) < len(self.publishers)):
            wanted.add((kind, _reliability(self.publishers), VOLATILE))
        for choice in self._subscriptions.keys() - wanted:
            self._inbox.unsubscribe(self._node, self._subscriptions.pop(choice))
        for choice in wanted - self._subscriptions.keys():
            quality = QoSProfile(depth=self._depth, reliability=choice[1], durability=choice[2])
            self._subscriptions[choice] = self._inbox.subscribe(
                self._node, choice[0], self.name, self._hear, quality, is_audio=self._is_audio
            )

    def _hear(self, receipt: Receipt) -> float | None:
        return None if self._closed else self._read(receipt)


def _reliability(publishers: Sequence[Any]) -> ReliabilityPolicy:
    if any(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers):
        return ReliabilityPolicy.BEST_EFFORT
    return ReliabilityPolicy.RELIABLE


def _type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
