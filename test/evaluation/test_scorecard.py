"""The scorecard as a whole, and its record in the manual."""

import csv
import io
import math
from pathlib import Path

import pytest
from helpers import DATA, ROOT, cli, needs_data

from affect_sensing.cli.scorecard import write_figures
from affect_sensing.corpora.clips import Clip
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.figures import take_figures
from affect_sensing.evaluation.scorecard.record import read_record, regressions, write_record
from affect_sensing.evaluation.scorecard.rows.labels import label_rows
from affect_sensing.evaluation.scorecard.rows.moods import mood_rows
from affect_sensing.model.folder import load_model
from affect_sensing.support.workers import Workers

RECORD = ROOT / "docs" / "scorecard.csv"
TYPICAL = Figure("Typical: calm", -0.1, quartiles=(-0.25, 0.05))


@pytest.fixture(scope="module")
def figures():
    with Workers() as workers:
        return take_figures(load_model("default"), ScorecardData(DATA), workers)


@pytest.fixture
def record(tmp_path):
    return tmp_path / "figures.csv"


@needs_data
@pytest.mark.timeout(2400)
def test_no_figure_is_worse_than_the_manuals(figures):
    assert regressions(read_record(RECORD), figures) == []


@needs_data
@pytest.mark.timeout(2400)
def test_the_manual_records_every_figure_once(figures):
    assert [figure.test for figure in figures] == list(read_record(RECORD))


@needs_data
@pytest.mark.timeout(2400)
@pytest.mark.parametrize(
    "condition", ["short", "room and noise", "other talk 5 dB lower", "singing"]
)
def test_confidence_falls_for_harder_speech(figures, condition):
    values = {figure.test: figure.value for figure in figures}
    harder = values[f"Mean confidence: {condition}"]
    # It is NaN if the sound gets no estimate at all, which is better still.
    assert math.isnan(harder) or harder < values["Mean confidence: clean"]


@needs_data
def test_the_dev_split_holds_nothing_that_is_kept_for_testing():
    def material(data):
        clips = [clip for corpus in data.clips.values() for clip in corpus]
        speakers = {(name, c.speaker) for name, corpus in data.clips.items() for c in corpus}
        sounds = [path for kind in data.sounds.values() for path in kind]
        recordings = [each.path for each in (*clips, *data.meetings)]
        return {*speakers, *recordings, *sounds, *data.rooms, *data.noises, *data.music}

    dev, test = ScorecardData(DATA, "dev"), ScorecardData(DATA, "test")
    assert material(test).isdisjoint(
        {*material(dev), *dev.voiceless_noises, *dev.voiced_noises.values()}
    )
    assert dev.all_clips == {}


@pytest.mark.parametrize(
    ("better", "earlier", "value", "is_worse"),
    [
        ("higher", 0.8, 0.78, False),
        ("higher", 0.8, 0.779, True),
        ("higher", 0.8, 0.95, False),
        ("lower", 0.1, 0.121, True),
        ("lower", 0.1, -0.3, False),
        (0, 0.05, -0.06, False),
        (0, 0.05, -0.08, True),
        (1, 0.7, 1.2, False),
        (1, 0.9, 1.2, True),
        ("lower", 0, 1, False),
        ("lower", 0, 2, True),
        ("lower", 0, 1.0, True),
        ("higher", 0.8, math.nan, True),
        ("higher", math.nan, 0.1, False),
        (None, 0.8, 0.1, False),
    ],
)
def test_a_figure_is_worse_only_in_its_own_direction(better, earlier, value, is_worse):
    found = regressions({"A: b": earlier}, [Figure("A: b", value, better)])
    assert len(found) == is_worse


def test_regressions_name_both_values_and_a_figure_that_has_gone():
    found = regressions({"A: r": 0.9, "B: r": 0.5}, [Figure("A: r", 0.7, "higher")])
    assert found == ["A: r: 0.700, and was 0.9", "B: r: not taken, and was 0.5"]


