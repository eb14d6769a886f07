"""Feeds the monitor from the nodes' topics. It publishes nothing of its own."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from affect_sensing_msgs.msg import Affect, Turn
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from affect_sensing.cli.monitor.watch import Heard, Place, Report, Watch
from affect_sensing.ros import topics
from affect_sensing.ros.arguments import NODES
from affect_sensing.ros.messages import reading_of, stamp_of
from affect_sensing.ros.nodes.diagnostics import node_of
from affect_sensing.ros.spinning import ros_context
from affect_sensing.stream import TurnEnd, TurnStart

ROUND_SECONDS = 0.2
# The turns of several voices can come at once, and only a deeper queue keeps them all.
TURNS = QoSProfile(depth=topics.RESULTS.depth, durability=topics.LATCHED.durability)


class Watcher(Node):
    def __init__(self, namespace: str, only_voice: str | None) -> None:
        super().__init__(
            f"affect_monitor_{os.getpid()}",
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        place = Place(
            namespace=self.get_namespace().rstrip("/"),
            topic=self.resolve_topic_name(topics.ESTIMATE),
            nodes=NODES,
            domain=self.context.get_domain_id(),
            local_only=os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
            or os.environ.get("ROS_LOCALHOST_ONLY") == "1",
        )
        self.watch = Watch(place, only_voice)
        self._estimates: list[tuple[Heard, float]] = []
        self.create_subscription(Turn, topics.TURN, self._on_turn, TURNS)
        self.create_subscription(Affect, topics.ESTIMATE, self._on_estimate, topics.RESULTS)
        self.create_subscription(
            DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, topics.RESULTS
        )

    def rounds(self) -> Iterator[list[tuple[Heard, float]]]:
        """Bring the watch up to date a few times a second, and yield the new estimates."""
        began = time.monotonic()
        while True:
            found = self.get_publishers_info_by_topic(self.watch.place.topic)
            self.watch.advance(time.monotonic() - began, {bytes(p.endpoint_gid) for p in found})
            due = time.monotonic() + ROUND_SECONDS
            while (left := due - time.monotonic()) > 0:
                self.executor.spin_once(left)
            estimates, self._estimates = self._estimates, []
            yield estimates

    def _on_estimate(self, affect: Affect) -> None:
        heard = Heard(
            affect.voice_id,
            affect.turn_id,
            stamp_of(affect.header),
            affect.duration,
            affect.end_of_turn,
            reading_of(affect),
        )
        self._estimates.append((heard, self.watch.hear_estimate(heard)))

    def _on_turn(self, turn: Turn) -> None:
        stamp_ns = stamp_of(turn.header)
        self.watch.hear_turn(
            TurnStart(stamp_ns, turn.turn_id, turn.voice_id)
            if turn.speaking
            else TurnEnd(stamp_ns, turn.turn_id, turn.duration, reading_of(turn), turn.voice_id)
        )

    def _on_diagnostics(self, diagnostics: DiagnosticArray) -> None:
        for status in diagnostics.status:
            if full_name := node_of(status.name):
                namespace, _, node = full_name.rpartition("/")
                values = {pair.key: pair.value for pair in status.values}
                report = Report(namespace, node, ord(status.level), status.message, values)
                self.watch.hear_report(report)


@contextmanager
def watching(namespace: str, only_voice: str | None) -> Iterator[Watcher]:
    with ros_context([]):
        watcher, executor = Watcher(namespace, only_voice), SingleThreadedExecutor()
        executor.add_node(watcher)
        try:
            yield watcher
        finally:
            watcher.destroy_node()
