"""Checks ROS 2 and the messages."""

import importlib.util
import os
from collections.abc import Iterator

from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, CheckResult, DoctorOptions
from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.logs import log_folder_fault
from affect_sensing.support.packages import BUILD_MESSAGES, GET_ROS, import_advice

CHECK_SETTINGS = (
    "Check ROS_DOMAIN_ID (0 to 232) and RMW_IMPLEMENTATION, "
    "and that this terminal has sourced only one ROS 2."
)
OPTIONAL_MESSAGES = {
    "audio_common_msgs": "source:=topic, composed:=false and publish_audio:=true need",
    "hri_msgs": "source:=voices and publish_expression need",
}


def examine(_options: DoctorOptions) -> Iterator[CheckResult]:
    """Start a node, make each message, and look for the optional messages and the log folder."""
    if not importlib.util.find_spec("rclpy"):
        text = "Not found. The nodes and the monitor need it, and the other commands do not."
        yield CheckResult(NOTE, "ROS", text, GET_ROS)
        return
    subject = "ROS"
    try:
        from affect_sensing.ros.startup.self_test import message_fault, start_a_node

        distribution = os.environ.get("ROS_DISTRO", "ROS 2")
        yield CheckResult(OK, subject, f"A node starts: {distribution}, {start_a_node()}.")
        subject = "messages"
        if fault := message_fault():
            text = f"affect_sensing_msgs is of another version, or for another ROS 2: {fault}"
            yield CheckResult(FAIL, subject, text, BUILD_MESSAGES)
        else:
            yield CheckResult(OK, subject, "affect_sensing_msgs is built, and matches the nodes.")
    except ImportError as error:
        yield CheckResult(FAIL, subject, *import_advice(error))
    except AffectError as error:
        yield CheckResult(FAIL, subject, f"{error}.", CHECK_SETTINGS)
    for package, purpose in OPTIONAL_MESSAGES.items():
        if not importlib.util.find_spec(package):
            remedy = import_advice(ImportError(name=package))[1]
            yield CheckResult(NOTE, "messages", f"No {package}, which only {purpose}.", remedy)
    if fault := log_folder_fault():
        text = f"{fault}. The nodes run without a log file, but ros2 launch does not start."
        yield CheckResult(NOTE, "ROS", text, "Set ROS_LOG_DIR to a folder that you can write in.")
