import os
import shutil
import subprocess

import pytest
from helpers import ROOT


@pytest.mark.parametrize(
    ("given", "is_ros_installed", "used"),
    [
        ("", False, "LOCALHOST"),
        ("SUBNET", False, "SUBNET"),
        ("SUBNET", True, "LOCALHOST"),
        ("SYSTEM_DEFAULT", True, "SYSTEM_DEFAULT"),
    ],
)
def test_scripts_run_stays_on_the_machine_unless_its_caller_chose_a_range(
    tmp_path, given, is_ros_installed, used
):
    (scripts := tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts" / "run", scripts)
    (scripts / "with-env").write_text('#!/bin/sh\necho "$ROS_AUTOMATIC_DISCOVERY_RANGE"\n')
    (scripts / "with-env").chmod(0o755)
    if is_ros_installed:
        (hooks := tmp_path / "share" / "ros_environment" / "environment").mkdir(parents=True)
        (hooks / "1.ros_discovery.sh").touch()
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": given, "AMENT_PREFIX_PATH": f"/ws:{tmp_path}"}
    printed = subprocess.check_output(scripts / "run", env=os.environ | variables, text=True)
    assert printed.strip() == used
