"""Tries out ROS 2 and the messages, for the doctor. It publishes nothing."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.node import Node
from rclpy.serialization import serialize_message
from rclpy.utilities import get_rmw_implementation_identifier

from affect_sensing.errors import first_line
from affect_sensing.ros.spinning import ros_context
from affect_sensing.stream import (
    DIMENSIONS,
    NO_SAMPLES,
    Dimension,
    Estimate,
    Features,
    Segment,
    Speech,
    TurnStart,
)


@contextmanager
def started_node() -> Iterator[Node]:
    with ros_context([]):
        node = Node(f"affect_doctor_{os.getpid()}", enable_rosout=False)
        try:
            yield node
        finally:
            node.destroy_node()


def describe(node: Node) -> str:
    return f"{get_rmw_implementation_identifier()}, domain {node.context.get_domain_id()}"


def message_fault() -> str:
    """Import all that the nodes do, and make each of their messages. Return what went wrong."""
    # First and by name: in a clone, the messages' source folder passes for an empty package.
    from affect_sensing_msgs.msg import Affect  # noqa: F401

    segment = Segment(0, 0, 0, 0, 1, end_of_turn=True, level_db=0.0)
    try:
        importlib.import_module("affect_sensing.ros.process")
        from affect_sensing.ros import messages

        for message in (
            messages.to_affect(Estimate(segment, dict.fromkeys(DIMENSIONS, Dimension()))),
            messages.to_turn(TurnStart(0, 0)),
            messages.to_speech(Speech(NO_SAMPLES, 0, 0, 0)),
            messages.to_features(Features(segment, NO_SAMPLES), ""),
        ):
            serialize_message(message)
    except ModuleNotFoundError:
        raise
    except Exception as error:  # Generated code raises many kinds, down to AssertionError.
        return first_line(error)
    return ""
