import signal
import time

import numpy as np
import pytest
from helpers import SAMPLE, values, wait_until, write
from sound_server import SoundServer

from affect_sensing.stream import DIMENSIONS

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from graph import HealthPage, change_state, seconds

from affect_sensing.ros.startup.arguments import NODES


@pytest.fixture
def server():
    server = SoundServer()
    yield server
    server.close()


def test_a_virtual_microphone_hears_what_analyze_does(graph, server, pipeline, speech):
    server.start()
    heard, turns = graph.listen_to_results()
    process = graph.start("source:=microphone", "device:=VIRTUAL", environment=server.environment)
    graph.wait_until_heard(process)
    server.play(SAMPLE)
    wait_until(lambda: turns and turns[-1].turn_id >= 3 and not turns[-1].speaking, "turns")
    assert len(turns) == 8, [(seconds(turn), turn.duration) for turn in turns]
    assert seconds(heard[-1]) == pytest.approx(time.time(), abs=5)
    # A microphone starts anywhere within a frame of the detector, and that moves a turn's edges.
    offline = [
        list(pipeline.run_samples(np.pad(speech, (lead, 0))))[-1] for lead in range(0, 512, 32)
    ]
    assert turns[-1].duration == pytest.approx(offline[0].duration, abs=0.2)
    # The sound server resamples twice, which colours the voice a little more.
    said = np.array([getattr(turns[-1], name).value for name in DIMENSIONS])
    assert said == pytest.approx(
        said.clip(values(offline).min(0), values(offline).max(0)), abs=0.15
    )
    process.terminate()
    assert process.wait(30) == 0


def test_an_unknown_microphone_lists_the_others(graph, server):
    server.start()
    process = graph.run("source:=microphone", "device:=respeaker", environment=server.environment)
    assert process.returncode == 1
    assert "no microphone has 'respeaker' in its name" in process.log()
    assert "'virtual_microphone'" in process.log()


def test_no_microphone_ends_the_launch(graph, server):
    process = graph.run("source:=microphone", environment=server.environment)
    assert process.returncode == 1
    assert "no microphone was found" in process.log()


def is_error(status):
    return status.level == 2


def is_hearing(status):
    return status.level < 2 and status.values["active"] == "True"


@pytest.mark.parametrize("fault", ["unplugged", "stalled"])
def test_a_lost_microphone_is_reported_and_taken_up_again(graph, server, tmp_path, sentence, fault):
    server.start()
    heard, turns = graph.listen_to_results()
    health = HealthPage(graph)
    process = graph.start("source:=microphone", environment=server.environment)
    graph.wait_until_heard(process)
    health.wait("audio_capture", is_hearing)
    path = write(tmp_path / "sentence.wav", sentence)
    server.play(path)
    wait_until(lambda: turns, "the turn")

    server.stop() if fault == "unplugged" else server.process.send_signal(signal.SIGSTOP)
    health.wait("audio_capture", is_error)
    wait_until(lambda: not turns[-1].speaking, "the turn's end")
    time.sleep(2)
    server.start() if fault == "unplugged" else server.process.send_signal(signal.SIGCONT)
    health.wait("audio_capture", is_hearing)

    server.play(path)
    wait_until(lambda: heard[-1].turn_id > 0 and heard[-1].end_of_turn, "a new turn")
    assert heard[-1].duration == pytest.approx(2.8, abs=0.3)


def test_a_stalled_microphone_does_not_hold_up_the_exit(graph, server):
    server.start()
    process = graph.start("source:=microphone", environment=server.environment)
    graph.wait_for_listening(process)
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    process.terminate()
    assert process.wait(30) == 0
    assert "is killed" not in process.log()


def test_under_a_manager_a_microphone_may_come_late_and_inactive_means_closed(graph, server):
    health = HealthPage(graph)
    graph.start("source:=microphone", "autostart:=false", environment=server.environment)
    for transition in ("configure", "activate"):
        assert all(change_state(graph, node, transition) for node in reversed(NODES))
    assert "no microphone" in health.wait("audio_capture", is_error).message
    server.start()
    health.wait("audio_capture", is_hearing)
    wait_until(server.is_recording, "the microphone to open")
    assert change_state(graph, "audio_capture", "deactivate")
    wait_until(lambda: not server.is_recording(), "the microphone to close")
    assert change_state(graph, "audio_capture", "activate")
    wait_until(server.is_recording, "the microphone to open again")
