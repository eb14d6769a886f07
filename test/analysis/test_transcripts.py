"""Words for recordings: subtitles, a table's column, bags and the Python interface."""

import math
import shutil
from pathlib import Path

import pytest
import soundfile
from helpers import SAMPLE, cli, json_rows, write
from recorder import audio, info, record, speaking, transcript
from word_list import PLAIN_WORDS, SAD, WARM

from affect_sensing import AffectError, Analyzer
from affect_sensing.analysis.namesakes import namesakes_of
from affect_sensing.analysis.transcript_files import read_cues, transcripts_of
from affect_sensing.live.recognisers import FINAL_TEXT, LIVE_SPEECH, STRING

pytestmark = pytest.mark.usefixtures("text_plugin")

# The sample's first two turns are at 0.5 to 1.75 s and 3.05 to 4.94 s.
SRT = f"1\n00:00:00,500 --> 00:00:01,800\n{WARM}\n\n2\n00:00:03,000 --> 00:00:05,000\n{SAD}\n"
VTT = f"""WEBVTT - Kind: captions

NOTE This is awful

first
00:00.500 --> 00:01.800 align:start
<v Ann>Thank<00:00:00.900><c> you</c><00:00:01.200> so&#32;much!</v>

NOTE So is this

second
00:03.000 --> 00:05.000
{SAD}
"""
WORDS = "--per", "turn", "--text-model", "word_list"


@pytest.fixture(scope="module")
def pcm():
    return soundfile.read(SAMPLE, frames=96_000, dtype="int16")[0]


@pytest.fixture
def talk(tmp_path, pcm):
    return write(tmp_path / "talk.wav", pcm)


@pytest.fixture
def analyzer():
    return Analyzer(text_model="word_list")


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def values(turns):
    return [None if math.isnan(value := t.words_valence.value) else value for t in turns]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VTT, "utf-8"),
        (SRT.replace("\n", "\r\n"), "utf-8-sig"),
        (SRT.replace("\n", "\r\n"), "utf-16"),
        (SRT.replace("\n", "\r"), "utf-8"),
        (SRT.replace("\n", "\n\n"), "utf-8"),
        (SRT.replace("\n\n", "\n"), "utf-8"),
        ("\n " + SRT.replace("\n", " \n"), "utf-8"),
        (SRT.replace(",", ".").replace("00:00:", "0:00:"), "utf-8"),
        (SRT.replace("husband died", "<i>husband</i>\n{\\an8}died [sighs]"), "utf-8"),
        (SRT.replace(WARM, f"Speaker 1: {WARM}").replace(SAD, f"Ann Lee: {SAD}"), "utf-8"),
    ],
)
def test_subtitles_as_people_save_them(tmp_path, text, encoding):
    cues = read_cues(saved(tmp_path / "words.txt", text, encoding), pytest.fail)
    found = [(cue.start_ns / 1e9, cue.end_ns / 1e9, cue.text) for cue in cues]
    assert found == [(0.5, 1.8, WARM), (3, 5, SAD)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SAD, "neither SRT nor VTT"),
        ("1:1" + " " * 1_000_000 + SAD, "neither SRT nor VTT"),
        (SRT.replace("03,000 -->", "03,000 ->"), "line 6: the times should look like"),
        (SRT.replace(" --> 00:00:05,000", ""), "line 6: the times should look like"),
        (SRT.replace("00:00:05,000", "husband"), "line 6: the times should look like"),
        (SRT.replace("00:00:05", "00:00:75"), "line 6: the times should look like"),
        (SRT.replace("00:00:05", "00:00:02"), "line 6: the cue ends before it starts"),
    ],
    ids=range(7),
)
def test_malformed_subtitles_are_refused_without_their_words(tmp_path, text, fault):
    with pytest.raises(AffectError, match=fault) as caught:
        read_cues(saved(tmp_path / "words.srt", text), pytest.fail)
    assert "husband" not in str(caught.value)


def test_words_that_are_not_used_give_a_warning(analyzer, talk, tmp_path):
    words = saved(tmp_path / "words.srt", SRT + "husband " * 130_000)
    with pytest.warns(UserWarning, match="line 6: a cue of over 10,000 characters is left out"):
        assert values(analyzer.analyze_file(talk, per="turn", transcript=words)) == [0.8, None]
    with pytest.warns(UserWarning, match="of the voice alone"):
        analyzer.analyze_file(talk, transcript=words)


