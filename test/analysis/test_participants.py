"""A row for each speaker, the user's own columns, and groups."""

import csv
import json
import math
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import openpyxl
import pytest
from helpers import cli, json_rows, silence, write
from scenes import model_that_says, reading

from affect_sensing import AffectError, Analyzer, Stretch
from affect_sensing.analysis.conditions import Conditions
from affect_sensing.analysis.groups import Speaking, find_groups, interval
from affect_sensing.analysis.tables.conditions import read_conditions
from affect_sensing.analysis.totals import per_speaker
from affect_sensing.stream import Dimension

SEGMENTS = """file,speaker,start,end,phase,Label,site,text,text_en,context
a.wav,Ann,0.4,1.9,warm-up,x,Ulm,secret one,secret,home
a.wav,Bo,3,5,warm-up,y,Ulm,secret two,secret,home
a.wav,Ann,8,10,task,-1,Ulm,secret three,secret,home
,,,,,,Checked,,,
"""
WORDS = "--text-model", "word_list"


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


@pytest.fixture
def study(tmp_path, speech, monkeypatch):
    """Two recordings in which Ann speaks first, and then somebody else."""
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "in" / "a.wav", speech[:170_000])
    write(tmp_path / "in" / "b.flac", speech[:88_000])
    marks = [("a", 0, 2, "Ann"), ("a", 3, 8, "Bo_Li"), ("b", 0, 2, "Ann"), ("b", 3, 2, "Cy")]
    lines = (f"SPEAKER {f} 1 {s} {d} <NA> <NA> {who} <NA> <NA>\n" for f, s, d, who in marks)
    (tmp_path / "who.rttm").write_text("".join(lines))
    return tmp_path


def table(folder, text, name="table.csv"):
    (folder / name).write_text(text)
    return folder / name


def said(start, seconds, valence, speaker="", label="neutral", **cells):
    fields = {"speaker": speaker, "label": label, "columns": cells}
    return Stretch(start, start + seconds, reading(valence=valence), 0, **fields)


def test_a_speakers_total_weighs_their_turns_by_duration():
    turns = [said(0, 1, 0.8, "Ann", "happy"), said(2, 5, 0.3, "Bo"), said(8, 3, -0.4, "Ann")]
    ann, bo = (total.as_row() for total in per_speaker(turns))
    assert (ann["speaker"], ann["speaking_time"], ann["turns"], ann["end"]) == ("Ann", 4, 2, 11)
    assert ann["valence"] == pytest.approx(-0.1)
    assert ann["valence_sd"] == pytest.approx(np.cov([0.8, -0.4], aweights=[1, 3]) ** 0.5)
    assert (ann["share_happy"], ann["share_neutral"], ann["share_sad"]) == (0.25, 0.75, 0)
    assert math.isnan(bo["valence_sd"])


@pytest.mark.parametrize("count", [2, 3, 10, 200, 100_000])
def test_an_interval_is_students(count):
    stats = pytest.importorskip("scipy.stats")
    values = np.random.default_rng(count).normal(size=count)
    expected = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
    assert interval(values)[2:] == pytest.approx(expected, rel=1e-4)


def test_a_person_counts_once_in_a_group_and_a_recordings_own_names_are_new_people():
    def speaking(file, valence, speaker, seconds=1, everyone=None, **cells):
        (total,) = per_speaker([said(0, seconds, valence, speaker, **cells, **everyone or {})])
        return Speaking(file, Conditions(everyone or {}), total)

    warnings = []
    rows = [
        speaking("1", 0.8, "Ann", 3, arm="a"),
        speaking("2", 0.0, "ann", arm="A."),
        speaking("2", -0.2, "Bo", 100, arm="a"),
        speaking("2", 0.9, "", arm="a"),
        speaking("2", 0.9, "Cy", arm=""),
        *(speaking(file, 0.1, "speaker_1", arm="b") for file in "345"),
        *(speaking(f, 0.1, f"speaker_{f}", arm="c", participant="P1") for f in "67"),
        *(speaking("8", 0.1, who, everyone={"participant": "P2"}, arm="d") for who in "AB"),
    ]
    groups = find_groups(rows, ["arm"], {"arm": {"b": "B"}}, warnings.append)
    found = [group.as_row() for group in groups]
    assert [(r["arm"], r["speakers"]) for r in found] == [("B", 3), ("a", 2), ("c", 1), ("d", 2)]
    assert found[1]["valence"] == pytest.approx((0.6 - 0.2) / 2)
    assert found[1]["valence_high"] == pytest.approx(0.2 + 12.706 * 0.4, abs=1e-3)
    assert warnings == [
        "the groups leave out 1 turn without a speaker",
        "the groups leave out 1 speaker without arm",
    ]


