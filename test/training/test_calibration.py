"""Confidence, fitted to outcomes whose true hit rate is known."""

import numpy as np
import pytest
from made_up_examples import make_examples

from affect_sensing.evaluation.metrics import pearson
from affect_sensing.model.card import Calibration
from affect_sensing.model.confidence import CUES, confidence
from affect_sensing.training.calibration import Outcomes, calibrate
from affect_sensing.training.examples import NOT_SPEECH, OUTPUTS

COUNT = 10_000


@pytest.fixture
def random():
    return np.random.default_rng(0)


def outcomes(random, chance, count=COUNT, **cues):
    table = dict.fromkeys(CUES, np.zeros(count)) | cues
    hits = random.uniform(size=count) < chance
    return Outcomes(table, hits, np.ones(count, bool), np.ones(count), True, "")


def confidences(calibration, tested):
    rows = zip(*tested.cues.values(), strict=True)
    return np.array([confidence(calibration, dict(zip(tested.cues, r, strict=True))) for r in rows])


def test_calibration_recovers_the_true_hit_rate(random):
    doubt = random.uniform(size=COUNT)
    tested = outcomes(random, 0.9 - 0.6 * doubt, disagreement=doubt)
    said = confidences(calibrate([tested], has_spread=True), tested)
    assert said == pytest.approx(0.9 - 0.6 * doubt, abs=0.06)


def test_each_kind_of_damage_weighs_as_much_as_it_harms(random):
    clipping, music, noise = random.uniform(size=(3, COUNT)) < 0.2
    chance = 0.7 - 0.4 * clipping + 0.1 * noise
    tested = outcomes(random, chance, clipping=1.0 * clipping, music=1.0 * music, noise=1.0 * noise)
    calibration = calibrate([tested], has_spread=True)
    assert confidences(calibration, tested)[clipping].mean() == pytest.approx(0.32, abs=0.03)
    assert calibration.weights["music"] == pytest.approx(0, abs=0.1)
    assert calibration.weights["noise"] == 0


def test_new_ratings_cannot_make_damage_harmless(random):
    before = Calibration(intercept=1, weights={"not_speech": -5.0, "extremity": -3.0})
    tested = outcomes(random, 0.6, not_speech=random.uniform(0, 0.01, COUNT))
    weights = calibrate([tested], has_spread=True, before=before).weights
    assert (weights["not_speech"], weights["extremity"]) == (-5, 0)


def test_confidence_falls_with_doubts_that_the_sample_says_nothing_of(random):
    tested = outcomes(random, 0.6, **dict(zip(CUES, random.uniform(size=(6, COUNT)), strict=True)))
    weights = calibrate([tested], has_spread=True).weights
    assert max(weights["novelty"], weights["shortness"]) <= -0.5


def test_a_ceiling_lowers_confidence_and_keeps_its_order(random):
    shortness = random.uniform(size=COUNT)
    tested = outcomes(random, 0.95 - 0.3 * shortness, shortness=shortness)
    said = confidences(calibrate([tested], has_spread=True, ceiling=0.6), tested)
    assert said.max() == 0.6
    assert pearson(said, shortness) < -0.9


def test_a_few_hits_never_give_certainty(random):
    tested = outcomes(random, 1, count=3)
    assert confidences(calibrate([tested], has_spread=True), tested) == pytest.approx(0.8, abs=0.01)


def test_a_sound_that_is_not_speech_is_a_miss_and_unlabelled_speech_is_left_out():
    targets = np.zeros((4, OUTPUTS))
    targets[:, 0], targets[3, NOT_SPEECH] = [0, 0.9, np.nan, np.nan], 1
    examples = make_examples(np.zeros((4, 1)), targets, np.ones(4, int))
    series = dict.fromkeys(("value", "spread", "disagreement", "novelty", "duration"), np.zeros(4))
    found = Outcomes.of(series, examples, np.arange(4), 0, rated=True, origin="")
    assert found.hits.tolist() == [True, False, False]
    assert found.hit_rate == 0.5
