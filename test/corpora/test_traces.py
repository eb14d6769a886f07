import math

import numpy as np
import pytest
from helpers import SAMPLE, json_rows, silence, tone, write
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.corpora.clips import Clip, read_corpus
from affect_sensing.corpora.scales import normalise
from affect_sensing.corpora.traces import Trace, mean_labels
from affect_sensing.errors import AffectError
from affect_sensing.model.card import Card
from affect_sensing.model.folder import Model
from affect_sensing.stream import DIMENSIONS

VALENCE = DIMENSIONS.index("valence")
SECONDS = 64


def ramp(seconds):
    return seconds / SECONDS * 1.6 - 0.8


@pytest.fixture(scope="module")
def traced_table(tmp_path_factory, speech):
    """Two long recordings, whose valence rises steadily. One rater is 0.2 above the other."""
    folder = tmp_path_factory.mktemp("traced")
    rows = ["file,speaker,split,rater,time,valence"]
    for name, split in (("a", "train"), ("b", "dev")):
        write(folder / f"{name}.wav", np.resize(speech, SECONDS * 16_000))
        rows += [
            f"{name}.wav,{name},{split},{rater},{time:.1f},{ramp(time + 0.05) + offset:.5f}"
            for rater, offset in (("low", -0.1), ("high", 0.1))
            for time in np.arange(0, SECONDS, 0.1)
        ]
    (folder / "traces.csv").write_text("\n".join(rows))
    return folder / "traces.csv"


@given(st.lists(st.floats(-1, 1, width=32), min_size=2, max_size=50), st.data())
def test_a_segments_label_is_the_mean_of_the_samples_in_it(values, data):
    first = data.draw(st.integers(0, len(values) - 1))
    last = data.draw(st.integers(first + 1, len(values)))
    trace = Trace.from_samples(np.arange(len(values)) / 50, values)
    assert trace.mean(first / 50, last / 50) == pytest.approx(np.mean(values[first:last]), abs=1e-4)


def test_uneven_samples_count_by_time_and_gaps_count_for_nothing():
    trace = Trace.from_samples([3, 0, 4, 5, 60, 61], [-1, 1, math.nan, 0.5, 0.25, 0.25])
    assert trace.mean(0, 4) == 0.5
    assert trace.mean(3, 6) == -0.25
    assert trace.mean(60, 62.5) == 0.25
    assert [math.isnan(trace.mean(*span)) for span in [(4, 5), (10, 15), (61, 66)]] == [True] * 3


def test_a_rater_who_has_stopped_is_left_out():
    short, long = Trace.from_samples([0, 1], [1, 1]), Trace.from_samples(range(9), [0] * 9)
    traces = {"power": {"short": short, "long": long}}
    both, alone = (mean_labels(traces, *span)["power"] for span in [(0, 2), (4, 8)])
    assert (both.mean, both.spread) == (0.5, pytest.approx(math.sqrt(0.5)))
    assert (alone.mean, alone.raters, math.isnan(alone.spread)) == (0, ("long",), True)


def test_a_rater_is_normalised_over_all_recordings_together():
    random = np.random.default_rng(0)
    given = [random.normal(centre, 0.05, 5000) for centre in (0.2, 0.4)]
    traces = [{"power": {"r": Trace.from_samples(np.arange(5000), values)}} for values in given]
    low, high = (each["power"]["r"].values[:-1] for each in normalise(traces))
    both = np.concatenate([low, high])
    assert (both.mean(), np.mean(np.abs(both) <= 1)) == pytest.approx((0, 0.98), abs=1e-3)
    assert low.mean() < -0.4 < 0.4 < high.mean()


def test_a_table_with_times_holds_traces(traced_table):
    clip = read_corpus(traced_table).clips[0]
    label = clip.labels_between(10, 15)["valence"]
    assert (label.mean, label.spread) == pytest.approx((ramp(12.5), math.sqrt(0.02)), abs=1e-4)
    assert clip.part(10, 20).labels_between(0, 5)["valence"].mean == label.mean
    late = read_corpus(traced_table, None, {"delay": "2"}).clips[0]
    assert late.labels_between(8, 13)["valence"].mean == pytest.approx(label.mean, abs=1e-5)
    level = read_corpus(traced_table, None, {"normalise": "true"}).clips[0]
    assert level.labels_between(10, 15)["valence"].spread == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,time,valence\na,0,-1\na,9,1", "line 3: time is '9', past the end"),
        ("file,time,valence\na,0,-1\na,1,0\na,,1", "line 4: the time is missing"),
        ("file,time,valence\na,0.7,-1", "line 2: this trace has only one row"),
        ("file,time,valence\na,0,-1\na,1,0\na,0,1\na,1,1", "Name the raters"),
        ("file,time,start,end,valence\na,0,0,1,-1", "time marks a trace"),
    ],
)
def test_a_bad_trace_names_the_cause(tmp_path, text, message):
    write(tmp_path / "a.wav", tone(2))
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(AffectError, match=message):
        read_corpus(tmp_path / "t.csv")


