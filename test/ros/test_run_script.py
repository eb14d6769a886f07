"""What scripts/run decides before the nodes start: the network, the source and the log."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE, wait_until

from affect_sensing.errors import AffectError
from affect_sensing.ros.run import choose_source

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
WAYS_OUT = [
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "CYCLONEDDS_URI",
]


@pytest.fixture
def run_script(tmp_path):
    """Runs scripts/run as far as with-env, and gives the variables that ROS would get."""
    (scripts := tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts" / "run", scripts)
    (scripts / "with-env").write_text("#!/bin/sh\nenv\n")
    (scripts / "with-env").chmod(0o755)

    def run(*words, **variables):
        variables |= {"PATH": os.environ["PATH"], "AMENT_PREFIX_PATH": f"/ws:{tmp_path}"}
        result = subprocess.run(
            [scripts / "run", *words], env=variables, text=True, capture_output=True, check=False
        )
        result.variables = dict(line.split("=", 1) for line in result.stdout.splitlines())
        return result

    return run


def install_ros(prefix, *packages):
    """Leave the traces of an installed ROS 2."""
    (hooks := prefix / "share" / "ros_environment" / "environment").mkdir(parents=True)
    (hooks / "1.ros_discovery.sh").touch()
    (index := prefix / "share" / "ament_index" / "resource_index" / "packages").mkdir(parents=True)
    for package in ("rclpy", *packages):
        (index / package).touch()


@pytest.mark.parametrize(
    ("given", "is_ros_installed", "used"),
    [
        ("", False, "LOCALHOST"),
        ("OFF", False, "OFF"),
        ("SUBNET", False, "SUBNET"),
        ("SUBNET", True, "LOCALHOST"),
        ("SYSTEM_DEFAULT", True, "SYSTEM_DEFAULT"),
    ],
)
def test_scripts_run_stays_on_the_machine_unless_its_caller_chose_a_range(
    run_script, tmp_path, given, is_ros_installed, used
):
    if is_ros_installed:
        install_ros(tmp_path, "rmw_fastrtps_cpp")
    assert run_script(**{RANGE: given}).variables[RANGE] == used


@pytest.mark.parametrize("given", ["", "LOCALHOST", "OFF"])
def test_humble_is_kept_on_the_machine_by_its_own_variable(run_script, given):
    result = run_script(ROS_DISTRO="humble", ROS_LOCALHOST_ONLY="0", **{RANGE: given})
    assert result.variables["ROS_LOCALHOST_ONLY"] == "1"


@pytest.mark.parametrize("given", ["", "LOCALHOST"])
@pytest.mark.parametrize("middleware", ["rmw_zenoh_cpp", "rmw_gurumdds_cpp"])
def test_a_middleware_that_may_ignore_the_range_is_refused(run_script, middleware, given):
    result = run_script(RMW_IMPLEMENTATION=middleware, **{RANGE: given})
    assert (result.returncode, result.stdout) == (1, "")
    assert middleware in result.stderr
    assert f"{RANGE}=SYSTEM_DEFAULT" in result.stderr


def test_help_is_given_with_any_middleware(run_script):
    assert run_script("--help", RMW_IMPLEMENTATION="rmw_zenoh_cpp").returncode == 0


@pytest.mark.parametrize(
    ("installed", "used"),
    [
        (["rmw_zenoh_cpp"], None),
        (["rmw_zenoh_cpp", "rmw_cyclonedds_cpp"], "rmw_cyclonedds_cpp"),
        (["rmw_zenoh_cpp", "rmw_cyclonedds_cpp", "rmw_fastrtps_cpp"], "rmw_fastrtps_cpp"),
    ],
)
def test_ros_is_not_left_to_fall_back_on_zenoh(run_script, tmp_path, installed, used):
    install_ros(tmp_path, *installed)
    result = run_script()
    assert (result.returncode, result.variables.get("RMW_IMPLEMENTATION")) == (int(not used), used)


@pytest.mark.parametrize("name", WAYS_OUT)
def test_a_setting_that_overrides_the_range_is_left_out_and_named(run_script, name):
    result = run_script(**{name: "elsewhere"})
    assert name not in result.variables
    assert name in result.stderr


def test_a_profile_in_the_working_folder_is_left_out(run_script):
    result = run_script()
    assert (result.variables["SKIP_DEFAULT_XML_FILE"], result.stderr) == ("1", "")


def test_whoever_opts_out_keeps_every_setting(run_script):
    given = dict.fromkeys(WAYS_OUT, "elsewhere")
    given |= {RANGE: "SYSTEM_DEFAULT", "RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}
    result = run_script(**given)
    assert given.items() <= result.variables.items()
    assert "SKIP_DEFAULT_XML_FILE" not in result.variables


def params_file(folder, *keys, **parameters):
    tree = {"ros__parameters": parameters}
    for key in reversed(keys):
        tree = {key: tree}
    (path := folder / "parameters.yaml").write_text(json.dumps(tree))
    return path


@pytest.mark.parametrize(
    ("arguments", "in_file", "added"),
    [
        ({}, {}, "sample.flac"),
        ({"model": "opensmile"}, {"source_options": {"speed": 4}}, "sample.flac"),
        ({"source": "voices"}, {}, None),
        ({"device": "USB"}, {}, "microphone"),
        ({"device": ""}, {}, "microphone"),
        ({"channel": "1"}, {}, "microphone"),
        ({"audio_topic": "audio"}, {}, "topic"),
        ({"audio_topic": "audio", "channel": "0"}, {}, "topic"),
        ({}, {"source": "voices"}, None),
        ({"channel": "1"}, {"source": "topic"}, None),
        ({}, {"device": "USB"}, "microphone"),
        ({}, {"channel": 0}, "microphone"),
        ({}, {"audio_topic": "audio"}, "topic"),
        ({"channel": "0"}, {"audio_topic": "audio"}, "topic"),
        ({"device": "USB"}, {"audio_topic": "audio"}, "microphone"),
        ({"audio_topic": "audio"}, {"device": "USB"}, "topic"),
    ],
)
def test_the_sample_plays_only_if_no_source_is_named(tmp_path, arguments, in_file, added):
    if in_file:
        arguments = arguments | {"params_file": str(params_file(tmp_path, "/**", **in_file))}
    expected = arguments | ({"source": added} if added else {})
    assert choose_source(arguments, "sample.flac") == expected


def test_a_device_and_a_topic_at_once_are_refused():
    with pytest.raises(AffectError, match="source:=microphone or source:=topic"):
        choose_source({"device": "USB", "audio_topic": "audio"}, "sample.flac")


@pytest.mark.parametrize("namespace", ["", "robot/head"])
def test_a_files_section_counts_exactly_when_ros_applies_it(graph, tmp_path, namespace):
    from rclpy.node import Node

    applied = []
    for keys in (
        ["/**"],
        ["/*"],
        ["audio_capture"],
        ["/audio_capture"],
        ["/**/audio_capture"],
        ["**/audio_capture"],
        ["/**", "audio_capture"],
        ["/*/audio_capture"],
        ["/*/head/*"],
        ["/robot/**"],
        ["/robot/head/audio_capture"],
        ["robot", "head", "audio_capture"],
        ["/audio/audio_capture"],
        ["/**/camera"],
    ):
        path = params_file(tmp_path, *keys, device="USB")
        node = Node(
            "audio_capture",
            namespace=namespace,
            context=graph.context,
            cli_args=["--ros-args", "--params-file", str(path)],
            automatically_declare_parameters_from_overrides=True,
        )
        applied.append(node.has_parameter("device"))
        node.destroy_node()
        chosen = choose_source({"params_file": str(path), "namespace": namespace}, "sample.flac")
        assert chosen["source"] == ("microphone" if applied[-1] else "sample.flac"), keys
    assert set(applied) == {True, False}


def test_scripts_run_uses_the_users_source(graph):
    from graph import HealthPage

    script = [ROOT / "scripts" / "run"]
    named = graph.run("device:=no such device", command=script)
    assert (named.returncode, named.printed()) == (1, "")
    assert any(word in named.log() for word in ("microphone", "PortAudio"))
    graph.start(f"params_file:={ROOT / 'config' / 'respeaker.yaml'}", command=script)
    status = HealthPage(graph).wait("audio_capture", lambda each: "source" in each.values)
    assert status.values["source"] == "topic"


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_reader_that_leaves_ends_the_run_quietly(graph, is_interrupted):
    from graph import RUN

    command = [*RUN, f"source:={SAMPLE}", graph.parameters(audio_capture={"discovery_wait": 0})]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=graph.environment, text=True, **pipes) as process:
        assert process.stdout.readline().startswith("turn 0")
        process.stdout.close()
        if is_interrupted:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        assert "BrokenPipeError" not in process.stderr.read()


def test_a_printer_that_is_held_up_at_the_end_misses_nothing(graph, sample_rows):
    from graph import node_processes

    heard, _ = graph.listen_to_results()
    quickly = graph.parameters(audio_capture={"source_options": {"speed": 4}})
    process = graph.start(f"source:={SAMPLE}", quickly)
    wait_until(process.printed, "an estimate")
    nodes = Path(f"/proc/{node_processes(process)['affect_nodes']}/cmdline")
    process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: len(heard) == len(sample_rows), "the last estimate")
        time.sleep(2)
        assert nodes.read_text(), "the nodes have not waited"
    finally:
        process.send_signal(signal.SIGCONT)
    assert process.wait(30) == 0
    assert len(process.printed().splitlines()) == len(sample_rows)


def test_the_middlewares_complaints_stay_out_of_the_estimates(graph, sample_rows):
    from graph import COMPLAINING, assert_complaint_is_only_logged

    quickly = graph.parameters(audio_capture={"source_options": {"speed": 16}})
    process = graph.run(f"source:={SAMPLE}", quickly, environment=COMPLAINING)
    assert_complaint_is_only_logged(process)
    assert [line[:5] for line in process.printed().splitlines()] == ["turn "] * len(sample_rows)


@pytest.mark.parametrize("home", ["a file", ""])
def test_the_nodes_run_without_a_home_to_write_in(graph, tmp_path, sample_rows, home):
    # Not a folder without the right to write, which would not stop root.
    (tmp_path / "a file").touch()
    variables = {"HOME": home and str(tmp_path / home), "ROS_HOME": "", "ROS_LOG_DIR": ""}
    quickly = graph.parameters(audio_capture={"source_options": {"speed": 16}, "discovery_wait": 0})
    process = graph.run(f"source:={SAMPLE}", quickly, environment=variables)
    assert process.returncode == 0, process.log()
    assert len(process.printed().splitlines()) == len(sample_rows)
    assert "ROS_LOG_DIR" in process.log()


@pytest.mark.parametrize("home", [{"HOME": "/dev/null"}, {}])
def test_set_up_without_a_home_to_write_in_says_what_to_set(home):
    result = subprocess.run(
        [ROOT / "scripts" / "with-env", "true"],
        env={"PATH": os.environ["PATH"], **home},
        text=True,
        capture_output=True,
        check=False,
    )
    assert result.returncode == 1
    assert "Set AFFECT_SENSING_ENV_HOME" in result.stderr
