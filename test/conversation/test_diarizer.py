"""The speaker stage and its clusters, with tones for voices, and the built-in embedder."""

import numpy as np
import pytest
from helpers import SAMPLE_TURNS, silence, tone

from affect_sensing.conversation.voices.clustering import (
    MAX_PEOPLE,
    MAX_PRINTS,
    SpeakerClusters,
    TurnPrint,
)
from affect_sensing.conversation.voices.diarizer import Diarizer
from affect_sensing.conversation.voices.ge2e import MAX_FRAMES, Ge2e, speech_spectra
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, SECOND_NS, Speaker, Speech, to_samples

ANN, BEN, CAT = 250, 1250, 2250


class Pitches:
    """Each 500 Hz of the spectrum is another person."""

    threshold = 0.25

    def embed(self, samples):
        power = np.abs(np.fft.rfft(samples, SAMPLE_RATE))[:8000] ** 2
        return power.reshape(16, -1).sum(axis=1)


def turn(samples, second=0, size=4000, voice_id=""):
    def piece(first, last):
        stamp_ns = second * SECOND_NS + first * SAMPLE_NS
        return Speech(samples[first:last], stamp_ns, 7, first, first == len(samples), voice_id)

    firsts = [*range(0, len(samples), size), len(samples)]
    return [piece(first, first + size) for first in firsts]


def hear(diarizer, *turns):
    return [result for pieces in turns for piece in pieces for result in diarizer.push(piece)]


def finished(results):
    """The id, start and end of each turn, as they stand when it ends."""
    turns = []
    for result in results:
        if isinstance(result, Speaker):
            speaker = result
        elif result.end_of_turn:
            assert speaker.stamp_ns == result.stamp_ns - result.offset * SAMPLE_NS
            turns.append((speaker.voice_id, speaker.stamp_ns / 1e9, result.stamp_ns / 1e9))
    return turns


def ids(results):
    return [voice_id for voice_id, _, _ in finished(results)]


def speech_of(results):
    return [result for result in results if isinstance(result, Speech)]


def person(number):
    return np.eye(128, dtype=np.float32)[number]


@pytest.fixture
def people():
    return SpeakerClusters(600)


@pytest.fixture
def diarizer(people):
    return Diarizer(Pitches(), people)


def test_people_keep_their_ids(diarizer):
    turns = [turn(tone(2, who), 3 * n) for n, who in enumerate([ANN, BEN, ANN, CAT, BEN])]
    assert ids(hear(diarizer, *turns)) == [f"speaker_{n}" for n in (1, 2, 1, 3, 2)]


@pytest.mark.parametrize("size", [160, 512, 16_000, 200_000])
def test_a_takeover_ends_the_turn_at_its_breath_and_loses_nothing(diarizer, size):
    samples = np.concatenate([tone(3.2, ANN), silence(0.05), tone(3, BEN), tone(3, ANN)])
    results = hear(diarizer, turn(samples, size=size))

    assert finished(results) == [
        ("speaker_1", 0, pytest.approx(3.225, abs=0.001)),
        ("speaker_2", pytest.approx(3.225, abs=0.001), pytest.approx(6.25, abs=0.5)),
        ("speaker_1", pytest.approx(6.25, abs=0.5), 9.25),
    ]
    pieces = speech_of(results)
    assert np.array_equal(np.concatenate([piece.samples for piece in pieces]), samples)
    assert [piece.turn_id for piece in pieces if not piece.offset] == [0, 1, 2]
    whole = hear(Diarizer(Pitches(), SpeakerClusters(600)), turn(samples, size=len(samples)))
    assert finished(results) == finished(whole)


@pytest.mark.parametrize("interruption", [tone(1, BEN), tone(3, BEN, height=0.001), silence(3)])
def test_one_odd_second_or_a_long_pause_ends_no_turn(diarizer, interruption):
    samples = np.concatenate([tone(3, ANN), interruption, tone(3, ANN)])
    assert ids(hear(diarizer, turn(samples))) == ["speaker_1"]


def test_each_seconds_estimate_is_not_delayed(diarizer):
    passed = 0
    for piece in turn(tone(4.2, ANN), size=512)[:-1]:
        passed += sum(len(speech.samples) for speech in speech_of(diarizer.push(piece)))
        received = piece.offset + len(piece.samples)
        assert passed > 0
        assert (passed - 1) // SAMPLE_RATE == (received - 1) // SAMPLE_RATE
        assert 0 < diarizer.due_ns - received * SAMPLE_NS <= SECOND_NS


def test_a_known_person_is_named_after_a_second_and_a_new_one_after_five(diarizer):
    def told(pieces):
        return [r.voice_id for r in hear(diarizer, pieces) if isinstance(r, Speaker)]

    assert told(turn(tone(6, ANN))[:-1]) == ["", "speaker_1"]
    assert told(turn(tone(1.1, ANN), 10)[:-1]) == ["speaker_1"]


