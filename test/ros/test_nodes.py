import math
import signal
import sys
import time

import numpy as np
import pytest
import soxr
import yaml
from helpers import ROOT, SAMPLE, json_rows, wait_until, write

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from affect_sensing_msgs.msg import Turn
from audio_common_msgs.msg import AudioDataStamped
from graph import assert_equal_to_analyze
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

from affect_sensing.ros import topics
from affect_sensing.ros.parameters.settings import NODE_SETTINGS

CONFIG = ROOT / "config" / "affect.yaml"
SOURCE = f"source:={SAMPLE}"


def play_fast(graph, path, *arguments, **capture):
    return graph.play(path, *arguments, audio_capture={"source_options": {"speed": 4}, **capture})


@pytest.mark.parametrize(
    ("composed", "chunk", "namespace"),
    [
        pytest.param("true", 0.01, "", marks=pytest.mark.quick),
        ("true", 0.7, "/a/b"),
        ("false", 0.033, "/robot"),
        ("false", 1, ""),
    ],
)
def test_live_estimates_equal_analyzes(graph, sample_rows, composed, chunk, namespace):
    heard, turns = graph.listen_to_results(namespace)
    arguments = [f"composed:={composed}", f"namespace:={namespace.lstrip('/')}"]
    process = play_fast(graph, SAMPLE, *arguments, chunk_duration=chunk)
    assert process.returncode == 0
    assert_equal_to_analyze(heard, sample_rows)
    assert len(process.printed().splitlines()) == len(sample_rows)
    wait_until(lambda: len(turns) == 8, "every turn's start and end")
    assert [turn.speaking for turn in turns] == [True, False] * 4
    assert math.isnan(turns[0].valence.value)
    assert (turns[1].valence, turns[1].duration) == (heard[1].valence, heard[1].duration)


@pytest.mark.parametrize("composed", ["true", "false"])
def test_live_estimates_at_a_shorter_step_equal_analyzes(graph, composed):
    heard, _ = graph.listen_to_results()
    assert play_fast(graph, SAMPLE, "step:=0.25", f"composed:={composed}").returncode == 0
    assert_equal_to_analyze(heard, json_rows("analyze", SAMPLE, "--step", 0.25))


def test_scripts_run_plays_the_sample_in_real_time(graph, sample_rows):
    process = graph.start(command=[ROOT / "scripts" / "run"])
    graph.wait_for_listening(process)
    began = time.monotonic()
    assert process.wait(90) == 0
    assert time.monotonic() - began > 15
    assert [float(line.split()[5]) for line in process.printed().splitlines()] == pytest.approx(
        [row["activation"] for row in sample_rows], abs=0.006
    )


def test_a_file_with_another_rate_and_an_odd_name_plays(graph, tmp_path, speech):
    path = write(
        tmp_path / "Zoë: take #2.WAV", soxr.resample(speech[:90_000], 16_000, 44_100), 44_100
    )
    heard, _ = graph.listen_to_results()
    assert play_fast(graph, path).returncode == 0
    assert_equal_to_analyze(heard, json_rows("analyze", path))


def test_a_file_waits_for_a_subscriber_that_comes_late(graph, sample_rows):
    options = ["--set", f"source={SAMPLE}", "--ros-args", "-p", "subscriber_timeout:=60"]
    command = [sys.executable, "-m", "affect_sensing.ros.main", "affect_nodes"]
    process = graph.start(*options, "-p", "source_options.speed:=4", command=command)
    wait_until(lambda: graph.node.count_publishers("/affect/estimate"), "the estimator")
    time.sleep(5)
    heard, _ = graph.listen_to_results()
    assert process.wait(90) == 0
    assert_equal_to_analyze(heard, sample_rows)


def test_the_voice_stays_in_the_process_and_no_parameter_changes_that(graph):
    heard, _ = graph.listen_to_results()
    graph.start("source:=topic")
    change = SetParameters.Request(
        parameters=[Parameter("publish_audio", value=True).to_parameter_msg()]
    )
    assert (
        not graph.call(SetParameters, "/audio_capture/set_parameters", change).results[0].successful
    )
    wait_until(lambda: graph.node.count_publishers("/affect/turn"), "the estimator")
    for topic in (topics.AUDIO, topics.SPEECH, topics.FEATURES, "audio/audio_stamped"):
        assert graph.node.count_publishers(f"/{topic}") == 0
    assert not heard


def test_publish_audio_publishes_it(graph, speech):
    audio = graph.listen(AudioDataStamped, "/affect/audio")
    fast = graph.parameters(audio_capture={"source_options": {"speed": 4}})
    assert graph.run(SOURCE, "publish_audio:=true", fast).returncode == 0

    def has_the_end():
        data = b"".join(bytes(message.audio.data) for message in audio)
        return len(data) > speech.nbytes / 2 and speech.tobytes().endswith(data)

    assert wait_until(has_the_end, "the audio, up to its end")


