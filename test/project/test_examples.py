"""The packages in examples/, each installed from a copy, as a user would."""

import ast
import math
import os
import runpy
import shutil
import signal
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import (
    DATA,
    ROOT,
    SAMPLE_TURNS,
    cli,
    install_copies,
    json_rows,
    needs_data,
    silence,
    wait_until,
    write,
)

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import DIMENSIONS, SECOND_NS, Dimension, Estimate, Segment, to_samples

EXAMPLES = ROOT / "examples"
NODE = EXAMPLES / "upset_behaviour" / "upset_behaviour" / "node.py"
UPSET, CALM, UNKNOWN = (-0.6, 0.3), (0.0, -0.8), (math.nan, math.nan)
EPOCH = 1_800_000_000


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a user who has installed both examples."""
    packages = EXAMPLES / "foreground_detector", EXAMPLES / "upset_behaviour"
    return install_copies(tmp_path_factory.mktemp("examples"), *packages)


def test_the_plugin_passes_its_own_tests(installed, tmp_path):
    shutil.copy(EXAMPLES / "foreground_detector" / "test_foreground_detector.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "-q"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | installed, check=True)


def test_the_plugin_is_listed(installed):
    lines = cli("plugins", env=os.environ | installed).stdout.splitlines()
    (line,) = [line for line in lines if line.split()[:2] == ["detector", "foreground"]]
    assert "ignores the murmur of a crowd" in line


def test_the_plugin_hears_a_talker_but_not_the_crowd(installed, tmp_path, speech):
    random = np.random.default_rng(0)
    sentence = speech[slice(*map(to_samples, SAMPLE_TURNS[3]))]
    voices = (np.roll(sentence, random.integers(len(sentence))) for _ in range(6))
    crowd = 0.04 * np.resize(sum(voices), len(speech))
    files = write(tmp_path / "crowd.wav", crowd), write(tmp_path / "both.wav", crowd + speech)
    assert json_rows("analyze", files[0]), "the default detector should take the crowd for speech"
    options = ["--per", "turn", "--detector", "foreground"]
    rows = json_rows("analyze", *files, *options, env=os.environ | installed)
    assert {row["file"] for row in rows} == {str(files[1])}
    bounds = np.array([(row["start"], row["end"]) for row in rows])
    assert bounds == pytest.approx(np.array(SAMPLE_TURNS), abs=0.5)


def test_the_behaviour_needs_only_the_messages_and_says_so():
    imported = {
        (statement.module if isinstance(statement, ast.ImportFrom) else alias.name).split(".")[0]
        for statement in ast.walk(ast.parse(NODE.read_text()))
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    }
    manifest = ElementTree.parse(NODE.parents[1] / "package.xml")
    declared = {element.text for element in manifest.iter("exec_depend")}
    assert imported - sys.stdlib_module_names == declared
    assert declared == {"affect_sensing_msgs", "rclpy", "std_msgs"}


def turn(start, seconds, sound, voice="", step=1.0):
    """A turn's estimates, of segments that grow to 5 s and then slide."""
    reading = dict.fromkeys(DIMENSIONS, Dimension())
    reading |= {"valence": Dimension(sound[0]), "intensity": Dimension(sound[1])}
    estimates = []
    for index, end in enumerate([*np.arange(step, seconds, step).tolist(), seconds]):
        stamp_ns = EPOCH * SECOND_NS + round((start + end) * SECOND_NS)
        bounds = to_samples(max(0, end - 5)), to_samples(end)
        segment = Segment(stamp_ns, 0, index, *bounds, end == seconds, -20.0, voice)
        estimates.append(Estimate(segment, reading))
    return estimates


@pytest.fixture
def alarms():
    """A function that feeds estimates to its ``rule``, and gives each alarm's voice and second."""
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    from affect_sensing.ros.messages import to_affect

    node = runpy.run_path(str(NODE))

    def find(estimates):
        return [
            (each.segment.voice_id, each.segment.stamp_ns / SECOND_NS - EPOCH)
            for each in estimates
            if find.rule.fires(to_affect(each), **node["THRESHOLDS"])
        ]

    find.rule = node["UpsetRule"]()
    return find


@pytest.mark.parametrize(("step", "due"), [(0.25, 3), (0.5, 3), (1, 3), (2, 4), (5, 5)])
def test_it_fires_once_after_three_seconds_at_any_step(alarms, step, due):
    assert alarms(turn(0, 60, UPSET, step=step)) == [("", due)]