def test_a_brief_sound_starts_no_new_person(diarizer, people):
    sounds = [tone(2, ANN), tone(0.5, BEN), tone(0.5, ANN), tone(0.1, ANN)]
    results = hear(diarizer, *(turn(sound, 3 * n) for n, sound in enumerate(sounds)))
    assert ids(results) == ["speaker_1", "", "speaker_1", ""]
    assert len(people) == 1


def test_speech_with_an_id_of_its_own_gets_no_print(diarizer, people):
    samples = np.concatenate([tone(3, ANN), tone(3, BEN)])
    results = hear(diarizer, turn(samples, voice_id="guest"))
    assert {(type(r), r.voice_id, r.turn_id) for r in results} == {(Speech, "guest", 0)}
    assert len(people) == 0


def test_a_flush_passes_on_what_is_held(diarizer):
    samples = np.concatenate([tone(2, ANN), tone(1.1, BEN)])
    results = hear(diarizer, turn(samples)[:-1]) + diarizer.flush()
    assert finished(results) == [("speaker_1", 0, 3.1)]
    assert diarizer.flush() == []


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf])
def test_a_useless_print_names_nobody(people, value):
    embedder = Pitches()
    embedder.embed = lambda _samples: np.full(4, value)
    assert ids(hear(Diarizer(embedder, people), turn(tone(3, ANN)))) == [""]
    assert len(people) == 0


@pytest.mark.parametrize(("second", "expected"), [(1590, 1), (1610, 2), (0, 2)])
def test_a_print_is_forgotten_in_time_and_its_id_is_not_given_again(diarizer, second, expected):
    results = hear(diarizer, turn(tone(2, ANN), 1000), turn(tone(2, ANN), second))
    assert ids(results) == ["speaker_1", f"speaker_{expected}"]


def test_forgetting_within_a_turn_leaves_no_print_of_its_start(diarizer, people):
    pieces = turn(np.concatenate([tone(6, ANN), tone(3, BEN)]))
    results = hear(diarizer, pieces[:25])
    people.clear()
    diarizer.forget_prints()
    results += hear(diarizer, pieces[25:], turn(tone(2, ANN), 10))
    assert ids(results) == ["speaker_2", "speaker_3"]


def test_the_people_heard_longest_ago_make_room(people):
    for number in range(MAX_PEOPLE + 1):
        people.add(TurnPrint(person(number), 3, number * SECOND_NS), 0.5)
    assert len(people) == MAX_PEOPLE
    assert [people.guess(person(number), 0.5) for number in (0, 1)] == ["", "speaker_2"]


def test_a_talkative_person_crowds_nobody_out(people):
    for number in [0, *[1] * (MAX_PRINTS + 5)]:
        people.add(TurnPrint(person(number), 3, 0), 0.5)
    assert len(people) == MAX_PRINTS
    assert people.guess(person(0), 0.5) == "speaker_1"


@pytest.mark.parametrize(
    ("similarity", "second", "expected"), [(0.2, 10, 1), (0.2, 60, 2), (0.3, 60, 1), (0.1, 10, 2)]
)
def test_a_voice_must_be_more_alike_after_a_lull(people, similarity, second, expected):
    people.add(TurnPrint(person(0), 5, 0), 0.2)
    later = similarity * person(0) + (1 - similarity**2) ** 0.5 * person(1)
    assert people.add(TurnPrint(later, 5, second * SECOND_NS), 0.2) == f"speaker_{expected}"


def test_a_faint_second_counts_for_less(diarizer):
    faint = tone(1, CAT) / 10
    sounds = [np.concatenate([tone(1, who), faint]) for who in (ANN, BEN, ANN)]
    results = hear(diarizer, *(turn(sound, 3 * n) for n, sound in enumerate(sounds)))
    assert ids(results) == ["speaker_1", "speaker_2", "speaker_1"]


def test_a_print_shows_in_no_log():
    assert "0.125" not in repr(TurnPrint(np.full(4, 0.125, np.float32), 1, 0))


def test_the_samples_two_voices_differ_at_any_level(speech):
    def unit_print(start, gain=1.0):
        vector = Ge2e().embed(speech[to_samples(start) :][:SAMPLE_RATE] * np.float32(gain))
        return vector / np.linalg.norm(vector)

    woman, man, man_later = (unit_print(SAMPLE_TURNS[n][0]) for n in (0, 1, 3))
    assert woman @ man < Ge2e().threshold < man @ man_later
    assert man @ unit_print(SAMPLE_TURNS[1][0], 0.01) > 0.99
    assert np.isfinite(Ge2e().embed(silence(0.25))).all()


def test_the_network_hears_only_the_loudest_frames():
    hiss = np.random.default_rng(0).normal(0, 0.02, SAMPLE_RATE).astype(np.float32)
    hiss[: to_samples(0.15)] /= 5
    powers = speech_spectra(hiss).sum(axis=1)
    assert len(powers) == MAX_FRAMES
    assert powers.min() > powers.max() / 3
