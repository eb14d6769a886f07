"""``speakers:=auto`` in the real nodes."""

import numpy as np
import pytest
from helpers import SAMPLE, json_rows, silence, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from affect_sensing_msgs.msg import TurnSummary
from graph import Robot
from std_srvs.srv import Trigger

both_modes = pytest.mark.parametrize("composed", ["composed:=true", "composed:=false"])


def wait_for_prints(robot, count):
    robot.health.wait("turn_detector", lambda status: status.values["voice_prints"] == str(count))


@both_modes
def test_a_files_speakers_equal_those_of_analyze(graph, composed):
    graph.listen_to_results()
    summaries = graph.listen(TurnSummary, "/affect/summary")
    settings = {"audio_capture": {"source_options": {"speed": 2.0}}}
    assert graph.play(SAMPLE, composed, "speakers:=auto", **settings).returncode == 0
    rows = json_rows("analyze", SAMPLE, "--per", "turn", "--speakers", "auto")
    wait_until(lambda: len({each.turn_id for each in summaries}) == len(rows), "the summaries")
    latest = {summary.turn_id: summary for summary in summaries}
    for row in rows:
        summary = latest[row["turn_id"]]
        assert summary.voice_id == (row["speaker"] or "")
        assert summary.duration == pytest.approx(row["duration"], abs=1e-3)
        assert summary.valence.value == pytest.approx(row["valence"], abs=1e-3)


@both_modes
def test_reset_forgets_the_voices_and_no_id_is_given_again(graph, sentence, composed):
    summaries = graph.listen(TurnSummary, "/affect/summary")
    robot = Robot(graph, composed, "speakers:=auto")
    robot.health.wait("affect_interpreter", lambda s: s.values["summary_subscribers"] == "1")
    for voice_id in ("speaker_1", "speaker_2"):
        robot.feed.play(np.concatenate([sentence, silence(1.024)]))
        wait_until(lambda v=voice_id: summaries and summaries[-1].voice_id == v, voice_id, 30)
        wait_for_prints(robot, 1)
        assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
        wait_for_prints(robot, 0)


def test_prints_expire_while_no_audio_comes(graph, sentence, tmp_path):
    file = tmp_path / "brief.yaml"
    file.write_text("/**:\n  ros__parameters:\n    speakers: auto\n    forget_after: 2.0\n")
    robot = Robot(graph, f"params_file:={file}")
    robot.feed.play(np.concatenate([sentence, silence(1.024)]))
    wait_for_prints(robot, 1)
    wait_for_prints(robot, 0)
