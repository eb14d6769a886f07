"""Capture times and losses, from stamps or from arrivals."""

import numpy as np
import pytest
from helpers import silence

from affect_sensing.audio.source import Block
from affect_sensing.live.stamping import Stamper

EPOCH_MS = 1_000_000


def stamped(arrivals_ms, stamps_ms=None, seconds=0.1, lost=()):
    stamper, ready, samples = Stamper(), [], silence(seconds)
    for index, arrival in enumerate(arrivals_ms):
        arrival_ns = round((EPOCH_MS + arrival) * 1e6)
        stamp_ns = None if stamps_ms is None else round((EPOCH_MS + stamps_ms[index]) * 1e6)
        block = Block(samples, 16_000, stamp_ns, "", arrival_ns, seconds * (index in lost))
        ready += stamper.push(block, arrival_ns)
    return ready + stamper.flush()


def stamps_ms(arrivals_ms, **options):
    return [block.stamp_ns / 1e6 - EPOCH_MS for block in stamped(arrivals_ms, **options)]


def lost_seconds(stamps, seconds=0.1):
    return sum(block.lost for block in stamped(stamps, stamps, seconds))


def test_arrivals_that_catch_up_are_jitter():
    arrivals = [100, 200, 300, 400, 800, 801, 802, 803, 900]
    assert stamps_ms(arrivals) == pytest.approx(range(0, 900, 100), abs=1)


def test_arrivals_that_stay_late_are_a_gap_exactly_where_it_was():
    arrivals = [*range(100, 600, 100), *range(1100, 2900, 100)]
    assert stamps_ms(arrivals) == pytest.approx([arrival - 100 for arrival in arrivals], abs=1)
    assert sum(block.lost for block in stamped(arrivals)) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("pause", [1_500, 5_000, 30_000])
@pytest.mark.parametrize("resent_after", [0, 900])
def test_stamps_agree_with_durations_after_the_process_was_paused(pause, resent_after):
    due = np.arange(100, pause + 5_000, 100.0)
    woken = 1_000 + pause + np.where(due > 1_500, resent_after, 0) + due / 1000
    arrivals = np.where(due > 1_000, np.maximum(due, woken), due)
    assert stamps_ms(arrivals) == pytest.approx(due - 100, abs=pause / 500)
    assert not any(block.lost for block in stamped(arrivals))


def test_a_first_block_that_is_late_does_not_shorten_the_stream():
    assert stamps_ms([500, 501, 502, 503, 504, 600, 700, 800]) == pytest.approx(
        range(0, 800, 100), abs=1
    )


def test_a_stream_that_is_played_faster_is_neither_held_nor_stamped_ahead():
    stamper, counts = Stamper(), []
    for arrival_ns in range(10**9, 5 * 10**9, 25 * 10**6):
        ready = stamper.push(Block(silence(0.1), 16_000, arrival_ns=arrival_ns), arrival_ns)
        assert all(block.stamp_ns < arrival_ns for block in ready)
        counts.append(len(ready))
    assert set(counts[11:]) == {1}


@pytest.mark.parametrize("error", [-1e-4, 1e-4])
def test_stamps_follow_a_sound_card_whose_clock_is_off(error):
    arrivals = 100 * (1 + error) * np.arange(1, 36_001)
    jitter = np.random.default_rng(0).exponential(5, len(arrivals))
    assert stamps_ms(arrivals + jitter)[-1] == pytest.approx(arrivals[-1] - 100, abs=3)


def test_messages_that_are_known_to_be_lost_are_counted_once_and_keep_time():
    arrivals = [100 * (index + 1) for index in range(100) if index % 5 != 4]
    lost = range(4, len(arrivals), 4)
    assert stamps_ms(arrivals, lost=lost) == pytest.approx([a - 100 for a in arrivals], abs=1)
    for stamps in (None, arrivals):
        assert sum(b.lost for b in stamped(arrivals, stamps, lost=lost)) == pytest.approx(1.9)


@pytest.mark.parametrize("milliseconds", [10, 32, 100])
@pytest.mark.parametrize("every", [2, 5, 50])
def test_losses_too_small_to_end_a_turn_are_counted(milliseconds, every):
    count = 30_000 // milliseconds
    stamps = [index * milliseconds for index in range(count) if index % every != 1]
    expected = (count - len(stamps)) * milliseconds / 1000
    assert lost_seconds(stamps, milliseconds / 1000) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("milliseconds", [10, 32, 100])
@pytest.mark.parametrize("error", [-1e-4, 0, 1e-4])
def test_jitter_and_drift_are_no_loss(milliseconds, error):
    stamps = milliseconds * (1 + error) * np.arange(10_000)
    jitter = np.random.default_rng(0).exponential(8, len(stamps))
    assert lost_seconds(np.maximum.accumulate(stamps + jitter), milliseconds / 1000) == 0


@pytest.mark.parametrize(("milliseconds", "deviation"), [(10, 5), (32, 10), (32, 20), (100, 25)])
def test_jitter_to_both_sides_is_no_loss_and_hides_none(milliseconds, deviation):
    indices = np.arange(10_000)
    stamps = milliseconds * indices + np.random.default_rng(0).normal(0, deviation, len(indices))
    assert lost_seconds(stamps, milliseconds / 1000) == 0
    lost = lost_seconds(stamps[indices % 5 != 4], milliseconds / 1000)
    assert lost == pytest.approx(2 * milliseconds, rel=0.02)
