"""Voice and words together."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affect_sensing.conversation.words.combining import blend, overall_valence
from affect_sensing.model.card import Card, WordsWeights
from affect_sensing.stream import Dimension

seeded = settings(derandomize=True, deadline=None, max_examples=100)
values, shares = st.floats(-1, 1), st.floats(0, 1)
dimensions = st.builds(Dimension, value=values, confidence=shares)
any_weights = st.none() | st.builds(WordsWeights, share=st.floats(0, 0.95), emphasis=shares)


def said(value, confidence):
    return Dimension(value, confidence=confidence)


@seeded
@given(dimensions, any_weights)
def test_without_words_it_is_the_voice(voice, weights):
    assert overall_valence(voice, Dimension(), weights) is voice


def test_a_model_without_valence_leaves_the_words():
    overall = overall_valence(Dimension(), said(-0.6, 0.4))
    assert (overall.value, overall.confidence, overall.derived) == (-0.6, 0.4, True)


@seeded
@given(dimensions, dimensions, any_weights)
def test_it_lies_between_the_two_and_is_derived(voice, words, weights):
    overall = overall_valence(voice, words, weights)
    low, high = sorted([voice.value, words.value])
    assert max(low - 1e-9, -1) <= overall.value <= min(high + 1e-9, 1)
    assert 0 <= overall.confidence <= max(voice.confidence, words.confidence) + 1e-9
    assert overall.derived


@seeded
@given(dimensions, dimensions, values, any_weights)
def test_it_follows_either_value_and_never_jumps(voice, words, value, weights):
    before = overall_valence(voice, words, weights).value
    for most, after in (
        (value - voice.value, overall_valence(replace(voice, value=value), words, weights)),
        (2.5 * (value - words.value), overall_valence(voice, replace(words, value=value), weights)),
    ):
        assert min(most, 0) - 1e-9 <= after.value - before <= max(most, 0) + 1e-9


@pytest.mark.parametrize("emphasis", [0, 0.5, 0.9, 1])
def test_no_small_step_is_steeper_or_goes_the_wrong_way(emphasis):
    voice, words, share = np.meshgrid(*[np.linspace(-1, 1, 81)] * 2, np.linspace(0, 1, 21))
    overall = blend(voice, words, share, WordsWeights(emphasis=emphasis))
    for axis, steepest in ((1, 1), (0, 2.5)):
        slopes = np.diff(overall, axis=axis) / 0.025
        assert -1e-9 <= slopes.min() <= slopes.max() <= steepest + 1e-9


@pytest.mark.parametrize("words", [-0.55, 0.45])
@pytest.mark.parametrize("voice", [-0.1, 0, 0.1])
def test_sad_news_and_thanks_move_a_calm_voice(voice, words):
    assert overall_valence(said(voice, 0.7), said(words, 0.9)).value / words > 0.7


@seeded
@given(dimensions, values)
def test_words_fade_out_with_their_confidence(voice, value):
    overall = overall_valence(voice, said(value, 1e-7))
    assert overall.value == pytest.approx(voice.value, abs=1e-3)
    assert overall.confidence == pytest.approx(voice.confidence, abs=1e-3)


@seeded
@given(st.floats(-1, -0.5), st.floats(0.45, 0.9), st.floats(-0.05, 0.05), st.floats(0, 0.85))
def test_a_neutral_source_does_not_cancel_the_other(value, confidence, neutral, its_confidence):
    strong, calm = said(value, confidence), said(neutral, its_confidence)
    assert overall_valence(strong, calm).value < 0.7 * value
    assert overall_valence(calm, strong).value < 0.7 * value


@pytest.mark.parametrize("words", [-0.15, 0.04, 0.25])
@pytest.mark.parametrize("confidence", [0.2, 0.5])
def test_plain_or_polite_words_leave_an_angry_voice_angry(words, confidence):
    assert overall_valence(said(-0.5, confidence), said(words, 0.9)).value < -0.45


def test_the_more_confident_source_wins_a_disagreement():
    assert overall_valence(said(-0.6, 0.8), said(0.6, 0.2)).value < -0.2
    assert overall_valence(said(-0.6, 0.2), said(0.6, 0.8)).value > 0.2


@seeded
@given(values, st.floats(0.1, 1), st.floats(0.1, 1), st.floats(0.1, 1))
def test_confidence_falls_when_they_disagree(value, confidence, words_confidence, gap):
    voice, other = said(value, confidence), value - gap if value > 0 else value + gap
    agreed = overall_valence(voice, said(value, words_confidence))
    assert overall_valence(voice, said(other, words_confidence)).confidence < agreed.confidence


def test_a_card_keeps_its_weights_and_needs_none():
    plain = {"format_version": 1, "name": "own", "extractor": {"name": "whisper"}}
    assert "words" not in Card.model_validate(plain).model_dump()
    card = Card.model_validate(plain | {"words": {"share": 0.0}})
    assert Card.model_validate(card.model_dump()).words == WordsWeights(share=0)
    assert overall_valence(said(0.3, 0.5), said(-0.9, 0.9), card.words).value == 0.3
