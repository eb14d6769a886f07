"""Summaries, moods and speakers from ``analyze`` and the Python interface."""

import csv
import io
from functools import partial

import numpy as np
import pytest
import recorder
from helpers import SAMPLE, cli, json_rows, silence, write
from scenes import ALWAYS_UPSET, model_that_says

from affect_sensing import AffectError, Analyzer
from affect_sensing.analysis.columns import ORIGIN_COLUMNS
from affect_sensing.analysis.speakers.folders import read_speakers
from affect_sensing.analysis.speakers.formats import Mark, read_speaker_file
from affect_sensing.analysis.stretches import SUMMARY_COLUMNS

MARKS = [Mark(0.5, 5.0, "Ann"), Mark(6.25, 11.5, "Bo Li"), Mark(11.5, 15.5, "Ann")]
SPEAKERS = ["Ann", "Ann", "Bo Li", "Bo Li", "Ann"]


def rttm(marks, recording="conversation"):
    return "".join(
        f"SPEAKER {recording} 1 {m.start} {m.end - m.start} <NA> <NA> {m.speaker} <NA> <NA>\n"
        for m in marks
    )


def textgrid(tiers, short=False):
    lines = ["xmin = 0", "xmax = 16", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, marks) in enumerate(tiers.items(), 1):
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0"]
        lines += ["xmax = 16", f"intervals: size = {len(marks)}"]
        for index, mark in enumerate(marks, 1):
            lines += [f"intervals [{index}]:", f"xmin = {mark.start}", f"xmax = {mark.end}"]
            lines += [f'text = "{mark.speaker}"']
    lines = [line.partition("= ")[2] for line in lines if "=" in line] if short else lines
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(lines)


def eaf(tiers):
    marks = [mark for each in tiers.values() for mark in each]
    times = {time for mark in marks for time in (mark.start, mark.end)}
    text = '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT><TIME_ORDER>\n'
    text += "".join(f'<TIME_SLOT TIME_SLOT_ID="{t}" TIME_VALUE="{t * 1e3:.0f}"/>\n' for t in times)
    text += "</TIME_ORDER>\n"
    for name, own in tiers.items():
        text += f'<TIER TIER_ID="{name}">\n'
        text += "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="{m.start}" TIME_SLOT_REF2="{m.end}"'
            f"><ANNOTATION_VALUE>{m.speaker}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            for m in own
        )
        text += "</TIER>\n"
    return text + "</ANNOTATION_DOCUMENT>\n"


BY_PERSON = {
    name: [Mark(m.start, m.end, 'I said ""2 = 3"" to it!') for m in MARKS if m.speaker == name]
    for name in ("Ann", "Bo Li")
}


def with_silences(name):
    """A tier as Praat's To TextGrid (silences) writes it."""
    return [Mark(m.start, m.end, "sounding" if m.speaker == name else "silent") for m in MARKS]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(moods=ALWAYS_UPSET)


def saved(folder, text, encoding="utf-8"):
    (folder / "who.txt").write_text(text, encoding)
    return folder / "who.txt"


def test_a_turns_row_ends_with_its_summary_as_in_python(tmp_path):
    model = model_that_says("surprised", tmp_path / "model")
    rows = json_rows("analyze", SAMPLE, "--per", "turn", "--model", model)
    turns = Analyzer(model=model, step=0.5).analyze_file(SAMPLE, per="turn")
    assert tuple(rows[0])[24:] == (*SUMMARY_COLUMNS, *ORIGIN_COLUMNS)
    assert [row["valence_change"] is None for row in rows] == [True, True, True, False]
    for row, turn in zip(rows, turns, strict=True):
        expected = {k: None if v != v else v for k, v in turn.as_row().items()}
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)
        assert (turn.label, round(turn.label_confidence, 2)) == ("surprised", 0.88)
        assert (row["words_valence"], row["overall_valence"]) == (None, row["valence"])


