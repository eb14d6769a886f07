"""The real nodes, with the sample's calm synthetic speech and stand-ins for recognisers."""

import json
import math
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import ROOT, silence, wait_until
from word_list import SAD, WARM

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from affect_sensing_msgs.msg import Mood, TurnSummary
from affect_sensing_msgs.srv import GetLastTurn
from audio_common_msgs.msg import AudioData
from graph import HealthPage, Robot, in_real_time
from hri_msgs.msg import IdsList, LiveSpeech
from rcl_interfaces.msg import Log
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from affect_sensing.live.recognisers import CANDIDATES, LIVE_SPEECH, STRING, TRANSCRIPTION
from affect_sensing.ros import topics

PAUSE = silence(1.024)
FIELDS = {
    STRING: lambda text: [{"data": text}],
    LIVE_SPEECH: lambda text: [{"incremental": "I am not"}, {"incremental": text, "final": text}],
    TRANSCRIPTION: lambda text: [{"text": text, "audio_time": 2.6}],
    CANDIDATES: lambda text: [{}, {"transcript": [text, "not so"], "confidence": [0.9, 0.1]}],
}
WORDS = "transcript_topic:=heard"
both_modes = pytest.mark.parametrize("composed", ["composed:=true", "composed:=false"])


class Desk(Robot):
    """The nodes, with all that they say of turns."""

    def __init__(self, graph, *arguments, **options):
        self.summaries = graph.listen(TurnSummary, "/affect/summary")
        self.moods = graph.listen(Mood, "/affect/mood")
        self.logs = graph.listen(Log, "/rosout")
        super().__init__(graph, WORDS, *arguments, **options)
        self.wait_for(summary_subscribers="1", mood_subscribers="1")

    def wait_for(self, **values):
        self.health.wait("affect_interpreter", lambda s: values.items() <= s.values.items())

    def speak(self, speech):
        """Play a turn, and return its first summary."""
        count = len(self.summaries)
        self.feed.play(np.concatenate([speech, PAUSE]))
        return wait_until(lambda: self.summaries[count:], "a summary", 30)[0]

    def with_words(self, turn_id):
        own = (s for s in self.summaries if s.turn_id == turn_id)
        return next((s for s in own if not math.isnan(s.words_valence.value)), None)

    def assert_says_nothing_of(self, *words):
        said = f"{self.process.log()} {self.process.printed()} {self.logs} {self.summaries}"
        assert not [word for word in words if word in said + repr(self.health._arrays)]


def test_sad_news_and_warm_thanks_move_only_the_overall_valence(graph, sentence):
    """With the shipped text model, and one recogniser after another on the same topic."""
    # Each turn is the same audio from a fresh memory, so only the words differ.
    desk, voices = Desk(graph, graph.parameters(affect_estimator={"memory": "turn"})), []
    for name, fields in FIELDS.items():
        recogniser = graph.start(
            name, command=[sys.executable, ROOT / "test" / "recogniser.py"], stdin=subprocess.PIPE
        )
        wait_until(lambda r=recogniser: "Ready" in r.printed(), f"a subscriber to {name}")
        for text, sign in (
            ("My husband died last week.", -1),
            ("Thank you so much, that is kind!", 1),
        ):
            alone = desk.speak(sentence)
            assert math.isnan(alone.words_valence.value)
            assert alone.overall_valence.value == alone.valence.value
            print(json.dumps(fields(text)), file=recogniser.stdin, flush=True)
            both = wait_until(
                lambda a=alone: desk.with_words(a.turn_id), f"the words of {name}", 30
            )
            assert (both.header, both.valence.value) == (alone.header, alone.valence.value)
            assert sign * both.words_valence.value > 0.25
            assert sign * (both.overall_valence.value - alone.valence.value) > 0.05
            assert both.overall_valence.derived
            voices.append(both.valence.value)
        recogniser.stdin.close()
        wait_until(lambda: not graph.node.count_publishers("/heard"), "the recogniser's end")
    assert voices == pytest.approx([voices[0]] * 8, abs=0.1)
    assert len(desk.summaries) == 16
    desk.assert_says_nothing_of("husband", "Thank you")


