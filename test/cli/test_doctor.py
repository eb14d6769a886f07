import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from absent import without
from helpers import blocks, cli, silence, tone, wait_until, write
from sound_server import ALSA, SoundServer

from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, Check, DoctorOptions
from affect_sensing.cli.doctor.microphones import judge_level
from affect_sensing.cli.doctor.model import Timing, judge_speed, measure_speed
from affect_sensing.cli.doctor.ros import CHECK_SETTINGS
from affect_sensing.model.folder import SHIPPED, load_model
from affect_sensing.turns.silero import Silero

LEVEL = Check("level", "microphones.level", 60, "")
ROS = Check("ROS", "ros.examine", 60, CHECK_SETTINGS)


@pytest.fixture
def no_sound(tmp_path, monkeypatch):
    """Keeps the tests from the machine's own microphones."""
    (tmp_path / "alsa.conf").write_text(ALSA)
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")


@pytest.fixture
def server(monkeypatch):
    server = SoundServer()
    server.start()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def ros(monkeypatch):
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    monkeypatch.setenv("ROS_DOMAIN_ID", "101")


def judge(*channels, channel="auto"):
    return judge_level(blocks(np.stack(channels, axis=1), 1024), channel, 60)


@pytest.mark.parametrize(
    ("gain", "verdict", "words"),
    [(1, OK, "Speech at"), (0, FAIL, "Silent"), (0.005, FAIL, "Too quiet"), (30, FAIL, "Clipping")],
)
def test_the_level_of_speech_is_judged(sentence, gain, verdict, words):
    result = judge(np.clip(sentence * gain, -1, 1))
    assert (result.verdict, bool(result.remedy)) == (verdict, verdict != OK)
    assert result.text.startswith(words)


@pytest.mark.parametrize("height", [0.0005, 0.05])
def test_a_room_where_nobody_talks_is_no_failure(height):
    assert judge(np.random.default_rng(0).normal(0, height, 40_000).astype("f4")).verdict == NOTE


def test_a_stuck_value_is_silence():
    assert judge(silence(2.5) + 0.2).text.startswith("Silent")


def test_a_live_channel_is_offered_for_a_dead_one(sentence):
    array = [0 * sentence, 0 * sentence, sentence]
    assert "--channel 2" in judge(*array).remedy
    assert judge(*array, channel="2").verdict == OK


def test_an_inverted_channel_is_heard_as_the_nodes_hear_it(sentence):
    assert judge(sentence, -sentence) == judge(sentence)


def test_only_the_channels_in_use_can_clip(sentence):
    loud = np.clip(tone(len(sentence) / 16_000, height=2), -1, 1)
    assert judge(sentence * 0.1, loud, channel="mix").text.startswith("Clipping")
    assert judge(sentence, loud, channel="0").verdict == OK


def test_the_timing_runs_the_detector_on_every_frame_and_estimates_every_second(monkeypatch):
    heard, detect = [], Silero.detect
    monkeypatch.setattr(Silero, "detect", lambda s, f: heard.append(f.size) or detect(s, f))
    timing = measure_speed(load_model("default"))
    assert timing.estimates == pytest.approx(timing.seconds, abs=0.1)
    assert sum(heard) / 16_000 >= timing.seconds > 0
    assert timing.cpu_share > 0


@pytest.mark.parametrize(
    ("cpu", "clock", "verdict", "words"),
    [(0.02, 0.03, OK, ""), (0.02, 0.7, NOTE, "Other programs"), (1.2, 1.3, FAIL, "faster machine")],
)
def test_a_slow_machine_is_told_from_a_busy_one(cpu, clock, verdict, words):
    result = judge_speed(Timing(cpu, clock, 30, 30))
    assert result.verdict == verdict
    assert words in result.remedy


