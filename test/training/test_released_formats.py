"""Version 1 files: the first release trained released/recipe.yaml, and then adapted that model."""

import json
from pathlib import Path

import pytest
import tiny
import yaml
from helpers import SAMPLE, cli, json_rows

from affect_sensing.model.folder import load_model
from affect_sensing.studies.recipe import StudyRecipe, read_live_recipe
from affect_sensing.training.recipe import Recipe

RELEASED = Path(__file__).with_name("released")
QUICK = {"networks": 1, "max_epochs": 2}
# Each option that a recipe of format version 1 has for the papers' sake alone.
SAVED = [
    "normalisation: mvs_all",
    "normalisation: nrm_all",
    "normalisation: m+n_all",
    "selection: floating",
    "select_for: all",
    "network: {kind: lstm, bidirectional: false}",
    "network: {kind: rnn}",
    "network: {kind: feedforward}",
    "network: {cells: T3}",
    "fitting: {optimiser: adamw, loss: ccc, stop_on: loss}",
    "fitting: {optimiser: rprop}",
    "fitting: {optimiser: bptt}",
    "fitting: {loss: squared}",
    "fitting: {stop_on: correlation}",
]
ONLY_STUDIED = [
    "normalisation: mvs_spk",
    "normalisation: nrm_spk",
    "normalisation: m+n_spk",
    "network: {bidirectional: true}",
    "extractor: frames",
    "baseline: svr",
    "baseline: {kind: svm, levels: 3, complexity: 2}",
    "baseline: crf",
]


@pytest.fixture(autouse=True)
def _one_process():
    with tiny.in_one_process():
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_corpus):
    """With a table of a few clips, and a cache that the tests share."""
    folder = tmp_path_factory.mktemp("options")
    clips = sorted((tiny_corpus / "wav").glob("0*[TNW]a.wav"))
    rows = [f"{clip},{clip.name[:2]},{tiny.PACES[clip.name[5]] - 1:.2f}" for clip in clips]
    (folder / "ratings.csv").write_text("\n".join(["file,speaker,valence", *rows]))
    return folder


def write_recipe(path, folder, option):
    values = {"name": "x", "corpora": [{"path": str(folder / "ratings.csv")}]}
    values |= {"format_version": 1, "extractor": "loudness"} | yaml.safe_load(option)
    if "baseline" not in values:
        values["fitting"] = QUICK | values.get("fitting", {})
    path.write_text(yaml.safe_dump(values))
    return path


def test_a_released_card_opens_whole():
    written = yaml.safe_load((RELEASED / "card.yaml").read_text())
    assert load_model(RELEASED).card.model_dump() == written


def test_a_released_model_gives_its_estimates():
    lines = (RELEASED / "estimates.jsonl").read_text().splitlines()
    rows = json_rows("analyze", SAMPLE, "--model", RELEASED, "--per", "turn")
    for row, expected in zip(rows, map(json.loads, lines), strict=True):
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.002)


def holds(new, old):
    """Whether every setting in ``old`` is in ``new``, beside any that were added since."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    return new == old


def test_a_released_recipe_opens_whole_and_trains(tmp_path, tiny_corpus):
    (tmp_path / "corpus").symlink_to(tiny_corpus)
    result = cli("train", RELEASED / "recipe.yaml", "--data", ".", "--cache", "c", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    card, old = load_model(tmp_path / "released").card, load_model(RELEASED).card
    assert holds({"name": card.name, **card.recipe}, old.recipe["from"])
    assert (card.segments, card.training_data) == (old.segments, old.training_data[:1])
    assert card.dimensions.keys() == {"activation", "valence"}
    assert json_rows("analyze", SAMPLE, "--model", tmp_path / "released")


def test_a_released_model_can_be_adapted_and_keeps_its_doubt_of_damage(
    tmp_path, folder, tiny_corpus
):
    clips = sorted((tiny_corpus / "wav").glob("0*a.wav"))
    rows = [f"{clip},{clip.name[:2]},{tiny.PACES[clip.name[5]] - 1:.2f}" for clip in clips]
    (tmp_path / "ratings.csv").write_text("\n".join(["file,speaker,valence", *rows]))
    arguments = ["--from", RELEASED, "--output", tmp_path / "x", "--cache", folder / "cache"]
    result = cli("train", tmp_path / "ratings.csv", *arguments)
    assert result.returncode == 0, result.stderr
    new, old = (
        load_model(model).card.dimensions["valence"].calibration.weights["disturbance"]
        for model in (tmp_path / "x", RELEASED)
    )
    assert new <= old < 0
    assert load_model(tmp_path / "x").card.name == "x"


@pytest.mark.parametrize("option", SAVED)
def test_a_recipe_with_an_option_of_the_papers_still_trains(tmp_path, folder, option):
    path = write_recipe(tmp_path / "r.yaml", folder, option)
    result = cli("train", path, "--cache", folder / "cache", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    card = load_model(tmp_path / "x").card
    assert "Every label of this model will be unsure" in result.stderr
    assert result.stdout.split()[:4] == ["test", "dimension", "labels", "clips"]
    assert card.recipe == read_live_recipe(path).for_card()
    assert card.scores["table, test speakers"]["valence"]["mse"] < 4


@pytest.mark.parametrize("option", ONLY_STUDIED)
def test_a_recipe_that_only_a_study_could_run_still_runs(tmp_path, folder, option):
    path = write_recipe(tmp_path / "r.yaml", folder, option)
    result = cli("study", path, folder / "ratings.csv", "--cache", folder / "cache", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "study-x" / "results.csv").read_text().count("x,valence,") == 1


def test_only_a_recipe_that_needs_them_gets_the_papers_options(tmp_path, folder):
    kinds = {"seed: 1": Recipe, "select_for: all": StudyRecipe}
    for option, kind in kinds.items():
        assert type(read_live_recipe(write_recipe(tmp_path / "r.yaml", folder, option))) is kind