def test_a_late_subscriber_gets_the_last_turn(graph):
    heard, _ = graph.listen_to_results()
    graph.start(SOURCE)
    wait_until(lambda: any(message.turn_id == 3 for message in heard), "the long turn")
    turns = graph.listen(Turn, "/affect/turn", topics.LATCHED)
    wait_until(lambda: turns, "the kept turn")
    assert (turns[0].turn_id, turns[0].speaking) == (3, True)


def test_the_config_file_has_every_parameter_at_its_default():
    sections = {k: v["ros__parameters"] for k, v in yaml.safe_load(CONFIG.read_text()).items()}
    for node, kind in NODE_SETTINGS.items():
        given = sections["/**"] | sections.get(f"/**/{node}", {})
        for name, default in kind().model_dump().items():
            assert f"# {name}:" in CONFIG.read_text() if default == {} else given[name] == default


def test_the_config_file_applies_in_a_namespace_and_arguments_override_it(graph, tmp_path):
    edited = tmp_path / "my robot.yaml"
    edited.write_text(CONFIG.read_text().replace("end_silence: 0.6", "end_silence: 2"))
    graph.start(
        "source:=topic", "namespace:=/left/ear", f"params_file:={edited}", "use_sim_time:=true"
    )
    request = GetParameters.Request(names=["end_silence", "use_sim_time"])
    silence, sim_time = graph.call(
        GetParameters, "/left/ear/turn_detector/get_parameters", request
    ).values
    assert (silence.double_value, sim_time.bool_value) == (2.0, True)


@pytest.mark.parametrize(
    ("arguments", "parameters", "message"),
    [
        (["model:=nonesuch"], {}, "unknown model 'nonesuch'. Choices: default, opensmile"),
        (["model:=nonesuch", "composed:=false"], {}, "unknown model 'nonesuch'"),
        (["modle:=default"], {}, "Did you mean 'model'?"),
        (["composed:=maybe"], {}, "true or false"),
        (["namespace:=my robot"], {}, "letters, digits and underscores"),
        (["source:=mic"], {}, "Choices: microphone, topic, voices, or an audio file"),
        (["source:=absent.wav"], {}, "absent.wav: No such file"),
        (["source:=a\x1b[2J.wav"], {}, r"a\x1b[2J.wav: No such file"),
        (["composed:=\x1b[2J"], {}, r"not '\x1b[2J'"),
        (["channel:=3"], {}, "no channel 3. Choices: auto, mix, 0"),
        (["params_file:=absent.yaml"], {}, "absent.yaml is not a file"),
        ([], {"turn_detector": {"detector": "vad"}}, "Choices: energy, silero, webrtc"),
        ([], {"turn_detector": {"end_silense": 1}}, "Did you mean 'end_silence'?"),
        ([], {"turn_detector": {"end_silence": -1}}, "greater than or equal to 0.05"),
        ([], {"turn_detector": {"memory": "turn"}}, "memory belongs under affect_estimator"),
        ([], {"turn_detecter": {"pre_roll": 1}}, "Did you mean 'turn_detector'?"),
    ],
)
def test_a_bad_launch_fails_with_the_cause_and_the_choices(graph, arguments, parameters, message):
    process = graph.run(
        SOURCE, *arguments, *([graph.parameters(**parameters)] if parameters else [])
    )
    assert process.returncode == 1
    assert message in process.log()
    assert "Traceback" not in process.log()


def test_a_robots_shared_parameter_file_may_hold_other_nodes_parameters(graph, tmp_path):
    shared = {
        "/**": {"ros__parameters": {"robot_name": "r2", "pre_roll": 0.3}},
        "/audio/audio_capture": {"ros__parameters": {"bitrate": 128}},
    }
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(shared))
    graph.start("source:=topic", f"params_file:={tmp_path / 'robot.yaml'}")
    request = GetParameters.Request(names=["pre_roll"])
    assert (
        graph.call(GetParameters, "/turn_detector/get_parameters", request).values[0].double_value
        == 0.3
    )


@pytest.mark.parametrize("composed", ["true", "false"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_quietly_and_ends_the_open_turn(graph, tmp_path, speech, composed, stop):
    heard, turns = graph.listen_to_results()
    path = write(tmp_path / "long.wav", np.tile(speech[128_000:247_000], 10))
    process = graph.start(f"source:={path}", f"composed:={composed}")
    wait_until(lambda: heard, "an estimate")
    process.send_signal(stop)
    assert process.wait(30) == 0  # The file's one turn lasts over a minute.
    assert "is killed" not in process.log()
    assert "Traceback" not in process.log()
    wait_until(lambda: turns and not turns[-1].speaking, "the turn's end")
    wait_until(lambda: heard[-1].end_of_turn, "the last estimate")
