"""What the four nodes share: a stage between an input and an output."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from rclpy.publisher import Publisher

from affect_sensing.errors import first_line
from affect_sensing.live.backlog import Backlog
from affect_sensing.pipeline import Stage
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import Inbox
from affect_sensing.ros.nodes.diagnostics import ERROR, OK, WARN, Health
from affect_sensing.ros.nodes.lifecycle import ManagedNode
from affect_sensing.ros.parameters.declaring import CommandLine, read_settings
from affect_sensing.ros.parameters.settings import NodeSettings
from affect_sensing.stream import Cut, Marker
from affect_sensing.support.escaping import printable
from affect_sensing.support.registry import describe_fault

DELIVERY_SECONDS = 0.4
REPEAT_SECONDS = 5
# A fault whose text keeps changing may fill only so many lines in that time.
MAX_RECENT_FAULTS = 8


def _never(_voice_id: str) -> float:
    return math.inf


class StageNode(ManagedNode):
    """``output`` is the next node's ``receive`` when composed, and otherwise publishes.

    A process's first node queues its input in ``backlog``, and one thread works through that.
    """

    def __init__(self, name: str, kind: type[NodeSettings], command_line: CommandLine) -> None:
        super().__init__(name)
        self.settings: Any = read_settings(self, kind, command_line)
        self.backlog = Backlog(self.settings.max_delay)
        self.inbox = Inbox(self)
        self.output: Callable[[Any], None] = lambda _result: None
        self.on_end: Callable[[], None] = lambda: None
        self.due_ns: Callable[[str], float] = _never
        """The capture time from which a voice's audio might bring a result of this stage."""
        self.chores: list[Callable[[], None]] = [self._report_drops]
        """Called twice a second, on the inbox's thread."""
        self.lock = threading.RLock()
        self.stream_publishers: list[Publisher] = []
        self._stage: Stage | None = None
        self._complaint = (OK, "")
        self._complained_at = -math.inf
        self._logged_at: dict[str, float] = {}
        self._dropped_pieces = 0

    def create_stage(self) -> Stage:
        raise NotImplementedError

    def use_topics(self) -> None:
        """Join the other nodes by topics, as a process of its own."""
        raise NotImplementedError

    def load(self) -> None:
        self._stage = self.create_stage()

    def unload(self) -> None:
        self._stage, self.due_ns = None, _never

    def halt(self) -> None:
        if self.is_active:
            self.stop()
            with self.lock:
                self.receive(Marker(Cut.LEAVE_ALL))
                self.is_active = False

    def receive(self, piece: Any) -> None:
        is_end = isinstance(piece, Marker) and piece.kind is Cut.END
        with self.lock:
            if self.is_active and self._stage:
                for result in self._stage.push(piece):
                    self.output(result)
            elif is_end:
                self.output(piece)
        if is_end:
            self.on_end()

    def advertise(self, kind: type, topic: str, quality: Any) -> Publisher:
        publisher = self.create_publisher(kind, topic, quality)
        self.stream_publishers.append(publisher)
        return publisher

    def subscribe_when_heard(
        self, kind: type, topic: str, convert: Callable[[Any], Any], *, by: Publisher | None = None
    ) -> None:
        """Take input only once active and the output has a subscriber, so that none is lost."""

        def queue(message: Any) -> None:
            try:
                self.backlog.put(convert(message))
            except ValueError as error:
                self.report(f"refused a message on {topic}: {first_line(error)}")

        def check() -> None:
            if self.is_active and (by is None or by.get_subscription_count()):
                self.chores.remove(check)
                # If this process replaces one that was killed, that one's turns are still open.
                self.backlog.put(Marker(Cut.LEAVE_ALL))
                self.inbox.subscribe(kind, topic, queue, topics.STREAM)

        self.chores.append(check)

    def publisher_ids(self, topic: str) -> set[bytes]:
        """Who publishes a topic, given by its full name, at this moment."""
        return {bytes(found.endpoint_gid) for found in self.get_publishers_info_by_topic(topic)}

    def wait_for_delivery(self) -> None:
        for publisher in self.stream_publishers:
            publisher.wait_for_all_acked(Duration(seconds=DELIVERY_SECONDS))

    def report(self, message: str, level: bytes = WARN) -> None:
        """Show a fault on /diagnostics for a few seconds, and log it at most that often."""
        self._complaint, self._complained_at = (level, printable(message)), time.monotonic()
        self.log_fault(printable(message), level)

    def log_fault(self, message: str, level: bytes) -> None:
        now = time.monotonic()
        recent = {text: at for text, at in self._logged_at.items() if now - at < REPEAT_SECONDS}
        if message not in recent and len(recent) < MAX_RECENT_FAULTS:
            self._logged_at = recent | {message: now}
            if level == ERROR:
                self.get_logger().error(message)
            else:
                self.get_logger().warning(message)

    def blame(self, kind: str, name: str) -> Callable[[Exception], None]:
        """What to do with a plugin's errors."""
        return lambda error: self.report(describe_fault(kind, name, error), ERROR)

    def health(self) -> Health:
        values = {
            "active": self.is_active,
            "queue_delay_s": self.backlog.delay,
            "dropped_pieces": self.backlog.dropped_pieces,
            "dropped_audio_s": self.backlog.dropped_seconds,
        }
        if self.failure:
            return Health(ERROR, str(self.failure), values)
        if time.monotonic() - self._complained_at < REPEAT_SECONDS:
            return Health(*self._complaint, values)
        return Health(OK, "running" if self.is_active else "inactive", values)

    def _report_drops(self) -> None:
        if self.backlog.dropped_pieces > self._dropped_pieces:
            self._dropped_pieces = self.backlog.dropped_pieces
            self.report("the CPU cannot keep up, so the oldest audio is being dropped")