def test_dimensions_can_be_traced_on_separate_rows_and_an_empty_row_is_a_gap(tmp_path, capsys):
    write(tmp_path / "a.wav", tone(4))
    rows = "a,0,-1,\na,0,,1\na,1,0,\na,1,,1\na,2,,\na,3,1,0"
    (tmp_path / "t.csv").write_text(f"file,time,power,valence\n{rows}")
    (clip,) = read_corpus(tmp_path).clips
    assert [label.mean for label in clip.labels_between(0, 3).values()] == [-0.5, 1]
    assert clip.labels_between(2, 3) == {}
    assert "left out" not in capsys.readouterr().err


def test_pieces_leave_out_what_nobody_rated(tmp_path):
    traces = {"power": {"r": Trace.from_samples(range(40), np.zeros(40))}}
    clip = Clip(tmp_path, "a", {}, end=120, traces=traces)
    assert [(piece.start, piece.end) for piece in clip.pieces(30)] == [(0, 30), (30, 60)]


def prepare(table, folder, **augmentation):
    pytest.importorskip("pyroomacoustics")
    from affect_sensing.training.dataset import Run, prepare_examples, read_parts
    from affect_sensing.training.examples import Examples
    from affect_sensing.training.recipe import Recipe

    class InThisProcess:
        map = staticmethod(map)

    recipe = Recipe(name="x", corpora=[{"path": str(table)}], augmentation=augmentation)
    run = Run(recipe, folder, folder / "cache", InThisProcess())
    model = Model(folder, Card(format_version=1, name="x", extractor={"name": "loudness"}))
    identity = prepare_examples(run, model, read_parts(run), folder / "examples")
    return Examples.open(folder / "examples"), identity


def test_long_recordings_train_in_pieces_with_a_target_for_each_segment(traced_table, tmp_path):
    examples, _ = prepare(traced_table, tmp_path, copies=1, speed=1, room=0, codec=0, noise=0)
    assert len(examples.first) == 2 * 2 * 3
    assert examples.rated[:, VALENCE].all()
    assert examples.targets[:, len(DIMENSIONS) + VALENCE] == pytest.approx(0.1414, abs=1e-3)
    clean, changed = (examples.copy == copy for copy in (0, 1))
    first, last = (examples.targets[rows, VALENCE] for rows in (examples.first, examples.last))
    assert first[0] == pytest.approx(ramp(0.82), abs=0.002)  # The first turn is cut from 0.32 s on.
    assert (last - first > 0.3).all()
    assert last[changed] == pytest.approx(last[clean], abs=ramp(0.6) - ramp(0))


def test_traced_turns_in_a_row_make_one_take(traced_table, tmp_path, monkeypatch):
    from affect_sensing.corpora.readers.table import RatingsTable

    turns = [(0.3, 2), (3, 5), (8, 15), (40, 47)]
    clips = [clip.part(*turn) for clip in read_corpus(traced_table).clips for turn in turns]
    monkeypatch.setattr(RatingsTable, "read", lambda *_: clips)
    examples, _ = prepare(traced_table, tmp_path)
    assert examples.split.tolist() == [0, 0, 1, 1]
    assert examples.targets[examples.last[0], VALENCE] == pytest.approx(ramp(12.5), abs=0.01)


def test_evaluate_scores_every_rated_segment_of_a_tables_own_split(tmp_path, sample_rows):
    rows = ["file,speaker,split,time,valence"]
    rows += [f"{SAMPLE},a,test,{t:.1f},{50 + 50 * ramp(t + 0.05)}" for t in np.arange(0, 9, 0.1)]
    for name, split in (("b", "test"), ("c", "train")):
        write(tmp_path / f"{name}.wav", silence(3))
        rows += [f"{name}.wav,{name},{split},{time},50" for time in range(3)]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    options = ["--scale", "0..100", "--split", "test", "--jobs", 1]
    (score,) = json_rows("evaluate", tmp_path / "t.csv", *options)
    rated = [row for row in sample_rows if row["start"] + row["end"] < 2 * 9]
    errors = [row["valence"] - ramp((row["start"] + min(9, row["end"])) / 2) for row in rated]
    assert score["clips"] == len(rated) + 3
    assert score["coverage"] == pytest.approx(len(rated) / (len(rated) + 3), abs=1e-4)
    assert score["mse"] == pytest.approx(np.mean(np.square(errors)), abs=1e-3)
