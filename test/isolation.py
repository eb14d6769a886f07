"""Keeps the tests' ROS traffic on this machine, and apart from all other traffic there."""

import itertools
import os
import socket
from contextlib import contextmanager

ROS_SETTINGS = (
    "ROS_",
    "RMW_",
    "RCL_",
    "RCUTILS_",
    "FASTDDS_",
    "FASTRTPS_",
    "CYCLONEDDS_",
    "ZENOH_",
)
ROS_INSTALLATION = ("ROS_DISTRO", "ROS_PYTHON_VERSION", "ROS_VERSION")
# Higher domains share their ports with other programs, and 0 is where a robot runs.
DOMAINS = range(1, 101)

_attempts = itertools.count(os.getpid() * 37)


def replace_ros_settings(variables):
    """Drop the caller's choices from these environment variables, and put in the tests' own."""
    for name in list(variables):
        if name.startswith(ROS_SETTINGS) and name not in ROS_INSTALLATION:
            del variables[name]
    variables["ROS_PYTHON_CHECK_FIELDS"] = "1"
    variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if variables.get("ROS_DISTRO") == "humble":
        variables["ROS_LOCALHOST_ONLY"] = "1"


@contextmanager
def reserved_domain():
    """A ROS domain that no other test holds, in this run or in another on this machine."""
    with socket.socket(socket.AF_UNIX) as lock:
        for _ in DOMAINS:
            domain = DOMAINS[next(_attempts) % len(DOMAINS)]
            try:
                # An abstract name leaves no file, and is freed however the process ends.
                lock.bind(f"\0affect_sensing-test-domain-{domain}")
            except OSError:
                continue
            yield domain
            return
    raise RuntimeError("other tests hold every ROS domain")
