"""Whose parameters are whose, and what ROS's tools can read and change."""

import os
import signal
import sys

import numpy as np
import pytest
import yaml
from helpers import silence, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from graph import Robot, node_processes
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter

from affect_sensing.errors import AffectError
from affect_sensing.ros.parameters.files import Section, check_sections, read_sections
from affect_sensing.ros.parameters.settings import NODE_SETTINGS, TUNABLE
from affect_sensing.ros.startup.arguments import NODES
from affect_sensing.ros.startup.process import NODE_CLASSES
from affect_sensing.ros.topics import CHAIN

COMPOSED = [sys.executable, "-m", "affect_sensing.ros.main", "affect_nodes", "--set=source=topic"]


def test_every_list_of_the_nodes_agrees():
    assert {kind.NAME: kind.settings_class for kind in NODE_CLASSES} == NODE_SETTINGS
    assert tuple(kind.NAME for kind in NODE_CLASSES) == NODES
    assert len(CHAIN) == sum(not kind.IS_OPTIONAL for kind in NODE_CLASSES)


@pytest.mark.quick
def test_what_every_node_is_given_is_ignored_unless_it_is_ours(graph, tmp_path):
    everyones = {"mode": "mapping", "channels": 6, "step": {"size": 5}, "joints": ["a", "b"]}
    drivers = {"format": "wave", "channels": 2, "sample_rate": 48_000}
    sections = {"/**": everyones, "audio_capture": drivers}
    text = yaml.safe_dump({node: {"ros__parameters": each} for node, each in sections.items()})
    (tmp_path / "robot.yaml").write_text(text)
    given = ["--ros-args", "-p", "robot_name:=r2", "--params-file", tmp_path / "robot.yaml"]
    process = graph.start(*given, command=COMPOSED)
    graph.wait_for_listening(process)
    assert process.log().count("Ignoring the parameter 'mode'. Ours is 'model'") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["--set", "end_silense=1"],
        ["--set", "end_silence.short=1"],
        ["--ros-args", "-p", "turn_detector:end_silense:=1"],
        ["--ros-args", "-r", "turn_detector:__node:=ear", "-p", "ear:end_silense:=1"],
    ],
)
def test_a_misspelling_that_is_aimed_at_our_nodes_is_an_error(graph, arguments):
    process = graph.run(*arguments, command=COMPOSED)
    assert process.returncode == 1
    assert "Did you mean 'end_silence'?" in process.log()


def test_only_audio_capture_may_be_given_a_drivers_parameters():
    section = Section("robot.yaml", ["turn_detector"], {"depth", "end_silense"})
    with pytest.raises(AffectError, match="unknown parameter 'depth'"):
        check_sections([section], "/turn_detector", NODE_SETTINGS["turn_detector"])


@pytest.mark.quick
def test_a_shared_file_may_hold_all_that_ros_reads(graph, tmp_path):
    section = "/**:\n  ros__parameters:\n    robot_name: r2\n    robot_name: r3\n"
    tagged = "    built: 2024-13-01\n    joints: !!python/tuple\n    - a\n"
    (tmp_path / "robot.yaml").write_text(section + section + tagged)
    given = ["--ros-args", "--params-file", tmp_path / "robot.yaml"]
    graph.wait_for_listening(graph.start(*given, command=COMPOSED))


def test_one_of_our_parameters_may_not_be_given_twice(tmp_path):
    path = tmp_path / "robot.yaml"
    path.write_text("/**:\n  ros__parameters:\n    pre_roll: 0.1\n    pre_roll: 0.2\n")
    with pytest.raises(AffectError, match="line 4: 'pre_roll' is given twice"):
        read_sections("--params-file", str(path))


def test_each_parameter_has_a_meaning_and_each_number_a_range(graph):
    graph.start("--set=source_options.coding_format=mp3", command=COMPOSED)
    for node, kind in NODE_SETTINGS.items():
        listed = graph.call(ListParameters, f"/{node}/list_parameters", ListParameters.Request())
        names = [name for name in listed.result.names if name.split(".")[0] in kind.model_fields]
        assert ("source_options.coding_format" in names) == (node == "audio_capture")
        request = DescribeParameters.Request(names=names)
        described = graph.call(DescribeParameters, f"/{node}/describe_parameters", request)
        plain = [name for name in kind.model_fields if not name.endswith("_options")]
        assert len(described.descriptors) == len(names) >= len(plain)
        for each in described.descriptors:
            assert each.description
            assert each.read_only == (each.name not in TUNABLE)
            assert bool(each.floating_point_range) == (each.type == Parameter.Type.DOUBLE.value)


def test_the_detector_can_be_tuned_while_it_runs(graph, sentence):
    robot = Robot(graph)

    def change(name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return graph.call(SetParameters, "/turn_detector/set_parameters", request).results[0]

    talk = np.concatenate([sentence * 0.02, silence(1.024), sentence, silence(1.024)])
    assert change("min_level_db", -40).successful
    robot.feed.play(talk)
    robot.wait_for_turns(1)
    assert change("min_level_db", -120.0).successful
    robot.feed.play(talk)
    robot.wait_for_turns(3)
    assert change("start_threshold", 0.6).successful
    assert "no higher than start_threshold" in change("continue_threshold", 0.7).reason
    for name, value in [("min_level_db", 5), ("start_threshold", True), ("end_silence", 1.0)]:
        assert not change(name, value).successful
    os.kill(node_processes(robot.process)["affect_nodes"], signal.SIGKILL)
    wait_until(lambda: robot.process.log().count("Listening") == 2, "the restart", 60)
    request = GetParameters.Request(names=["start_threshold"])
    (kept,) = graph.call(GetParameters, "/turn_detector/get_parameters", request).values
    assert kept.double_value == 0.6
