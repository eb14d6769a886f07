"""``analyze --speakers auto``, and the same in the Python interface."""

import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import SAMPLE, cli, json_rows

from affect_sensing import AffectError, Analyzer
from affect_sensing.conversation.voices.clustering import SpeakerClusters
from affect_sensing.conversation.voices.stage import SpeakerSettings, VoiceTurnTaker
from affect_sensing.settings import parse
from affect_sensing.stream import SAMPLE_RATE, SECOND_NS, Audio, to_samples
from affect_sensing.turns.taking import TurnSettings


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(speakers="auto")


def told(turns):
    return [(t.speaker, t.turn_id, round(t.end, 3), round(t.valence.value, 3)) for t in turns]


def test_every_row_has_its_turns_speaker_and_each_file_starts_afresh():
    turns = json_rows("analyze", SAMPLE, SAMPLE, "--speakers", "auto", "--per", "turn", "--jobs", 1)
    speakers = [turn["speaker"] for turn in turns]
    assert speakers[:4] == speakers[4:]
    assert [speakers[at] for at in (0, 1, 3)] == ["speaker_1", "speaker_2", "speaker_2"]
    assert speakers[2] in ("speaker_1", None)  # It is one word.
    for row in json_rows("analyze", SAMPLE, "--speakers", "auto"):
        assert row["speaker"] == speakers[row["turn_id"]]


def test_a_file_an_array_and_a_stream_agree(analyzer, speech):
    expected = told(analyzer.analyze_file(SAMPLE, per="turn"))
    assert told(Analyzer().analyze_file(SAMPLE, per="turn", speakers="auto")) == expected
    assert told(analyzer.analyze_array(speech, SAMPLE_RATE, per="turn")) == expected
    stream = analyzer.stream(SAMPLE_RATE, per="turn")
    for size in (700, 50_000):
        chunks = np.split(speech, range(size, len(speech), size))
        turns = [turn for chunk in chunks for turn in stream.feed(chunk)]
        assert told(turns + stream.flush()) == expected
        stream.reset()


def test_another_voice_ends_a_turn_without_a_pause(analyzer, speech):
    woman, man = (speech[to_samples(a) : to_samples(b)] for a, b in ((0.5, 1.75), (8.0, 12.0)))
    samples = np.concatenate([man, woman, woman, woman])
    assert len(Analyzer().analyze_array(samples, SAMPLE_RATE, per="turn")) == 1
    first, second = analyzer.analyze_array(samples, SAMPLE_RATE, per="turn")
    assert (first.speaker, second.speaker) == ("speaker_1", "speaker_2")
    assert first.end == pytest.approx(second.start) == pytest.approx(4, abs=0.6)


def test_prints_expire_in_silence(speech):
    people = SpeakerClusters(30)
    stage = VoiceTurnTaker(TurnSettings(), SpeakerSettings(speakers="auto"), people)
    stage.push(Audio(speech[: to_samples(6)], 0))
    assert len(people) == 2
    stage.push(Audio(np.zeros(SAMPLE_RATE, np.float32), 45 * SECOND_NS))
    assert len(people) == 0


def test_it_is_off_unless_asked_for_and_needs_no_torch():
    code = (
        "import sys, affect_sensing as a; name = 'affect_sensing.conversation.voices.ge2e';"
        f"a.Analyzer().analyze_file({str(SAMPLE)!r}); print(name in sys.modules);"
        f"a.Analyzer(speakers='auto').analyze_file({str(SAMPLE)!r});"
        "print(name in sys.modules, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "True", "False"]
    assert "speaker" not in json_rows("analyze", SAMPLE, "--speakers", "off")[0]
    assert parse(SpeakerSettings, {"speakers": False}, "YAML").speakers == "off"


def test_wrong_choices_are_explained():
    assert "Did you mean 'auto'" in cli("analyze", SAMPLE, "--speakers", "autto").stderr
    assert "only one" in cli("analyze", SAMPLE, "--speakers", "auto", "--channel", "each").stderr
    with pytest.raises(AffectError, match="Did you mean 'auto'"):
        Analyzer(speakers="autto")
    with pytest.raises(AffectError, match="Give one"):
        Analyzer(speakers="auto", channel="each")


def test_an_outside_embedder_is_used_and_its_fault_is_named(outside_plugin):
    env = os.environ | outside_plugin
    rows = json_rows("analyze", SAMPLE, "--speakers", "all_alike", env=env)
    assert {row["speaker"] for row in rows} == {"speaker_1"}
    failed = cli("analyze", SAMPLE, "--speakers", "faulty", env=env)
    assert failed.returncode == 1
    assert "the embedder 'faulty' failed: RuntimeError: no print" in failed.stderr
