from pathlib import Path

import pytest

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.evaluation.scoring import Prediction, card_scores
from affect_sensing.stream import DIMENSIONS, Dimension


def valence_scores(*rows):
    """Each row is a label, an estimate and its confidence."""
    predictions = [
        Prediction(
            Clip(Path("a.wav"), "a", {"valence": Label(label)}),
            dict.fromkeys(DIMENSIONS, Dimension(value, confidence=confidence)),
        )
        for label, value, confidence in rows
    ]
    return card_scores(predictions)["valence"]


def test_scale_shows_shrunken_estimates_whatever_their_offset():
    scores = valence_scores((-0.8, -0.2, 0.5), (0.0, 0.2, 0.5), (0.8, 0.6, 0.5))
    assert scores["scale"] == pytest.approx(0.5)


def test_confidence_auc_compares_each_hit_with_each_miss():
    hits, misses = [(0.1, 0.2, 0.9), (0.5, 0.4, 0.4)], [(-0.5, 0.2, 0.6), (0.9, 0.0, 0.1)]
    assert valence_scores(*hits, *misses)["confidence_auc"] == 0.75


def test_equal_labels_have_no_scale_and_hits_alone_no_confidence_auc():
    scores = valence_scores((0.1, 0.2, 0.9), (0.1, 0.0, 0.4))
    assert scores["hit_rate"] == 1
    assert not {"scale", "confidence_auc"} & set(scores)
