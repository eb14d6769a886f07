"""The markers for RViz."""

import numpy as np
import pytest
from absent import without
from helpers import silence, wait_until
from scenes import ALWAYS_UPSET, model_that_says

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from affect_sensing_msgs.msg import Speaker
from graph import Robot
from std_srvs.srv import Trigger

from affect_sensing.ros.messages import to_header


def test_markers_follow_a_late_id_and_go_on_reset(graph, sentence, tmp_path):
    messages = pytest.importorskip("visualization_msgs.msg", reason="visualization_msgs is absent")
    arrays = graph.listen(messages.MarkerArray, "/affect/markers")
    settings = ALWAYS_UPSET | {"cheerful_valence_above": 1.0}
    settings |= {"publish_markers": True, "marker_frame": "head"}
    model = model_that_says("surprised", tmp_path / "model")
    robot = Robot(graph, f"model:={model}", graph.parameters(affect_interpreter=settings))
    ids, start_ns = robot.publisher(Speaker, "/affect/speaker"), robot.feed.stamp_ns

    def wait_for(*texts):
        wait_until(lambda: arrays and tuple(m.text for m in arrays[-1].markers[1:]) == texts, texts)

    robot.feed.play(np.concatenate([sentence, silence(1.024)]))
    wait_for("no id: surprised 88%, mood upset")
    clear, line = arrays[-1].markers
    assert (clear.action, line.type) == (line.DELETEALL, line.TEXT_VIEW_FACING)
    assert (line.header.frame_id, line.color.a, line.lifetime.sec) == ("head", 1, 2)
    ids.publish(Speaker(header=to_header(start_ns), voice_id="Zoë\n"))
    wait_for(r"Zo\xeb\n: surprised 88%, mood upset")
    assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
    wait_for()


def test_visualization_msgs_is_needed_only_for_markers(graph, tmp_path):
    absent = without(tmp_path, "visualization_msgs")
    asked = graph.parameters(affect_interpreter={"publish_markers": True})
    refused = graph.run("source:=topic", asked, environment=absent)
    assert refused.returncode != 0
    assert "The ROS package visualization_msgs was not found" in refused.log()
    assert "Traceback" not in refused.log()
    graph.wait_for_listening(graph.start("source:=topic", environment=absent))
    assert not graph.node.count_publishers("/affect/markers")
