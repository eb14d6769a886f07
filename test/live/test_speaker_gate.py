"""Which speaker ids reach the stages."""

import time

import pytest
from helpers import blocks
from scenes import said

from affect_sensing.live.backlog import Backlog
from affect_sensing.live.speaker_gate import SpeakerGate
from affect_sensing.stream import NO_SAMPLES, Audio, Speaker, to_ns

AUDIO = Audio(NO_SAMPLES, to_ns(5000))


@pytest.mark.parametrize(
    ("speaker", "fault"),
    [
        (said("ann", 4990), ""),
        (said("ann", 1400), "3,600 s in the past"),
        (said("ann", 5030), "30 s in the future"),
        (said("a" * 257, 5000), "longer than 256"),
    ],
)
def test_stamps_are_judged_on_the_audios_clock_once_that_is_known(speaker, fault):
    refusals = []
    gate = SpeakerGate(lambda: to_ns(1e9), refusals.append)
    assert gate.screen(speaker) == []
    passed = Speaker(AUDIO.stamp_ns, speaker.voice_id, is_refused=True) if fault else speaker
    assert gate.screen(AUDIO)[:-1] == gate.screen(speaker) == [passed]
    assert [fault in text for text in refusals] == [True, True] * bool(fault)


def test_a_refused_id_changes_no_turn_and_no_estimate(pipeline, speech):
    refused = Speaker(to_ns(10), "ann", is_refused=True)
    results = pipeline.run([refused, *blocks(speech)])
    assert repr(list(results)[1:]) == repr(list(pipeline.run(blocks(speech))))


def test_an_id_without_a_stamp_holds_from_now():
    now = [to_ns(1e9)]
    gate = SpeakerGate(lambda: now[0], pytest.fail)
    gate.screen(AUDIO)
    now[0] += to_ns(20)
    assert gate.screen(said("ann", 0)) == [said("ann", 5020)]


def test_a_queue_that_drops_audio_keeps_the_ids():
    backlog = Backlog(max_delay=0.001)
    backlog.put(said("ann", 1))
    backlog.put(AUDIO)
    time.sleep(0.01)
    backlog.put(AUDIO)
    assert next(iter(backlog)) == said("ann", 1)
    assert backlog.dropped_pieces == 1
