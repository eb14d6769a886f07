"""The monitor's reasoning and drawing, without ROS."""

import io
import itertools
import math
import re
from dataclasses import replace

import pytest
from absent import without
from helpers import cli
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console
from scenes import PLAIN, turn

from affect_sensing.cli.monitor import gauges
from affect_sensing.cli.monitor.diagnosis import diagnose
from affect_sensing.cli.monitor.screen import Screen
from affect_sensing.cli.monitor.state import (
    ERROR,
    MAX_VOICES,
    OK,
    WARN,
    MonitorState,
)
from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.ros.startup.arguments import NODES
from affect_sensing.stream import (
    SECOND_NS,
    Dimension,
    Estimate,
    MoodChange,
    Segment,
    TurnEnd,
    TurnStart,
    to_samples,
)

READING = {
    "activation": Dimension(0.62, 0.2, 0.71),
    "expectation": Dimension(),
    "intensity": Dimension(-1.0, math.nan, 0.4),
    "power": Dimension(0.1, 0.3, 0.55, derived=True),
    "valence": Dimension(-0.45, 0.25, 0.6),
}
VALUES = {
    "audio_capture": {"level_db": "-23.400", "source": "microphone", "robot_speaking": "False"},
    "affect_estimator": {"model": "default", "delay_s": "nan"},
}


def state_at(now=10.0, voice=None):
    state = MonitorState("", "/affect/estimate", 7, voice)
    state.advance(now, set())
    return state


def report(state, node="audio_capture", level=OK, message="running", namespace="", **values):
    values = {"active": "True"} | VALUES.get(node, {}) | values
    state.add_status(f"{namespace}/{node}", level, message, values)


def running(voice=None):
    state = state_at(voice=voice)
    state.advance(10, {b"first"})
    for node in NODES:
        report(state, node)
    return state


def say(state, voice="", turn=0, second=1, end=False):
    segment = Segment(second * SECOND_NS, turn, 0, 0, to_samples(min(second, 5)), end, -20, voice)
    return state.add_estimate(Estimate(segment, READING))


def summary(turn_id, voice, label="angry", confidence=0.82):
    """That of a turn of one second, which starts at so many seconds as its id."""
    interpreter = Interpreter()
    (found,) = [each for result in turn(turn_id, [PLAIN]) for each in interpreter.push(result)]
    return replace(found, voice_id=voice, label=label, label_confidence=confidence)


def mood(voice, active=True):
    return MoodChange(0, voice, "upset", active, 0.5)


def people(state, **size):
    """The words of each line under the speakers' heading."""
    lines = itertools.dropwhile(lambda line: not line.startswith("speaker"), draw(state, **size))
    own = itertools.takewhile(lambda line: line.strip() and not line.startswith("spread"), lines)
    return [" ".join(line.split()) for line in own][1:]


