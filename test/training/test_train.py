import os
import shutil
import signal
import subprocess

import pytest
import tiny
from helpers import COMMAND, DATA, ROOT, SAMPLE, cli, json_rows, needs_data
from safetensors.numpy import save_file

from affect_sensing.corpora.clips import CorpusEntry, read_corpus
from affect_sensing.corpora.splits import split_speakers
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model
from affect_sensing.studies.recipe import read_live_recipe
from affect_sensing.training.recipe import Recipe, read_recipe
from affect_sensing.training.saving import check_output


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_tiny_model_learns_and_is_scored_on_its_unseen_speaker(tiny_model, tiny_corpus):
    assert set(contents(tiny_model)) == {"card.yaml", "estimator.onnx", "estimator.safetensors"}
    row = json_rows("evaluate", tiny_corpus, "--model", tiny_model)[0]
    assert (row["dimension"], row["labels"], row["clips"], row["coverage"]) == (
        "activation",
        "rated",
        10,
        1,
    )
    assert row["r"] > 0.7
    (scores,) = load_model(tiny_model).card.scores.values()
    assert scores["activation"]["ccc"] == pytest.approx(row["ccc"], abs=1e-3)


def test_what_the_corpus_cannot_tell_is_not_reported(tiny_model):
    row = json_rows("analyze", SAMPLE, "--model", tiny_model)[0]
    assert (row["intensity"], row["intensity_confidence"]) == (None, 0)
    assert (row["power_derived"], row["power_spread"]) == (True, None)
    assert row["activation_spread"] is not None


def test_a_trained_model_runs_in_the_live_nodes(graph, tiny_model):
    from graph import assert_equal_to_analyze

    heard, _ = graph.listen_to_results()
    fast = {"source_options": {"speed": 4}}
    assert graph.play(SAMPLE, f"model:={tiny_model}", audio_capture=fast).returncode == 0
    assert_equal_to_analyze(heard, json_rows("analyze", SAMPLE, "--model", tiny_model))


