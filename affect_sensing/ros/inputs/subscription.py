"""Subscribes to another package's topic, whatever type and quality of service it offers."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from affect_sensing.ros.nodes.stage_node import StageNode

# Listing publishers is costly, so it is done only this often unless their number changes.
REVIEW_SECONDS = 2.0


class MatchingSubscription:
    """Asks for the most that every publisher offers: reliable, and, if wanted, the kept message."""

    def __init__(
        self,
        node: StageNode,
        topic: str,
        callbacks: Mapping[type, Callable[[Any], None]],
        *,
        depth: int,
        latched: bool = False,
        vigilant: bool = False,
        patience: Callable[[], float] | None = None,
    ) -> None:
        """``callbacks`` has one for each type that the topic may have, the likeliest first.

        A ``vigilant`` one looks for a replaced publisher at every chore.
        """
        self.name: str = node.resolve_topic_name(topic)
        self.publishers: list[Any] = []
        self.fault = ""
        self._node, self._callbacks = node, callbacks
        self._depth, self._latched, self._patience = depth, latched, patience
        self._subscription: Any = None
        self._choice: tuple[type, QoSProfile] | None = None
        self._closed = False
        self._review_at, self._review_seconds = 0.0, 0.0 if vigilant else REVIEW_SECONDS
        self._follow()
        node.chores.append(self._follow)

    def close(self) -> None:
        """The inbox's own thread then destroys the subscription, as no other safely can."""
        self._closed = True

    def publisher_ids(self) -> set[bytes]:
        return self._node.publisher_ids(self.name)

    def _follow(self) -> None:
        if self._closed:
            self._node.chores.remove(self._follow)
            self._subscribe(None)
            return
        is_same_count = self._node.count_publishers(self.name) == len(self.publishers)
        if is_same_count and time.monotonic() < self._review_at:
            return
        self._review_at = time.monotonic() + self._review_seconds
        self.publishers = self._node.get_publishers_info_by_topic(self.name)
        offered = {publisher.topic_type for publisher in self.publishers}
        kinds = [kind for kind in self._callbacks if _type_name(kind) in offered]
        self.fault = ""
        if kinds:
            self._subscribe((kinds[0], self._best_quality()))
        elif offered:
            usable = ", ".join(map(_type_name, self._callbacks))
            self.fault = f"{self.name} is a {min(offered)}. The types installed here: {usable}"
            self._subscribe(None)
        elif len(self._callbacks) == 1 and not self._choice:
            self._subscribe((next(iter(self._callbacks)), self._best_quality()))

    def _subscribe(self, choice: tuple[type, QoSProfile] | None) -> None:
        if choice == self._choice:
            return
        if self._subscription is not None:
            self._node.inbox.unsubscribe(self._subscription)
        self._choice, self._subscription = choice, None
        if choice:
            kind, quality = choice
            self._subscription = self._node.inbox.subscribe(
                kind, self.name, self._hear, quality, self._patience
            )

    def _hear(self, message: Any) -> None:
        if not self._closed:
            self._callbacks[type(message)](message)

    def _best_quality(self) -> QoSProfile:
        offers = [publisher.qos_profile for publisher in self.publishers]
        quality = QoSProfile(depth=self._depth)
        if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
            quality.reliability = ReliabilityPolicy.BEST_EFFORT
        kept = DurabilityPolicy.TRANSIENT_LOCAL
        if self._latched and offers and all(offer.durability == kept for offer in offers):
            quality.durability = kept
        return quality


def _type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
