"""Whole studies, on made-up corpora."""

import csv
import os
import signal
import subprocess
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
from helpers import COMMAND, cli, write

from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS, SAMPLE_RATE
from affect_sensing.studies import paper_2012
from affect_sensing.studies.corpus import read_study_corpus
from affect_sensing.studies.examples import prepare_sequences
from affect_sensing.studies.grid import run_grid
from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.studies.study import OneRecipe
from affect_sensing.training.dataset import Run
from affect_sensing.training.examples import TEST, Examples

SPLITS = ["--dev-speakers", "10", "--test-speakers", "11"]
IN_THIS_PROCESS = SimpleNamespace(map=map)


def read_results(folder):
    with (folder / "results.csv").open() as file:
        return list(csv.DictReader(file))


def plan(corpus, cache, **settings):
    recipe = StudyRecipe(name="x", corpora=[{"path": str(corpus)}], **settings)
    run = Run(recipe, corpus, cache, IN_THIS_PROCESS)
    return run, read_study_corpus(run, None)


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with tiny.in_one_process():
        yield


@pytest.fixture
def study(tmp_path):
    """Run the command, and give all that it printed."""

    def run(*words):
        result = cli("study", *words, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    return run


@pytest.fixture(scope="module")
def sessions(tmp_path_factory, sentence):
    """Three sessions of four turns in RECOLA's layout. Activation is traced, and follows level."""
    folder = tmp_path_factory.mktemp("sessions")
    turn = np.pad(sentence, (0, 4 * SAMPLE_RATE - len(sentence)))
    for name, order in {"train_1": "0312", "dev_1": "2130", "test_1": "1203"}.items():
        steps = [int(step) for step in order]
        write(folder / f"{name}.wav", np.concatenate([turn / 2**step for step in steps]))
        trace = np.repeat([0.6 - 0.4 * step for step in steps], 100)
        table = np.column_stack([np.arange(400) / 25, trace - 0.1, trace + 0.1])
        path = folder / "ratings_individual" / "arousal" / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, table, "%.2f", ";", header="time;A;B", comments="")
    return folder


