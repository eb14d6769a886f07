"""Checks ROS 2 and the messages."""

import importlib.util
import os
from collections.abc import Iterator

from affect_sensing.cli.doctor.finding import FAIL, NOTE, OK, Finding, Request
from affect_sensing.errors import AffectError
from affect_sensing.ros.installation import (
    BUILD_MESSAGES,
    CHECK_SETTINGS,
    GET_ROS,
    MESSAGES,
    explain,
    has_ros,
)

OPTIONAL_MESSAGES = {
    "audio_common_msgs": "source:=topic, composed:=false and publish_audio:=true need",
    "hri_msgs": "source:=voices and publish_expression need",
}


def examine(_request: Request) -> Iterator[Finding]:
    if not has_ros():
        text = "Not found. The nodes and the monitor need it, and the other commands do not."
        yield Finding(NOTE, "ROS", text, GET_ROS)
        return
    subject = "ROS"
    try:
        from affect_sensing.ros import trial

        with trial.started_node() as node:
            distribution = os.environ.get("ROS_DISTRO", "ROS 2")
            yield Finding(OK, subject, f"A node starts: {distribution}, {trial.describe(node)}.")
            subject = "messages"
            yield _messages(trial.message_fault())
    except ImportError as error:
        yield Finding(FAIL, subject, *explain(error))
    except AffectError as error:
        yield Finding(FAIL, subject, f"{error}.", CHECK_SETTINGS)
    for package, purpose in OPTIONAL_MESSAGES.items():
        if not importlib.util.find_spec(package):
            remedy = explain(ImportError(name=package))[1]
            yield Finding(NOTE, "messages", f"No {package}, which only {purpose}.", remedy)


def _messages(fault: str) -> Finding:
    if fault:
        text = f"{MESSAGES} was built from another version, or for another ROS 2: {fault}"
        return Finding(FAIL, "messages", text, BUILD_MESSAGES)
    return Finding(OK, "messages", f"{MESSAGES} is built, and matches the nodes.")
