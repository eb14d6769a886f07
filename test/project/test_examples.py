"""The packages in examples/, each installed from a copy, as a user would."""

import ast
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import (
    ROOT,
    SAMPLE_TURNS,
    cli,
    install_copies,
    json_rows,
    silence,
    wait_until,
    write,
)

from affect_sensing.stream import to_samples

EXAMPLES = ROOT / "examples"
BEHAVIOURS = ("dialogue_prompt", "upset_behaviour")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a user who has installed all the examples."""
    packages = [EXAMPLES / name for name in ("foreground_detector", *BEHAVIOURS)]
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


@pytest.mark.parametrize("name", BEHAVIOURS)
def test_a_behaviour_needs_only_the_messages_and_says_so(name):
    imported = {
        (statement.module if isinstance(statement, ast.ImportFrom) else alias.name).split(".")[0]
        for statement in ast.walk(ast.parse((EXAMPLES / name / name / "node.py").read_text()))
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    }
    manifest = ElementTree.parse(EXAMPLES / name / "package.xml")
    declared = {element.text for element in manifest.iter("exec_depend")}
    assert imported - sys.stdlib_module_names == declared
    assert declared == {"affect_sensing_msgs", "rclpy", "std_msgs"}


def start(graph, installed, name, *parameters):
    command = [sys.executable, "-m", f"{name}.node", "--ros-args"]
    words = [word for parameter in parameters for word in ("-p", parameter)]
    process = graph.start(*words, command=command, environment=installed)
    graph.wait_for_listening(process)
    return process


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert "Traceback" not in process.log()


def prompts(dialogue, count):
    """The lines of each prompt that follow the instructions, once there are so many prompts."""
    wait_until(lambda: dialogue.printed().count("\n\n") >= count, f"{count} prompts", 60)
    return [text.splitlines()[3:] for text in dialogue.printed().split("\n\n")[:-1]]


def test_the_behaviour_reacts_to_the_start_and_the_end_of_upset_alone(graph, installed):
    from affect_sensing_msgs.msg import Mood
    from std_msgs.msg import String

    said = graph.listen(String, "/upset")
    moods = graph.node.create_publisher(Mood, "/affect/mood", 100)
    behaviour = start(graph, installed, "upset_behaviour")
    wait_until(moods.get_subscription_count, "the behaviour's subscription")
    name = "a\x1b[2J"

    def play_moods():
        moods.publish(Mood(voice_id="bo", mood="cheerful", active=True))
        moods.publish(Mood(voice_id="cy", mood="upset", active=False))
        moods.publish(Mood(voice_id=name, mood="upset", active=True))
        moods.publish(Mood(voice_id=name, mood="upset", active=False))

    wait_until(lambda: play_moods() or said, "an alarm")
    wait_until(lambda: r"No longer upset: voice 'a\x1b[2J'" in behaviour.log(), "the end")
    assert r"sounds upset: voice 'a\x1b[2J'" in behaviour.log()
    assert {message.data for message in said} == {name}
    interrupt(behaviour)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", BEHAVIOURS)
def test_a_behaviour_stops_cleanly_in_a_flood_of_messages(graph, installed, name, stop):
    from affect_sensing_msgs.msg import Mood

    moods = graph.node.create_publisher(Mood, "/affect/mood", 100)
    behaviour = start(graph, installed, name)
    wait_until(moods.get_subscription_count, "the behaviour's subscription")
    for count in range(2000):
        moods.publish(Mood(mood="upset", active=True))
        if count == 1000:
            behaviour.send_signal(stop)
    assert behaviour.wait(30) == 0
    assert "Traceback" not in behaviour.log()


@pytest.mark.parametrize(
    "text", ['"\nSpeaker: "boss', "\\", "\x1b[2J\x7f\x9b", "a\u2028b\u202e\x85", "\U000e0041"]
)
def test_words_and_ids_stay_quoted_text(text):
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    node = runpy.run_path(str(EXAMPLES / "dialogue_prompt" / "dialogue_prompt" / "node.py"))
    summary = SimpleNamespace(voice_id=text, description="Plain.")
    summary.words_valence = SimpleNamespace(value=float("nan"))
    speaker, _, words = node["prompt"](f"Zoë {text}", summary, []).splitlines()[3:]
    assert (speaker + words).isprintable()
    assert words.startswith('Words: "Zoë ')
    assert json.loads(speaker.removeprefix("Speaker: ")) == text
    assert json.loads(words.removeprefix("Words: ")) == f"Zoë {text}"


def test_without_the_nodes_the_words_still_get_a_prompt(graph, installed):
    from graph import COMPLAINING, assert_complaint_is_only_logged
    from std_msgs.msg import String

    words = graph.node.create_publisher(String, "/transcript", 10)
    dialogue = start(graph, installed | COMPLAINING, "dialogue_prompt")

    def say():
        for text in ("x" * 10_001, " ", "[BLANK_AUDIO]", "Hello"):
            words.publish(String(data=text))

    wait_until(lambda: say() or ("Refused" in dialogue.log() and dialogue.printed()), "a prompt")
    assert prompts(dialogue, 1)[0] == ["Speaker: unknown", "Voice: unknown", 'Words: "Hello"']
    assert "Are the nodes running?" in dialogue.log()
    assert_complaint_is_only_logged(dialogue)
    interrupt(dialogue)


def test_two_visitors_each_get_their_prompt_and_a_mood_starts_and_ends(
    graph, installed, sentence, text_plugin
):
    from affect_sensing_msgs.msg import Speaker, TurnSummary
    from graph import Robot
    from std_msgs.msg import String
    from std_srvs.srv import Trigger

    from affect_sensing.ros.messages import to_header

    summaries = graph.listen(TurnSummary, "/affect/summary")
    settings = f"params_file:={EXAMPLES / 'upset_behaviour' / 'any_speech.yaml'}"
    reading = "transcript_topic:=asr", "text_model:=word_list"
    robot = Robot(graph, settings, *reading, environment=text_plugin)
    behaviour = start(graph, installed, "upset_behaviour")
    dialogue = start(graph, installed, "dialogue_prompt", "transcript_topic:=asr", "timeout:=50.0")
    robot.health.wait("affect_interpreter", lambda s: s.values["mood_subscribers"] == "2")
    ids, words = robot.publisher(Speaker, "/affect/speaker"), robot.publisher(String, "/asr")
    wait_until(lambda: words.get_subscription_count() == 2, "the nodes and the dialogue")
    for turn_id, (name, speech) in enumerate([("ann", sentence), ("bob", sentence[:20_000])]):
        ids.publish(Speaker(header=to_header(robot.feed.stamp_ns), voice_id=name))
        robot.feed.play(speech)
        with robot.feed.holding():  # Both are asked about while the turn is still open.
            wait_until(lambda n=turn_id: any(m.turn_id == n for m in robot.heard), "an estimate")
            words.publish(String(data=f"I am {name}."))
            words.publish(String(data="Hello?"))
            asked = {"waiting_calls": "2", "transcripts": str(2 * turn_id + 2)}
            robot.health.wait(
                "affect_interpreter", lambda s, a=asked: a.items() <= s.values.items()
            )
        robot.feed.play(silence(1.024))
        prompts(dialogue, 2 * turn_id + 2)
    wait_until(lambda: len(summaries) == 2, "the summaries")
    ann, again, bob, _ = prompts(dialogue, 4)
    assert ann[:2] == ['Speaker: "ann"', f"Voice: {summaries[0].description}"]
    overall = float(ann[2].removeprefix("Voice and words together: ").split(",")[0])
    assert overall == round(summaries[0].overall_valence.value, 1)
    assert "Lasting mood: They have sounded upset for a while." in ann
    assert (ann[-1], again[-1]) == ('Words: "I am ann."', 'Words: "Hello?"')
    assert bob[:2] == ['Speaker: "bob"', f"Voice: {summaries[1].description}"]
    assert bob[-1] == 'Words: "I am bob."'
    assert "upset" not in "".join(bob)
    assert graph.call(Trigger, "/affect/reset", Trigger.Request()).success
    wait_until(lambda: "No longer upset: voice 'ann'" in behaviour.log(), "the mood's end")
    assert behaviour.log().count("Someone sounds upset") == 1


def test_late_words_go_to_their_visitor_while_the_next_one_talks(graph, installed, sentence):
    from affect_sensing_msgs.msg import Speaker
    from graph import Robot
    from std_msgs.msg import String

    from affect_sensing.ros.messages import to_header

    robot = Robot(graph)
    # A busy machine could use up the example's own waits.
    program = "import dialogue_prompt.node as n; n.LATE_SECONDS = n.ANSWER_SECONDS = 60; n.main()"
    command = [sys.executable, "-c", program, "--ros-args", "-p", "timeout:=50.0"]
    dialogue = graph.start(command=command, environment=installed)
    graph.wait_for_listening(dialogue)
    ids, words = robot.publisher(Speaker, "/affect/speaker"), robot.publisher(String, "/transcript")
    robot.health.wait("affect_interpreter", lambda s: s.values["summary_subscribers"] == "1")
    for name, speech in (("ann", np.concatenate([sentence, silence(1.024)])), ("bob", sentence)):
        ids.publish(Speaker(header=to_header(robot.feed.stamp_ns), voice_id=name))
        robot.feed.play(speech)
    with robot.feed.holding():
        wait_until(lambda: any(m.turn_id == 1 for m in robot.heard), "bob's estimate")
        words.publish(String(data="I am ann."))
        assert prompts(dialogue, 1)[0][0] == 'Speaker: "ann"'
        words.publish(String(data="I am bob."))
        robot.health.wait("affect_interpreter", lambda s: s.values["waiting_calls"] == "1")
    robot.feed.play(silence(1.024))
    assert prompts(dialogue, 2)[1][0] == 'Speaker: "bob"'