def test_a_record_is_replaced_and_reads_back(record):
    write_record(record, [Figure("Old: r", 0.3)])
    figures = [
        Figure("Café, all: r", -0.12345, 0),
        Figure("A: count", 3, "lower"),
        Figure("B: r", math.nan),
    ]
    write_record(record, [*figures, TYPICAL])
    expected = {"Café, all: r": -0.123, "A: count": 3, "B: r": math.nan, "Typical: calm": -0.1}
    assert read_record(record) == pytest.approx(expected, nan_ok=True)
    assert record.read_text(encoding="utf-8").endswith("Typical: calm,,-0.1,-0.25,0.05\n")


@pytest.mark.parametrize("damage", [b"good", b"0,3", b"\xff"])
def test_a_damaged_record_is_refused(record, damage):
    write_record(record, [Figure("A: r", 0.3)])
    record.write_bytes(record.read_bytes().replace(b"0.3", damage))
    with pytest.raises(AffectError, match="not a record of figures"):
        read_record(record)


def test_labels_are_judged_only_where_they_are_given():
    clips = [Clip(Path("a"), "a", {}, emotion=e) for e in ("anger", "anger", "neutral", "sadness")]
    said = [("angry", 0.9), ("happy", 0.6), ("neutral", 0.9), ("unsure", 0.0)]
    values = [figure.value for figure in label_rows("A", clips, said)]
    assert values == pytest.approx([3 / 4, 2 / 3, 0.8 - 2 / 3])


def test_a_mood_is_a_hit_on_its_own_emotions_and_an_alarm_on_all_others():
    outcomes = [("anger", ["upset"]), ("fear", ["cheerful"]), ("happiness", ["cheerful", "upset"])]
    values = {f.test: f.value for f in mood_rows("A", [*outcomes, ("calm", [])])}
    assert values == {
        "A: upset, hits": 0.5,
        "A: upset, false alarms": 0.5,
        "A: cheerful, hits": 1,
        "A: cheerful, false alarms": pytest.approx(1 / 3),
        "A: upset, hits on anger": 1,
        "A: upset, hits on fear": 0,
    }


def test_models_with_different_figures_line_up(capsys):
    first, second = Figure("A: r", 0.5, "higher"), Figure("B: scale", 0.7, 1)
    write_figures("table", {"one": [second], "two": [first, second]})
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "test better one two"
    assert set(lines[2:]) == {"A: r higher - 0.500", "B: scale nearer 1 0.700 0.700"}


def test_the_csv_has_directions_and_quartiles(capsys):
    write_figures("csv", {"one": [Figure("B: scale", 0.7, 1), TYPICAL]})
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [
        ["model", "test", "value", "better", "lower_quartile", "upper_quartile"],
        ["one", "B: scale", "0.7", "nearer 1", "", ""],
        ["one", "Typical: calm", "-0.1", "", "-0.25", "0.05"],
    ]


def test_missing_data_is_named(tmp_path):
    (tmp_path / "ravdess").mkdir()
    result = cli("scorecard", tmp_path)
    assert result.returncode == 1
    assert "lacks the folders: crema-d, nemo, readers" in result.stderr


@pytest.mark.parametrize("text", ["My notes", ""])
def test_a_file_that_is_no_record_is_kept_and_refused_before_the_work(tmp_path, record, text):
    record.write_text(text)
    result = cli("scorecard", tmp_path, "--record", record)
    assert (result.returncode, record.read_text()) == (1, text)
    assert "not a record of figures" in result.stderr


@pytest.mark.parametrize("options", [["--split=dev"], ["--model=default", "--model=opensmile"]])
def test_only_one_models_test_figures_are_recorded(tmp_path, record, options):
    result = cli("scorecard", tmp_path, "--record", record, *options)
    assert result.returncode == 1
    assert "one model, on the test split" in result.stderr