@both_modes
def test_pieces_muting_bad_input_and_reset(graph, sentence, text_plugin, composed):
    settings = {"upset_valence_below": -0.3, "upset_intensity_above": -1.0, "upset_seconds": 2.0}
    settings |= {"cheerful_valence_above": 1.0, "text_model": "word_list"}
    # What a publisher has kept is of some earlier turn.
    words = graph.node.create_publisher(String, "/heard", topics.LATCHED)
    words.publish(String(data=SAD))
    desk = Desk(
        graph, composed, graph.parameters(affect_interpreter=settings), environment=text_plugin
    )
    speaking = desk.publisher(Bool, "/robot_speaking")
    wait_until(lambda: speaking.get_subscription_count() == 1 + ("false" in composed), "readers")
    wait_until(words.get_subscription_count, "a reader of the words")

    def say(text, **counts):
        words.publish(String(data=text))
        desk.wait_for(**counts)

    # The first piece comes in mid-turn, so the first summary has it.
    desk.feed.play(sentence[:30_000])
    with desk.feed.holding():
        wait_until(lambda: desk.heard, "an estimate")
        say("I am not", transcripts="1")
    assert desk.speak(sentence[30_000:]).words_valence.value == 0
    words.publish(String(data="happy"))
    answer = graph.call(GetLastTurn, "/affect/last_turn", GetLastTurn.Request(timeout=5.0))
    assert answer.summary.words_valence.value == pytest.approx(-0.6)
    assert wait_until(lambda: desk.moods, "the mood", 30)[0].mood == "upset"

    desk.speak(sentence)
    speaking.publish(Bool(data=True))
    desk.health.wait("audio_capture", lambda s: s.values["robot_speaking"] == "True")
    say(SAD, transcripts_muted="1")
    speaking.publish(Bool(data=False))
    desk.health.wait("audio_capture", lambda s: s.values["robot_speaking"] == "False")
    say(SAD, transcripts_muted="2")
    assert not desk.with_words(1)

    desk.feed.stamp_ns += 60 * 10**9
    desk.feed.play(PAUSE)
    desk.speak(sentence)
    for text in ("", "[BLANK_AUDIO]", "husband " * 130_000):
        words.publish(String(data=text))
        time.sleep(0.2)  # This publisher keeps only one message.
    wait_until(lambda: "over 10,000 characters" in desk.process.log(), "the refusal")
    desk.speak(sentence)
    words.publish(String(data="crash, husband"))
    wait_until(lambda: "failed with RuntimeError" in desk.process.log(), "the failure", 30)
    desk.speak(sentence)
    words.publish(String(data=WARM))
    assert wait_until(lambda: desk.with_words(4), "the words", 30).words_valence.value > 0.7
    assert [desk.with_words(2), desk.with_words(3)] == [None, None]

    assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
    desk.wait_for(people="0")
    say(SAD, transcripts_unmatched="1")
    desk.assert_says_nothing_of("husband", "Thank you", "I am not")


def test_each_ros4hri_voice_has_its_own_words(graph, sentence, text_plugin):
    said = {"ann": SAD, "bob": WARM}
    summaries, health = graph.listen(TurnSummary, "/affect/summary"), HealthPage(graph)
    graph.listen_to_results()
    publisher = graph.node.create_publisher
    publisher(IdsList, "/humans/voices/tracked", topics.LATCHED).publish(IdsList(ids=list(said)))
    audio = [publisher(AudioData, f"/humans/voices/{name}/audio", 1000) for name in said]
    arguments = f"params_file:={ROOT / 'config' / 'ros4hri.yaml'}", "text_model:=word_list"
    process = graph.start(*arguments, environment=text_plugin)
    graph.wait_until_heard(process)
    hasty = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
    speech = {name: publisher(LiveSpeech, f"/humans/voices/{name}/speech", hasty) for name in said}
    wait_until(
        lambda: all(p.get_subscription_count() for p in [*audio, *speech.values()]), "readers"
    )
    health.wait("affect_interpreter", lambda s: s.values["summary_subscribers"] == "1")
    pcm = (np.concatenate([sentence, PAUSE]) * 32_767).astype("<i2")
    for first in in_real_time(range(0, len(pcm), 3200), 0.2):
        for each in audio:
            each.publish(AudioData(data=pcm[first : first + 3200].tobytes()))
    wait_until(lambda: len(summaries) == 2, "the summaries", 30)
    for name, text in said.items():
        speech[name].publish(LiveSpeech(final=text))
    wait_until(lambda: len(summaries) == 4, "the words", 30)
    found = {summary.voice_id: summary.words_valence.value for summary in summaries}
    assert found == pytest.approx({"ann": -0.8, "bob": 0.8})
    graph.destroy(speech["ann"])
    wait_until(lambda: not graph.node.count_subscribers("/humans/voices/ann/speech"), "the end", 30)


def test_a_topic_without_words_is_reported(graph, text_plugin):
    desk = Desk(graph, "text_model:=word_list", environment=text_plugin)
    desk.health.wait("affect_interpreter", lambda s: "nothing publishes /heard" in s.message)
    graph.node.create_publisher(Bool, "/heard", 10)
    desk.health.wait("affect_interpreter", lambda s: "/heard is a std_msgs/msg/Bool" in s.message)


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["transcript_topic:=a b"], "'a b' is not a valid name for a topic"),
        ([WORDS, "text_model:=absent"], "unknown text model 'absent'"),
    ],
)
def test_a_bad_setting_stops_the_start(graph, arguments, fault):
    process = graph.run("source:=topic", *arguments)
    assert (process.returncode, fault in process.log()) == (1, True)
    assert "Traceback" not in process.log()
