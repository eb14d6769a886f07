"""The fifth node, among the real others."""

import math

import numpy as np
import pytest
from helpers import SAMPLE, json_rows, silence, wait_until, write
from scenes import ALWAYS_UPSET, model_that_says

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from affect_sensing_msgs.msg import Affect, Mood, Speaker, TurnSummary
from affect_sensing_msgs.srv import GetLastTurn
from graph import Robot, change_state
from hri_msgs.msg import Expression
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header
from affect_sensing.stream import SUMMARY_NUMBERS, to_ns

PAUSE = silence(1.024)
both_modes = pytest.mark.parametrize("composed", ["composed:=true", "composed:=false"])


class Desk(Robot):
    """A robot whose summaries and moods are heard too, and to which all speech sounds upset."""

    def __init__(self, graph, *arguments):
        self.summaries = graph.listen(TurnSummary, "/affect/summary")
        self.moods = graph.listen(Mood, "/affect/mood")
        super().__init__(graph, *arguments)
        found = {"summary_subscribers": "1", "mood_subscribers": "1"}
        self.health.wait("affect_interpreter", lambda s: found.items() <= s.values.items())
        assert self.tune(**ALWAYS_UPSET, cheerful_valence_above=1.0).successful

    def tune(self, **values):
        changes = [Parameter(name, value=values[name]).to_parameter_msg() for name in values]
        service = "/affect_interpreter/set_parameters_atomically"
        request = SetParametersAtomically.Request(parameters=changes)
        return self.graph.call(SetParametersAtomically, service, request).result

    def last_turn(self, **request):
        return self.graph.call(GetLastTurn, "/affect/last_turn", GetLastTurn.Request(**request))

    def wait_for_moods(self, *expected):
        wait_until(lambda: len(self.moods) >= len(expected), "the moods", 30)
        assert tuple((mood.voice_id, mood.active) for mood in self.moods) == expected


@both_modes
def test_a_files_summaries_equal_those_of_analyze(graph, tmp_path, composed):
    model = model_that_says("surprised", tmp_path / "model")
    graph.listen_to_results()
    summaries = graph.listen(TurnSummary, "/affect/summary")
    expressions = graph.listen(Expression, "/humans/voices/anonymous_speaker/expression")
    settings = {"audio_capture": {"source_options": {"speed": 4.0}}}
    settings["affect_estimator"] = {"publish_expression": True}
    assert graph.play(SAMPLE, composed, f"model:={model}", "step:=0.5", **settings).returncode == 0
    rows = json_rows("analyze", SAMPLE, "--per", "turn", "--model", model)
    wait_until(lambda: len(summaries) == len(rows), "the summaries")
    for summary, row in zip(summaries, rows, strict=True):
        for name in ("turn_id", "label", "description", "duration", "level_db", *SUMMARY_NUMBERS):
            expected = math.nan if row[name] is None else row[name]
            assert getattr(summary, name) == pytest.approx(expected, abs=1e-3, nan_ok=True), name
        assert summary.overall_valence.value == pytest.approx(row["valence"], abs=1e-3)
    assert wait_until(lambda: expressions, "an expression")[-1].expression == "surprised"


@both_modes
def test_late_ids_move_a_turn_and_its_mood_and_reset_forgets(graph, sentence, composed):
    desk = Desk(graph, composed)
    ids = desk.publisher(Speaker, "/affect/speaker")
    wait_until(lambda: ids.get_subscription_count() == (1 if "true" in composed else 3), "readers")

    def say(voice_id, stamp_ns):
        ids.publish(Speaker(header=to_header(stamp_ns), voice_id=voice_id))

    first_ns = desk.feed.stamp_ns
    say("ann", first_ns)
    desk.feed.play(np.concatenate([sentence, PAUSE]))
    wait_until(lambda: desk.summaries, "a summary", 30)
    say("bob", first_ns)
    desk.wait_for_moods(("ann", True), ("ann", False), ("bob", True))

    # A takeover without a pause.
    say("ann", desk.feed.stamp_ns + to_ns(2.6))
    desk.feed.play(np.concatenate([sentence, sentence[:20_000], PAUSE]))
    wait_until(lambda: len(desk.summaries) >= 4, "the summaries", 30)
    heard = [(summary.turn_id, summary.voice_id) for summary in desk.summaries]
    assert heard == [(0, "ann"), (0, "bob"), (1, "bob"), (2, "ann")]
    assert desk.last_turn(voice_id="bob").summary.turn_id == 1
    kept = graph.listen(TurnSummary, "/affect/summary", topics.LATCHED)
    assert wait_until(lambda: kept, "the kept summary", 30)[0].turn_id == 2

    assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
    desk.wait_for_moods(("ann", True), ("ann", False), ("bob", True), ("bob", False))
    assert not desk.last_turn().found
    assert "bob" not in desk.process.log()


