"""The advice for a missing package, on machines unlike this one."""

import shlex
import sys
import sysconfig

import pytest
from installs import listed_in
from packaging.requirements import Requirement

from affect_sensing.support.packages import describe_missing, explain_import, requirements


def advised(*modules):
    return shlex.split(describe_missing("this", *modules).partition(" pip install ")[2])


@pytest.mark.parametrize(
    ("numpy", "limits"),
    [
        ("2.2.1", []),
        ("1.26.4", ["numpy-1.txt"]),
        ("1.21.5", ["numpy-1.txt", "numpy-1.21.txt"]),
    ],
)
def test_a_robots_numpy_is_left_alone(tmp_path, monkeypatch, numpy, limits):
    (tmp_path / "numpy.egg-info").write_text(f"Name: numpy\nVersion: {numpy}\n")
    monkeypatch.syspath_prepend(tmp_path)
    held = [f"numpy=={numpy}"] if limits else []
    assert advised("matplotlib") == ["matplotlib", *held]
    pins = [pin for name in limits for pin in listed_in(name) if not pin.startswith("soundfile")]
    assert advised("opensmile") == ["opensmile~=2.6.0", *held, *pins]


def test_a_system_python_is_given_no_command_that_it_would_refuse(tmp_path, monkeypatch):
    (tmp_path / "EXTERNALLY-MANAGED").touch()
    monkeypatch.setattr(sysconfig, "get_path", lambda _name: tmp_path)
    assert advised("av")[0] == "av"
    monkeypatch.setattr(sys, "prefix", sys.base_prefix)
    assert advised("av") == []
    assert "virtual environment" in describe_missing("this", "av")


@pytest.mark.parametrize("module", ["rclpy", "affect_sensing_msgs.msg", "launch", "numpy.gone"])
def test_pip_is_not_sent_for_a_name_that_may_be_a_strangers(module):
    said = explain_import(ModuleNotFoundError(f"No module named {module!r}", name=module))
    assert module.partition(".")[0] in said
    assert "pip" not in said.split()


def test_a_robot_is_sent_for_all_the_readers_of_files_at_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert advised("rosbags")[:2] == ["rosbags>=0.11.1", "python-calamine"]
    assert "python-calamine" not in advised("av")


def test_a_robot_gets_the_versions_that_setup_py_asks_for():
    # Parsed, as setuptools may write the limits of a version in another order.
    declared = {Requirement(each.text) for each in requirements()}
    assert set(map(Requirement, listed_in("robot.txt"))) <= declared
