"""Checks that the nodes could start, for the doctor. It publishes nothing."""

import os

from rclpy.node import Node
from rclpy.serialization import serialize_message
from rclpy.utilities import get_rmw_implementation_identifier

from affect_sensing import stream
from affect_sensing.errors import first_line
from affect_sensing.ros.startup.logs import NO_LOG_FILE
from affect_sensing.ros.startup.spinning import ros_context


def start_a_node() -> str:
    """Start and stop a node. Return its middleware and domain in words, or raise AffectError."""
    with ros_context(NO_LOG_FILE):
        node = Node(f"affect_doctor_{os.getpid()}", enable_rosout=False)
        domain = node.context.get_domain_id()
        node.destroy_node()
    return f"{get_rmw_implementation_identifier()}, domain {domain}"


def message_fault() -> str:
    """Import what the nodes import and make each of their messages. Return the fault, or ""."""
    # First and by name: in a clone, the messages' source folder passes for an empty package.
    from affect_sensing_msgs.msg import Affect  # noqa: F401

    segment = stream.Segment(0, 0, 0, 0, 1, end_of_turn=True, level_db=0.0)
    reading = dict.fromkeys(stream.DIMENSIONS, stream.Dimension())
    try:
        from affect_sensing.ros import messages
        from affect_sensing.ros.startup import process  # noqa: F401

        serialize_message(messages.to_affect(stream.Estimate(segment, reading)))
        serialize_message(messages.to_summary(None))
        serialize_message(messages.to_turn(stream.TurnStart(0, 0)))
        serialize_message(messages.to_speech(stream.Speech(stream.NO_SAMPLES, 0, 0, 0)))
        serialize_message(messages.to_features(stream.Features(segment, stream.NO_SAMPLES), ""))
    except ModuleNotFoundError:
        raise
    except Exception as error:  # Generated code raises many kinds, down to AssertionError.
        return first_line(error)
    return ""
