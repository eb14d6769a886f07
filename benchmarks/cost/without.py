"""The composed nodes with one special mechanism replaced by the plain way.

Usage: python without.py VARIANT [THE NODES' ARGUMENTS]
"""

import sys
import time

from rclpy.node import Node
from rclpy.task import Future

from affect_sensing.live import intake
from affect_sensing.ros import main
from affect_sensing.ros.inputs.inbox import Inbox
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.startup import spinning


def single_threaded_executor() -> None:
    def subscribe(inbox, node, kind, topic, read, quality, **_options):
        def hear(data: bytes) -> None:
            with inbox.lock:
                read(Receipt(data, kind, "", 0, time.monotonic_ns()))

        return node.create_subscription(kind, topic, hear, quality, raw=True)

    Inbox.subscribe = subscribe
    Inbox.unsubscribe = lambda *_: None  # It is not safe while an executor spins.


def events_executor() -> None:
    from rclpy.experimental.events_executor import EventsExecutor

    class Executor:
        def __init__(self) -> None:
            self._events = EventsExecutor()
            self.add_node = self._events.add_node

        def spin_once(self) -> None:
            # Without a timeout, the wheels' build spins a whole core while it waits.
            self._events.spin_until_future_complete(Future(), 3600.0)

    single_threaded_executor()
    spinning.SingleThreadedExecutor = Executor
    Node.guards = ()  # It refuses guard conditions.


def no_rests() -> None:
    intake.MAX_REST_SECONDS = 0.0


def no_gathering() -> None:
    start = intake.Gatherer.__init__
    intake.Gatherer.__init__ = lambda self, hand_on, *_: start(self, hand_on, lambda _voice: 0, 0)


if __name__ == "__main__":
    globals()[sys.argv.pop(1)]()
    main.run_executable("affect_nodes")
