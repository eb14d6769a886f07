import shutil

import pytest
from helpers import SAMPLE, cli, estimates, json_rows, values

from affect_sensing.analysis.marked_turns import Boundary, MarkedPipeline
from affect_sensing.analysis.pipelines import PipelineOptions
from affect_sensing.analysis.tables.segments import read_boundaries
from affect_sensing.audio.files import read_blocks
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model
from affect_sensing.stream import TurnEnd


@pytest.fixture(scope="module")
def marked():
    return MarkedPipeline(load_model("default"), PipelineOptions())


def read(start, end):
    return read_blocks(SAMPLE, start=start, end=end)


@pytest.fixture
def table(tmp_path):
    for name in ("a.flac", "b.flac"):
        shutil.copy(SAMPLE, tmp_path / name)

    def table(text):
        (tmp_path / "turns.csv").write_text(text)
        return tmp_path / "turns.csv"

    return table


def test_the_detectors_own_boundaries_give_the_detectors_estimates(marked, pipeline):
    detected = list(pipeline.run(read_blocks(SAMPLE)))
    ends = [(r.stamp_ns / 1e9, r.duration) for r in detected if isinstance(r, TurnEnd)]
    found = estimates(marked.run(read, [Boundary(end - length, end) for end, length in ends]))
    assert [e.segment for e in found] == [e.segment for e in estimates(detected)]
    assert values(found) == pytest.approx(values(estimates(detected)), abs=1e-6)


def test_a_change_of_speaker_clears_the_memory(marked):
    def last(*turns):
        return values(estimates(marked.run(read, turns)))[-1].tolist()

    turn = Boundary(3, 4, "Al")
    assert (
        last(Boundary(0.5, 1.5, "Bo"), turn) == last(turn) != last(Boundary(0.5, 1.5, "Al"), turn)
    )


def test_analyze_takes_its_files_and_turns_from_the_table(table):
    text = "Turns\nFile;Start (s);End;Speaker\na;8;0:10,5;Al\na;0,5;9;Bo\nb.flac;1;1,05;Al\n"
    rows = json_rows("analyze", "--segments", table(text), "--per", "turn")
    assert [(r["file"][-6:], r["speaker"], r["turn_id"], r["start"], r["end"]) for r in rows] == [
        ("a.flac", "Bo", 0, 0.5, 9),
        ("a.flac", "Al", 1, 8, 10.5),
        ("b.flac", "Al", 0, 1, 1.05),
    ]
    assert all(-1 <= row["valence"] <= 1 for row in rows)


@pytest.mark.parametrize(
    "text", ["start,end\n1,2", "file,start,end\nconversation,1,2\na.flac,3,4\ngone.wav,5,6"]
)
def test_files_that_are_given_pick_their_own_rows(table, text):
    assert read_boundaries(table(text), [str(SAMPLE)]) == {str(SAMPLE): [Boundary(1, 2)]}


@pytest.mark.parametrize(
    ("text", "files", "message"),
    [
        ("file,start,end\ngone,0,1\na,1,99", [], "(?s)line 2: there is no .*line 3: end is '99'"),
        ("file,start,end\na,1,", [], "line 2: the end is missing"),
        ("file,start,end\na,1,1.01", [], "at least 0.05 s"),
        ("file,start,end\n", [], "no rows"),
        ("start,end\n1,2", [], "give exactly one audio file"),
        ("file,start,end\na.flac,1,2", [str(SAMPLE)], "no row is for .*conversation"),
        ("1,2\n3,4", [str(SAMPLE)], "no header that names start and end"),
    ],
)
def test_bad_boundaries_name_the_cause(table, text, files, message):
    with pytest.raises(AffectError, match=message):
        read_boundaries(table(text), files)


def test_a_detector_and_a_table_are_not_both_taken(table):
    result = cli("analyze", SAMPLE, "--segments", table("start,end\n1,2"), "--detector", "energy")
    assert (result.returncode, "only one of them" in result.stderr) == (2, True)
