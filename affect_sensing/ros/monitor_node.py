"""The monitor's subscriptions to the nodes' topics. It publishes nothing."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from affect_sensing_msgs.msg import Affect, Turn
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from affect_sensing.ros import topics
from affect_sensing.ros.messages import reading_of, stamp_of
from affect_sensing.ros.nodes.diagnostics import node_of
from affect_sensing.ros.spinning import ros_context
from affect_sensing.ros.startup.logs import NO_LOG_FILE
from affect_sensing.stream import Estimate, Segment, TurnEnd, TurnStart, to_samples

# The turns of several voices can come at once, and only a deeper queue keeps them all.
TURNS = QoSProfile(depth=topics.RESULTS.depth, durability=topics.LATCHED.durability)


class MonitorNode(Node):
    """Hands what the nodes in a namespace publish to callbacks, which run within ``spin_for``."""

    def __init__(self, namespace: str) -> None:
        super().__init__(
            f"affect_monitor_{os.getpid()}",
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.topic: str = self.resolve_topic_name(topics.ESTIMATE)
        self.domain: int = self.context.get_domain_id()

    def subscribe(
        self,
        on_turn: Callable[[TurnStart | TurnEnd], object],
        on_estimate: Callable[[Estimate], object],
        on_status: Callable[[str, int, str, Mapping[str, str]], object],
    ) -> None:
        """``on_status`` gets the full name, level, message and values of each node, anywhere."""

        def on_diagnostics(diagnostics: DiagnosticArray) -> None:
            for status in diagnostics.status:
                if name := node_of(status.name):
                    values = {pair.key: pair.value for pair in status.values}
                    on_status(name, ord(status.level), status.message, values)

        self.create_subscription(Turn, topics.TURN, lambda turn: on_turn(_turn(turn)), TURNS)
        self.create_subscription(
            Affect, topics.ESTIMATE, lambda affect: on_estimate(_estimate(affect)), topics.RESULTS
        )
        self.create_subscription(
            DiagnosticArray, topics.DIAGNOSTICS, on_diagnostics, topics.RESULTS
        )

    def estimate_publishers(self) -> set[bytes]:
        """The id of each publisher of the estimates. A restarted node has a new one."""
        return {bytes(each.endpoint_gid) for each in self.get_publishers_info_by_topic(self.topic)}

    def spin_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(left)


@contextmanager
def monitor_node(namespace: str) -> Iterator[MonitorNode]:
    """Start ROS and a node that is ready to spin, and stop both afterwards."""
    with ros_context(NO_LOG_FILE):
        node, executor = MonitorNode(namespace), SingleThreadedExecutor()
        executor.add_node(node)
        try:
            yield node
        finally:
            node.destroy_node()


def _turn(turn: Turn) -> TurnStart | TurnEnd:
    stamp_ns = stamp_of(turn.header)
    if turn.speaking:
        return TurnStart(stamp_ns, turn.turn_id, turn.voice_id)
    return TurnEnd(stamp_ns, turn.turn_id, turn.duration, reading_of(turn), turn.voice_id)


def _estimate(affect: Affect) -> Estimate:
    segment = Segment(
        stamp_ns=stamp_of(affect.header),
        turn_id=affect.turn_id,
        index=affect.segment_index,
        start=0,  # The message has the segment's length, but not its place in the turn.
        end=to_samples(affect.duration),
        end_of_turn=affect.end_of_turn,
        level_db=affect.level_db,
        voice_id=affect.voice_id,
    )
    return Estimate(segment, reading_of(affect))
