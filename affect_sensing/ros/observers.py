"""The subscribers that show the nodes' results: the monitor's, and that of ``scripts/run``."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import rclpy
from affect_sensing_msgs.msg import Affect, Mood, Turn, TurnSummary
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from affect_sensing.ros import topics
from affect_sensing.ros.messages import (
    from_affect,
    from_mood,
    from_summary,
    from_turn,
    reading_of,
    stamp_of,
)
from affect_sensing.ros.nodes.diagnostics import node_of
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.ros.startup.logs import NO_LOG_FILE
from affect_sensing.ros.startup.spinning import ros_context, spinning
from affect_sensing.stream import SECOND_NS, Estimate, Finding, TurnEnd, TurnStart, to_samples
from affect_sensing.support import display

# The turns of several voices can come at once, and only a deeper queue keeps them all.
TURNS = QoSProfile(depth=topics.RESULTS.depth, durability=topics.LATCHED.durability)
# A terminal can hold the monitor up for any time. If that counted, the nodes would seem to be dead.
MAX_STEP_SECONDS = 1.0


@contextmanager
def observer_node(role: str, namespace: str) -> Iterator[Node]:
    """Start ROS and a node that only listens, and stop both afterwards."""
    _keep_stdout_for_results()
    with ros_context(NO_LOG_FILE):
        name = f"affect_{role}_{os.getpid()}"
        node = Node(name, namespace=namespace, enable_rosout=False, start_parameter_services=False)
        try:
            yield node
        finally:
            node.destroy_node()


def _keep_stdout_for_results() -> None:
    """Fast DDS logs to standard output. From now on, only Python's own printing goes there."""
    stdout = sys.stdout.fileno()
    sys.stdout = os.fdopen(os.dup(stdout), "w", -1, sys.stdout.encoding, sys.stdout.errors)
    os.dup2(sys.stderr.fileno(), stdout)


class Monitor:
    """Hands what the nodes in ``node``'s namespace publish to callbacks, while it is spun."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.namespace: str = node.get_namespace().rstrip("/")
        self.topic: str = node.resolve_topic_name(topics.ESTIMATE)
        self.domain: int = node.context.get_domain_id()

    def subscribe(
        self,
        on_turn: Callable[[TurnStart | TurnEnd], object],
        on_estimate: Callable[[Estimate], object],
        on_finding: Callable[[Finding], object],
        on_status: Callable[[str, int, str, Mapping[str, str]], object],
    ) -> None:
        """``on_status`` gets the full name, level, message and values of each node, anywhere."""

        def on_diagnostics(diagnostics: DiagnosticArray) -> None:
            for status in diagnostics.status:
                if name := node_of(status.name):
                    values = {pair.key: pair.value for pair in status.values}
                    on_status(name, ord(status.level), status.message, values)

        listen = self._node.create_subscription
        listen(Turn, topics.TURN, lambda turn: on_turn(from_turn(turn)), TURNS)
        listen(Affect, self.topic, lambda affect: on_estimate(_estimate(affect)), topics.RESULTS)
        listen(TurnSummary, topics.SUMMARY, lambda turn: on_finding(from_summary(turn)), TURNS)
        listen(Mood, topics.MOOD, lambda mood: on_finding(from_mood(mood)), topics.RESULTS)
        listen(DiagnosticArray, topics.DIAGNOSTICS, on_diagnostics, topics.RESULTS)

    def spin_in_steps(
        self, seconds: float, on_step: Callable[[float, set[bytes]], None], ending: Ending
    ) -> Iterator[None]:
        """Take in messages until the end, and yield every so many ``seconds``.

        Before each step, ``on_step`` gets the seconds so far and the id of each publisher of the
        estimates. A restarted node has a new one.
        """
        executor, so_far = SingleThreadedExecutor(), 0.0
        executor.add_node(self._node)
        while not ending.is_due():
            began = time.monotonic()
            publishers = self._node.get_publishers_info_by_topic(self.topic)
            on_step(so_far, {bytes(each.endpoint_gid) for each in publishers})
            end = time.monotonic() + seconds
            while (left := end - time.monotonic()) > 0:
                executor.spin_once(left)
            yield
            so_far += min(time.monotonic() - began, MAX_STEP_SECONDS)


@contextmanager
def printing_estimates(namespace: str, ending: Ending) -> Iterator[None]:
    """Print a line for each estimate meanwhile, and then for any that are still queued.

    The seconds count from the first turn's start.
    """
    printed, first_speech = 0, 0.0

    def show(affect: Affect) -> None:
        nonlocal printed, first_speech
        reading, end = reading_of(affect), stamp_of(affect.header) / SECOND_NS - first_speech
        if not printed:
            first_speech, end = end - affect.duration, affect.duration
            if sys.stdout.isatty():
                print(f"{display.LEGEND}\n{display.heading(reading)}")
        printed += 1
        line = display.line if sys.stdout.isatty() else display.labelled_line
        print(line(str(affect.turn_id), max(0.0, end - affect.duration), end, reading), flush=True)

    with observer_node("printer", namespace) as node:
        node.create_subscription(Affect, topics.ESTIMATE, show, topics.RESULTS)
        with spinning([node], ending):
            yield
        before = -1
        while before != printed:
            before = printed
            for _ in range(3):  # A turn of the executor may serve something other than a message.
                rclpy.spin_once(node, timeout_sec=0)


def _estimate(affect: Affect) -> Estimate:
    return from_affect(affect, 0, to_samples(affect.duration))
