"""How words reach turns, and what they change, on made-up estimates."""

import gc
import math
from types import SimpleNamespace

import pytest
from scenes import ANGRY, HAPPY, PLAIN, RULE, reading, said, turn
from word_list import PLAIN_WORDS, SAD, WARM, WordList, arrives

from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.words.turn_words import TOO_LONG
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import (
    Dimension,
    Estimate,
    MoodChange,
    RobotSpeech,
    Summary,
    TurnEnd,
    TurnStart,
    TurnText,
    to_ns,
)

THRESHOLDS = {"upset_valence_below": -0.4, "upset_intensity_above": -1, "upset_seconds": 3}


@pytest.fixture
def warned():
    return []


@pytest.fixture
def stage(warned):
    settings = ConversationSettings(**THRESHOLDS)
    return Interpreter(LabelRule(**RULE), settings, warned.append, text_model=WordList())


def arrival(piece):
    """When it reaches the stage on a robot. An end is known only after 0.6 s of silence."""
    if isinstance(piece, Estimate):
        return piece.segment.stamp_ns + to_ns(0.6) * piece.segment.end_of_turn
    return piece.stamp_ns + to_ns({TurnEnd: 0.6, TurnStart: 0.4}.get(type(piece), 0))


def play(stage, *pieces):
    flat = [each for piece in pieces for each in (piece if isinstance(piece, list) else [piece])]
    found = [found for piece in sorted(flat, key=arrival) for found in stage.push(piece)]
    return found + stage.advance(max(map(arrival, flat)) + to_ns(3))


def words(findings):
    """The turn and the words' valence of each summary."""
    summaries = (each for each in findings if isinstance(each, Summary))
    return [(s.turn_id, None if math.isnan(v := s.words_valence.value) else v) for s in summaries]


def robot(start, end):
    return [RobotSpeech(to_ns(start), True), RobotSpeech(to_ns(end), False)]


def test_early_words_are_in_the_only_summary(stage):
    assert words(play(stage, turn(0, [PLAIN] * 2), arrives(1.6, SAD))) == [(0, -0.8)]


def test_late_words_send_the_summary_again_and_change_nothing_of_the_voice(stage):
    first, second = play(stage, turn(0, [PLAIN] * 2), arrives(4, SAD))
    assert first.overall_valence == first.reading["valence"]
    assert (second.stamp_ns, second.reading) == (first.stamp_ns, first.reading)
    assert (second.label, second.turn_id) == (first.label, first.turn_id)
    assert second.overall_valence.value < -0.4
    assert second.overall_valence.derived
    assert stage.last_turn() == second


@pytest.mark.parametrize("length", [1, 2, 3])
@pytest.mark.parametrize("period", [4, 7])
@pytest.mark.parametrize("delays", [(-0.5, 3), (3, -0.5), (3, 3), (0.3, None), (None, -0.5)])
def test_words_from_half_a_second_before_to_three_after_find_their_turn(
    stage, length, period, delays
):
    scene, expected = [], {}
    for number, delay in enumerate(delays * 3):
        text, value = [(SAD, -0.8), (WARM, 0.8), (PLAIN_WORDS, 0)][number % 3]
        scene += turn(number * period, [PLAIN] * length)
        scene += [] if delay is None else [arrives(number * period + length + delay, text)]
        expected[number * period] = None if delay is None else value
    assert dict(words(play(stage, scene))) == expected


def test_pieces_are_read_together(stage):
    found = play(stage, turn(0, [PLAIN] * 3), arrives(1.5, "I am not"), arrives(4, "happy"))
    assert words(found) == [(0, 0), (0, -0.6)]


def test_of_an_endless_turn_the_latest_pieces_count(stage):
    pieces = [arrives(2, "awful"), *(arrives(3 + at, "and so on " * 50) for at in range(5))]
    assert words(play(stage, turn(0, [PLAIN] * 9), pieces)) == [(0, 0)]


def test_a_cough_does_not_take_the_next_turns_first_piece(stage):
    scene = turn(0, [PLAIN]), turn(2, [PLAIN] * 6), arrives(4, "my dear old husband died")
    assert dict(words(play(stage, *scene))) == {0: None, 2: -0.8}


def test_a_last_piece_is_not_given_to_a_turn_that_has_only_begun(stage):
    scene = turn(0, [PLAIN] * 3), turn(4, [PLAIN] * 4), arrives(2, "so")
    assert dict(words(play(stage, *scene, arrives(4.6, "my husband died")))) == {0: -0.8, 4: None}


def test_a_slow_recogniser_is_followed_through_quick_turns(stage):
    scene = [turn(start, [PLAIN] * 2) for start in (0, 10, 20, 23)]
    texts = [arrives(5, "yes"), arrives(15, "no"), arrives(25, SAD), arrives(28, WARM)]
    assert dict(words(play(stage, *scene, texts))) == {0: 0, 10: 0, 20: -0.8, 23: 0.8}


def test_words_wait_for_a_short_turn_that_is_not_yet_reported(stage):
    scene = turn(0, [PLAIN]), arrives(1.5, WARM), turn(6, [PLAIN]), arrives(6.3, "awful")
    assert dict(words(play(stage, *scene))) == {0: 0.8, 6: -0.8}


