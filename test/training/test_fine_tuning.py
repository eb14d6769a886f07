"""Fine-tuning a tiny encoder, with and without a teacher."""

import shutil

import numpy as np
import pytest
import tiny
from helpers import SAMPLE, cli, json_rows
from safetensors.numpy import save_file

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import ORDINARY_TALK, POINTS, Label, from_intention
from affect_sensing.model.folder import load_model
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.workers import Workers
from affect_sensing.training.dataset import Run, read_parts
from affect_sensing.training.encoder import tuning
from affect_sensing.training.encoder.fine_tuning import fine_tune
from affect_sensing.training.encoder.teacher import Labels, Teacher, for_networks
from affect_sensing.training.examples import StoredRows
from affect_sensing.training.recipe import Recipe, read_recipe

TEACHER = {"source": ".", "layers": [2]}


@pytest.fixture(autouse=True)
def _one_process():
    with tiny.in_one_process():
        yield


@pytest.fixture
def recipe(tmp_path, tiny_corpus):
    """With the tiny corpus to leave out, an acted corpus and plain speech."""
    weights = {f"model.encoder.{k}": v for k, v in tiny.encoder_weights(width=64).items()}
    save_file(weights, tmp_path / "model.safetensors")
    for index, path in enumerate(sorted((tiny_corpus / "wav").glob("*a.wav"))):
        emotion, speaker = {"T": 2, "L": 5, "N": 5, "F": 1, "W": 3}[path.stem[5]], path.stem[:2]
        for name in (
            f"acted/03-01-0{emotion}-01-03-{index:02}-{speaker}",
            f"plain/{speaker}/{index}",
        ):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / f"{name}.wav")
    changes = {
        "corpora": [
            {"path": str(tiny_corpus), "leave_out": True, "copies": 2},
            {"path": "acted"},
            {"path": "plain", "reader": "unrated"},
        ],
        "extractor": "whisper",
        "encoder": {"source": ".", "layers": [1]},
        "fine_tuning": {"steps": 6, "batch_size": 4, "teacher": TEACHER},
        "augmentation": {
            "copies": 1,
            "room": 0,
            "long_turn": 0.5,
            "not_speech": 0.3,
            "sounds": [str(SAMPLE)],
        },
        "selection": "none",
        "network": {"cells": [4], "ridge": 1, "residual": 0.5},
        "fitting": {"networks": 1, "max_epochs": 1},
        "rescale": True,
    }
    return tiny.write_recipe(tmp_path / "recipe.yaml", tiny_corpus, **changes)


def tuned(recipe, cache, omitted=()):
    with Workers(1) as workers:
        run = Run(read_recipe(recipe, Recipe), recipe.parent, recipe.parent / cache, workers)
        pretrained = recipe.parent / "model.safetensors"
        return fine_tune(run, pretrained, read_parts(run), [omitted])[0]


def same(one, other):
    return all(np.array_equal(array, other[name]) for name, array in one.items())


def test_a_recipe_fine_tunes_rescales_and_calibrates(recipe, tmp_path):
    result = cli("train", recipe, "--output", tmp_path / "model", "--cache", tmp_path / "cache")
    assert result.returncode == 0, result.stderr
    assert "Fine-tuning: 0 of 12 steps" in result.stderr
    card = load_model(tmp_path / "model").card
    assert card.dimensions.keys() == set(DIMENSIONS) - {"intensity"}
    assert card.dimensions["activation"].calibration.fitted_on.endswith("emodb left out")
    assert "not_speech" in card.dimensions["activation"].calibration.weights
    assert card.scores["emodb left out"]["activation"]["r"] > 0.5
    assert str(tmp_path) not in (tmp_path / "model" / "card.yaml").read_text()
    assert json_rows("analyze", SAMPLE, "--model", tmp_path / "model")


