"""Reads a node's topics and does the chores, on a thread of its own.

rclpy's executor lists every service of every node twice for each message, which costs several
times the work on the audio itself. It is left with the services, and sleeps until one is called.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

from affect_sensing.audio.source import MAX_REST_SECONDS
from affect_sensing.ros.ending import Ending
from affect_sensing.stream import SECOND_NS

CHORE_SECONDS = 0.5
# So that a flood on one topic holds up neither the others nor the chores.
MAX_AT_ONCE = 64


class Unattended(ReentrantCallbackGroup):
    """The executor passes over this group's members, so another thread may use or destroy them."""

    def can_execute(self, _entity: object) -> bool:
        return False


@dataclass(eq=False)
class _Reader:
    read: Callable[[Any], None]
    patience: Callable[[], float] | None
    wakes_at: float = 0.0

    def take(self, subscription: Any, limit: int) -> Iterator[tuple[int, Any]]:
        """The waiting messages, each after the time of its arrival, or else of its taking."""
        self.wakes_at = 0.0
        for _ in range(limit):
            taken = subscription.handle.take_message(subscription.msg_type, False)
            if taken is None:
                return
            message, info = taken
            yield info["received_timestamp"] or time.time_ns(), message

    def rest(self, arrival_ns: int) -> None:
        """Let messages queue up in the middleware, until the one that is needed is due."""
        age = max(time.time_ns() - arrival_ns, 0) / SECOND_NS
        if self.patience and (seconds := self.patience() - age) > 0:
            self.wakes_at = time.monotonic() + min(seconds, MAX_REST_SECONDS)


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node, self._group = node, Unattended()
        self._readers: dict[Any, _Reader] = {}
        self._alarm = node.create_guard_condition(lambda: None, self._group)
        self._is_open = True

    def subscribe(
        self,
        kind: type,
        topic: str,
        read: Callable[[Any], None],
        quality: QoSProfile,
        patience: Callable[[], float] | None = None,
    ) -> Any:
        """Any thread may call this. ``patience`` gives the seconds until a message is needed."""
        subscription = self._node.create_subscription(
            kind, topic, read, quality, callback_group=self._group
        )
        self._readers[subscription] = _Reader(read, patience)
        self._alarm.trigger()
        return subscription

    def unsubscribe(self, subscription: Any) -> None:
        """Only a chore may call this."""
        del self._readers[subscription]
        self._node.destroy_subscription(subscription)

    @contextmanager
    def serving(self, do_chores: Callable[[], None], ending: Ending) -> Iterator[None]:
        def serve() -> None:
            while self._is_open:
                # The steady clock runs even while simulated time stands still.
                due = time.monotonic() + CHORE_SECONDS
                while self._is_open and (seconds := due - time.monotonic()) > 0:
                    self._read(seconds)
                do_chores()

        thread = ending.start_thread(serve, "inbox")
        try:
            yield
        finally:
            self._is_open = False
            self._alarm.trigger()
            thread.join()

    def _read(self, seconds: float) -> None:
        """Wait at most so long for messages, and read them in the order of their arrival."""
        # Audio first, for a middleware that does not say when a message arrived.
        readers = sorted(self._readers.copy().items(), key=lambda item: not item[1].patience)
        now = time.monotonic()
        awake = [subscription for subscription, reader in readers if reader.wakes_at <= now]
        rests = [reader.wakes_at - now for _, reader in readers if reader.wakes_at > now]
        ready = self._wait(awake, min([seconds, *rests]))
        now = time.monotonic()
        # Anything else, such as a mute, comes after the audio that arrived before it.
        is_urgent = any(not self._readers[subscription].patience for subscription in ready)
        arrivals = [
            (arrival_ns, reader, message)
            for subscription, reader in readers
            if subscription in ready or is_urgent or 0 < reader.wakes_at <= now
            for arrival_ns, message in reader.take(
                subscription,
                subscription.qos_profile.depth if is_urgent and reader.patience else MAX_AT_ONCE,
            )
        ]
        latest_ns = {}
        for arrival_ns, reader, message in sorted(arrivals, key=itemgetter(0)):
            reader.read(message)
            latest_ns[reader] = arrival_ns
        for reader, arrival_ns in latest_ns.items():
            reader.rest(arrival_ns)

    def _wait(self, subscriptions: list[Any], seconds: float) -> list[Any]:
        context = self._node.context.handle
        waiting = rclpy_implementation.WaitSet(len(subscriptions), 1, 0, 0, 0, 0, context)
        waiting.add_guard_condition(self._alarm.handle)
        for subscription in subscriptions:
            waiting.add_subscription(subscription.handle)
        waiting.wait(round(seconds * SECOND_NS))
        return [
            s for index, s in enumerate(subscriptions) if waiting.is_ready("subscription", index)
        ]
