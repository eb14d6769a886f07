"""When, on the audio's clock, a transcript counts as having arrived."""

import time

import numpy as np
import pytest
from scenes import PLAIN, turn
from word_list import SAD, arrives

from affect_sensing.live.backlog import Backlog
from affect_sensing.live.speaker_gate import SpeakerGate
from affect_sensing.stream import Audio, RobotSpeech, Transcript, to_ns


@pytest.fixture
def arrival():
    """Gives pieces to a gate at times of the robot's clock, and then says when words arrive."""
    now = [0]
    gate = SpeakerGate(lambda: now[0], pytest.fail)

    def arrival(at, *timed):
        for seconds, piece in [*timed, (at, arrives(0, SAD))]:
            now[0] = to_ns(seconds)
            screened = gate.screen(piece)
        return screened[0].stamp_ns / 1e9 if screened else None

    return arrival


def test_words_before_any_audio_are_dropped(arrival):
    assert arrival(5) is None


def test_gathered_audio_counts_to_its_end(arrival):
    assert arrival(7.5, (7, Audio(np.zeros(16_000), to_ns(100)))) == 101.5


def test_the_silence_that_ends_a_turn_does_not_set_the_clock_back(arrival):
    timed = zip([0.4, 1.1, 4, 4], turn(100, [PLAIN] * 2), strict=True)
    assert arrival(5, *timed) == pytest.approx(104.9)
    assert arrival(11, (10, turn(20, [PLAIN])[0])) == 21


def test_a_queue_that_drops_audio_keeps_the_robots_silence():
    backlog = Backlog(max_delay=0.001)
    backlog.put(RobotSpeech(0, is_speaking=False))
    time.sleep(0.01)
    backlog.put(arrives(0, SAD))
    assert next(iter(backlog)) == RobotSpeech(0, is_speaking=False)
    assert backlog.holds(Transcript)