def test_an_interrupted_run_resumes_to_the_same_weights(recipe, monkeypatch):
    monkeypatch.setattr(tuning, "STEPS_BETWEEN_CHECKPOINTS", 2)
    whole, _ = tuned(recipe, "one")
    assert not same(whole, tiny.encoder_weights(width=64))
    with monkeypatch.context() as patch:
        saving, saved = tuning.save, []

        def save_twice(*arguments):
            saved.append(1)
            if len(saved) > 2:
                raise KeyboardInterrupt
            return saving(*arguments)

        patch.setattr(tuning, "save", save_twice)
        with pytest.raises(KeyboardInterrupt):
            tuned(recipe, "other")
    assert same(whole, tuned(recipe, "other")[0])


def test_an_omitted_corpus_has_no_say_in_the_encoder_and_keeps_its_labels(recipe, tmp_path):
    before, parts = tuned(recipe, "cache", omitted=[1])
    assert all(clip in parts[1].corpus.clips for g in parts[1].groups for clip in g.clips)
    assert all(clip.labels["valence"].derived for clip in parts[2].groups[0].clips)
    for path in (tmp_path / "acted").iterdir():
        shutil.copy(SAMPLE, path)
    assert same(before, tuned(recipe, "cache", omitted=[1])[0])


def test_a_teacher_keeps_ratings_blends_derived_labels_and_centres_plain_speech(tmp_path):
    emotions = ["anger", "happiness"] * 10
    voted = {e: {"valence": Label(POINTS[e][3] / 3, derived=True)} for e in emotions}
    clips = [Clip(SAMPLE, "", voted[e] | {"activation": Label(0.1)}, emotion=e) for e in emotions]
    clips += [Clip(SAMPLE, "", {})] * 4
    np.save(
        tmp_path / "f.npy",
        np.float32([[-1], [1]] * 10 + [[-1], [-1], [-0.6], [-0.6]]) * np.ones(9, "f"),
    )
    teacher = Teacher(StoredRows(tmp_path / "f.npy"), share=0.5)
    targets = teacher.targets(Labels.of(clips, DIMENSIONS), np.ones(24), np.repeat([0, 1], [20, 4]))
    assert targets[:, 0] == pytest.approx(0.1)
    assert np.isnan(targets[:, 1:4]).all()
    assert targets[1, 4] == pytest.approx((0.7 / 3 + 0.85 * 0.7) / 2, abs=1e-3)
    assert targets[20, 4] == pytest.approx(-targets[23, 4], abs=1e-6)
    assert targets[20, 4] < 0


def test_the_teacher_only_orders_plain_speech_that_has_labels(tmp_path):
    clips = [Clip(SAMPLE, "", from_intention(e), emotion=e) for e in ["sadness", "happiness"] * 10]
    clips += [Clip(SAMPLE, "", ORDINARY_TALK)] * 2
    np.save(tmp_path / "f.npy", np.float32([[-1], [1]] * 10 + [[-1], [-0.6]]) * np.ones(9, "f"))
    teacher, labels = Teacher(StoredRows(tmp_path / "f.npy"), 0.8), Labels.of(clips, DIMENSIONS)
    targets = teacher.targets(labels, np.ones(22), np.repeat([0, 1], [20, 2]))
    assert targets[20:].mean(axis=0) == pytest.approx(labels.means[20], abs=1e-6, nan_ok=True)
    assert targets[20, 0] < targets[21, 0]


def test_the_networks_get_no_made_up_label_for_acted_speech_and_plain_speech_is_not_intense():
    clips = [
        Clip(SAMPLE, "", from_intention("anger"), emotion="anger"),
        *[Clip(SAMPLE, "", {})] * 2,
    ]
    targets = np.float32([[0.5], [0.2], [0.6]]) * np.ones(5, "f")
    kept = for_networks(targets, Labels.of(clips, DIMENSIONS), np.array([0, 1, 1]))
    assert kept[0] == pytest.approx([0.5, 0.5, np.nan, 0.5, 0.5], nan_ok=True)
    assert kept[1:, 2] == pytest.approx([-0.75, -0.55])
    assert kept[1:, 0] == pytest.approx([0.2, 0.6])
