"""The baselines and the measures of the studies, against independent calculations."""

import numpy as np
import pytest
from made_up_examples import make_examples, study_trainer
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from affect_sensing.evaluation.metrics import Bootstrap
from affect_sensing.studies.baselines import fit_and_predict, to_levels
from affect_sensing.studies.examples import StudyExamples, normalise_speakers
from affect_sensing.studies.recipe import BaselineSettings
from affect_sensing.studies.results import (
    Experiment,
    ExperimentScore,
    StudyResults,
    score_experiment,
)
from affect_sensing.studies.study import Claim, findings
from affect_sensing.training.examples import TEST


@pytest.fixture
def random():
    return np.random.default_rng(0)


def second_half(kind, values, target, length=1, **settings):
    """Learn from the first half of the rows, in sequences of this length, and estimate the rest."""
    count = len(values) // length
    examples = make_examples(values, target[:, None], [length] * count)
    baseline = BaselineSettings(kind=kind, **settings)
    return fit_and_predict(baseline, examples, 0, *np.split(np.arange(count), 2))


def test_levels_are_equal_parts_of_the_scale():
    assert to_levels([-1, -0.51, -0.5, 0, 0.49, 1], 4).tolist() == [0, 0, 1, 2, 2, 3]
    assert to_levels([-0.72, -0.71, -0.14, 0.14, 0.15, 1], 7).tolist() == [0, 1, 3, 3, 4, 6]


def test_svr_equals_libsvms_linear_machine_and_skips_unknown_labels(random):
    values = random.normal(size=(400, 3))
    target = values @ [0.2, -0.1, 0] + 0.1 + random.normal(0, 0.1, 400)
    target[:10] = np.nan
    reference = SVR(kernel="linear", epsilon=0.001).fit(values[10:200], target[10:200])
    assert second_half("svr", values, target) == pytest.approx(
        reference.predict(values[200:]), abs=0.01
    )


@pytest.mark.parametrize("kind", ["svm", "crf"])
@pytest.mark.parametrize("count", [4, 7])
def test_classifiers_find_levels_that_lie_apart(random, kind, count):
    middles = np.linspace(-1, 1, 2 * count + 1)[1::2][random.integers(count, size=600)]
    values = 5 * (middles + random.normal(0, 0.01, 600))[:, None]
    assert second_half(kind, values, middles, levels=count) == pytest.approx(
        middles[300:], abs=1e-6
    )


def test_a_crf_without_sequences_is_logistic_regression(random):
    values = random.normal(-0.5, 1, (1200, 4))
    target = np.tanh(values @ [0.6, -0.4, 0, 0.1] + random.normal(0, 0.4, 1200))
    with_bias, levels = np.column_stack([values, np.ones(1200)]), to_levels(target, 4)
    reference = LogisticRegression(fit_intercept=False).fit(with_bias[:600], levels[:600])
    said = to_levels(second_half("crf", values, target), 4)
    assert np.mean(said == reference.predict(with_bias[600:])) > 0.995


def test_only_the_crf_gains_from_a_mood_that_lasts(random):
    target = np.repeat(random.choice([-0.5, 0.5], 80), 25)
    values = (target + random.normal(0, 0.8, 2000))[:, None]
    svm, crf = (
        np.mean(second_half(kind, values, target, 50, levels=2) == target[1000:])
        for kind in ("svm", "crf")
    )
    assert svm == pytest.approx(stats.norm.cdf(0.5 / 0.8), abs=0.04)
    assert crf > 0.9


def test_a_speaker_is_normalised_by_their_own_features(random):
    values = random.normal(size=(30, 2)) + np.repeat([0, 50, 0], 10)[:, None]
    examples = make_examples(values, values, [10, 10, 10], speakers=[0, 1, 0])
    result = np.concatenate(
        list(normalise_speakers(examples, study_trainer(normalisation="nrm_spk")))
    )
    for rows in (np.r_[:10, 20:30], np.r_[10:20]):
        expected = MinMaxScaler((-1, 1)).fit_transform(values[rows])
        assert result[rows] == pytest.approx(expected, abs=1e-4)


def test_resampling_draws_whole_speakers(random):
    x, noise = random.normal(size=(2, 2000))
    bootstrap, y = Bootstrap(np.repeat(np.arange(100), 20), 1000), x + noise
    y[:7] = np.nan
    assert bootstrap.correlation(x, y)[0] == pytest.approx(stats.pearsonr(x[7:], y[7:])[0])
    by_speaker = bootstrap.mean(np.repeat(x[:100], 20))
    assert by_speaker[1:].std() == pytest.approx(stats.sem(x[:100]), rel=0.1)
    assert np.isnan(bootstrap.correlation(x, np.full(2000, 0.3))).all()


def test_scores_have_known_answers():
    truth, said = np.full((2, 7, 11), np.nan, np.float32)
    truth[:, 0] = [0.9, -0.9, -0.9, -0.1, 0.1, 0.9, np.nan]
    said[:, 0] = [-0.75, 0.75, -0.75, 0.25, 0.25, -0.25, 0.25]
    truth[:, 5] = said[:, 5] = np.arange(7)
    splits, rows = np.array([1, 1] + [TEST] * 5), np.arange(7)
    examples = StudyExamples(None, "", rows, truth, splits, rows, rows, truth[:0])

    def measured(**settings):
        only = {"dimensions": ["activation"]}
        recipe = study_trainer(targets=only, **settings).recipe
        (score,) = score_experiment(Experiment({}, recipe), said, examples, {})
        return {name: draws[0] for name, draws in score.test.items()}

    assert measured(baseline="svm") == {"exact": 50, "within_one": 75}
    r = stats.pearsonr(said[2:6, 0], truth[2:6, 0])[0]
    mse = (0.15**2 + 0.35**2 + 0.15**2 + 1.15**2) / 4
    assert measured() == pytest.approx({"r": r, "mse": mse, "spread_r": 1}, abs=1e-6)


def test_a_finding_pairs_like_experiments_and_needs_its_interval_to_agree():
    def score(kind, size, value, spread=0.0):
        draws = value + spread * np.append(0, np.linspace(-1, 1, 1000))
        return ExperimentScore(
            {"kind": kind, "size": size}, {"r": draws, "mse": draws}, {}, {}, "clips", 9
        )

    results = StudyResults(
        [score("a", "1", 0.5), score("a", "2", 0.0), score("b", "1", 0.4), score("c", "1", 0.4, 1)],
        None,
    )
    pairs = [("r", "b"), ("mse", "b"), ("r", "c"), ("r", "absent")]
    claims = [Claim("", measure, {"kind": "a"}, {"kind": rival}, 0) for measure, rival in pairs]
    assert [row[3:] for row in findings(results, claims).rows] == [
        ["+0.100", "+0.100 to +0.100", "holds"],
        ["-0.100", "-0.100 to -0.100", "reversed"],
        ["+0.100", "-0.850 to +1.050", "not shown"],
    ]