def test_what_is_optional_and_absent_is_a_note(no_sound, tmp_path):
    environment = without(tmp_path, "rclpy", "torch", "opensmile")
    result = cli("doctor", env=environment, cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    assert re.findall(r"^(ok|note|FAIL) +(\w+)", result.stdout, re.MULTILINE)[:4] == [
        (NOTE, "microphones"),
        (NOTE, "ROS"),
        (OK, "model"),
        (NOTE, "model"),
    ]
    assert re.search(r"speed .* needs \d+\.\d% of real time", result.stdout)


def test_an_absent_device_and_a_damaged_model_fail(no_sound, tmp_path):
    shutil.copytree(SHIPPED / "opensmile", tmp_path / "[mine]")
    (tmp_path / "[mine]" / "estimator.onnx").write_bytes(b"half")
    options = ("--device", "USB", "--model", "[mine]")
    result = cli("doctor", *options, env=without(tmp_path, "rclpy"), cwd=tmp_path)
    assert result.returncode == 1
    assert re.search(r"FAIL +microphones +None was found.*\n +To mend", result.stdout)
    assert re.search(r"FAIL +model +\[mine\].* is damaged.*\n +To mend", result.stdout)
    assert "Failed: 2" in result.stdout


def test_a_missing_library_is_named_with_its_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", without(tmp_path, "soxr")["PYTHONPATH"])
    (result,) = Check("model", "model.examine", 60, "").run(DoctorOptions())
    assert result.verdict == FAIL
    assert re.search(r"pip install .*soxr", result.text)


def test_ros_and_the_messages_pass(ros):
    node, messages, *_ = ROS.run(DoctorOptions())
    assert (node.verdict, messages.verdict) == (OK, OK)
    assert "domain 101" in node.text


def test_ros_without_the_messages_fails(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", without(tmp_path, "affect_sensing_msgs")["PYTHONPATH"])
    node, messages, *_ = ROS.run(DoctorOptions())
    assert (node.verdict, messages.verdict) == (OK, FAIL)
    assert "colcon" in messages.remedy


def test_a_log_folder_that_cannot_be_made_is_a_note(ros, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", "/dev/null/log")
    node, messages, *_, logs = ROS.run(DoctorOptions())
    assert (node.verdict, messages.verdict, logs.verdict) == (OK, OK, NOTE)
    assert "ROS_LOG_DIR" in logs.remedy


@pytest.mark.parametrize("variable", ["ROS_DOMAIN_ID", "RMW_IMPLEMENTATION"])
def test_a_bad_setting_of_ros_is_named(ros, monkeypatch, variable):
    monkeypatch.setenv(variable, "seven")
    result, *_ = ROS.run(DoctorOptions())
    assert result.verdict == FAIL
    assert variable in result.remedy


def test_a_virtual_microphone_is_listed_and_heard(server, sentence, tmp_path):
    (found,) = Check("microphones", "microphones.names", 60, "").run(DoctorOptions())
    assert {"virtual_microphone", "default (the default)"} <= set(found.items)
    path = write(tmp_path / "talk.wav", np.tile(sentence, 40))
    with subprocess.Popen(["paplay", "--device=room", path]) as player:
        (result,) = LEVEL.run(DoctorOptions("VIRTUAL", seconds=2))
        player.kill()
    assert result.verdict == OK, result


def test_an_unknown_microphone_fails(server):
    (result,) = LEVEL.run(DoctorOptions("respeaker"))
    assert (result.verdict, result.text) == (FAIL, "No microphone has 'respeaker' in its name.")


def test_a_sound_server_that_hangs_does_not_hang_the_check(server):
    server.process.send_signal(signal.SIGSTOP)
    (result,) = replace(LEVEL, timeout=2).run(DoctorOptions())
    assert (result.verdict, result.text) == (FAIL, "No answer in 2 s.")


def test_a_microphone_that_is_unplugged_during_the_test_fails(server):
    with ThreadPoolExecutor(1) as pool:
        listening = pool.submit(LEVEL.run, DoctorOptions(seconds=50))
        wait_until(server.is_recording, "the recording")
        server.stop()
        (result,) = listening.result()
    assert result.verdict == FAIL