@pytest.mark.slow
def test_ctrl_c_keeps_the_old_model_and_resuming_repeats_exactly(tmp_path, tiny_corpus, tiny_model):
    output = shutil.copytree(load_model("opensmile").folder, tmp_path / "model")
    (output / "notes.txt").write_text("mine")
    before = contents(output)
    recipe = tiny.write_recipe(tmp_path / "recipe.yaml", tiny_corpus)
    arguments = ["train", recipe, "--output", output, "--cache", tmp_path / "cache", "--jobs", "1"]
    arguments.append("--overwrite")
    words = [*COMMAND, *arguments]
    with subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert any(line.startswith("Epoch 2") for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert "Traceback" not in rest
    assert contents(output) == before
    assert {path.name for path in tmp_path.iterdir()} == {"model", "recipe.yaml", "cache"}

    resumed = cli(*arguments)
    assert resumed.returncode == 0, resumed.stderr
    assert "Features: 4 of 4" in resumed.stderr
    assert "Epoch 1:" not in resumed.stderr
    assert contents(output) == contents(tiny_model) | {"notes.txt": b"mine"}


def test_a_folder_that_is_no_model_is_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(AffectError, match="is not a model"):
        check_output(tmp_path, overwrite=True)


def test_splits_are_by_speaker(tiny_corpus):
    corpus = read_corpus(tiny_corpus)
    split = split_speakers(corpus, CorpusEntry(path=""))
    groups = [split.train_speakers, split.dev_speakers, split.test_speakers]
    assert list(map(len, groups)) == [3, 1, 1]
    assert sorted(speaker for group in groups for speaker in group) == corpus.speakers
    with pytest.raises(AffectError, match="'03' is listed twice"):
        split_speakers(corpus, CorpusEntry(path="", dev_speakers=["03"], test_speakers=["03"]))


def test_a_recipe_keeps_speakers_as_typed(tmp_path):
    text = "name: x\ncorpora:\n- path: a\n  dev_speakers: [010, 03, no]\n"
    text += "fitting: {learning_rate: 1e-3}"
    (tmp_path / "r.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    recipe = read_recipe(tmp_path / "r.yaml", Recipe)
    assert recipe.corpora[0].dev_speakers == ["010", "03", "no"]
    assert recipe.fitting.learning_rate == 0.001


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fitting: {max_epoch: 3}", "Did you mean 'max_epochs'"),
        ("fitting: {networks: 0}", "fitting.networks should be greater than or equal to 1"),
        ("name: y", "line 3: 'name' is given twice"),
        ("fine_tuning: {batch_size: 8}", "fine_tuning needs a number of steps"),
        ("extractor: set_a\nfine_tuning: {steps: 5}", "fine_tuning is for the extractor whisper"),
        ("network: {residual: 0.5}", "Add ridge"),
        ("augmentation: {copies: 1, with_music: 0.1}", "lists no music"),
        ("augmentation: {copies: 1, not_speech: 0.1}", "lists no sounds or music"),
        ("selection: pca", "'cfs' or 'none'"),
        ("seed: &a [*a]", "more than the limit"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(f"name: x\ncorpora: [{{path: a}}]\n{text}")
    with pytest.raises(AffectError, match=message):
        read_live_recipe(tmp_path / "r.yaml")


@pytest.mark.parametrize("name", ["default", "opensmile"])
def test_each_shipped_model_was_made_by_its_recipe(name):
    recipe, card = read_recipe(ROOT / "recipes" / f"{name}.yaml", Recipe), load_model(name).card
    assert [entry["path"] for entry in card.recipe["corpora"]] == [e.path for e in recipe.corpora]
    assert card.segments == recipe.segments
    for part in {"encoder", "fine_tuning", "augmentation"} & recipe.model_fields_set:
        assert card.recipe[part].items() <= recipe.for_card()[part].items()
    for part in ("network", "fitting"):
        # A card does not list the settings that are newer than it, and their defaults apply.
        settings = getattr(recipe, part)
        assert type(settings).model_validate(card.recipe[part]) == settings


@pytest.mark.slow
def test_a_left_out_corpus_calibrates_a_whisper_model(tmp_path, tiny_corpus):
    save_file(
        {f"model.encoder.{k}": v for k, v in tiny.encoder_weights().items()},
        tmp_path / "model.safetensors",
    )
    acted = tmp_path / "acted"
    acted.mkdir()
    for index, path in enumerate(sorted((tiny_corpus / "wav").iterdir())):
        emotion = {"T": 2, "L": 5, "N": 5, "F": 1, "W": 3}[path.stem[5]]
        shutil.copy(path, acted / f"03-01-0{emotion}-01-03-{index:02}-{path.stem[:2]}.wav")
    changes = {
        "corpora": [{"path": str(tiny_corpus), "leave_out": True}, {"path": "acted"}],
        "extractor": "whisper",
        "encoder": {"source": "."},
        "augmentation": {"copies": 1, "room": 0.05, "overlap": 0.3},
        "corpus_directions": 1,
        "fitting": {"networks": 2, "max_epochs": 2},
    }
    recipe = tiny.write_recipe(tmp_path / "recipe.yaml", tiny_corpus, **changes)
    with tiny.in_one_process():
        result = cli("train", recipe, "--output", tmp_path / "model", "--cache", tmp_path / "cache")
    assert result.returncode == 0, result.stderr
    card = load_model(tmp_path / "model").card
    assert "ratings" in card.dimensions["valence"].calibration.fitted_on
    assert card.dimensions["valence"].calibration.fitted_on.endswith("emodb left out")
    assert card.dimensions["power"].calibration.ceiling < 1
    assert card.scores["emodb left out"]["valence"]["clips"] == 50
    assert json_rows("analyze", SAMPLE, "--model", tmp_path / "model")


@needs_data
def test_the_papers_model_meets_its_target_on_crema_ds_test_actors():
    rows = json_rows("evaluate", DATA / "crema-d", "--model", "opensmile", "--split", "test")
    (intensity,) = [row for row in rows if row["dimension"] == "intensity"]
    assert intensity["r"] >= 0.72
    assert intensity["coverage"] >= 0.98
