"""The scorecard's arithmetic, on estimates that are made up."""

from pathlib import Path

import pytest

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import from_intention
from affect_sensing.evaluation.scorecard.rows.agreement import card_rows
from affect_sensing.evaluation.scorecard.rows.damage import damage_rows
from affect_sensing.evaluation.scorecard.rows.emotions import contrast_rows
from affect_sensing.evaluation.scorecard.rows.other_sounds import sound_rows
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.stream import DIMENSIONS, Dimension


def reading(value=0.0, confidence=0.5):
    return dict.fromkeys(DIMENSIONS, Dimension(value, confidence=confidence))


def acted(emotion, value, confidence=0.5):
    clip = Clip(Path("a.wav"), "a", from_intention(emotion), emotion=emotion)
    return Prediction(clip, reading(value, confidence))


def by_test(figures):
    return {figure.test: figure.value for figure in figures}


def test_damage_is_judged_on_the_clips_that_were_heard_both_times():
    pairs = [
        (acted("happiness", 0.6, 0.8), reading(-0.7, 0.7)),
        (acted("anger", -0.6, 0.8), reading(-0.6, 0.5)),
        (acted("sadness", 0.9, 0.1), None),
    ]
    found = by_test(damage_rows("Mud", [pairs]))
    assert found["Mud: coverage"] == pytest.approx(2 / 3)
    assert found["Mud: valence AUC lost"] == 1
    unnoticed = found["Mud: valence, fall in hit rate less fall in confidence"]
    assert unnoticed == pytest.approx(0.5 - 0.2)


def test_corpora_count_alike_in_the_share_on_the_right_side_of_zero():
    large = [acted("happiness", value) for value in (-0.2, -0.1, 0.0, 0.4)]
    large += [acted("neutral", -0.15), acted("calm", 0.9), acted("anger", -1), acted("sadness", 1)]
    small = [acted("happiness", 0.3), acted("sadness", -0.3)]
    found = by_test(contrast_rows({"A": large, "B": small}, ""))
    assert found["A: valence AUC, happy over neutral"] == 0.75
    assert found["A and B: share of happy clips above 0"] == (0.25 + 1) / 2
    assert found["A and B: share of angry and sad clips below 0"] == (0.5 + 1) / 2


def test_only_the_corpora_that_a_card_left_out_get_rows():
    valence = {"scale": 0.7, "confidence": 0.5, "hit_rate": 0.6, "confidence_auc": 0.66}
    scores = {
        "indowave left out": {"valence": valence},
        "emodb, test speakers": {"valence": valence},
    }
    found = by_test(card_rows(scores))
    assert {test.partition(":")[0] for test in found} == {"IndoWave left out"}
    assert found["IndoWave left out: valence scale"] == 0.7
    assert found["IndoWave left out: valence confidence less hit rate"] == pytest.approx(-0.1)
    assert found["IndoWave left out: valence confidence tells hits from misses, AUC"] == 0.66


def test_a_sound_counts_once_if_any_activation_or_valence_is_confident():
    unsure, sure = reading(confidence=0.5), Dimension(0, confidence=0.6)
    barks = [[unsure, unsure | {"valence": sure}], [unsure | {"power": sure}], []]
    overall, *kinds = sound_rows({"barks": barks, "music": [[unsure | {"activation": sure}] * 3]})
    assert [figure.value for figure in (overall, *kinds)] == pytest.approx([0.5, 1 / 3, 1])
