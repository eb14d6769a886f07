"""Subscribes to another package's topic, whatever type and quality of service it offers."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from affect_sensing.ros.inputs.inbox import Read
from affect_sensing.ros.inputs.rcl import Receipt, publisher_id
from affect_sensing.ros.nodes.stage_node import AnyNode

# Listing publishers is costly, so it is done only this often unless their number changes.
REVIEW_SECONDS = 2.0


class MatchingSubscription:
    """Asks for the most that every publisher offers: reliable, and, if wanted, the kept message."""

    def __init__(
        self,
        node: AnyNode,
        topic: str,
        kinds: Sequence[type],
        read: Read,
        *,
        depth: int,
        latched: bool = False,
        is_audio: bool = False,
        review_seconds: float = REVIEW_SECONDS,
    ) -> None:
        """``kinds`` are the types that the topic may have, the likeliest first."""
        self.name: str = node.resolve_topic_name(topic)
        self.publishers: list[Any] = []
        """As they were at the latest review."""
        self._node, self._inbox, self._kinds, self._read = node, node.host.inbox, kinds, read
        self._depth, self._latched, self._is_audio = depth, latched, is_audio
        self._subscription: Any = None
        self._choice: tuple[type, QoSProfile] | None = None
        self._closed = False
        self._review_at, self._review_seconds = 0.0, review_seconds
        self._follow()
        self._inbox.on_tick.append(self._follow)

    @property
    def is_latched(self) -> bool:
        """Whether there are publishers, and all of them keep their latest message."""
        kept = {publisher.qos_profile.durability for publisher in self.publishers}
        return kept == {DurabilityPolicy.TRANSIENT_LOCAL}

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
        elif not (count or self._choice) and len(self._kinds) == 1:
            self._subscribe((self._kinds[0], self._best_quality()))

    def _match(self) -> None:
        offered = {publisher.topic_type for publisher in self.publishers}
        if kinds := [kind for kind in self._kinds if _type_name(kind) in offered]:
            self._subscribe((kinds[0], self._best_quality()))
        elif offered:
            usable = ", ".join(map(_type_name, self._kinds))
            self._node.report(
                f"{self.name} is a {min(offered)}. The types installed here: {usable}"
            )
            self._subscribe(None)

    def _subscribe(self, choice: tuple[type, QoSProfile] | None) -> None:
        if choice == self._choice:
            return
        if self._subscription is not None:
            self._inbox.unsubscribe(self._node, self._subscription)
        self._choice, self._subscription = choice, None
        if choice:
            self._subscription = self._inbox.subscribe(
                self._node, choice[0], self.name, self._hear, choice[1], is_audio=self._is_audio
            )

    def _hear(self, receipt: Receipt) -> float | None:
        return None if self._closed else self._read(receipt)

    def _best_quality(self) -> QoSProfile:
        quality = QoSProfile(depth=self._depth)
        if any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in self.publishers):
            quality.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched and self.is_latched:
            quality.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return quality


def _type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
