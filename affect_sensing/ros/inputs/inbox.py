"""Reads a process's topics in their order of arrival, and ticks twice a second, on one thread.

With a driver on a topic, it saves three quarters of the nodes' CPU against rclpy's usual executor,
and a quarter or more against EventsExecutor: see docs/cost.md. The executor keeps the services.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from affect_sensing.errors import first_line
from affect_sensing.ros.inputs.rcl import Receipt, Taker
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.stream import SECOND_NS, to_ns

TICK_SECONDS = 0.5
# So that a flood on one topic holds up neither the others nor the ticks.
MAX_AT_ONCE = 64
# A rest lasts this much longer, so that the message that ends it has arrived.
SLACK_NS = SECOND_NS // 500

Read = Callable[[Receipt], float | None]
"""A reader of audio returns the seconds for which the next messages can wait in the middleware.

Any reader raises ``ValueError`` to refuse a message.
"""


class Unattended(ReentrantCallbackGroup):
    """The executor passes over this group's members, so another thread may use or destroy them."""

    def can_execute(self, _entity: object) -> bool:
        return False


@dataclass(eq=False)
class _Reader:
    subscription: Any
    read: Read
    is_audio: bool
    wakes_ns: int = 0
    """While it rests, when it is next read."""


class Inbox:
    def __init__(self, warn: Callable[[str], None], context: Any = None) -> None:
        self.lock = threading.Lock()
        """Held during reads and ticks. Another thread takes it to touch what those use."""
        self.on_tick: list[Callable[[], None]] = []
        self._taker, self._group = Taker(context), Unattended()
        self._readers: dict[Any, _Reader] = {}
        self._warn, self._is_open = warn, True
        self._catching_up: deque[threading.Event] = deque()

    def subscribe(
        self,
        node: Node,
        kind: type,
        topic: str,
        read: Read,
        quality: QoSProfile,
        *,
        is_audio: bool = False,
    ) -> Any:
        """Return a new subscription of the node. Any thread may call this."""
        subscription = node.create_subscription(
            kind, topic, read, quality, callback_group=self._group
        )
        self._readers[subscription] = _Reader(subscription, read, is_audio)
        self._taker.wake()
        return subscription

    def unsubscribe(self, node: Node, subscription: Any) -> None:
        """Call this only from ``on_tick``, when the subscription is not being waited for."""
        del self._readers[subscription]
        node.destroy_subscription(subscription)

    def catch_up(self) -> threading.Event:
        """An event that is set once the messages that have arrived so far are read."""
        self._catching_up.append(is_read := threading.Event())
        self._taker.wake()
        return is_read

    @contextmanager
    def serving(self, ending: Ending) -> Iterator[None]:
        thread = ending.start_thread(self._serve, "inbox")
        try:
            yield
        finally:
            self._is_open = False
            self._taker.wake()
            thread.join()

    def _serve(self) -> None:
        while self._is_open:
            # The steady clock runs even while simulated time stands still.
            tick_ns = time.monotonic_ns() + to_ns(TICK_SECONDS)
            while self._is_open and time.monotonic_ns() < tick_ns:
                events = [self._catching_up.popleft() for _ in range(len(self._catching_up))]
                self._read(0 if events else tick_ns)
                for event in events:
                    event.set()
            with self.lock:
                for tick in list(self.on_tick):
                    tick()

    def _read(self, until_ns: int) -> None:
        # Audio first, for a middleware that does not say when a message arrived.
        readers = sorted(self._readers.copy().values(), key=lambda reader: not reader.is_audio)
        now_ns = time.monotonic_ns()
        awake = [reader.subscription for reader in readers if reader.wakes_ns <= now_ns]
        until_ns = min([until_ns, *(r.wakes_ns for r in readers if r.wakes_ns > now_ns)])
        ready = self._taker.wait(awake, max(until_ns - now_ns, 0) / SECOND_NS)
        # Anything else, such as a mute, comes after all of the audio that arrived before it.
        is_urgent = any(not self._readers[subscription].is_audio for subscription in ready)
        # One pair of readings dates all topics' messages, or they could change places.
        system_ns, now_ns = time.time_ns(), time.monotonic_ns()
        taken: list[tuple[Receipt, _Reader]] = []
        for reader in readers:
            if is_urgent or reader.subscription in ready or 0 < reader.wakes_ns <= now_ns:
                reader.wakes_ns, subscription = 0, reader.subscription
                takes_all = is_urgent and reader.is_audio
                limit = subscription.qos_profile.depth if takes_all else MAX_AT_ONCE
                receipts = self._take(subscription, limit, system_ns, now_ns)
                taken += [(receipt, reader) for receipt in receipts]
        for receipt, reader in sorted(taken, key=lambda pair: pair[0].arrival_ns):
            try:
                with self.lock:
                    rest = reader.read(receipt)
                reader.wakes_ns = receipt.arrival_ns + to_ns(rest) + SLACK_NS if rest else 0
            except ValueError as error:
                topic = reader.subscription.topic_name
                self._warn(f"refused a message on {topic}: {first_line(error)}")

    def _take(self, subscription: Any, limit: int, *clocks: int) -> list[Receipt]:
        receipts: list[Receipt] = []
        while len(receipts) < limit and (receipt := self._taker.take(subscription, *clocks)):
            receipts.append(receipt)
        # A message that was resent arrives after those that follow it, but must stay before them.
        for later, earlier in pairwise(reversed(receipts)):
            earlier.arrival_ns = min(earlier.arrival_ns, later.arrival_ns)
        return receipts
