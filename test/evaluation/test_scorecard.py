"""The scorecard as a whole, and its record in the manual."""

import csv
import io
import math
import re

import pytest
from helpers import DATA, ROOT, cli, needs_data

from affect_sensing.cli.scorecard import write_figures
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.figures import take_figures
from affect_sensing.evaluation.scorecard.record import (
    END,
    START,
    read_record,
    regressions,
    write_record,
)
from affect_sensing.model.folder import load_model
from affect_sensing.support.workers import Workers

PAGE = ROOT / "docs" / "scorecard.md"
TYPICAL = Figure("Typical: calm", -0.1, quartiles=(-0.25, 0.05))


@pytest.fixture(scope="module")
def figures():
    with Workers() as workers:
        return take_figures(load_model("default"), ScorecardData(DATA), workers)


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.md"
    path.write_text(f"# Café\n\n{START}\n{END}\n\n| Rows | Method |\n", encoding="utf-8")
    return path


@needs_data
@pytest.mark.timeout(1200)
def test_no_figure_is_worse_than_the_manuals(figures):
    assert regressions(read_record(PAGE), figures) == []


@needs_data
@pytest.mark.timeout(1200)
def test_the_manual_records_every_figure_once(figures):
    assert [figure.test for figure in figures] == list(read_record(PAGE))


@needs_data
@pytest.mark.timeout(1200)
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


def test_the_manual_gives_every_group_of_figures_a_method():
    methods = PAGE.read_text(encoding="utf-8").partition(END)[2]
    named = {name for cell in re.findall(r"(?m)^\| (.*?) \|", methods) for name in cell.split("; ")}
    groups = {test.partition(":")[0] for test in read_record(PAGE)}
    assert len(groups) > 20
    assert {re.sub(", (test speakers|children|adults)$", "", group) for group in groups} <= named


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


def test_a_record_replaces_only_the_table_and_reads_back(page):
    write_record(page, [Figure("Old: r", 0.3)])
    figures = [
        Figure("A: r", -0.12345, 0),
        Figure("A: count", 3, "lower"),
        Figure("B: r", math.nan),
    ]
    write_record(page, [*figures, TYPICAL])
    expected = {"A: r": -0.123, "A: count": 3, "B: r": math.nan, "Typical: calm": -0.1}
    assert read_record(page) == pytest.approx(expected, nan_ok=True)
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# Café\n")
    assert text.endswith(f"| -0.10 (-0.25 to 0.05) |\n\n{END}\n\n| Rows | Method |\n")


def test_a_damaged_record_is_refused(page):
    write_record(page, [Figure("A: r", 0.3)])
    page.write_bytes(page.read_bytes().replace(b"0.300", b"good"))
    with pytest.raises(AffectError, match="not a row of figures"):
        read_record(page)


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


def test_a_page_without_a_place_for_the_table_is_refused_before_the_work(tmp_path, page):
    page.write_text("My notes")
    result = cli("scorecard", tmp_path, "--record", page)
    assert (result.returncode, page.read_text()) == (1, "My notes")
    assert START in result.stderr


@pytest.mark.parametrize("options", [["--split=dev"], ["--model=default", "--model=opensmile"]])
def test_only_one_models_test_figures_are_recorded(tmp_path, page, options):
    result = cli("scorecard", tmp_path, "--record", page, *options)
    assert result.returncode == 1
    assert "one model, on the test split" in result.stderr