def test_words_without_a_turn_are_dropped(stage):
    scene = arrives(0, SAD), turn(5, [PLAIN]), arrives(17, SAD), turn(20, [PLAIN])
    assert words(play(stage, *scene)) == [(5, None), (20, None)]
    assert stage.words.matcher.unmatched == 2


def test_each_voice_gets_its_own_words(stage):
    scene = turn(0, [PLAIN] * 3, "ann"), turn(1, [PLAIN] * 2, "bob")
    texts = arrives(4, SAD, "bob"), arrives(4.1, WARM, "ann"), arrives(4.2, SAD, "eve")
    assert dict(words(play(stage, *scene, *texts))) == {0: 0.8, 1: -0.8}


@pytest.mark.parametrize("at", [3, 5.2, 6.6, 7.5])
def test_the_robots_own_words_do_not_count(stage, at):
    scene = turn(0, [PLAIN] * 2), robot(2.8, 5), turn(6, [PLAIN] * 4), arrives(10.3, PLAIN_WORDS)
    assert dict(words(play(stage, *scene, arrives(at, SAD)))) == {0: None, 6: 0}
    assert stage.words.matcher.muted == 1


def test_a_quick_answer_to_the_robot_counts(stage):
    assert words(play(stage, robot(0, 3), turn(4, [PLAIN]), arrives(5.4, "awful"))) == [(4, -0.8)]


def test_words_stay_with_a_turn_that_changes_hands(stage):
    play(stage, turn(0, [PLAIN] * 2), arrives(2.1, SAD))
    (summary,) = stage.push(said("ann", 0))
    assert (summary.voice_id, summary.words_valence.value) == ("ann", -0.8)


@pytest.mark.parametrize(
    ("heard", "text", "changes"),
    [
        (PLAIN, SAD, [True]),
        (ANGRY, PLAIN_WORDS, [True]),
        (reading(0, -0.45, confidence=0.3), WARM, [True, False]),
        (PLAIN, PLAIN_WORDS, []),
    ],
)
def test_the_moods_follow_voice_and_words(stage, heard, text, changes):
    found = play(stage, turn(0, [heard] * 4), arrives(6, text))
    assert [m.active for m in found if isinstance(m, MoodChange) and m.mood == "upset"] == changes


@pytest.mark.parametrize(("text", "moods"), [(SAD, ["upset"]), (PLAIN_WORDS, []), (WARM, [])])
def test_by_default_sad_news_in_a_flat_voice_is_upset(text, moods):
    flat = reading(-0.3, -0.1) | {"intensity": Dimension(-0.8, 0.2, 0.7)}
    found = play(Interpreter(text_model=WordList()), turn(0, [flat] * 3), arrives(5, text))
    assert [each.mood for each in found if isinstance(each, MoodChange)] == moods


@pytest.mark.parametrize(
    "words", [Dimension(0.35, confidence=0.9), Dimension(-0.4, confidence=0.1)]
)
def test_a_greeting_or_another_language_does_not_make_a_dull_voice_upset(words):
    dull = reading(-0.6, -0.8) | {"intensity": Dimension(-0.8, 0.2, 0.7)}
    stage = Interpreter(text_model=SimpleNamespace(valence=lambda _text: words))
    found = play(stage, turn(0, [dull] * 3), arrives(5, "some words"))
    assert [type(each) for each in found] == [Summary, Summary]


@pytest.mark.parametrize(
    ("heard", "text", "ending"),
    [
        (PLAIN, SAD, "sounds neutral, but their words are very negative."),
        (ANGRY, WARM, "very negative, but their words are very positive."),
        (ANGRY, SAD, "very animated and very negative."),
        (reading(0.9, -0.35), SAD, "angry, in a tone that is very animated."),
        (HAPPY, PLAIN_WORDS, "animated and very positive."),
        (reading(confidence=0.05), SAD, "the speaker sounds, but their words are very negative."),
    ],
)
def test_the_description_says_when_voice_and_words_disagree(stage, heard, text, ending):
    stage.push(TurnText(0, text))
    (summary,) = play(stage, turn(0, [heard]))
    assert summary.description.endswith(ending)


@pytest.mark.parametrize("text", ["", " \n", "[BLANK_AUDIO]", "awful " * 200_000])
def test_what_is_no_speech_gets_no_value_and_the_next_turn_works(stage, warned, text):
    scene = turn(0, [PLAIN]), arrives(2, text), turn(3, [PLAIN]), arrives(4.2, WARM)
    assert words(play(stage, *scene)) == [(0, None), (3, 0.8)]
    assert warned == [TOO_LONG] * (len(text) > 100)


def holds(stage, text):
    """Whether any text that the stage's own data can reach has these words."""
    seen, pending = set(), [stage]
    while pending:
        each = pending.pop()
        if isinstance(each, str) and text in each:
            return True
        if id(each) not in seen and not callable(each):
            seen.add(id(each))
            pending += gc.get_referents(each)
    return False


@pytest.mark.parametrize("forget", [Interpreter.forget, lambda stage: stage.advance(to_ns(17))])
def test_the_words_are_forgotten(stage, forget):
    for piece in [*turn(0, [PLAIN] * 2), arrives(3, SAD), arrives(6, "my husband", "")]:
        stage.push(piece)
    assert holds(stage, "husband")
    assert "husband" not in repr([vars(stage), vars(stage.words.matcher)])
    forget(stage)
    assert not holds(stage, "husband")