def test_the_name_that_a_table_gives_a_whole_recording_is_one_person_in_all(study, analyzer):
    conditions = table(study, "file,speaker,arm\na,spk01,x\nb,spk01,x\u200b\0\n")
    (group,) = analyzer.analyze("in", conditions=conditions, by="arm")
    assert (group["arm"], group["speakers"]) == ("x", 1)


def test_speakers_with_the_same_numbers_in_each_recording_give_a_warning(study, analyzer):
    text = (study / "who.rttm").read_text().replace("Ann", "1").replace("Bo_Li", "2")
    options = {"speakers": table(study, text.replace("Cy", "2"), "who.rttm"), "by": "arm"}
    with pytest.warns(UserWarning, match="1, 2 each count as one person in all recordings"):
        analyzer.analyze("in", conditions=table(study, "file,arm\na,x\nb,x\n"), **options)


def test_a_remark_below_the_conditions_is_no_fault(tmp_path):
    text = "file,arm,note\na,x,\n,,Checked by Bo\n"
    (found,), _ = read_conditions(table(tmp_path, text), [tmp_path / "a.wav"], False, print)
    assert found.of(None) == {"arm": "x", "note": ""}


def test_a_folder_and_a_workbook_become_a_row_for_each_participant(study):
    book = openpyxl.Workbook()
    rows = [("A", "ann", "calm", 31), ("A", "Bo Li", "none", 45), ("b.flac", "Ann", "Calm", 31)]
    for row in [("Study 3",), (), ("Recording", "Participant", "Condition", "Age"), *rows]:
        book.active.append(row)
    book.save(study / "plan.xlsx")
    write(study / "in" / "quiet.wav", silence(1))
    with (study / "who.rttm").open("a") as file:
        file.write("SPEAKER quiet 1 0 1 <NA> <NA> Ann <NA> <NA>\n")
    words = "analyze", "in", "--speakers", "who.rttm", "--conditions", "plan.xlsx", "--jobs", 2
    result = cli(*words, "--per", "speaker", "--output", "out/people.csv")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "no row for in/quiet.wav" in result.stderr
    assert "'Calm' becomes 'calm'" in result.stderr
    assert "no row for the speaker 'Cy'" in result.stderr
    people = list(csv.DictReader((study / "out" / "people.csv").read_text().splitlines()))
    assert [[*[*row.values()][:4], row["turns"]] for row in people] == [
        ["in/a.wav", "Ann", "calm", "31", "1"],
        ["in/a.wav", "Bo_Li", "none", "45", "3"],
        ["in/b.flac", "Ann", "calm", "31", "1"],
        ["in/b.flac", "Cy", "", "", "1"],
        ["in/quiet.wav", "", "", "", "0"],
    ]
    groups = json_rows(*words, "--by", "condition", "--jobs", 1)
    assert [(g["Condition"], g["speakers"], g["turns"]) for g in groups] == [
        ("calm", 1, 2),
        ("none", 1, 3),
    ]
    assert groups[1]["valence"] == float(people[1]["valence"])


@pytest.mark.parametrize("per", ["estimate", "turn", "speaker", "file"])
def test_the_segments_own_columns_are_on_every_row_but_never_their_words(study, text_plugin, per):
    rows = json_rows("analyze", "--segments", table(study, SEGMENTS), "--per", per, *WORDS)
    assert {(row["site"], row["context"]) for row in rows} == {("Ulm", "home")}
    assert "secret" not in json.dumps(rows)
    assert not {"text", "text_en"} & {*rows[0]}
    phases = {"turn": ["warm-up", "warm-up", "task"], "speaker": [None, "warm-up"], "file": [None]}
    assert per == "estimate" or [row["phase"] for row in rows] == phases[per]


def test_by_splits_a_speakers_row_and_a_taken_name_gets_a_prefix(study, text_plugin):
    words = "analyze", "--segments", table(study, SEGMENTS), "--per", "speaker", *WORDS
    assert "turns differ: phase, user_Label" in cli(*words).stderr
    rows = csv.DictReader(cli(*words, "--by", "label", "--format", "csv").stdout.splitlines())
    assert [(row["speaker"], row["user_Label"], row["speaking_time"]) for row in rows] == [
        ("Ann", "x", "1.5"),
        ("Bo", "y", "2.0"),
        ("Ann", "-1", "2.0"),
    ]