@pytest.mark.parametrize(
    "text",
    [
        rttm(MARKS),
        ";; A comment\r\n" + rttm(MARKS, "my talk").replace(".", ",").replace("\n", "\r\n"),
        textgrid({"who": MARKS}),
        textgrid({"words": BY_PERSON["Ann"], "Speaker": MARKS}, short=True),
        textgrid(BY_PERSON),
        eaf({"default": MARKS}),
        eaf(BY_PERSON),
        textgrid(BY_PERSON).replace("item []:", "item []: ! A comment").replace("\n", "\r"),
        textgrid({name: with_silences(name) for name in BY_PERSON}),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_marks(tmp_path, text, encoding):
    (marks,) = read_speaker_file(saved(tmp_path, text, encoding)).marks.values()
    assert sorted(marks) == MARKS


@pytest.mark.parametrize(
    "text", [textgrid({"Bo Li": with_silences("Bo Li")}), eaf({"Bo Li": [Mark(6.25, 11.5, "")]})]
)
def test_a_lone_tier_whose_texts_name_nobody_is_a_speaker(tmp_path, text):
    assert read_speaker_file(saved(tmp_path, text)).marks[""] == [MARKS[1]]


@pytest.mark.parametrize(
    ("offsets", "recording", "start"),
    [
        ({"talk.wav": 2000}, "talk.flac", 2.5),
        ({"talk.mp4": 3000, "talk.wav": 2000}, "talk.wav", 2.5),
        ({"talk.mp4": 3000, "talk.wav": 2000}, "talk.mp4", 3.5),
        ({"camera.mp4": 3000, "My%20talk.wav": 0}, "my talk.flac", 0.5),
    ],
)
def test_elans_offset_of_the_recording_moves_the_marks(tmp_path, offsets, recording, start):
    media = "".join(
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///a/{name}" TIME_ORIGIN="{offset}"/>'
        for name, offset in offsets.items()
    )
    text = eaf(BY_PERSON).replace("<TIME_ORDER>", f"<HEADER>{media}</HEADER><TIME_ORDER>")
    (found,) = read_speakers(saved(tmp_path, text), [tmp_path / recording], print)
    assert (min(found.marks), found.doubt) == (Mark(start, start + 4.5, "Ann"), "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "marks no speech"),
        ("SPEAKER talk 1 0.5", "line 1 should be: SPEAKER"),
        (rttm(MARKS) + rttm(MARKS).replace("SPEAKER", "SPEKAER"), "line 4 should be"),
        (rttm([Mark(2, 1, "Ann")]), "line 1: '-1' should be seconds"),
        (rttm([Mark(0, 1, "A" * 300)]), "over 256 characters"),
        (textgrid(BY_PERSON)[:-60], "cut short"),
        (eaf(BY_PERSON)[:-60], "not valid XML"),
        (rttm(MARKS, "meeting"), "is for meeting, and not for conversation"),
    ],
    ids=range(8),
)
def test_a_bad_speaker_file_names_its_fault(tmp_path, analyzer, text, cause):
    with pytest.raises(AffectError, match=cause):
        analyzer.analyze_file(SAMPLE, speakers=saved(tmp_path, text))


def test_a_change_of_speaker_ends_a_turn_and_a_file_without_marks_costs_no_other(tmp_path):
    other, who = write(tmp_path / "other.wav", silence(1)), saved(tmp_path, rttm(MARKS))
    words = "--speakers", who, "--per", "turn", "--format", "csv", "--jobs", 1
    result = cli("analyze", other, SAMPLE, *words)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["speaker"] for row in rows] == SPEAKERS
    assert float(rows[3]["end"]) == pytest.approx(11.5, abs=0.3)
    assert (result.returncode, result.stderr.count("and not for other")) == (1, 1)


def test_overlaps_and_marks_past_the_end_warn_and_unmarked_speech_is_nobodys(tmp_path, analyzer):
    marks = [Mark(0.5, 1.8, "Ann"), Mark(8, 15.5, "Bo"), Mark(10, 11, "Ann"), Mark(90, 99, "Bo")]
    with pytest.warns(UserWarning, match="who.txt") as caught:
        turns = analyzer.analyze_file(SAMPLE, per="turn", speakers=saved(tmp_path, rttm(marks)))
    assert [turn.speaker for turn in turns] == ["Ann", "", "", "Bo"]
    assert "overlap in 1 mark" in str(caught[0].message)
    assert "1 mark after the audio's end" in str(caught[1].message)


@pytest.mark.parametrize("form", ["table", "csv"])
def test_an_id_stays_text(tmp_path, sentence, form):
    talk = write(tmp_path / "talk.wav", sentence)
    who = saved(tmp_path, rttm([Mark(0, 3, "=a\x1b[2J")], "talk"))
    shown = cli("analyze", talk, "--speakers", who, "--format", form).stdout
    assert "'" * (form == "csv") + r"=a\x1b[2J" in shown