def test_a_transcript_moves_only_the_overall_valence(talk, tmp_path):
    before = json_rows("analyze", talk, "--per", "turn")
    warm, sad = json_rows("analyze", talk, *WORDS, "--transcript", saved(tmp_path / "a.srt", SRT))
    assert [warm["valence"], sad["valence"]] == [row["valence"] for row in before]
    assert (warm["words_valence"], sad["words_valence"]) == (0.8, -0.8)
    assert warm["overall_valence"] > warm["valence"]
    assert sad["overall_valence"] < sad["valence"]
    shown = cli("analyze", talk, *WORDS, "--transcript", tmp_path / "a.srt")
    assert "Valence of the words -0.80 70%" in shown.stdout
    assert "husband" not in shown.stdout + shown.stderr + str(sad)


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        ([(0, 5, f"{WARM} {SAD}")], [0.8, -0.8]),
        ([(0, 3.2, WARM)], [0.8, None]),
        ([(3.1, 3.1, "not"), (3.5, 3.9, "very"), (4, 4.5, "happy")], [None, -0.6]),
        ([(0.5, 1.8, "[BLANK_AUDIO]"), (3, 5, SAD)], [None, -0.8]),
    ],
)
def test_cues_go_to_the_turns_that_they_overlap(analyzer, talk, tmp_path, cues, expected):
    text = "".join(f"00:{a:06.3f} --> 00:{b:06.3f}\n{words}\n\n" for a, b, words in cues)
    path = saved(tmp_path / "a.vtt", f"WEBVTT\n\n{text}")
    assert values(analyzer.analyze_file(talk, per="turn", transcript=path)) == expected


def test_a_transcript_of_other_times_gives_a_warning(analyzer, talk, tmp_path):
    path = saved(tmp_path / "a.srt", SRT.replace("00:00:", "01:00:"))
    with pytest.warns(UserWarning, match="100% of the words .* lie outside the turns"):
        assert values(analyzer.analyze_file(talk, per="turn", transcript=path)) == [None, None]


def test_a_folder_of_recordings_with_their_transcripts(talk, tmp_path):
    folder = tmp_path / "study"
    for name, text in {"a.srt": "?", "b.en.vtt": VTT, "c.txt": ""}.items():
        shutil.copy(talk, saved(folder / name, text).with_name(f"{name[0]}.wav"))
    result = cli("analyze", folder, *WORDS, "--transcript", folder, "--jobs", 1)
    assert result.returncode == 1
    assert "a.srt: neither SRT nor VTT" in result.stderr
    assert f"has no transcript for {folder / 'c.wav'}" in result.stderr
    assert result.stdout.count("Valence of the words") == 2
    assert (
        "give a folder" in cli("analyze", folder, *WORDS, "--transcript", folder / "a.srt").stderr
    )


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["p1/talk.srt", "p1/talk.vtt", "p2/Talk.wav.SRT"], ["p1/talk.srt", "p2/Talk.wav.SRT"]),
        (["p1/talk.de.srt", "p1/talk.srt"], ["p1/talk.srt", None]),
        (["p2/talk.en-GB.vtt"], [None, "p2/talk.en-GB.vtt"]),
        (["p1/talk.de.srt", "p1/talk.en.srt"], "several files could be for talk.wav"),
        (["talk.srt"], "could be for .* or for"),
        (["other.srt"], "no transcript with a recording's name, such as talk.srt"),
    ],
)
def test_which_transcript_is_whose(tmp_path, files, expected):
    texts, recordings = tmp_path / "texts", [tmp_path / p / "talk.wav" for p in ("p1", "p2")]
    for name in files:
        saved(texts / name, SRT)
    if isinstance(expected, str):
        with pytest.raises(AffectError, match=expected):
            transcripts_of(texts, recordings)
    else:
        assert transcripts_of(texts, recordings) == [name and texts / name for name in expected]


def test_thousands_of_recordings_with_one_name_are_told_apart_by_their_folders():
    folders = [Path(f"p{number}", day) for number in range(1000) for day in ("mon", "tue")]
    files = ["texts" / folder / "audio.srt" for folder in folders]
    assert namesakes_of(["study" / folder / "audio.wav" for folder in folders], files) == files