@pytest.mark.parametrize(
    ("turns", "seconds"),
    [
        pytest.param([(0, 60, CALM)], [], id="calm"),
        pytest.param([(0, 60, (0.6, 0.5))], [], id="happy"),
        pytest.param([(0, 60, (-0.6, -0.8))], [], id="flat"),
        pytest.param([(0, 9, UNKNOWN), (10, 9, (-0.6, math.nan)), (20, 3, UPSET)], [23], id="NaN"),
        pytest.param([(0, 0.5, UPSET), (8, 0.5, UPSET)], [], id="a pause is not speech"),
        pytest.param([(0, 2, UPSET), (8, 2, UPSET)], [9], id="turns add up"),
        pytest.param([(0, 2, UPSET), (3, 2, CALM), (6, 2, UPSET)], [], id="calm drains"),
        pytest.param([(0, 60, CALM), (61, 3, UPSET)], [64], id="calm is not saved up"),
        pytest.param([(0, 2, UPSET), (13, 2, UPSET)], [], id="a long silence forgets"),
        pytest.param([(0, 4, UPSET), (60, 4, UPSET)], [3, 63], id="again after silence"),
        pytest.param([(0, 4, UPSET), (5, 1, CALM), (7, 9, UPSET)], [3], id="a lull is no end"),
        pytest.param(
            [(0, 30, UPSET), (31, 3, CALM), (35, 3, UPSET)], [3, 38], id="again after calm"
        ),
        pytest.param([(60, 4, UPSET), (0, 4, UPSET)], [63, 3], id="the clock jumps back"),
    ],
)
def test_when_it_fires(alarms, turns, seconds):
    estimates = [estimate for each in turns for estimate in turn(*each)]
    assert [second for _, second in alarms(estimates)] == seconds


def test_a_short_step_does_not_count_a_turns_first_syllables_against_it(alarms):
    estimates = []
    for start in (0, 4):
        unsure, sure = (turn(start, 1.5, sound, step=0.25) for sound in (CALM, UPSET))
        estimates += unsure[:3] + sure[3:]
    assert alarms(estimates) == [("", 5.5)]


def test_a_repeated_estimate_counts_once(alarms):
    estimates = turn(0, 2, UPSET)
    assert not alarms(estimates + estimates[-1:])


def test_voices_are_counted_apart_and_freed_after_silence(alarms):
    together = [
        *turn(0, 9, UPSET, "a"),
        *turn(0, 9, CALM, "b"),
        *turn(1, 2, UPSET, "c"),
        *turn(2, 9, UPSET, "d"),
    ]
    together.sort(key=lambda estimate: estimate.segment.stamp_ns)
    assert alarms(together + turn(60, 1, CALM, "e")) == [("a", 3), ("d", 5)]
    assert list(alarms.rule.voices) == ["e"]


def start_behaviour(graph, installed, *arguments):
    from std_msgs.msg import String

    said = graph.listen(String, "/upset")
    command = [sys.executable, "-m", "upset_behaviour.node"]
    process = graph.start(*arguments, command=command, environment=installed)
    graph.wait_for_listening(process)
    wait_until(lambda: graph.node.count_publishers("/upset"), "the behaviour's publisher")
    return process, said


def sample_and_shouts(speech):
    no = speech[to_samples(6.2) : to_samples(6.75)]
    return speech, np.concatenate([no, silence(0.1)] * 9)


def acted_neutral_and_anger(_speech):
    """A dev speaker of EmoDB."""
    return [
        np.concatenate([read_mono(path) for path in sorted(DATA.glob(f"emodb/**/{name}"))[:4]])
        for name in ("09???N?.*", "09???W?.*")
    ]


@pytest.mark.parametrize(
    "voices", [sample_and_shouts, pytest.param(acted_neutral_and_anger, marks=needs_data)]
)
def test_beside_the_live_nodes_it_names_the_upset_voice_alone(graph, installed, speech, voices):
    from graph import Robot
    from std_msgs.msg import String

    robot = Robot(graph)
    behaviour, said = start_behaviour(graph, installed)
    robot.health.wait("affect_estimator", lambda s: s.values["estimate_subscribers"] == "3")
    voice_id = robot.publisher(String, "/affect/voice_id")
    for name, samples in zip(["calm", "cross"], voices(speech), strict=True):
        voice_id.publish(String(data=name))
        robot.feed.play(np.concatenate([silence(1), samples, silence(1)]), speed=4)
        spoken = robot.feed.stamp_ns / SECOND_NS - 2
        wait_until(
            lambda spoken=spoken: any(m.header.stamp.sec + 1 > spoken for m in robot.heard),
            f"the {name} voice's last estimate",
        )
    wait_until(lambda: said, "an alarm")
    # Alarms come in order, so one for the calm voice would be here by now.
    assert [message.data for message in said] == ["cross"]
    assert sum(message.voice_id == "calm" for message in robot.heard) >= 5
    behaviour.send_signal(signal.SIGINT)
    assert behaviour.wait(30) == 0
    assert "Traceback" not in behaviour.log()


def test_the_node_takes_parameters_and_warns_of_a_missing_dimension(graph, installed):
    from affect_sensing_msgs.msg import Affect

    from affect_sensing.ros.messages import to_affect

    publisher = graph.node.create_publisher(Affect, "/affect/estimate", 100)
    behaviour, _ = start_behaviour(graph, installed, "--ros-args", "-p", "seconds:=1.0")
    wait_until(publisher.get_subscription_count, "the behaviour's subscription")
    for estimate in turn(0, 9, UNKNOWN) + turn(10, 1, UPSET, "a\x1b[2J"):
        publisher.publish(to_affect(estimate))
    wait_until(lambda: r"voice 'a\x1b[2J'" in behaviour.log(), "the alarm, as plain text")
    assert behaviour.log().count("lacks valence or intensity") == 1