def test_no_id_outlasts_one_that_was_refused_or_missed(graph, sentence):
    desk = Desk(graph)
    ids = desk.publisher(Speaker, "/affect/speaker")

    def say(voice_id, ahead=0):
        ids.publish(Speaker(header=to_header(desk.feed.stamp_ns + to_ns(ahead)), voice_id=voice_id))

    def next_speaker():
        count = len(desk.summaries)
        desk.feed.stamp_ns += to_ns(30)
        desk.feed.play(np.concatenate([sentence, PAUSE]))
        return wait_until(lambda: desk.summaries[count:], "a summary")[0].voice_id

    desk.feed.play(PAUSE)
    for ahead, word in ((-900, "the past"), (900, "the future")):
        say("ann")
        assert next_speaker() == "ann"
        say("eve", ahead)
        wait_until(lambda word=word: word in desk.process.log(), "the refusal")
        assert next_speaker() == ""
    say("ann")
    assert next_speaker() == "ann"
    assert change_state(graph, "affect_interpreter", "deactivate")
    say("bob")
    assert ids.wait_for_all_acked(Duration(seconds=60))
    desk.health.wait("affect_interpreter", lambda status: status.values["active"] == "False")
    assert change_state(graph, "affect_interpreter", "activate")
    assert next_speaker() == ""


def test_a_call_that_waits_gets_a_files_last_turn(graph, sentence, tmp_path):
    heard, _ = graph.listen_to_results()
    client, calls = graph.node.create_client(GetLastTurn, "/affect/last_turn"), []

    def ask(_estimate):
        calls.append(client.call_async(GetLastTurn.Request(timeout=30.0)))

    graph.node.create_subscription(Affect, "/affect/estimate", ask, 10)
    process = graph.start(f"source:={write(tmp_path / 'a.wav', np.tile(sentence, 3))}")
    assert process.wait(120) == 0
    answer = wait_until(calls[0].result, "the answer")
    assert (answer.found, answer.turn_open) == (True, False)
    wait_until(lambda: heard[-1].end_of_turn, "the last estimate")
    assert answer.summary.header == heard[-1].header
    assert "no audio" not in process.log()


def test_a_call_waits_for_the_open_turn_and_holds_up_nothing(graph, sentence):
    desk = Desk(graph)
    nothing = desk.last_turn(timeout=30.0)
    assert (nothing.found, nothing.turn_open) == (False, False)
    assert math.isnan(nothing.summary.valence.value)
    client = graph.client(GetLastTurn, "/affect/last_turn")

    def talk_until(condition):
        wait_until(lambda: desk.feed.play(sentence[:8000], speed=2) or condition(), "it", 30)

    talk_until(lambda: desk.heard)
    patient = client.call_async(GetLastTurn.Request(timeout=50.0))
    hasty = client.call_async(GetLastTurn.Request(timeout=0.2))
    talk_until(hasty.done)
    assert (hasty.result().found, hasty.result().turn_open, patient.done()) == (False, True, False)
    desk.feed.play(PAUSE)
    wait_until(patient.done, "the answer", 30)
    answer = patient.result()
    assert (answer.found, answer.turn_open, answer.summary.turn_id) == (True, False, 0)


def test_a_mood_survives_another_voice_and_ends_in_silence_or_on_deactivation(graph, sentence):
    desk = Desk(graph)
    voice = desk.publisher(String, "/affect/voice_id")
    for count, name in enumerate(["ann", "bob", "ann"], 1):
        voice.publish(String(data=name))
        desk.feed.play(np.concatenate([PAUSE, sentence, PAUSE]), speed=4)
        desk.wait_for_turns(count)
    desk.wait_for_moods(("ann", True), ("bob", True))
    assert not desk.tune(upset_seconds=-1).successful
    assert not desk.tune(forget_after=5.0).successful
    assert desk.tune(mood_timeout=1).successful
    wait_until(lambda: len(desk.moods) == 4, "the moods' ends", 30)
    assert desk.tune(mood_timeout=60).successful
    desk.feed.stamp_ns += to_ns(70)
    desk.feed.play(np.concatenate([sentence, PAUSE]))
    wait_until(lambda: len(desk.summaries) == 4, "the summary", 30)
    assert change_state(graph, "affect_interpreter", "deactivate")
    wait_until(lambda: [mood.active for mood in desk.moods[4:]] == [True, False], "the end", 30)
    desk.feed.play(np.concatenate([sentence, PAUSE]))
    desk.wait_for_turns(5)
    assert len(desk.summaries) == 4
