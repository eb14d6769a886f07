"""The parts of training, each against an independent calculation or a known answer."""

import math

import numpy as np
import pytest
import torch
from helpers import tone
from scipy import stats

from affect_sensing.evaluation import acoustics, metrics
from affect_sensing.model.confidence import CUES, confidence
from affect_sensing.stream import level_db
from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.studies.trainer import StudyTrainer
from affect_sensing.support.inference import open_network
from affect_sensing.training import augmentation
from affect_sensing.training.calibration import Outcomes, calibrate
from affect_sensing.training.fitting.selection import FeatureSearch
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.recipe import AugmentationSettings, Recipe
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
    targets = torch.tensor(random.normal(size=(20, 11)))
    targets[:, 3] = targets[:5, 0] = math.nan
    predicted = torch.tensor(random.normal(size=(20, 11)), requires_grad=True)
    training_loss(predicted, targets, torch.ones(20)).backward()
    assert torch.equal(predicted.grad == 0, targets.isnan())
    assert training_loss(targets.nan_to_num(), targets, torch.ones(20)) == 0


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"projection": 9, "cells": [5], "shortcut": True, "spread_from_means": True, "bound": 0.3},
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
    trainer.graph_class(networks).write(inputs, 6, tmp_path)
    sequence = random.normal(0, 3, (8, 6)).astype(np.float32)
    with torch.no_grad():
        standard = torch.from_numpy(inputs.apply(sequence))
        present = torch.ones(1, len(sequence), dtype=torch.bool)
        expected = np.stack([network(standard, present).numpy() for network in networks], axis=1)
    step = open_network(tmp_path / "estimator.onnx")
    memory = np.zeros(step.get_inputs()[1].shape, np.float32)
    for features, outputs in zip(sequence, expected, strict=True):
        value, spread, disagreement, disturbance, novelty, memory = step.run(
            None, {"features": features, "memory": memory}
        )
        assert value == pytest.approx(outputs.mean(axis=0)[:5].clip(-1, 1), abs=1e-5)
        assert spread == pytest.approx(outputs.mean(axis=0)[5:10].clip(0, 1), abs=1e-5)
        assert disturbance == pytest.approx(outputs.mean(axis=0)[10].clip(0, 1), abs=1e-5)
        assert disagreement == pytest.approx(outputs.std(axis=0)[:5], abs=1e-5)
        assert novelty == pytest.approx(np.mean(inputs.apply(features) ** 2), rel=1e-5)


def test_calibration_recovers_the_true_hit_rate(random):
    cues = random.uniform(size=(20_000, len(CUES))).astype(np.float32)
    cues[:, 1:] = 0
    truth = 0.9 - 0.6 * cues[:, 0]
    hits = random.uniform(size=len(truth)) < truth
    calibration = calibrate([Outcomes(cues, hits, True, "")], has_spread=True)
    said = [confidence(calibration, dict(zip(CUES, row, strict=True))) for row in cues[:200]]
    assert said == pytest.approx(truth[:200], abs=0.06)


def test_confidence_falls_with_doubts_that_the_sample_says_nothing_of(random):
    cues = random.uniform(size=(2000, len(CUES))).astype(np.float32)
    outcomes = Outcomes(cues, random.uniform(size=len(cues)) < 0.6, True, "")
    weights = calibrate([outcomes], has_spread=True).weights
    assert max(weights[cue] for cue in ("disturbance", "novelty", "shortness")) <= -0.5


def test_a_ceiling_lowers_confidence_and_keeps_its_order(random):
    cues = random.uniform(size=(5000, len(CUES))).astype(np.float32)
    cues[:, :-1] = 0
    hits = random.uniform(size=len(cues)) < 0.95 - 0.3 * cues[:, CUES.index("shortness")]
    calibration = calibrate([Outcomes(cues, hits, False, "")], has_spread=True, ceiling=0.6)
    said = np.array([confidence(calibration, dict(zip(CUES, row, strict=True))) for row in cues])
    assert said.max() == 0.6
    assert metrics.pearson(said, cues[:, CUES.index("shortness")]) < -0.9


def test_a_few_hits_never_give_certainty():
    outcomes = Outcomes(np.zeros((3, len(CUES)), np.float32), np.ones(3, bool), True, "")
    said = confidence(calibrate([outcomes], has_spread=True), dict.fromkeys(CUES, 0))
    assert said == pytest.approx(0.8, abs=0.01)


def test_noise_is_added_at_the_asked_ratio(random):
    clean = tone(1)
    noisy = acoustics.add_noise(clean, random.normal(size=999).astype(np.float32), 15, random)
    assert level_db(clean) - level_db(noisy - clean) == pytest.approx(15, abs=0.01)


def test_a_room_has_about_the_asked_reverberation(random):
    decay = 10 * np.log10(np.cumsum(acoustics.simulate_room(0.4, random)[::-1] ** 2)[::-1] + 1e-30)
    seconds = (np.argmax(decay < decay[0] - 25) - np.argmax(decay < decay[0] - 5)) / 16_000
    assert 3 * seconds == pytest.approx(0.4, abs=0.12)


def test_augmentation_repeats_for_a_seed(speech):
    changes = ("speed", "room", "noise", "colour", "band_limit", "codec")
    always = AugmentationSettings(copies=1, **dict.fromkeys(changes, 1))
    first, again, other = (
        augmentation.augment(speech[:30_000], always, np.random.default_rng(seed))[0]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:20_000], other[:20_000])


def test_a_series_that_varies_only_by_rounding_has_no_correlation():
    rounded = np.std([[0.1 + n, 0.2 + n] for n in range(20)], axis=1)
    assert np.ptp(rounded) > 0
    assert math.isnan(metrics.pearson(rounded, np.arange(20)))
    assert np.isnan([metrics.concordance([], []), metrics.concordance([1], [2])]).all()