@pytest.mark.slow
def test_the_2008_study_resumes_after_ctrl_c_and_sets_its_tables_beside_the_papers(
    tmp_path, tiny_corpus, study
):
    cache, output = tmp_path / "cache", tmp_path / "out"
    arguments = ["2008", tiny_corpus, *SPLITS, "--seeds", 1, "--max-epochs", 2]
    arguments += ["--cache", cache, "--output", output, "--jobs", 1]
    words = [*COMMAND, "study", *map(str, arguments)]
    with subprocess.Popen(words, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not list(cache.glob("studies/[!.]*.npz")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    finished = {path: path.stat().st_mtime_ns for path in cache.glob("studies/[!.]*.npz")}

    printed = study(*arguments)
    assert f"Fits: {len(finished)} of 72" in printed
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    rows = read_results(output)
    assert Counter(row["kind"] for row in rows) == {"lstm": 12, "svr": 12, "svm": 24, "crf": 24}
    svr = {row["dimension"]: row for row in rows[:12] if row["kind"] == "svr"}
    assert float(svr["activation"]["r"]) > 0.7
    text = (output / "tables.md").read_text()
    assert f"| mvs_all | {float(svr['activation']['mse']):.3f} (0.12) |" in text
    assert "no memory passes from one clip to the next" in text
    assert "Table 3: CRF" in printed


@pytest.mark.slow
def test_the_small_2012_grid_can_judge_every_finding(tmp_path, sessions):
    run, data = plan(sessions, tmp_path, fitting={"networks": 1, "max_epochs": 1, "patience": 1})
    study = paper_2012.Paper2012(run.recipe, data, full_grid=False)
    tables = study.tables(run_grid(run, data, study.experiments()))
    findings, *others = tables
    # The one that compares activation with valence cannot be judged without valence.
    assert len(findings.rows) == 11
    assert {row[-1] for row in findings.rows} == {"too little data"}
    assert "5 and 10 targets stand for 1 and 2" in findings.note
    numbers = [table.title.split()[1] for table in others]
    assert numbers == ["IX:", "X:", "XI:", "XII:", "XIII:", "XVI:"]
    assert all(len(row) == len(table.columns) for table in tables for row in table.rows)
    assert [row[0] for row in others[1].rows] == ["activation"]
    assert not list(tmp_path.glob("studies/*.safetensors"))


def test_the_full_2012_grid_holds_the_papers_640_runs():
    known = {"has_spread": True, "has_sessions": True, "dimensions": list(DIMENSIONS)}
    data = SimpleNamespace(clips=lambda split: [], **known)
    experiments = paper_2012.Paper2012(
        StudyRecipe(name="x", corpora=[{"path": ""}]), data
    ).experiments()
    recipes = [
        t.recipe for t in experiments if t.factors["selection"] == "joint" and t.factors["size"]
    ]
    assert sum(len(recipe.targets.dimensions) for recipe in recipes) == 640
    assert len({recipe.model_dump_json() for recipe in recipes}) == len(recipes)
    assert sum(experiment.recipe.by_frame for experiment in experiments) == 3 * (3 + 1)
    for experiment in experiments:
        targets = experiment.recipe.targets
        assert len(targets.dimensions) * (1 + targets.spread) == int(experiment.factors["targets"])


def test_a_session_is_one_sequence_and_with_frames_a_turn_is(tmp_path, sessions):
    whole, by_frame = (
        prepare_sequences(*plan(sessions, tmp_path, extractor=name), tmp_path / name)
        for name in ("loudness", "frames")
    )
    segments, frames = Examples.open(whole.folder), Examples.open(by_frame.folder)
    assert (len(segments.first), len(frames.first)) == (3, 12)
    turns = whole.targets[whole.splits == TEST, 0].reshape(4, 3)
    assert turns[:, -1] == pytest.approx([0.2, -0.2, 0.6, -0.6], abs=0.1)
    assert (by_frame.rows[:2] - frames.first[0]).tolist() == [94, 194]
    assert by_frame.rows[2] == frames.last[0]
    assert np.array_equal(frames.targets[by_frame.rows], whole.targets, equal_nan=True)


def test_a_recipe_that_cannot_run_live_is_scored_by_a_study(tmp_path, sessions, study):
    network = "network: {cells: [8], bidirectional: true}\nfitting: {optimiser: rprop, networks: 2}"
    (tmp_path / "r.yaml").write_text(f"name: both\nextractor: loudness\n{network}")
    printed = study("r.yaml", sessions, "--cache", "cache")
    (row,) = read_results(tmp_path / "study-both")
    assert row["dimension"] == "activation"
    assert float(row["r"]) > 0.7
    assert "memory spans a session" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["2021"], "unknown study '2021'"),
        (["2008", "--grid", "small"], "--grid does not apply to the study 2008"),
    ],
)
def test_a_bad_command_names_the_cause(tmp_path, arguments, message):
    result = cli("study", *arguments, tmp_path, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr


def test_a_study_refuses_what_it_would_have_to_ignore():
    settings = {"augmentation": {"copies": 1}, "baseline": "svr", "network": {"cells": "T3"}}
    with pytest.raises(AffectError, match=r"augmentation\.copies.*beside a baseline"):
        OneRecipe(StudyRecipe(name="x", corpora=[{"path": ""}], **settings), None).experiments()


def test_the_2008_study_runs_on_traced_sessions(tmp_path, sessions, study):
    study("2008", sessions, "--seeds", 1, "--max-epochs", 1, "--cache", "cache")
    rows = read_results(tmp_path / "study-2008")
    assert {row["dimension"] for row in rows} == {"activation"}
    assert len(rows) == 36
    assert all(row["mse"] or row["exact"] for row in rows)
    # The four turns are rated 0.6, 0.2, -0.2 and -0.6, and the recording as a whole 0.
    text = (tmp_path / "study-2008" / "tables.md").read_text()
    assert "| 4 | Always the commonest level | 25.0 |" in text
    constant = text.partition("Always the training mean | ")[2]
    assert float(constant[:5]) == pytest.approx(0.2, abs=0.05)


def test_a_sessions_numbered_files_are_heard_in_order(tmp_path):
    rows = ["file,speaker,session,valence"]
    for speaker in "abc":
        for turn in (1, 2, 10):
            write(tmp_path / f"{speaker}{turn}.wav", np.zeros(SAMPLE_RATE))
            rows.append(f"{speaker}{turn}.wav,{speaker},one,-0.5")
    (tmp_path / "ratings.csv").write_text("\n".join(rows))
    _, data = plan(tmp_path / "ratings.csv", tmp_path)
    assert [clip.path.stem for clip in data.part.groups[0].clips] == ["a1", "a2", "a10"]
