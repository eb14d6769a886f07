"""Fitting the rule for labels, and keeping it on the card."""

from pathlib import Path

import numpy as np
import pytest
from scenes import RULE, reading

from affect_sensing.conversation.labels import LABELS, label
from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.model.card import Card
from affect_sensing.settings import parse
from affect_sensing.stream import Dimension
from affect_sensing.training.labelling import fit_label_rule, rule_for_corpora

CENTRES = {"": (0, 0), "anger": (0.6, -0.5), "happiness": (0.5, 0.5), "fear": (0.1, -0.6)}
CARD = {"format_version": 1, "name": "x", "extractor": {"name": "loudness"}}


def turns(seed, emotions=tuple(CENTRES)):
    random, acted = np.random.default_rng(seed), list(emotions) * 400
    points = [random.normal(CENTRES[each], 0.3) for each in acted]
    return [reading(*point, random.uniform(0.4, 0.8)) for point in points], acted


def test_on_new_turns_the_labels_are_as_often_right_as_they_say():
    rule = fit_label_rule(*turns(0), np.ones(1600))
    readings, acted = turns(1)
    said = [(*label(rule, each), LABELS.get(e)) for each, e in zip(readings, acted, strict=True)]
    given = np.array([(name == right, chance) for name, chance, right in said if name != "unsure"])
    share_right, stated = given.mean(axis=0)
    assert len(given) > 600
    assert share_right == pytest.approx(0.8, abs=0.04)
    assert stated == pytest.approx(share_right, abs=0.04)
    assert label(rule, reading(0, -0.9)) == ("unsure", 0)
    assert label(rule, reading(0.9, 0.9, confidence=0.2)) == ("unsure", 0)


def test_weights_move_the_border_and_an_unlearned_dimension_is_left_out():
    readings, acted = turns(0, ("", "anger"))
    readings = [each | {"power": Dimension()} for each in readings]
    between = reading(0.25, -0.31) | {"power": Dimension()}
    for heavy, expected in [("", "neutral"), ("anger", "angry")]:
        rule = fit_label_rule(readings, acted, [9 if each == heavy else 1 for each in acted])
        assert label(rule, between)[0] == expected


def test_one_class_gives_no_rule():
    assert fit_label_rule(*turns(0, [""]), np.ones(400)) is None
    assert fit_label_rule([], [], []) is None


def test_a_card_keeps_a_rule_and_says_nothing_of_an_absent_one():
    card = parse(Card, CARD | {"labels": RULE}, "card")
    assert parse(Card, card.model_dump(), "card") == card
    assert "labels" not in parse(Card, CARD, "card").model_dump()
    wrong = {"classes": RULE["classes"] | {"sad": {"intercept": 0, "weights": {"valense": 1}}}}
    with pytest.raises(AffectError, match="Did you mean 'valence'"):
        parse(Card, CARD | {"labels": wrong}, "card")


def predictions(emotion, labels=None, centre=None):
    readings, _ = turns(0, [emotion if centre is None else centre])
    return [Prediction(Clip(Path("a"), "a", labels or {}, emotion=emotion), r) for r in readings]


def test_a_large_corpus_has_no_more_say_than_a_small_one():
    plain, angry = predictions(""), predictions("anger")
    once = rule_for_corpora({"plain": plain, "acted": angry})
    thrice = rule_for_corpora({"plain": plain, "acted": angry * 3})
    # Counting clips would move it by log 3. Only the regression's penalty is left to differ.
    intercepts = [rule.classes["neutral"].intercept for rule in (once, thrice)]
    assert intercepts[0] == pytest.approx(intercepts[1], abs=0.2)
    assert once.fitted_on == "800 clips: plain, acted"


def test_rated_speech_is_not_taken_for_neutral():
    rated = predictions("", {"valence": Label(0.8)}, centre="happiness")
    assert rule_for_corpora({"rated": rated}) is None
    assert rule_for_corpora({"rated": rated, "acted": predictions("anger")}) is None


def test_a_corpus_that_the_model_does_not_follow_has_no_say():
    angry, happy = ({"valence": Label(mean, derived=True)} for mean in (-0.5, 0.5))
    right = predictions("anger", angry) + predictions("happiness", happy)
    wrong = predictions("anger", angry, "happiness") + predictions("happiness", happy, "anger")
    assert rule_for_corpora({"a": right, "b": wrong}) == rule_for_corpora({"a": right})


def test_noise_makes_the_rule_lean_less_on_that_dimension():
    rules = (fit_label_rule(*turns(0), np.ones(1600), noise=n) for n in ({}, {"valence": 0.5}))
    sure, wary = (rule.classes["happy"].weights["valence"] for rule in rules)
    assert 0 < wary < sure / 2


def test_a_label_needs_a_valence_that_bears_it_out():
    readings, acted = turns(0, ("", "anger"))
    rule = fit_label_rule(readings, acted, np.ones(800))
    assert label(rule, reading(1, -0.35))[0] == "angry"
    assert label(rule, reading(1, -0.25)) == ("unsure", 0)


def test_only_ordinary_talk_is_neutral():
    rule = fit_label_rule(*turns(0, ("", "anger")), np.ones(800))
    assert label(rule, reading(-0.5, 0.3))[0] == "neutral"
    assert label(rule, reading(-0.6, 0)) == label(rule, reading(0, 0.5)) == ("unsure", 0)
    assert label(rule, reading(-0.5, -0.45)) == ("unsure", 0)
