"""The parts that keep a live stream honest, without ROS."""

import time

import numpy as np
import pytest
from helpers import silence, tone

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.live.backlog import MAX_BYTES, Backlog
from affect_sensing.live.pipeline import MAX_VOICES, PerVoice
from affect_sensing.model.folder import ESTIMATOR, load_model
from affect_sensing.ros.startup.restarts import MAX_RESTARTS, AfterExit, Restarts
from affect_sensing.stream import Audio, Cut, Marker
from affect_sensing.support.inference import open_network
from affect_sensing.turns.taking import TurnSettings, TurnTaker


def test_the_resampler_carries_nothing_across_a_gap():
    capture = Capture()
    capture.push(Block(np.ones(4800, np.float32), 48_000, 0))
    before, after = capture.push(Block(np.zeros(48_000, np.float32), 48_000, 10**9))
    assert before.stamp_ns < 10**8
    assert after.stamp_ns == 10**9
    assert not after.samples.any()


def test_a_backlog_drops_what_is_overdue_and_marks_the_hole():
    backlog = Backlog(max_delay=0.1)
    for piece in (Audio(silence(2), 0), Marker(Cut.LEAVE, "a")):
        backlog.put(piece)
    time.sleep(0.15)
    backlog.put(Audio(silence(1), 7))
    pieces = iter(backlog)
    assert (next(pieces).kind, next(pieces).stamp_ns) == (Cut.LEAVE_ALL, 7)
    assert backlog.dropped_seconds == 2


def test_a_backlogs_memory_is_bounded():
    backlog, piece = Backlog(max_delay=3600), Audio(silence(60), 0)
    for _ in range(100):
        backlog.put(piece)
    assert (100 - backlog.dropped_seconds / 60) * piece.samples.nbytes <= MAX_BYTES


def test_a_level_floor_leaves_out_distant_talk(sentence):
    def turns(gain):
        taker = TurnTaker(TurnSettings(min_level_db=-40))
        return sum(
            piece.end_of_turn for piece in taker.push(Audio(sentence * gain, 0)) + taker.flush()
        )

    assert (turns(1), turns(0.02)) == (1, 0)


def test_voices_are_limited_and_share_their_networks():
    voices = PerVoice(Capture, pytest.fail)
    for number in range(MAX_VOICES + 1):
        last = voices.push(Block(tone(0.01), 16_000, voice_id=str(number)))
    assert (last[0], len(voices.copies)) == (Marker(Cut.LEAVE, "0"), MAX_VOICES)
    path = load_model("default").folder / ESTIMATOR
    assert open_network(path) is open_network(path)


def test_only_a_killed_process_is_restarted_and_not_for_ever():
    restarts = Restarts()
    assert [restarts.after_exit("a", code) for code in (0, 1)] == [AfterExit.FINISH, AfterExit.FAIL]
    verdicts = [restarts.after_exit("b", -9) for _ in range(MAX_RESTARTS + 1)]
    assert verdicts == [AfterExit.RESTART] * MAX_RESTARTS + [AfterExit.FAIL]


def test_sounddevice_still_has_the_private_functions_that_list_devices_again():
    try:
        from affect_sensing.live import microphone
    except AffectError as error:
        pytest.skip(str(error))
    before = microphone.list_microphones()
    microphone._list_devices_again()
    assert microphone.list_microphones() == before
