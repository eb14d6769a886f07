"""The parts of training, each against an independent calculation or a known answer."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import tone
from made_up_examples import make_examples
from scipy import stats
from sklearn.linear_model import Ridge

from affect_sensing.evaluation import acoustics, metrics
from affect_sensing.stream import level_db
from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.studies.trainer import StudyTrainer
from affect_sensing.support.inference import open_network
from affect_sensing.training.examples import OUTPUTS
from affect_sensing.training.fitting.network import AffectNetwork
from affect_sensing.training.fitting.selection import FeatureSearch
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.recipe import NetworkSettings, Recipe
from affect_sensing.training.ridge import fit_ridge
from affect_sensing.training.scale import Scale
from affect_sensing.training.standardising import Standardiser

LEAST = {"name": "x", "corpora": [{"path": ""}]}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_metrics(random):
    x, y = random.normal(size=(2, 50))
    assert metrics.pearson(x, x + y) == pytest.approx(stats.pearsonr(x, x + y)[0])
    assert metrics.concordance([0, 2], [1, 3]) == pytest.approx(2 / 3)
    assert math.isnan(metrics.pearson([1, 1], [1, 2]))
    high, low = np.round(x + 1), np.round(y)
    assert metrics.area_under_curve(high, low) == stats.mannwhitneyu(high, low)[0] / 2500


def test_selection_keeps_what_is_relevant_and_drops_what_repeats(random):
    first, second, third, noise = random.normal(size=(4, 4000))
    columns = [noise, first, 1e11 * (first + 0.4 * noise), np.ones(4000), -second, third]
    values = np.column_stack(columns).astype(np.float32)
    assert sorted(FeatureSearch(values, np.float32(first + second + third)).run()) == [1, 4, 5]


def test_unknown_targets_teach_nothing(random):
    training_loss = Trainer(Recipe(**LEAST)).loss
    targets = torch.tensor(random.uniform(size=(20, OUTPUTS)))
    targets[:, 3] = targets[:5, 0] = targets[2:9, -1] = math.nan
    predicted = torch.tensor(random.uniform(size=(20, OUTPUTS)), requires_grad=True)
    training_loss(predicted, targets, torch.ones(20)).backward()
    assert torch.equal(predicted.grad == 0, targets.isnan())
    right = targets.nan_to_num().requires_grad_()
    training_loss(right, targets, torch.ones(20)).backward()
    assert right.grad.abs().max() < 1e-9


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"projection": 9, "cells": [5], "shortcut": True, "spread_from_means": True, "bound": 0.3},
        {"projection": 9, "cells": [5], "shortcut": True, "ridge": 1, "residual": 0.4},
        {"cells": [5], "ridge": 1},
        {"kind": "rnn", "cells": [6, 5]},
        {"kind": "feedforward", "cells": [6, 5]},
    ],
)
def test_the_streaming_step_equals_the_averaged_torch_networks(tmp_path, random, shape):
    torch.manual_seed(0)
    trainer, recipe = (StudyTrainer, StudyRecipe) if "kind" in shape else (Trainer, Recipe)
    settings = recipe(**LEAST, network=shape).network
    networks = [trainer.network_class(4, settings).eval() for _ in range(3)]
    mean, scale = random.uniform(0.5, 2, (2, 4)).astype(np.float32)
    nuisances = np.full((1 if shape else 0, 4), 0.5, np.float32)
    inputs = Standardiser(np.array([0, 2, 3, 5]), mean, scale, nuisances)
    scale = Scale(*random.uniform(0.5, 2, (3, 5)).astype(np.float32)) if "ridge" in shape else None
    trainer.graph_class(networks).write(inputs, 6, tmp_path, scale)
    sequence = random.normal(0, 3, (8, 6)).astype(np.float32)
    with torch.no_grad():
        standard = torch.from_numpy(inputs.apply(sequence))
        present = torch.ones(1, len(sequence), dtype=torch.bool)
        expected = np.stack([network(standard, present).numpy() for network in networks], axis=1)
    step = open_network(tmp_path / "estimator.onnx")
    memory = np.zeros(step.get_inputs()[1].shape, np.float32)
    for features, outputs in zip(sequence, expected, strict=True):
        value, spread, disagreement, novelty, *damage, memory = step.run(
            None, {"features": features, "memory": memory}
        )
        means = outputs.mean(axis=0)[:5]
        assert value == pytest.approx(scale.apply(means) if scale else means.clip(-1, 1), abs=1e-5)
        assert spread == pytest.approx(outputs.mean(axis=0)[5:10].clip(0, 1), abs=1e-5)
        assert np.array(damage) == pytest.approx(outputs.mean(axis=0)[10:], abs=1e-5)
        assert disagreement == pytest.approx(outputs.std(axis=0)[:5], abs=1e-5)
        assert novelty == pytest.approx(np.mean(inputs.apply(features) ** 2), rel=1e-5)


def test_ridge_regression_matches_scikit_learns_for_each_targets_known_rows(random):
    features, weights = random.normal(size=(300, 6)), random.uniform(0.5, 2, 300)
    targets = features[:, :4] + random.normal(0.3, 1, (300, 4))
    targets[:100, 1] = targets[:, 3] = math.nan
    pieces = [(features[at], targets[at], weights[at]) for at in (slice(70), slice(70, None))]
    matrix, offsets = fit_ridge(pieces, 0.5)
    for column, known in ((0, slice(None)), (1, slice(100, None))):
        reference = Ridge(0.5 * weights[known].sum())
        reference.fit(features[known], targets[known, column], weights[known])
        assert matrix[column] == pytest.approx(reference.coef_, abs=1e-4)
        assert offsets[column] == pytest.approx(reference.intercept_, abs=1e-4)
    assert not matrix[3].any()


def test_a_stretched_ridge_regression_varies_as_its_targets_do(random):
    features = random.normal(size=(500, 3))
    targets = features[:, :1] + random.normal(2, 0.3, (500, 1))
    matrix, offsets = fit_ridge([(features, targets, np.ones(500))], 0.5, stretch=True)
    answers = features @ matrix.T + offsets
    assert (answers.mean(), answers.std()) == pytest.approx((targets.mean(), targets.std()), 1e-3)


def test_a_network_starts_at_the_ridge_regressions_answer(random):
    network = AffectNetwork(4, NetworkSettings(cells=[3], shortcut=True, ridge=1))
    matrix, offsets, inputs = (np.float32(random.normal(size=s)) for s in ((5, 4), 5, (6, 4)))
    network.start_from(matrix, offsets)
    outputs = network(torch.from_numpy(inputs), torch.ones(1, 6, dtype=torch.bool))
    assert outputs[:, :5].detach().numpy() == pytest.approx(inputs @ matrix.T + offsets, abs=1e-5)


def test_the_scale_undoes_shrinkage_and_moves_zero_only_as_far_as_corpora_agree(random):
    labels = random.uniform(-0.6, 0.6, 2000)
    shrunk = (0.65 * labels + 0.1, labels)
    scale = Scale.fit([[shrunk], [shrunk] * 40, [], [], []])
    values = scale.apply(shrunk[0][:, None])
    assert values.std(axis=0)[:2] == pytest.approx(labels.std(), rel=0.02)
    assert 0.07 < values[:, 0].mean() < 0.13
    assert values[:, 1].mean() == pytest.approx(labels.mean(), abs=0.02)
    assert values[:, 2] == pytest.approx(np.tanh(shrunk[0]))


def test_the_scale_stretches_valence_as_far_but_leaves_a_mild_one_mild(random):
    labels = random.uniform(-0.6, 0.6, 2000)
    shrunk = 0.65 * labels + 0.1
    scale = Scale.fit([[(shrunk, labels)]] * 5)
    assert scale.apply(shrunk[:, None])[:, 4].std() == pytest.approx(labels.std(), rel=0.02)
    assert scale.apply(np.array([[0], [-0.1]]))[:, 4] == pytest.approx([0, -0.1], abs=0.03)


def test_corpus_directions_level_the_neutral_speech_and_keep_each_corpus_emotions(random):
    corpus, is_angry = np.repeat([0, 1, 1], 200), np.repeat([False, False, True], 200)
    values = random.normal(0, 0.05, (600, 3)) + np.column_stack([corpus, is_angry, 0 * corpus])
    examples = make_examples(values, np.zeros((600, OUTPUTS)), np.ones(600, int))
    examples = replace(examples, corpus=corpus, neutral=~is_angry)
    recipe = Recipe(**LEAST, selection="none", corpus_directions=5)
    inputs = Trainer(recipe).choose_inputs(examples, np.arange(600)).apply(examples.values)
    first, second, angry = inputs.reshape(3, 200, 3).mean(axis=1)
    assert first == pytest.approx(second, abs=0.05)
    assert angry[1] - second[1] > 2


def test_noise_is_added_at_the_asked_ratio(random):
    clean = tone(1)
    noisy = acoustics.add_noise(clean, random.normal(size=999).astype(np.float32), 15, random)
    assert level_db(clean) - level_db(noisy - clean) == pytest.approx(15, abs=0.01)


def test_a_room_has_about_the_asked_reverberation(random):
    decay = 10 * np.log10(np.cumsum(acoustics.simulate_room(0.4, random)[::-1] ** 2)[::-1] + 1e-30)
    seconds = (np.argmax(decay < decay[0] - 25) - np.argmax(decay < decay[0] - 5)) / 16_000
    assert 3 * seconds == pytest.approx(0.4, abs=0.12)


def test_a_series_that_varies_only_by_rounding_has_no_correlation():
    rounded = np.std([[0.1 + n, 0.2 + n] for n in range(20)], axis=1)
    assert np.ptp(rounded) > 0
    assert math.isnan(metrics.pearson(rounded, np.arange(20)))
    assert np.isnan([metrics.concordance([], []), metrics.concordance([1], [2])]).all()
