"""ROS's log files. ROS refuses to start where it cannot write them, as in a read-only home."""

import os
from pathlib import Path

NO_LOG_FILE = ("--ros-args", "--disable-external-lib-logs")
"""With these arguments, ROS logs to stderr and /rosout alone."""


def log_folder_fault() -> str:
    """Say why ROS cannot write its log files, or return "" if it can. It makes the folder."""
    ros_home = os.environ.get("ROS_HOME") or "~/.ros"
    name = os.environ.get("ROS_LOG_DIR") or f"{ros_home}/log"
    if name.startswith("~") and not os.environ.get("HOME"):
        return "HOME is not set, so ROS has no folder for its log files"
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises on an unknown user.
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return f"ROS's log folder {folder} cannot be made: {error.strerror}"
    return "" if os.access(folder, os.W_OK) else f"ROS's log folder {folder} is read-only"