@pytest.mark.parametrize("heading", ["text", "Transcript"])
def test_a_text_column_in_segments(talk, tmp_path, heading):
    rows = f"start,end,{heading}\n3,5,{SAD}\n0.5,1.8,{WARM}\n0.5,1.8,\n1,2,NA\n4,5,crash\n"
    result = cli("analyze", talk, *WORDS, "--segments", saved(tmp_path / "t.csv", rows))
    assert "the text model 'word_list' failed with RuntimeError" in result.stderr
    assert "crash" not in result.stdout + result.stderr
    found = json_rows("analyze", talk, *WORDS, "--segments", tmp_path / "t.csv")
    assert [row["words_valence"] for row in found] == [0.8, None, -0.8, None]
    assert "husband" not in str(found)


def test_a_transcript_for_marked_turns(talk, tmp_path):
    table, srt = saved(tmp_path / "t.csv", "start,end\n0,2\n3,5\n"), saved(tmp_path / "a.srt", SRT)
    found = json_rows("analyze", talk, *WORDS, "--segments", table, "--transcript", srt)
    assert [row["words_valence"] for row in found] == [0.8, -0.8]


@pytest.mark.parametrize("kind", FINAL_TEXT)
def test_a_bags_transcripts_give_one_row_a_turn(analyzer, pcm, tmp_path, kind):
    said = transcript(3.4, WARM, kind) + transcript(7, SAD, kind)
    said += transcript(4.5, "", LIVE_SPEECH, partial="not") * (kind == LIVE_SPEECH)
    bag = record(tmp_path / "bag", audio(pcm) + info() + said)
    assert values(analyzer.analyze_file(bag, per="turn")) == [0.8, -0.8]
    assert values(analyzer.analyze_file(bag, per="turn", transcript_topic="off")) == [None, None]


def test_a_bags_other_strings_and_the_robots_words_do_not_count(analyzer, pcm, tmp_path):
    said = [transcript(at, text, STRING, "/heard") for at, text in [(2.3, SAD), (5.2, WARM)]]
    messages = audio(pcm) + info() + speaking(2, True) + speaking(2.5, False) + said[0] + said[1]
    bag = record(tmp_path / "bag", messages)
    assert values(analyzer.analyze_file(bag, per="turn")) == [None, None]
    assert values(analyzer.analyze_file(bag, per="turn", transcript_topic="heard")) == [None, 0.8]
    with pytest.raises(AffectError, match="Did you mean '/heard'"):
        analyzer.analyze_file(bag, per="turn", transcript_topic="/herd")


def test_a_bags_voice_gets_only_its_own_words(analyzer, pcm, tmp_path):
    ann, bob = "/humans/voices/ann", "/humans/voices/bob"
    messages = audio(pcm, layout="AudioData", topic=f"{ann}/audio")
    messages += transcript(2, WARM, LIVE_SPEECH, f"{ann}/speech")
    messages += transcript(5, SAD, LIVE_SPEECH, f"{bob}/speech")
    bag = record(tmp_path / "bag", messages)
    turns = analyzer.analyze_file(bag, per="turn", audio_format="S16LE:16000:1")
    assert values(turns) == [0.8, None]


def test_text_alone(analyzer):
    assert [analyzer.analyze_text(text).value for text in (SAD, PLAIN_WORDS)] == [-0.8, 0]
    assert math.isnan(analyzer.analyze_text("[BLANK_AUDIO]").value)
    with pytest.warns(UserWarning, match="over 10,000 characters"):
        assert math.isnan(analyzer.analyze_text("awful " * 200_000).value)
    with pytest.raises(AffectError, match="should be text, not bytes"):
        analyzer.analyze_text(b"awful")


def test_a_stream_takes_words_as_they_arrive(analyzer, pcm):
    stream = analyzer.stream(16_000, per="turn")
    assert stream.feed(pcm[:26_000]) + stream.add_words(WARM) == []
    assert values(stream.feed(pcm[26_000:])) == [0.8, None]
    (again,) = stream.add_words(SAD)
    assert (again.turn_id, again.words_valence.value) == (1, -0.8)


def test_the_text_model_is_loaded_only_for_words(talk):
    analyzer = Analyzer(text_model="absent")
    assert values(analyzer.analyze_file(talk, per="turn")) == [None, None]
    with pytest.raises(AffectError, match="unknown text model 'absent'"):
        analyzer.analyze_text(SAD)