def draw(state, width=80, height=24, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    Console(file=file, width=width, height=height, color_system=None).print(Screen(state))
    return file.buffer.getvalue().decode(encoding).split("\n")[:-1]


def row(lines, start):
    return next(line for line in lines if line.startswith(start))


def test_the_screen_has_each_dimension_with_its_doubt():
    state = running()
    state.add_turn(TurnStart(0, 3))
    assert say(state, turn=3, second=7) == 7
    lines = draw(state)
    assert "+0.62  ±0.20   71%" in row(lines, "activation ")
    assert "not learned" in row(lines, "expectation ")
    assert "-1.00      -   40%" in row(lines, "intensity ")
    assert "+0.10" in row(lines, "power* ")
    assert "-23 dBFS" in row(lines, "input")
    assert "3: speaking, 7 s so far" in row(lines, "turn")
    assert "nan" not in "".join(lines).replace("dominant", "")


@pytest.mark.parametrize(
    ("dimension", "drawn"),
    [
        (Dimension(-1, 0), "#----+-----"),
        (Dimension(0, 0.2), "----=#=----"),
        (Dimension(1, 0.4), "-----+--==#"),
        (Dimension(0.4), "-----+-#---"),
        (Dimension(), "-----+-----"),
    ],
)
def test_a_gauge_reads_without_colour(dimension, drawn):
    assert gauges.gauge(dimension, 11, gauges.ASCII, "").plain == drawn


@pytest.mark.parametrize(
    ("glyphs", "rows"),
    [
        (gauges.UNICODE, ["____ ⣤⣿", "⣿⠛     "]),
        (gauges.UNICODE, ["⣤⠤── ⠒⠛"]),
        (gauges.ASCII, ["____ :|", "|:     "]),
        (gauges.ASCII, ["v.-- '^"]),
    ],
)
def test_the_history_goes_up_and_down_from_a_zero_line(glyphs, rows):
    assert gauges.trace([-1.5, -0.5, -0.01, 0.01, math.nan, 0.5, 1], len(rows), glyphs) == rows


def test_the_history_parts_the_turns():
    state = running()
    for turn_id, second, end in [(0, 1, False), (0, 2, True), (1, 1, False)]:
        say(state, turn=turn_id, second=second, end=end)
    assert row(draw(state), "activation").endswith(" ⣦⣦ ⣦")


@given(st.integers(1, 200), st.integers(1, 50), st.text(max_size=300), st.integers(0, 40))
def test_any_size_and_any_id_stay_within_the_terminal(width, height, name, others):
    state = running()
    for voice in [name, *(f"{name}{number}" for number in range(others))]:
        say(state, voice)
        state.add_finding(summary(len(state.voices), voice))
        state.add_finding(mood(voice))
    lines = draw(state, width, height)
    assert len(lines) <= height
    assert max(map(cell_len, lines)) <= width
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", "".join(lines))


@pytest.mark.parametrize("width", range(19, 82, 3))
def test_a_narrow_terminal_drops_whole_numbers(width):
    state = running()
    say(state)
    numbers = re.findall(r"[+±]?\d[\d.%]*", row(draw(state, width, 8), "activation"))
    assert numbers in (["+0.62"], ["+0.62", "±0.20", "71%"])


def test_a_terminal_without_unicode_gets_ascii():
    state = running()
    say(state)
    assert "=#=" in row(draw(state, encoding="ascii"), "activation")


def test_a_small_terminal_still_says_what_to_do():
    assert "ROS_DOMAIN_ID" in "".join(draw(state_at(), 40, 8))


def test_the_gauges_stay_with_a_voice_until_its_turn_ends():
    state = running()
    say(state, "[red]ann")
    say(state, "bo")
    lines = draw(state)
    assert "0 of [red]ann: speaking" in row(lines, "turn")
    assert row(lines, "bo").split()[1:6] == ["speaking", "act", "+0.62", "exp", "-"]
    assert "val -0.45" in row(lines, "bo")
    say(state, "[red]ann", second=2, end=True)
    say(state, "bo", second=2)
    assert state.shown.name == "bo"


def test_a_chosen_voice_is_kept_among_many():
    state = running("ann")
    say(state, "bo")
    assert "'ann' has not spoken" in diagnose(state).headline
    say(state, "ann", end=True)
    for number in range(200):
        say(state, str(number))
    assert state.shown.name == "ann"
    assert len(state.voices) == MAX_VOICES
    assert "more voices" in "".join(draw(state))


def test_each_speaker_has_a_line_with_their_label_and_moods():
    state = running()
    state.add_finding(summary(0, "[red]ann"))
    state.add_finding(mood("[red]ann"))
    state.add_finding(summary(1, "", "unsure", 0))
    state.advance(13, {b"first"})
    assert people(state) == ["no id 1: unsure -", "[red]ann 0: angry 82% upset for 3 s"]
    assert "calm" in "".join(draw(state)), "two people should leave room for the whole gauges"
    state.add_finding(mood("[red]ann", active=False))
    assert people(state)[1] == "[red]ann 0: angry 82% -"


def test_a_late_id_takes_the_turn_from_the_wrong_person():
    state = running()
    state.add_turn(TurnEnd(3 * SECOND_NS, 2, 1, READING))
    for found in (summary(0, "ann", "sad"), summary(2, "ann"), summary(2, "bo")):
        state.add_finding(found)
    assert people(state) == ["ann 0: sad 82% -", "bo 2: angry 82% -"]
    assert "2 of bo: ended" in row(draw(state), "turn")


def test_late_words_are_shown_in_their_own_turn():
    state = running()
    report(state, "affect_interpreter", transcripts="2")
    say(state, "ann", end=True)
    words = {"words_valence": Dimension(-0.8), "overall_valence": Dimension(-0.5)}
    state.add_finding(summary(0, "ann"))
    state.add_finding(replace(summary(0, "ann"), **words))
    assert people(state) == ["ann 0: angry 82% -0.80 -0.50 -"]
    state.add_finding(summary(1, "ann"))
    state.add_finding(replace(summary(0, "ann"), **words))
    assert people(state) == ["ann 1: angry 82% - -"]


def test_two_voices_whose_turns_end_together_are_both_shown():
    state = running()
    for voice in ("ann", "bo"):
        say(state, voice, end=True)
        state.add_finding(summary(0, voice))
    assert [line.split()[0] for line in people(state, height=40)] == ["ann", "bo"]


def test_among_thousands_of_people_those_in_a_mood_are_shown():
    state = running()
    state.add_finding(mood("ann"))
    for number in range(2000):
        state.add_finding(summary(number, str(number)))
    assert "ann - upset for 0 s" in people(state)
    assert "199 more not shown" in row(draw(state), "speaker")


@pytest.mark.parametrize("is_dead", [True, False])
def test_people_go_when_the_interpreter_forgets_them_or_dies(is_dead):
    state = running()
    state.add_finding(summary(0, "ann"))
    state.add_finding(mood("ann"))
    report(state, "affect_interpreter", people="0")
    assert people(state), "that status may be older than the summary"
    state.advance(20 if is_dead else 13, {b"first"})
    if not is_dead:
        report(state, "affect_interpreter", people="0")
    assert not people(state)


def test_a_chosen_speaker_without_estimates_gets_their_last_turn_on_the_gauges():
    state = running("ann")
    say(state, end=True)
    state.add_finding(summary(0, "ann"))
    assert "+0.00" in row(draw(state), "activation")
    state.add_finding(summary(0, "bo"))
    assert diagnose(state).advice == "Heard so far: no id, bo."


def test_a_last_estimate_that_comes_late_does_not_end_the_next_turn():
    state = running()
    state.add_turn(TurnStart(5 * SECOND_NS, 1))
    say(state, turn=0, end=True)
    assert (state.shown.turn_id, state.shown.speaking) == (1, True)


def test_the_kept_turn_is_shown_without_an_age():
    state = running()
    state.add_turn(TurnEnd(0, 4, 2.5, READING))
    lines = draw(state)
    assert "4: ended earlier" in row(lines, "turn")
    assert "+0.62" in row(lines, "activation")


@pytest.mark.parametrize(("now", "publishers"), [(15, {b"first"}), (11, {b"first", b"second"})])
def test_a_dead_or_restarted_estimator_leaves_no_turn_open(now, publishers):
    state = running()
    say(state)
    state.advance(now, publishers)
    assert "cut off" in row(draw(state), "turn")


def test_nodes_are_given_time_to_be_found():
    assert diagnose(state_at(1)).level == OK
    assert diagnose(state_at(10)).headline == "No nodes were found on ROS domain 7."


def test_another_robots_nodes_do_not_hide_the_death_of_ones_own():
    state = running()
    state.advance(20, set())
    report(state, namespace="/other")
    assert "died" in diagnose(state).headline
    assert "/other" in diagnose(state).advice


def test_a_missing_node_is_named():
    state = state_at()
    for node in set(NODES) - {"affect_estimator"}:
        report(state, node)
    assert diagnose(state).headline == "Not running yet: affect_estimator."
    state.advance(20, set())
    for node in NODES[1:]:
        report(state, node)
    assert diagnose(state).headline == "Stopped or died: audio_capture."


def test_a_robot_that_starts_no_interpreter_is_told_its_other_faults_first():
    state = state_at()
    for node in NODES[:-1]:
        report(state, node)
    assert (diagnose(state).level, "affect_interpreter" in diagnose(state).headline) == (WARN, True)
    report(state, level=ERROR, fault="no_audio")
    assert diagnose(state).headline == "No audio is arriving."


def test_a_nodes_own_fault_is_passed_on():
    state = running()
    report(state, level=WARN, message="the input is clipping")
    assert diagnose(state).headline == "audio_capture: the input is clipping."
    report(state, "feature_extractor", ERROR, "unknown model 'x'", active="False")
    assert diagnose(state).headline == "feature_extractor: unknown model 'x'."


@pytest.mark.parametrize(
    ("status", "shown"),
    [
        ({"robot_speaking": "True"}, "muted"),
        ({"level": ERROR, "fault": "no_audio"}, "no audio"),
        ({"active": "False"}, "unknown"),
        ({"source": "voices"}, "no voice"),
    ],
)
@pytest.mark.parametrize("other_node", [{}, {"level": ERROR}, {"active": "False"}])
def test_an_old_level_is_not_shown_as_the_present_one(status, shown, other_node):
    state = running()
    report(state, "turn_detector", **other_node)
    report(state, **status)
    line = row(draw(state), "input")
    assert shown in line
    assert "dBFS" not in line


@pytest.mark.parametrize(
    ("level", "fault", "cause", "headline"),
    [
        (ERROR, "no_audio", "", "No audio is arriving."),
        (ERROR, "no_audio", "an odd format", "No audio is arriving: an odd format."),
        (ERROR, "source_failed", "", "No audio is arriving: in other words."),
        (ERROR, "plugin_failed", "", "audio_capture: in other words."),
        (WARN, "silent_input", "", "The input is silent: the microphone is muted or dead."),
        (WARN, "a_new_code", "", "audio_capture: in other words."),
    ],
)
def test_a_fault_is_known_by_its_code_and_not_its_words(level, fault, cause, headline):
    state = running()
    report(state, level=level, message="in other words", fault=fault, cause=cause)
    assert diagnose(state).headline == headline


def test_a_silent_second_within_a_turn_is_no_fault():
    state = running()
    say(state)
    report(state, level=WARN, message="in other words", fault="silent_input")
    assert diagnose(state).headline == "Someone is talking."


@pytest.mark.parametrize(
    "capture", [{"robot_speaking": "True"}, {"level": WARN, "fault": "silent_input"}]
)
def test_a_quiet_input_does_not_hide_an_error(capture):
    state = running()
    report(state, **capture)
    report(state, "turn_detector", ERROR, "the plugin raised", fault="plugin_failed")
    assert diagnose(state).headline == "turn_detector: the plugin raised."


def test_two_sets_of_nodes_on_one_topic_are_noticed():
    state = running()
    state.advance(11, {b"first", b"second"})
    assert "2 publishers" in diagnose(state).headline


def test_a_bad_namespace_is_refused():
    result = cli("monitor", "--namespace", "my robot")
    assert result.returncode == 1
    assert "the namespace 'my robot' should be" in result.stderr


@pytest.mark.parametrize(
    ("absent", "words"),
    [("rclpy", "ROS 2 was not found"), ("affect_sensing_msgs", "build affect_sensing_msgs")],
)
def test_what_is_missing_is_named(tmp_path, absent, words):
    if absent != "rclpy":
        pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    result = cli("monitor", env=without(tmp_path, absent), timeout=60)
    assert result.returncode == 1
    assert words in result.stderr
    assert "scripts/with-env" in result.stderr
