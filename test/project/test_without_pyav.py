"""PyAV's wheels hold GPL code, so a robot that reads no file and no mp3 may leave it out."""

import numpy as np
import pytest
from absent import without
from helpers import SAMPLE, silence, wait_until
from sound_server import SoundServer

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from graph import Robot


@pytest.mark.quick
def test_a_pcm_topic_gives_estimates(graph, tmp_path, sentence):
    robot = Robot(graph, environment=without(tmp_path, "av"))
    robot.feed.play(np.concatenate([silence(0.5), sentence, silence(1.5)]))
    robot.wait_for_turns(1)
    assert np.isfinite(robot.values(0)[-1]).all()


def test_a_microphone_gives_estimates(graph, tmp_path, request):
    server = SoundServer()
    request.addfinalizer(server.close)
    server.start()
    heard, _ = graph.listen_to_results()
    environment = without(tmp_path, "av") | server.environment
    graph.wait_until_heard(graph.start("source:=microphone", environment=environment))
    server.play(SAMPLE)
    wait_until(lambda: any(each.end_of_turn for each in heard), "a turn's last estimate")
    assert np.isfinite([each.activation.value for each in heard]).all()
