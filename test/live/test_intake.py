"""Muting, stalls and changes of voice, in front of the stages."""

import os
import time

import pytest
from helpers import blocks, tone

from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.live.intake import Gatherer, Intake
from affect_sensing.live.saved_state import MAX_AGE_SECONDS, SavedState
from affect_sensing.stream import Cut, Marker


def intake_and_output(echo_tail=0.5):
    taken = []
    gatherer = Gatherer(taken.append, lambda _voice: 0, 0)
    return Intake(gatherer, time.time_ns, CaptureSettings(echo_tail=echo_tail)), taken


def test_the_echo_tail_is_cut_to_the_sample():
    intake, taken = intake_and_output()
    intake.set_robot_speaking(True, 1)
    intake.deliver(Block(tone(1), 16_000, 0, arrival_ns=2))
    intake.set_robot_speaking(False, 3)
    for index, block in enumerate(blocks(tone(0.8), 6400)):
        intake.deliver(Block(block.samples, 16_000, 10**9 + index * 400_000_000, arrival_ns=4))
    marker, block = taken
    assert (marker.kind, block.stamp_ns, block.duration) == (Cut.BREAK_ALL, 1_500_000_000, 0.3)


@pytest.mark.parametrize("arrival_ns", [5, 15])
def test_audio_held_back_from_a_mute_is_not_rated(arrival_ns):
    intake, taken = intake_and_output(echo_tail=0)
    intake.set_robot_speaking(True, 10)
    intake.set_robot_speaking(False, 20)
    intake.deliver(Block(tone(1), 16_000, 0, arrival_ns=arrival_ns))
    assert taken == [Marker(Cut.BREAK_ALL)]


def test_audio_that_waits_for_its_stamp_goes_to_the_voice_that_it_came_from():
    intake, taken = intake_and_output()
    intake.set_voice("first", 1)
    intake.deliver(Block(tone(0.1), 16_000))
    intake.set_voice("second", time.monotonic_ns())
    block, marker = taken
    assert (block.voice_id, marker) == ("first", Marker(Cut.LEAVE, "first"))


@pytest.mark.parametrize("live", [True, False])
def test_neither_a_source_that_has_ended_nor_a_recording_that_waits_has_stalled(live):
    intake, _ = intake_and_output()
    intake.deliver(Block(tone(0.1), 16_000, 1), live=live)
    intake.tick(5)
    assert intake.is_stalled == live
    intake.deliver(Marker(Cut.END))
    intake.tick(5)
    assert not intake.is_stalled


def test_a_stall_ends_the_turn_once():
    intake, taken = intake_and_output()
    intake.deliver(Block(tone(0.1), 16_000, 1))
    counts = [intake.tick(0.5) or len(taken) for _ in range(5)]
    assert (counts, taken[-1]) == ([1, 1, 2, 2, 2], Marker(Cut.BREAK))


@pytest.mark.parametrize(("voice", "muted", "lost"), [("", 0, 4), ("", 1, 0), ("guest", 0, 0)])
def test_a_pause_is_a_loss_unless_a_driver_may_make_it(voice, muted, lost):
    intake, _ = intake_and_output()
    intake.deliver(Block(tone(1), 16_000, 10**9, voice, arrival_ns=1))
    intake.set_robot_speaking(muted, 2)
    intake.set_robot_speaking(False, 3)
    intake.deliver(Block(tone(1), 16_000, 6 * 10**9, voice, arrival_ns=4))
    assert intake.lost_seconds == lost


@pytest.mark.parametrize("change", [None, "parent", "age", "discarded"])
def test_saved_state_is_private_and_reaches_only_a_direct_successor(tmp_path, monkeypatch, change):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    killed = SavedState("node")
    killed.save(voice_id="a much longer id")
    killed.save(voice_id="Zoë")
    (path,) = tmp_path.iterdir()
    assert path.stat().st_mode & 0o077 == 0
    twin = SavedState("node")
    twin.discard()
    assert (twin.restored, twin.other_process) == ({}, os.getpid())
    if change == "discarded":
        killed.discard()
    os.close(killed._file)
    if change == "parent":
        monkeypatch.setattr(os, "getppid", lambda: -1)
    if change == "age":
        os.utime(path, (0, time.time() - MAX_AGE_SECONDS - 1))
    assert SavedState("node").restored.get("voice_id") == (None if change else "Zoë")


def test_without_a_usable_folder_nothing_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "absent"))
    SavedState("node").save(voice_id="a")
    assert SavedState("node").restored == {}


def test_a_voices_lost_messages_are_no_pause():
    intake, _ = intake_and_output()
    intake.deliver(Block(tone(1), 16_000, 10**9, "guest", arrival_ns=1))
    intake.deliver(Block(tone(1), 16_000, 6 * 10**9, "guest", arrival_ns=2, lost=4))
    assert intake.lost_seconds == 4


def test_a_driver_that_stops_while_the_robot_speaks_has_time_to_resume():
    intake, _ = intake_and_output()
    intake.deliver(Block(tone(0.1), 16_000, 1))
    intake.set_robot_speaking(True, 2)
    intake.tick(5)
    assert not intake.is_stalled
    intake.set_robot_speaking(False, 3)
    intake.tick(1.5)
    assert not intake.is_stalled
    intake.tick(1)
    assert intake.is_stalled


@pytest.mark.parametrize("missing", [0, 0.1])
def test_what_a_microphone_misses_in_an_overflow_is_counted(missing):
    intake, _ = intake_and_output()
    began_ns = time.monotonic_ns() - 10**10
    for index in range(40):
        if index == 20:
            intake.deliver(Marker(Cut.BREAK))
        arrival_ns = began_ns + round((index / 10 + missing * (index >= 20)) * 1e9)
        intake.deliver(Block(tone(0.1), 16_000, arrival_ns=arrival_ns))
    assert intake.lost_seconds == pytest.approx(missing, abs=0.01)


def test_long_blocks_that_jitter_are_not_held_back():
    taken, now_ns = [], 0
    gatherer = Gatherer(taken.append, lambda _voice: 0, 0)
    intake = Intake(gatherer, lambda: now_ns, CaptureSettings())
    for index, late in enumerate([0, 0, 0.3, 0.1, 0]):
        now_ns = round((1 + 0.5 * index + late) * 1e9)
        intake.deliver(Block(tone(0.5), 16_000))
        time.sleep(0.3 * (index == 0))  # For the first block to settle.
        assert index == 0 or len(taken) == index + 1
