"""What to say when a part of ROS cannot be imported. This module itself needs none of it."""

import importlib.util

from affect_sensing.errors import first_line
from affect_sensing.support.packages import explain_import, requirements

MESSAGES = "affect_sensing_msgs"
IN_A_CLONE = "In a clone, put scripts/with-env before the command."
GET_ROS = f"{IN_A_CLONE} On a robot, source /opt/ros/DISTRIBUTION/setup.bash and your workspace."
BUILD_MESSAGES = (
    f"{IN_A_CLONE} On a robot, build {MESSAGES} with colcon and source install/setup.bash. "
    "colcon finds it only if --base-paths names its folder."
)
CHECK_SETTINGS = (
    "Check ROS_DOMAIN_ID (0 to 232) and RMW_IMPLEMENTATION, that ~/.ros is writable, "
    "and that this terminal has sourced only one ROS 2."
)


def has_ros() -> bool:
    return importlib.util.find_spec("rclpy") is not None


def explain(error: ImportError) -> tuple[str, str]:
    """What is wrong, and how to mend it."""
    package = (error.name or "").partition(".")[0]
    if not has_ros():
        return "ROS 2 was not found.", GET_ROS
    if package == MESSAGES:
        return f"The messages, {MESSAGES}, were not found.", BUILD_MESSAGES
    if package.endswith(("_msgs", "_srvs")):
        apt_name = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
        return f"The ROS package {package} was not found.", f"sudo apt install {apt_name}"
    if isinstance(error, ModuleNotFoundError) and package in (r.module for r in requirements()):
        return "A library is missing.", explain_import(error)
    return (
        f"ROS 2 does not load: {first_line(error)}.",
        "Use the Python that your ROS 2 was built for, in a terminal that sourced only that one.",
    )
