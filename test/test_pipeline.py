import tracemalloc

import numpy as np
import pytest
import soxr
from helpers import blocks, estimates, silence, values, write

from affect_sensing.audio.files import read_blocks
from affect_sensing.audio.source import Block
from affect_sensing.live.pipeline import PerVoice
from affect_sensing.model.folder import load_model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import (
    DIMENSIONS,
    SAMPLE_RATE,
    Cut,
    Estimate,
    Features,
    Marker,
    Segment,
    TurnEnd,
    TurnStart,
)
from affect_sensing.turns.taking import TurnSettings


def turn_values(results):
    return values([result for result in results if isinstance(result, TurnEnd)])


@pytest.fixture(scope="module", params=["default", "opensmile"])
def pipeline(request):
    return Pipeline(load_model(request.param))


@pytest.fixture(scope="module")
def results(pipeline, speech):
    return list(pipeline.run(blocks(speech)))


def test_each_turn_starts_then_has_one_last_estimate_then_ends(results):
    letters = {TurnStart: "(", TurnEnd: ")", Estimate: "e"}
    shape = "".join(
        "E" if isinstance(r, Estimate) and r.segment.end_of_turn else letters[type(r)]
        for r in results
    )
    assert shape.replace("e", "") == "(E)" * 4
    assert shape.endswith("(eeeeeeeE)")


def test_every_dimension_is_in_range_and_the_unrated_are_marked(results):
    for estimate in estimates(results):
        assert [name for name, d in estimate.reading.items() if d.derived] == [
            "expectation",
            "power",
        ]
        for dimension in estimate.reading.values():
            assert -1 <= dimension.value <= 1
            assert 0 < dimension.spread < 1
            assert 0 < dimension.confidence < 1


def test_a_turns_values_weigh_each_estimate_by_the_audio_it_adds(results):
    assert turn_values(results)[0] == pytest.approx(values(estimates(results)[1:2])[0])
    long = [e for e in estimates(results) if e.segment.turn_id == 3]
    long = long[sum(e.segment.start == 0 for e in long) - 1 :]
    weights = np.diff([0, *(e.segment.end for e in long)])
    assert turn_values(results)[3] == pytest.approx(np.average(values(long), 0, weights))


@pytest.mark.parametrize("size", [160, 4321, 10**6])
def test_chunk_size_changes_nothing(pipeline, speech, results, size):
    assert list(pipeline.run(blocks(speech, size))) == results


@pytest.mark.parametrize("gain", [0.05, 4])
def test_a_louder_recording_is_no_more_aroused(pipeline, speech, results, gain):
    changed = turn_values(pipeline.run(blocks(speech * gain)))
    assert changed == pytest.approx(turn_values(results), abs=0.03)


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "layout", "tolerance"),
    [
        ("Élan Vital #1.WAV", 44_100, "PCM_24", [1, 1], 0.05),
        ("float.wav", 48_000, "FLOAT", [0, 1], 0.05),
        ("array.flac", 96_000, "PCM_16", [1, 0, 0, 0, 0, 0], 0.05),
        ("vorbis.ogg", 22_050, "VORBIS", [1], 0.15),
        ("speech.mp3", 44_100, None, [1, 0], 0.15),
    ],
)
def test_any_format_reads_like_the_clean_file(
    tmp_path, pipeline, speech, results, name, rate, subtype, layout, tolerance
):
    frames = soxr.resample(speech, SAMPLE_RATE, rate)[:, None] * layout
    found = turn_values(pipeline.run(read_blocks(write(tmp_path / name, frames, rate, subtype))))
    assert found == pytest.approx(turn_values(results), abs=tolerance)


def test_a_microphones_dc_offset_changes_nothing(pipeline, speech, results):
    found = turn_values(pipeline.run(blocks(speech / 10 + 0.03)))
    assert found == pytest.approx(turn_values(results), abs=0.03)


