"""The fifth stage, on made-up estimates."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import ANGRY, HAPPY, PLAIN, RULE, reading, said, turn

from affect_sensing.conversation.interpreter import (
    LAG_NS,
    TOO_MANY_IDS,
    TOO_MANY_PEOPLE,
    Interpreter,
)
from affect_sensing.conversation.people import MAX_PEOPLE, ConversationSettings
from affect_sensing.conversation.turn import MAX_ESTIMATES
from affect_sensing.model.card import LabelRule
from affect_sensing.stream import (
    DIMENSIONS,
    Dimension,
    MoodChange,
    Summary,
    TurnEnd,
    TurnStart,
    to_ns,
)


@pytest.fixture
def stage():
    return create()


def create(**settings):
    # The scenes' own thresholds, so that these tests do not depend on the defaults.
    thresholds = {"upset_valence_below": -0.4, "upset_intensity_above": -1, "upset_seconds": 3}
    thresholds |= {"cheerful_valence_above": 0.4, "cheerful_activation_above": 0}
    thresholds |= {"cheerful_seconds": 3, "mood_timeout": 60}
    return Interpreter(LabelRule(**RULE), ConversationSettings(**thresholds | settings))


def play(stage, *pieces):
    flat = [each for piece in pieces for each in (piece if isinstance(piece, list) else [piece])]
    return [found for piece in flat for found in stage.push(piece)]


def summaries(findings):
    return [each for each in findings if isinstance(each, Summary)]


def moods(findings):
    changes = (each for each in findings if isinstance(each, MoodChange))
    return [(each.stamp_ns / 1e9, each.voice_id, each.mood, each.active) for each in changes]


def test_a_summary_has_the_peaks_and_the_ending(stage):
    results = turn(10, [PLAIN, reading(0.9, 0.1), reading(0.2, -0.8), reading(-0.5, 0.3)], "ann")
    (summary,) = summaries(play(stage, results))
    assert (summary.voice_id, summary.turn_id, summary.duration) == ("ann", 10, 4)
    assert (summary.stamp_ns, summary.reading) == (to_ns(14), results[-1].reading)
    assert (summary.activation_highest, summary.valence_lowest) == (0.9, -0.8)
    assert (summary.activation_ending, summary.valence_ending) == (-0.5, 0.3)
    assert summary.level_db == pytest.approx(-20)
    assert summary.overall_valence == summary.reading["valence"]
    assert math.isnan(summary.words_valence.value)
    assert summary.description.endswith("more subdued and more positive towards the end.")


@pytest.mark.parametrize(
    ("heard", "label", "sentence"),
    [
        (ANGRY, "angry", "angry, in a tone that is very animated and very negative."),
        (HAPPY, "happy", "happy, in a tone that is animated and very positive."),
        (PLAIN, "neutral", "sounds neutral."),
        (reading(0.55, confidence=0.4), "unsure", "sounds animated."),
        (reading(0.55), "unsure", "sounds animated and neither positive nor negative."),
        (reading(-0.6), "unsure", "sounds subdued and neither positive nor negative."),
        (reading(-0.9), "unsure", "sounds very subdued and neither positive nor negative."),
        (reading(0.7, -0.7, confidence=0.05), "unsure", "hard to tell how the speaker sounds."),
        (dict.fromkeys(DIMENSIONS, Dimension()), "unsure", "hard to tell how the speaker sounds."),
    ],
)
def test_a_label_is_unsure_rather_than_wrong(stage, heard, label, sentence):
    (summary,) = play(stage, turn(0, [heard]))
    assert summary.label == label
    assert summary.label_confidence == 0 if label == "unsure" else summary.label_confidence > 0.6
    assert summary.description.endswith(sentence)


def test_the_usual_activation_of_real_talk_is_not_called_subdued():
    (summary,) = play(Interpreter(), turn(0, [reading(-0.45)]))
    assert summary.description == "The speaker sounds steady and neither positive nor negative."


def test_without_a_rule_there_is_still_a_sentence():
    (summary,) = play(Interpreter(), turn(0, [ANGRY]))
    assert summary.label == "unsure"
    assert summary.description == "The speaker sounds very animated and very negative."


def test_previews_change_nothing():
    start, first, *rest = turn(0, [PLAIN, PLAIN])
    early = replace(first.segment, stamp_ns=to_ns(0.5), end=8000)
    preview = replace(first, segment=early, reading=ANGRY, is_preview=True)
    with_preview = play(create(), start, preview, first, rest)
    assert repr(with_preview) == repr(play(create(), start, first, rest))


def test_each_person_has_their_own_baseline_after_three_turns(stage):
    usual = {"ann": 0.4, "bob": -0.3}
    scene = [turn(4 * at, [reading(usual[n])], n) for at, n in enumerate(["ann", "bob"] * 3)]
    assert all(math.isnan(each.activation_change) for each in summaries(play(stage, *scene)))
    ann, bob = play(stage, turn(30, [reading(0.4)], "ann"), turn(34, [reading(0.4, 0.1)], "bob"))
    changes = ann.activation_change, bob.activation_change, bob.valence_change
    assert changes == pytest.approx((0, 0.7, 0.1))
    assert "more animated than in their earlier turns" in bob.description
    assert (stage.last_turn("ann"), stage.last_turn(), stage.last_turn("eve")) == (ann, bob, None)


def test_a_mood_outlasts_another_persons_turn_and_ends_with_calm_speech(stage):
    scene = turn(0, [ANGRY] * 4, "ann"), turn(5, [HAPPY] * 20, "bob"), turn(26, [PLAIN] * 4, "ann")
    found = play(stage, *scene)
    assert moods(found) == [
        (3, "ann", "upset", True),
        (8, "bob", "cheerful", True),
        (29, "ann", "upset", False),
    ]
    assert found[0].strength == pytest.approx(0.7)


def test_silence_ends_a_mood_and_later_the_baseline(stage):
    play(stage, *(turn(2 * at, [ANGRY], "ann") for at in range(3)))
    assert stage.advance(to_ns(64)) == []
    assert moods(stage.advance(to_ns(66))) == [(65, "ann", "upset", False)]
    (summary,) = play(stage, turn(600, [ANGRY], "ann"))
    assert summary.valence_change == 0
    stage.advance(to_ns(1202))
    assert (stage.people, stage.last_turn()) == (0, None)
    play(stage, turn(1300, [PLAIN]))
    assert math.isnan(play(stage, said("ann", 1300))[0].valence_change)


def test_a_mood_that_has_timed_out_does_not_return_with_the_next_persons_id(stage):
    play(stage, said("ann", 0), turn(0, [ANGRY] * 3))
    start, *rest = turn(65, [PLAIN])
    assert moods(play(stage, start)) == [(63, "ann", "upset", False)]
    stage.advance(to_ns(65) - LAG_NS)  # As the node does, twice a second.
    assert moods(play(stage, said("bob", 65), rest)) == []


def test_new_thresholds_hold_for_later_speech_only(stage):
    play(stage, turn(0, [PLAIN] * 5))
    stage.settings = create(upset_valence_below=0.5).settings
    assert moods(play(stage, said("ann", 0), turn(6, [PLAIN] * 3))) == [(9, "ann", "upset", True)]


def test_forgetting_ends_moods_and_a_late_id_brings_nothing_back(stage):
    results = turn(10, [ANGRY] * 5)
    play(stage, said("ann", 0), *(turn(2 * at, [ANGRY]) for at in range(3)), results[:5])
    assert moods(stage.forget()) == [(14, "ann", "upset", False)]
    assert stage.last_turn() is None
    (summary,) = play(stage, said("bob", 0), results[5:])
    assert summary.voice_id == "bob"
    assert math.isnan(summary.valence_change)


def test_after_a_reset_nobody_gets_the_last_visitors_id(stage):
    play(stage, said("ann", 0), turn(0, [PLAIN]))
    stage.forget_with_ids()
    assert [s.voice_id for s in summaries(play(stage, turn(5, [PLAIN])))] == [""]


def refused(voice_id, at):
    return replace(said(voice_id, at), is_refused=True)


@pytest.mark.parametrize(
    ("ids", "speakers"),
    [
        ([refused("bob", 4)], ["", ""]),
        ([refused("ann", 4)], ["ann", "ann"]),  # A tracker may repeat itself for minutes.
        ([refused("bob", 4), said("bob", 10)], ["", "bob"]),
        ([refused("bob", 4), refused("eve", 4.5), said("bob", 3.5)], ["bob", "bob"]),
        ([refused("bob", 4), said("bob", 4), said("eve", 2)], ["bob", "bob"]),
    ],
)
def test_a_refused_id_gives_the_earlier_person_nobody_elses_speech(stage, ids, speakers):
    play(stage, said("ann", 0), turn(0, [PLAIN]))
    found = play(stage, ids, turn(5, [ANGRY] * 4), turn(10, [ANGRY] * 4))
    assert [each.voice_id for each in summaries(found)] == speakers
    assert {voice_id for voice_id, _ in stage.moods} == set(speakers)
    assert stage.last_turn("ann")


def test_a_forgotten_mood_ends_no_earlier_than_the_last_speech(stage):
    play(stage, turn(0, [ANGRY] * 9))
    stage.advance(to_ns(4))
    assert moods(stage.forget()) == [(9, "", "upset", False)]


def test_a_label_is_not_followed_by_a_valence_that_seems_to_deny_it(stage):
    (summary,) = summaries(play(stage, turn(0, [reading(0.9, -0.35)])))
    assert summary.description == "The speaker sounds angry, in a tone that is very animated."


def test_an_id_that_is_a_second_late_gives_nobody_the_others_anger(stage):
    angry, happy = turn(0, [ANGRY] * 4), turn(5, [HAPPY] * 2)
    found = play(stage, angry[:2], said("ann", 0.2), angry[2:], happy[:2], said("bob", 5.2))
    found += play(stage, happy[2:])
    assert [(s.voice_id, s.label) for s in summaries(found)] == [("ann", "angry"), ("bob", "happy")]
    assert moods(found) == [(3, "ann", "upset", True)]


def test_an_id_after_the_turn_moves_its_summary_mood_and_baseline(stage):
    play(stage, said("bob", 0), turn(0, [PLAIN]), turn(2, [PLAIN]))
    first = play(stage, turn(10, [ANGRY] * 4))
    assert moods(first) == [(13, "bob", "upset", True)]
    again = play(stage, said("ann", 10.1))
    assert [(s.turn_id, s.voice_id) for s in summaries(again)] == [(10, "ann")]
    assert moods(again) == [(14, "bob", "upset", False), (13, "ann", "upset", True)]
    assert stage.last_turn("bob").turn_id == 2
    assert play(stage, said("ann", 10.1), said("ann", 12)) == []
    third, fourth = play(stage, said("bob", 20), turn(20, [PLAIN]), turn(22, [PLAIN]))
    assert math.isnan(third.valence_change)
    assert fourth.valence_change == 0


@given(st.lists(st.integers(0, 30), min_size=8, max_size=8))
def test_however_late_the_ids_are_the_people_end_up_the_same(delays):
    def outcome(delays):
        timed = [(5 * at + 4.5, turn(5 * at, [(ANGRY, HAPPY)[at % 2]] * 4)) for at in range(8)]
        timed += [(5 * at + late, said("ab"[at % 2], 5 * at)) for at, late in enumerate(delays)]
        stage = create()
        found = play(stage, *(piece for _, piece in sorted(timed, key=lambda pair: pair[0])))
        speakers = {each.turn_id: each.voice_id for each in summaries(found)}
        return speakers, stage.moods, play(stage, turn(70, [PLAIN]))[-1].valence_change

    assert outcome(delays) == outcome([0] * 8)


def test_a_turn_of_two_people_is_summed_up_for_the_one_who_spoke_most(stage):
    play(stage, said("ann", 0), turn(0, [ANGRY] * 4 + [HAPPY] * 4))
    (summary,) = summaries(play(stage, said("bob", 2)))
    assert (summary.voice_id, summary.label, summary.valence_lowest) == ("bob", "happy", 0.7)
    assert stage.moods == {("bob", "cheerful")}


def test_ids_leave_audio_with_its_own_voice_alone(stage):
    (summary,) = play(stage, said("ann", 0), turn(0, [PLAIN], "voice_1"), said("bob", 0))
    assert summary.voice_id == "voice_1"


def test_an_open_turn_may_be_anybodys_until_its_id_comes(stage):
    play(stage, said("ann", 0), turn(0, [PLAIN]), turn(5, [PLAIN] * 2)[:2])
    assert stage.open_turns("bob") == stage.open_turns("ann") == {("", 5)}
    play(stage, said("bob", 5))
    assert (stage.open_turns("ann"), stage.open_turns("bob")) == (set(), {("", 5)})
    assert [(each.voice_id, each.duration) for each in stage.flush()] == [("bob", 1)]


def test_thousands_of_ids_cost_no_real_one(stage):
    warnings = set()
    stage.warn = warnings.add
    flood = [said(f"id {number}", 3 + number / 5000) for number in range(1500)]
    found = play(stage, said("ann", 0), turn(0, [PLAIN]), flood, said("bob", 5), turn(5, [PLAIN]))
    assert [each.voice_id for each in found] == ["ann", "bob"]
    assert (warnings, stage.people) == ({TOO_MANY_IDS}, 2)


def test_only_so_many_people_are_remembered(stage):
    warnings = set()
    stage.warn, stage.settings = warnings.add, create(mood_timeout=600).settings
    others = (turn(4 + 2 * at, [PLAIN], str(at)) for at in range(MAX_PEOPLE))
    found = play(stage, turn(0, [ANGRY] * 3, "first"), *others)
    assert [active for *_, active in moods(found)] == [True, False]
    assert (warnings, stage.people) == ({TOO_MANY_PEOPLE}, MAX_PEOPLE)
    assert stage.last_turn("first") is None


def test_an_endless_turn_keeps_its_peaks(stage):
    (summary,) = play(stage, turn(0, [PLAIN, PLAIN, ANGRY] + [PLAIN] * 2 * MAX_ESTIMATES))
    assert (summary.activation_highest, summary.valence_lowest) == (0.7, -0.7)


def test_time_that_jumps_back_starts_afresh(stage):
    play(stage, said("ann", 100), turn(100, [ANGRY] * 3))
    found = play(stage, turn(0, [PLAIN]), turn(110, [PLAIN]))
    assert [each[1:] for each in moods(found)] == [("ann", "upset", False)]
    assert [each.voice_id for each in summaries(found)] == ["", ""]


def test_a_turn_without_an_estimate_is_summed_up_as_unknown(stage):
    unknown = dict.fromkeys(DIMENSIONS, Dimension())
    (summary,) = play(stage, TurnStart(0, 0), TurnEnd(0, 0, 0.0, unknown))
    assert (summary.label, math.isnan(summary.activation_highest)) == ("unsure", True)
