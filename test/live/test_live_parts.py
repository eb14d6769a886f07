"""The parts that keep a live stream honest, without ROS."""

import time

import numpy as np
import pytest
from helpers import blocks, silence, tone

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.formats import Decoder, Format
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.live.arrival import ArrivalClock
from affect_sensing.live.backlog import MAX_BYTES, Backlog
from affect_sensing.live.intake import Intake
from affect_sensing.live.voices import MAX_VOICES, PerVoice
from affect_sensing.model.folder import ESTIMATOR, load_model
from affect_sensing.ros.startup.processes import MAX_RESTARTS, AfterExit, Restarts
from affect_sensing.stream import Audio, Cut, Marker
from affect_sensing.support.inference import open_network
from affect_sensing.turns.taking import TurnSettings, TurnTaker


def stamps_ms(arrivals_ms):
    clock = ArrivalClock()
    return [clock.stamp(round(arrival * 1e6), 0.1) / 1e6 for arrival in arrivals_ms]


def test_arrivals_that_catch_up_are_jitter():
    assert stamps_ms([100, 500, 501, 502, 503, 600]) == pytest.approx(
        [0, 100, 200, 300, 400, 500], abs=1
    )


def test_arrivals_that_stay_late_are_a_gap():
    stamps = stamps_ms([100, *range(700, 2500, 100)])
    assert sorted(np.round(np.diff(stamps), -1))[-2:] == [100, 600]
    assert stamps[-1] == 2300


@pytest.mark.parametrize("error", [-1e-4, 1e-4])
def test_stamps_follow_a_sound_card_whose_clock_is_off(error):
    arrivals = 100 * (1 + error) * np.arange(1, 36_001)
    jitter = np.random.default_rng(0).exponential(5, len(arrivals))
    assert stamps_ms(arrivals + jitter)[-1] == pytest.approx(arrivals[-1] - 100, abs=3)


def test_the_echo_tail_is_cut_to_the_sample():
    taken = []
    intake = Intake(taken.append, lambda: 0, echo_tail=0.5)
    intake.set_robot_speaking(True)
    intake.deliver(Block(tone(1), 16_000, 0))
    intake.set_robot_speaking(False)
    for index, block in enumerate(blocks(tone(0.8), 6400)):
        intake.deliver(Block(block.samples, 16_000, 10**9 + index * 400_000_000))
    marker, block = taken
    assert (marker.kind, block.stamp_ns, block.duration) == (Cut.BREAK_ALL, 1_500_000_000, 0.3)


def test_audio_held_back_from_a_mute_is_not_rated():
    taken = []
    intake = Intake(taken.append, lambda: 0, echo_tail=0)
    for speaking in (True, False):
        intake.set_robot_speaking(speaking)
    intake.deliver(Block(tone(1), 16_000, 0, held=2))
    assert taken == [Marker(Cut.BREAK_ALL)]


def test_a_stream_that_is_not_mp3_is_refused():
    with pytest.raises(AffectError, match="not mp3"):
        Decoder(Format("mp3")).decode(bytes(100_000), None)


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


def test_a_huge_message_is_refused():
    with pytest.raises(AffectError, match="over the limit of 16,777,216"):
        Decoder(Format("wave", "F64LE", 768_000, 128)).decode(bytes(2**24 + 1), None)


def test_a_message_of_over_a_minute_is_refused():
    with pytest.raises(AffectError, match="over the limit of 60 s"):
        Decoder(Format("wave", "U8", 4_000, 1)).decode(bytes(250_000), None)


def test_half_a_sample_is_not_carried_across_a_loss():
    decoder = Decoder(Format("wave", "S16LE", 16_000, 1))
    decoder.decode(b"\x00\x40\x7f", 1)
    (block,) = decoder.decode(b"\x00\x40", 10**9)
    assert block.samples.tolist() == [[0.5]]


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
    assert (last[0], len(voices.stages)) == (Marker(Cut.LEAVE, "0"), MAX_VOICES)
    path = load_model("default").folder / ESTIMATOR
    assert open_network(path) is open_network(path)


def test_only_a_killed_process_is_restarted_and_not_for_ever():
    restarts = Restarts()
    assert [restarts.after_exit("a", code) for code in (0, 1)] == [AfterExit.FINISH, AfterExit.FAIL]
    verdicts = [restarts.after_exit("b", -9) for _ in range(MAX_RESTARTS + 1)]
    assert verdicts == [AfterExit.RESTART] * MAX_RESTARTS + [AfterExit.FAIL]