@pytest.mark.parametrize("damage", ["nan", "infinite", "clipped", "huge", "silent"])
def test_damage_gives_no_nan_and_leaves_later_speech_alone(speech, damage):
    turn = speech[: 16 * 2560].copy()
    if damage in ("nan", "infinite", "huge"):
        turn[12_000:20_000:7] = {"nan": np.nan, "infinite": np.inf, "huge": 3e4}[damage]
    else:
        turn = np.clip(turn * (50 if damage == "clipped" else 0), -1, 1)
    later = np.concatenate([silence(3.2), speech[7 * SAMPLE_RATE :]])

    def last_turns(detector):
        settings = {
            "turns": TurnSettings(detector=detector),
            "memory": MemorySettings(memory="turn"),
        }
        pipeline = Pipeline(load_model("default"), **settings)
        found = list(pipeline.run(blocks(np.concatenate([turn, later]))))
        assert np.isfinite(values(estimates(found))).all()
        return found[-1], list(pipeline.run(blocks(later)))[-1]

    # Silero's state can move a later edge by a frame. With the edges fixed, nothing may differ.
    after, alone = last_turns("silero")
    assert after.duration == pytest.approx(alone.duration, abs=0.07)
    assert values([after]) == pytest.approx(values([alone]), abs=0.15)
    after, alone = last_turns("energy")
    assert after.reading == alone.reading


@pytest.mark.parametrize("seconds", [0, 0.02])
def test_a_tiny_recording_gives_nothing(pipeline, speech, seconds):
    samples = speech[SAMPLE_RATE : round((1 + seconds) * SAMPLE_RATE)]
    assert not list(pipeline.run([Block(samples, SAMPLE_RATE)]))


@pytest.mark.parametrize(
    ("memory", "pause", "remembers"),
    [("conversation", 2, True), ("conversation", 31, False), ("turn", 2, False)],
)
def test_memory_lasts_for_a_conversation_or_a_turn(speech, memory, pause, remembers):
    turn = speech[9 * SAMPLE_RATE : 11 * SAMPLE_RATE]
    samples = np.concatenate([silence(1), turn, silence(pause), turn])
    turns = TurnSettings(detector="energy")
    pipeline = Pipeline(load_model("default"), turns=turns, memory=MemorySettings(memory=memory))
    first, second = turn_values(pipeline.run(blocks(samples)))
    assert np.array_equal(first, second) != remembers


def test_a_turn_that_is_cut_off_still_gets_its_last_estimate():
    model = load_model("default")
    tracker = Tracker(model, MemorySettings())
    size = len(model.create_extractor().names)
    segment = Segment(10**9, 0, 0, 0, SAMPLE_RATE, end_of_turn=False, level_db=-20)
    tracker.push(TurnStart(0, 0))
    tracker.push(Features(segment, np.zeros(size, np.float32)))
    last, end, start = tracker.push(TurnStart(5 * 10**9, 1))
    assert (last.segment.index, last.segment.end_of_turn) == (1, True)
    assert (end.duration, set(end.reading), start.turn_id) == (1, set(DIMENSIONS), 1)


def test_a_long_turn_keeps_memory_flat_and_answers_every_second_on_time(pipeline, speech):
    seconds = [Block(speech[at * SAMPLE_RATE :][:SAMPLE_RATE], SAMPLE_RATE) for at in range(9, 15)]
    pipeline.reset()
    sizes, delays = [], []
    tracemalloc.start()
    for second in range(180):
        found = estimates(pipeline.push(seconds[second % len(seconds)]))
        delays += [second + 1 - estimate.segment.stamp_ns / 1e9 for estimate in found]
        assert all(estimate.segment.turn_id == 0 for estimate in found)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(delays) >= 178
    assert max(delays) < 1.6
    assert np.median(sizes[-30:]) - np.median(sizes[30:60]) < 100_000


@pytest.mark.parametrize("kind", [Cut.BREAK, Cut.LEAVE, Cut.BREAK_ALL, Cut.LEAVE_ALL])
def test_a_marker_means_the_same_offline_as_live(sentence, kind):
    model = load_model("default")
    pipeline = Pipeline(model)
    pieces = [
        Block(sentence, SAMPLE_RATE, 0),
        Marker(kind),
        Block(sentence, SAMPLE_RATE, 3 * 10**9),
    ]
    first, second = (
        [
            estimate.reading
            for estimate in estimates(pipeline.run(pieces))
            if estimate.segment.turn_id == turn
        ]
        for turn in (0, 1)
    )
    assert (first == second) == kind.forgets
    live = PerVoice(lambda: Pipeline(model), pytest.fail)
    results = [result for piece in [*pieces, Marker(Cut.END)] for result in live.push(piece)]
    assert [estimate.reading for estimate in estimates(results)] == first + second