def test_each_channel_is_a_speaker_who_reads_as_alone(tmp_path, sentence):
    left = np.concatenate([sentence, silence(2)])
    right = np.concatenate([silence(2.6), sentence[:16_000], silence(1)])[: len(left)]
    call = write(tmp_path / "call.wav", np.column_stack([left, right]), subtype="FLOAT")
    each = "--channel", "each", "--plot", tmp_path / "call.png"
    rows = json_rows("analyze", call, "--per", "turn", *each)
    assert [(row["speaker"], row["turn_id"]) for row in rows] == [
        ("channel_0", 0),
        ("channel_1", 1),
    ]
    for number, row in enumerate(rows):
        (alone,) = json_rows("analyze", call, "--per", "turn", "--channel", number)
        assert row == alone | {"speaker": row["speaker"], "turn_id": number}
    assert cli("analyze", call, "--channel", "each", "--speakers", "x").returncode == 2


def test_moods_are_stretches_that_end_with_the_recording_at_the_latest(tmp_path, analyzer):
    found = analyzer.analyze_file(SAMPLE, per="mood", speakers=saved(tmp_path, rttm(MARKS)))
    upset = [mood for mood in found if mood.mood == "upset"]
    assert [(mood.speaker, round(mood.start)) for mood in upset] == [("Ann", 4), ("Bo Li", 10)]
    assert [mood.end for mood in upset] == pytest.approx([15.5, 15.5], abs=0.2)
    quiet = write(tmp_path / "quiet.wav", silence(1))
    assert cli("analyze", quiet, "--per", "mood").stdout.endswith(": no mood\n")


def test_a_stream_takes_late_ids_and_its_moods_time_out(sentence):
    stream = Analyzer(moods=ALWAYS_UPSET | {"mood_timeout": 2}).stream(16_000, per="turn")
    (first,) = stream.feed(np.concatenate([sentence, silence(1)]))
    (again,) = stream.set_speaker("Ann", since=0.1)
    assert (first.speaker, again.speaker, again.turn_id) == ("", "Ann", 0)
    assert ("Ann", "upset") in stream.moods
    with pytest.raises(AffectError, match="in the future"):
        stream.set_speaker("Bo", since=100)
    assert (stream.feed(silence(7)), stream.moods) == ([], set())


def test_with_ids_no_turn_colours_the_next(speech):
    def last_turn(stream):
        return [*stream.feed(speech[:80_000]), *stream.flush()][-1].reading

    shared = Analyzer().stream(16_000, per="turn")
    shared.set_speaker("Ann")
    assert repr(last_turn(shared)) == repr(last_turn(Analyzer(memory="turn").stream(16_000)))


def test_a_bag_replays_late_ids_and_refuses_wild_stamps(tmp_path, speech):
    said = partial(recorder.speaker, topic="/head/affect/speaker")
    ids = [each for mark in MARKS for each in said(mark.start + 3, mark.speaker, mark.start)]
    ids += said(7, "Eve", -3600) + said(8, "Eve", 600)
    audio = recorder.info() + recorder.audio((speech * 32_767).astype("<i2"))
    result = cli("analyze", recorder.record(tmp_path / "bag", audio + ids), "--per", "turn")
    assert [line for line in result.stdout.splitlines() if line.endswith(":")] == [
        "Ann:",
        "Bo Li:",
        "Ann:",
    ]
    assert "refused 2 ids on /head/affect/speaker. The first: its stamp is 3,607 s" in result.stderr


def test_in_a_bag_a_refused_id_ends_the_earlier_one(tmp_path, speech):
    ids = recorder.speaker(0.5, "Ann", 0.4) + recorder.speaker(5.5, "Eve", 600)
    audio = recorder.info() + recorder.audio((speech * 32_767).astype("<i2"))
    rows = json_rows("analyze", recorder.record(tmp_path / "bag", audio + ids), "--per", "turn")
    assert [row["speaker"] or "" for row in rows] == ["Ann", "Ann", "", ""]


def test_a_bag_replays_voice_ids(tmp_path, speech):
    ids = [each for m in MARKS for each in recorder.voice_id(m.start - 0.4, m.speaker)]
    audio = recorder.info() + recorder.audio((speech * 32_767).astype("<i2"))
    rows = json_rows("analyze", recorder.record(tmp_path / "bag", audio + ids), "--per", "turn")
    assert [(row["turn_id"], row["speaker"]) for row in rows] == list(enumerate(SPEAKERS))
