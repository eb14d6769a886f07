import cProfile
import json
import pstats
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from helpers import cli, tone, write

from affect_sensing.corpora.agreement import rater_correlations
from affect_sensing.corpora.clips import Clip, Corpus, read_corpus
from affect_sensing.corpora.labels import from_raters
from affect_sensing.corpora.summary import summarise

# By clip, rater and dimension, from 1 to 5.
RATINGS = np.random.default_rng(0).integers(1, 6, (12, 3, 2))
RATERS = ("[bold]Al", "Bo\x1b[2J", "Cy")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rated")
    rows = ["file,speaker,split,start,end,rater,arousal,valence"]
    for clip, ratings in enumerate(RATINGS):
        name, start = f"{clip // 2}.wav", 3 * (clip % 2)
        write(folder / name, tone(6))
        place = f"{name},s{clip // 4},{'test' if clip < 4 else 'train'},{start},{start + 3}"
        rows += [f"{place},{rater},{a},{v}" for rater, (a, v) in zip(RATERS, ratings, strict=True)]
    (folder / "ratings.csv").write_text("\n".join(rows))
    return folder / "ratings.csv"


def test_the_figures_equal_a_direct_calculation_and_need_no_training_package(table):
    blocked = "import sys; sys.modules.update(torch=None, scipy=None, onnx=None, rclpy=None)"
    program = f"{blocked}; from affect_sensing.cli import main; main()"
    words = [sys.executable, "-c", program, "corpus", table, "--scale", "1..5", "--format", "json"]
    summary = json.loads(subprocess.check_output(words))
    assert [summary[key] for key in ("recordings", "clips", "speakers", "hours")] == [
        6,
        12,
        3,
        0.01,
    ]
    assert summary["splits"]["test"]["clips"] == 4
    scaled = (RATINGS - 3) / 2
    means, valence = scaled.mean(axis=1), summary["dimensions"]["valence"]
    pairs = [np.corrcoef(scaled[:, pair, 1].T)[0, 1] for pair in combinations(range(3), 2)]
    figures = [
        (valence["mean"], means[:, 1].mean()),
        (valence["std"], means[:, 1].std(ddof=1)),
        (valence["spread"]["max"], scaled[..., 1].std(axis=1, ddof=1).max()),
        (valence["rater_r"], np.mean(pairs)),
        (sorted(pair["r"] for pair in valence["rater_pairs"]), sorted(pairs)),
        (summary["between_dimensions"][0]["r"], np.corrcoef(means.T)[0, 1]),
    ]
    for found, expected in figures:
        assert found == pytest.approx(expected, abs=1e-6)


def test_one_split_is_shown_with_names_as_plain_text(table):
    scales = ["--scale", "1..5", "--scale", "valence=0..10"]
    result = cli("corpus", table.parent, "--split", "train", *scales)
    assert r"Bo\x1b[2J and [bold]Al" in result.stdout
    assert f"{RATINGS[4:, :, 1].mean() / 5 - 1:.3f}" in result.stdout
    assert "test" not in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "the scale must be stated"),
        (["--option", "normalize=true"], "Did you mean 'normalise'?"),
        (["--option", "normalise"], "should be NAME=VALUE"),
    ],
)
def test_a_fault_gives_one_line(table, options, message):
    result = cli("corpus", table, *options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_whole_traced_recording_is_summed_up_in_windows(tmp_path):
    write(tmp_path / "a.wav", tone(20))
    rows = (f"a.wav,{time},{(-1) ** (time // 5) / 2}" for time in range(20))
    (tmp_path / "t.csv").write_text("\n".join(["file,time,power", *rows]))
    power = summarise(read_corpus(tmp_path))["dimensions"]["power"]
    assert (power["labels"], power["min"], power["max"]) == (4, -0.5, 0.5)


@pytest.mark.parametrize(("raters", "each"), [(140, 100), (100, 4)], ids=["panel", "crowd"])
def test_many_raters_agreement_equals_a_direct_calculation(raters, each):
    random = np.random.default_rng(0)
    grid = np.full((1500 // each + 10, raters), np.nan)
    for ratings in grid:
        ratings[random.choice(raters, each, replace=False)] = random.integers(-3, 4, each) / 3
    grid[:8, :4], grid[:8, 4:] = random.random((8, 4)), np.nan
    grid[np.isfinite(grid[:, 0]), 0] = 1 / 3  # A rater who never varies has no r.
    labels = [from_raters({f"{i:03}": r for i, r in enumerate(row) if r == r}) for row in grid]
    found = {
        (first, other): r
        for first, others, _, rs in rater_correlations(labels, [f"{i:03}" for i in range(raters)])
        for other, r in zip(others, rs, strict=True)
    }
    expected = {}
    for pair in combinations(range(raters), 2):
        shared = grid[:, pair][np.isfinite(grid[:, pair]).all(axis=1)]
        if len(shared) >= 4 and np.ptp(shared, axis=0).all():
            expected[pair] = np.corrcoef(shared.T)[0, 1]
    assert expected
    assert found == pytest.approx(expected, abs=1e-9)


def test_the_steps_of_the_summary_grow_with_the_raters_and_not_with_their_pairs():
    def calls(raters):
        grid = np.random.default_rng(0).random((10, raters))
        labels = [
            {"power": from_raters(dict(zip(map(str, range(raters)), row, strict=True)))}
            for row in grid
        ]
        clips = [Clip(Path("a.wav"), "Al", rated, end=1) for rated in labels]
        with cProfile.Profile() as profile:
            summarise(Corpus("table", "", clips))
        return pstats.Stats(profile).total_calls

    assert calls(200) < 10 * calls(20)
