"""Files for Praat and ELAN, written and read back."""

import shutil
import subprocess
from pathlib import Path

import pympi
import pytest
from helpers import SAMPLE, cli, json_rows, silence, write
from scenes import ANGRY

from affect_sensing import AffectError, Analyzer, Stretch
from affect_sensing.analysis.origin import Origin
from affect_sensing.analysis.speakers.folders import read_speakers
from affect_sensing.analysis.speakers.formats import Mark, read_speaker_file
from affect_sensing.analysis.speakers.tiers import to_eaf, to_textgrid

ORIGIN = Origin('my "model"\n-->', "0123", "1.0")
ODD = 'Zoë "会話" <&> !'
MARKS = [Mark(0, 2, ODD), Mark(1, 3, "Bo"), Mark(1.5, 2.5, ODD), Mark(4, 5.001, "")]
TURNS = [Stretch(m.start, m.end, ANGRY, 0, speaker=m.speaker, label="angry") for m in MARKS]
PRAAT_SCRIPT = """Read from file: "talk.TextGrid"
tiers = Get number of tiers
for tier to tiers
    name$ = Get tier name: tier
    intervals = Get number of intervals: tier
    appendInfoLine: name$, ": ", intervals
endfor
text$ = Get label of interval: 1, 1
appendInfoLine: text$
Save as text file: "saved.TextGrid"
"""
RTTM = "SPEAKER {0} 1 0 2 <NA> <NA> Ann <NA> <NA>\nSPEAKER {0} 1 3 4 <NA> <NA> Bo <NA> <NA>\n"


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("turns", [TURNS, TURNS[1:2]], ids=["several", "one"])
def test_what_is_written_is_read_back(tmp_path, turns):
    for text in (to_textgrid(turns, 6, ORIGIN), to_eaf(turns, None, tmp_path, ORIGIN)):
        (marks,) = read_speaker_file(saved(tmp_path / "who", text)).marks.values()
        assert sorted(marks) == [Mark(turn.start, turn.end, turn.speaker) for turn in turns]


@pytest.mark.parametrize("attribute", ["TIER_ID", "PARTICIPANT"])
def test_a_speaker_can_be_named_in_elan_in_either_way(tmp_path, attribute):
    text = to_eaf([Stretch(0, 1, ANGRY, speaker="speaker_1")], None, tmp_path, ORIGIN)
    text = text.replace(f'{attribute}="speaker_1"', f'{attribute}="P01"')
    assert read_speaker_file(saved(tmp_path / "a.eaf", text)).marks[""] == [Mark(0, 1, "P01")]


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is absent")
def test_praat_opens_the_textgrid_and_its_own_copy_is_never_replaced(tmp_path):
    saved(tmp_path / "talk.TextGrid", to_textgrid(TURNS, 6, ORIGIN))
    words = ["praat", "--no-pref-files", "--run", saved(tmp_path / "open.praat", PRAAT_SCRIPT)]
    assert subprocess.check_output(words, encoding="utf-8").splitlines() == [
        f"{ODD}: 2",
        f"{ODD} - overlap 1: 3",
        "Bo: 3",
        "unknown speaker: 3",
        "angry activation=+0.70 expectation=+0.00 intensity=+0.00 power=+0.00 valence=-0.70",
    ]
    assert sorted(read_speaker_file(tmp_path / "saved.TextGrid").marks[""]) == MARKS
    result = cli("analyze", SAMPLE, "--output", tmp_path / "saved.TextGrid")
    assert "is not from an earlier output" in result.stderr


@pytest.mark.parametrize("form", ["eaf", "textgrid"])
def test_a_folder_goes_out_and_comes_back_with_the_same_turns(tmp_path, speech, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    for name in ("talk.wav", "day 2/talk.flac"):
        write(tmp_path / "in" / name, speech[:88_000])
        saved(Path("who", name).with_suffix(".rttm"), RTTM.format("talk"))
    words = "analyze", "in", "--jobs", 1, "--speakers"
    assert cli(*words, "who", "--format", form, "--output", "out").stderr.endswith(
        "2 files in out\n"
    )
    before, after = (json_rows(*words, place, "--per", "turn") for place in ("who", "out"))
    assert [row["speaker"] for row in before] == ["Ann", "Bo"] * 2
    assert after == before
    assert "is being read" in cli(*words, "out", "--format", form, "--output", "out").stderr


def test_an_elan_file_has_a_tier_for_each_speaker_and_links_to_its_recording(tmp_path, speech):
    talk = write(tmp_path / "in" / "my talk.wav", speech[:88_000])
    who, target = saved(tmp_path / "who", RTTM.format("my_talk")), tmp_path / "out" / "a.eaf"
    rows = Analyzer().analyze(talk, speakers=who, per="estimate", output=target)
    eaf = pympi.Eaf(target)
    assert [eaf.get_parameters_for_tier(tier)["PARTICIPANT"] for tier in eaf.tiers] == ["Ann", "Bo"]
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../in/my talk.wav"
    assert rows[0]["model_checksum"] in dict(eaf.properties)["made_by"]
    marked = [each for tier in eaf.tiers for each in eaf.get_annotation_data_for_tier(tier)]
    assert [end for _, end, _ in marked] == [round(1000 * row["end"]) for row in rows]
    assert marked[1][0] == marked[0][1]
    assert marked[0][2].endswith(f"valence={rows[0]['valence']:+.2f}")


def test_a_recording_without_speech_is_printed_as_an_empty_tier_of_its_length(tmp_path):
    quiet = write(tmp_path / "quiet.wav", silence(1.5))
    text = cli("analyze", quiet, "--format", "textgrid").stdout
    (tier,) = pympi.TextGrid(saved(tmp_path / "quiet.TextGrid", text)).tiers
    assert tier.intervals == [(0, 1.5, "")]
    assert cli("analyze", quiet, "--output", tmp_path / "quiet.eaf").returncode == 0
    for name in ("quiet.TextGrid", "quiet.eaf"):
        assert cli("analyze", quiet, "--speakers", tmp_path / name).returncode == 0
    assert cli("analyze", quiet, SAMPLE, "--format", "eaf").returncode == 2


def test_a_folder_of_speaker_files_names_what_it_lacks_or_has_twice(tmp_path):
    saved(tmp_path / "a.rttm", RTTM.format("a"))
    found, lacking = read_speakers(tmp_path, [Path("a.wav"), Path("b.wav")], print)
    assert (len(found.marks), "no RTTM, TextGrid or EAF" in lacking.fault) == (2, True)
    saved(tmp_path / "a.eaf", "")
    with pytest.raises(AffectError, match="are for the same recording"):
        read_speakers(tmp_path, [Path("a.wav")], print)


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
def test_a_file_is_replaced_only_until_it_is_edited(tmp_path, sentence, name):
    talk, target = write(tmp_path / "talk.wav", sentence), tmp_path / name
    for _ in range(2):
        assert cli("analyze", talk, "--output", target).returncode == 0
    edited = target.read_text().replace("unknown speaker", "P01")
    result = cli("analyze", talk, "--output", saved(target, edited))
    assert "which has been edited" in result.stderr
    assert (result.returncode, target.read_text()) == (1, edited)
