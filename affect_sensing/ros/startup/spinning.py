"""Starts and stops rclpy, leaving signals to ``Ending``."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from affect_sensing.errors import AffectError, first_line
from affect_sensing.ros.startup.ending import Ending


@contextmanager
def ros_context(arguments: Sequence[str]) -> Iterator[None]:
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise AffectError(f"ROS refused to start: {first_line(error)}") from None
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def spinning(nodes: Sequence[Node], ending: Ending) -> Iterator[None]:
    """Run the nodes' callbacks on another thread."""
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    running = True
    # Executor.wake() only rebuilds the wait set. A callback makes spin_once return.
    alarm = nodes[0].create_guard_condition(lambda: None)

    def spin() -> None:
        while running:
            executor.spin_once()

    thread = ending.start_thread(spin, "executor")
    try:
        yield
    finally:
        running = False
        alarm.trigger()
        thread.join()
        executor.shutdown()