@pytest.mark.parametrize(
    ("text", "has_speakers", "cells", "only_speaker"),
    [
        ("file;arm\na;x\n", False, {"arm": "x"}, ""),
        ("file,participant,arm\na,P1,x\n", True, {"participant": "P1", "arm": "x"}, ""),
        ("file,speaker,arm\na,Cy,x\n", False, {"arm": "x"}, "Cy"),
        ("file,speaker,arm\na,Cy,x\n", True, {}, ""),
        ("speaker,age\nann,3\nBo,4\n", True, {"age": "3"}, ""),
        ("file,speaker,arm,age\na,,x,\na,Ann,,3\na,Bo,y,4\n", True, {"arm": "x", "age": "3"}, ""),
        ("file,note,note,Transcript\na,1,2,hi\n", False, {"note": "1", "note_2": "2"}, ""),
    ],
)
def test_what_a_table_says_of_ann(tmp_path, text, has_speakers, cells, only_speaker):
    (found,), _ = read_conditions(table(tmp_path, text), [tmp_path / "a.wav"], has_speakers, print)
    assert (found.of("Ann"), found.only_speaker) == (cells, only_speaker)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("file,arm\na,x\na,y\n", {}, "line 3: line 2 has another 'arm' for this file"),
        ("file,arm\nzz,x\n", {}, "no row is for in/a.wav"),
        ("file,speaker\na,Ann\na,Bo\n", {}, "so say who speaks when"),
        ("dyad,arm\na,x\n", {}, "headings are 'dyad', 'arm'. Rename the one .* to 'file'"),
        ("file,arm\na,x\nb,y\n", {"by": "ram"}, "unknown column 'ram'. Did you mean 'arm'"),
        ("file,arm\na,x\nb,y\n", {"by": "arm", "per": "turn"}, "--by goes with"),
        ("file,arm\na,x\nb,y\n", {"output": "table.csv"}, "which is being read"),
        ("file,arm\na,x\nb,y\n", {"output": "rows.xlsx"}, "CSV, which opens in Excel"),
        ("file,arm\na,x\nb,y\n", {"output": "in", "output_format": "csv"}, "is a folder"),
        ("file,arm\na,x\nb,y\n", {"output": "a.eaf", "output_format": "csv"}, "does not go with"),
    ],
)
def test_a_fault_is_named_before_any_work(study, analyzer, text, options, cause):
    with pytest.raises(AffectError, match=cause):
        analyzer.analyze("in", conditions=table(study, text), **options)
    assert (study / "table.csv").read_text() == text


def test_python_saves_what_the_command_prints(study, analyzer):
    options = {"speakers": "who.rttm", "conditions": table(study, "file,arm\na,=x\nb,y\n")}
    rows = analyzer.analyze("in", per="turn", output="rows.csv", **options)
    words = (word for name, value in options.items() for word in (f"--{name}", value))
    printed = cli("analyze", "in", "--per", "turn", "--format", "csv", "--jobs", 1, *words).stdout
    assert (study / "rows.csv").read_text() == printed
    assert (rows[0]["arm"], ",'=x," in printed) == ("=x", True)
    ann, _ = analyzer.analyze_file("in/b.flac", per="speaker", **options)
    assert (ann.speaker, ann.turns, ann.columns) == ("Ann", 1, {"arm": "y"})


def test_python_stops_at_a_bad_recording_unless_told_to_go_on(study, analyzer):
    (study / "in" / "a.wav").write_text("")
    with pytest.raises(AffectError, match=r"in/a\.wav: the file is empty"):
        analyzer.analyze("in")
    with pytest.warns(UserWarning, match=r"in/a\.wav: the file is empty"):
        assert len(analyzer.analyze("in", per="file", keep_going=True)) == 1


def test_an_output_replaces_only_an_earlier_one_and_only_with_results(study):
    table(study, "name,phone\n", "mine.csv")
    refusal = cli("analyze", "in", "--output", "mine.csv", "--overwrite").stderr
    assert "not from an earlier output" in refusal
    assert cli("analyze", "in/b.flac", "--output", "rows.jsonl").returncode == 0
    before = (study / "rows.jsonl").read_text()
    assert cli("analyze", "gone.wav", "--output", "rows.jsonl", "--overwrite").returncode == 1
    assert (study / "rows.jsonl").read_text() == before != ""


