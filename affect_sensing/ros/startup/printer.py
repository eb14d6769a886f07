"""The subscriber with which ``scripts/run`` prints the estimates."""

import os
import sys

import rclpy
from affect_sensing_msgs.msg import Affect
from rclpy.node import Node

from affect_sensing.ros import topics
from affect_sensing.ros.ending import Ending
from affect_sensing.ros.messages import reading_of, stamp_of
from affect_sensing.ros.spinning import ros_context, spinning
from affect_sensing.ros.startup.logs import NO_LOG_FILE
from affect_sensing.stream import SECOND_NS
from affect_sensing.support import display


class PrinterNode(Node):
    """Prints a line for each estimate, with seconds that count from the first turn's start."""

    def __init__(self, namespace: str) -> None:
        super().__init__(f"affect_printer_{os.getpid()}", namespace=namespace)
        self.received = 0
        self._first_speech = 0.0
        self.create_subscription(Affect, topics.ESTIMATE, self._show, topics.RESULTS)

    def _show(self, affect: Affect) -> None:
        reading = reading_of(affect)
        end = stamp_of(affect.header) / SECOND_NS - self._first_speech
        if not self.received:
            self._first_speech, end = end - affect.duration, affect.duration
            if sys.stdout.isatty():
                print(f"{display.LEGEND}\n{display.heading(reading)}")
        self.received += 1
        show = display.line if sys.stdout.isatty() else display.labelled_line
        print(show(str(affect.turn_id), max(0.0, end - affect.duration), end, reading), flush=True)


def print_estimates(namespace: str, ending: Ending) -> None:
    """Print the estimates of the nodes in ``namespace`` until the end, and any still queued."""
    with ros_context(NO_LOG_FILE):
        printer = PrinterNode(namespace)
        with spinning([printer], ending):
            ending.wait()
        shown = -1
        while shown != printer.received:
            shown = printer.received
            for _ in range(3):  # A turn of the executor may serve something other than a message.
                rclpy.spin_once(printer, timeout_sec=0)
        printer.destroy_node()
