import numpy as np
import pytest
from helpers import blocks, estimates, values

from affect_sensing.errors import AffectError
from affect_sensing.features import whisper
from affect_sensing.features.log_mel import log_mel
from affect_sensing.model.folder import load_model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import SAMPLE_RATE, Speech, TurnEnd


def run(model, samples, step, size=SAMPLE_RATE):
    return list(Pipeline(load_model(model), step=step).run(blocks(samples, size)))


def by_place(results):
    return {(e.segment.turn_id, e.segment.end): e.reading for e in estimates(results)}


@pytest.mark.parametrize(
    ("model", "step"), [("default", 0.25), ("default", 0.4), ("opensmile", 0.25)]
)
def test_a_shorter_step_leaves_whole_seconds_and_whole_turns_as_they_were(speech, model, step):
    usual, short = run(model, speech, None), run(model, speech, step)
    assert by_place(usual).items() < by_place(short).items()
    assert [r for r in short if isinstance(r, TurnEnd)] == [
        r for r in usual if isinstance(r, TurnEnd)
    ]
    # What lies between whole seconds is of a piece with them.
    long_turn = [e for e in estimates(short) if e.segment.turn_id == 3 and e.segment.duration > 2]
    assert np.abs(np.diff(values(long_turn), axis=0)).max() < 0.2


@pytest.mark.parametrize(
    ("step", "ends"),
    [
        (0.25, [0.25, 0.5, 0.75, 1, 1.25]),
        (0.33, [0.33, 0.66, 1, 1.33, 1.66]),
        (0.4, [0.4, 0.8, 1, 1.4, 1.8]),
        (1, [1, 2, 3, 4, 5]),
    ],
)
def test_the_steps_start_again_at_each_second(speech, step, ends):
    found = estimates(run("default", speech[8 * SAMPLE_RATE :], step, size=1000))
    assert [e.segment.end / SAMPLE_RATE for e in found[:5]] == ends
    assert [e.segment.index for e in found] == list(range(len(found)))
    assert [e.segment.end_of_turn for e in found].count(True) == 1


@pytest.mark.parametrize("step", [0, 0.2, 1.5, float("nan")])
def test_a_step_out_of_range_is_refused(step):
    with pytest.raises(AffectError, match=r"from 0\.25 s to the model's own 1 s"):
        Pipeline(load_model("default"), step=step)


def test_finished_seconds_are_not_encoded_again(speech, monkeypatch):
    lengths = []
    monkeypatch.setattr(whisper, "log_mel", lambda x: lengths.append(len(x)) or log_mel(x))
    turn = Speech(speech[8 * SAMPLE_RATE : 15 * SAMPLE_RATE], 0, 0, 0, end_of_turn=True)
    load_model("default").create_segmenter(0.5).push(turn)
    assert lengths == [8_000, 16_000, *[8_000 + whisper.CONTEXT, 16_000 + whisper.CONTEXT] * 6]


def test_a_turn_that_is_cut_off_before_its_first_second_keeps_what_was_heard(sentence):
    model = load_model("default")
    tracker = Tracker(model, MemorySettings())
    for event in model.create_segmenter(0.25).push(Speech(sentence[:13_000], 0, 0, 0)):
        (latest,) = tracker.push(event)
    last, end = tracker.flush()
    assert end.duration == 0.75
    assert values([last, end]) == pytest.approx(values([latest, latest]))


def test_an_estimator_that_cannot_preview_keeps_its_memory_for_whole_seconds(speech, monkeypatch):
    usual = by_place(run("default", speech, None))
    monkeypatch.delattr("affect_sensing.model.lstm.Lstm.preview")
    assert usual.items() < by_place(run("default", speech, 0.5)).items()