def test_a_table_with_a_users_notes_is_replaced_only_when_asked(study, analyzer):
    analyzer.analyze("in/b.flac", per="file", output="rows.csv")
    before = (study / "rows.csv").read_text()
    table(study, edited := before.replace("\n", ",note\n"), "rows.csv")
    with pytest.raises(AffectError, match=r"may have edited.*--overwrite"):
        analyzer.analyze("in/b.flac", per="file", output="rows.csv")
    assert (study / "rows.csv").read_text() == edited
    analyzer.analyze("in/b.flac", per="file", output="rows.csv", overwrite=True)
    assert (study / "rows.csv").read_text() == before


@pytest.mark.parametrize(
    ("arm", "start"), [("polite", b"file,"), ("höflich", b"\xef\xbb\xbffile,")]
)
def test_a_saved_table_tells_excel_of_other_letters(study, analyzer, arm, start):
    conditions = table(study, f"file,arm\nb,{arm}\n")
    analyzer.analyze("in/b.flac", per="file", conditions=conditions, output="rows.csv")
    saved = (study / "rows.csv").read_bytes()
    assert saved.startswith(start)
    assert arm.encode() in saved


def test_a_table_that_fits_no_speaker_gives_no_empty_comparison(study):
    table(study, "speaker,arm\nP01,x\nP02,y\n")
    words = "analyze", "in", "--speakers", "who.rttm", "--conditions", "table.csv"
    result = cli(*words, "--by", "arm", "--output", "groups.csv")
    assert (result.returncode, (study / "groups.csv").exists()) == (1, False)
    assert "no speaker has a value of arm" in result.stderr


def test_a_table_in_memory_is_refused_by_name(analyzer):
    with pytest.raises(AffectError, match="conditions should be a path, not ndarray"):
        analyzer.analyze("talk.wav", conditions=np.ones((2, 2)))


def test_words_that_were_not_understood_stay_out_of_a_speakers_mean():
    words = Dimension(0.5, confidence=0.9), Dimension(-0.4, confidence=0.01)
    (total,) = per_speaker(replace(said(0, 1, 0.0), words_valence=each) for each in words)
    assert (total.words_valence.value, total.words_valence.confidence) == (0.5, 0.9)


def test_the_screen_shows_a_speakers_words_if_there_are_any(study, text_plugin):
    table(study, "1\n00:00:00,500 --> 00:00:01,800\nThank you so much!\n", "b.srt")
    words = "analyze", "in/b.flac", "--per", "speaker"
    assert "words_valence" in cli(*words, "--transcript", "b.srt", *WORDS).stdout
    assert "words_valence" not in cli(*words).stdout


def test_every_row_ends_with_the_model_and_the_version(study):
    other = model_that_says("sad", study / "model")
    (ours,), (theirs,) = (
        json_rows("analyze", "in/b.flac", "--per", "file", "--model", model)
        for model in ("default", other)
    )
    assert [*ours][:4] == ["file", "start", "end", "activation"]
    assert [*ours][23:] == ["model", "model_checksum", "version"]
    assert (ours["model"], ours["version"]) == ("default", version("affect_sensing"))
    assert ours["model_checksum"] != theirs["model_checksum"]
    for per in ("turn", "speaker"):
        assert ours["model_checksum"] in cli("analyze", "in/b.flac", "--per", per).stdout


def test_the_user_is_told_what_is_not_a_person_and_which_rows_are_left_out(study):
    words = "analyze", "in/b.flac", "--conditions", table(study, "file,arm\nb,x\nzz,y\n")
    told = cli(*words, "--by", "arm").stderr
    assert "warning: each whole recording counts as one speaker" in told
    assert "rows for other files are left out: 1 ('zz')" in told
    assert "whole recording" not in cli(*words, "--by", "arm", "--speakers", "who.rttm").stderr
    assert "nobody" not in cli(*words, "--per", "speaker", "--speakers", "who.rttm").stderr
    table(study, "SPEAKER b 1 0 2 <NA> <NA> Ann <NA> <NA>\n", "who.rttm")
    told = cli(*words, "--per", "speaker", "--speakers", "who.rttm").stderr
    assert "assigned to nobody: in/b.flac" in told
