"""The scorecard's streams, played to a model whose every dimension is its segment's peak."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import silence, tone, write

from affect_sensing.audio.capture import Capture
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.scorecard import signals, streams
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Chain
from affect_sensing.stream import DIMENSIONS, SAMPLE_RATE, Dimension, Estimate, Features, level_db
from affect_sensing.turns.taking import TurnSettings, TurnTaker


class Peaks:
    """A last stage, so that what each estimate has heard can be told from its value."""

    def push(self, event):
        if not isinstance(event, Features):
            return []
        return [Estimate(event.segment, dict.fromkeys(DIMENSIONS, Dimension(event.values[0])))]

    def flush(self):
        return []

    def reset(self):
        pass


@pytest.fixture
def play(monkeypatch):
    """Plays a stream to that model. Any sound above ``floor_db`` is speech to it."""

    def play(stream, job, floor_db=-45, length=5, measure=lambda samples, _: [samples.max()]):
        turns = TurnTaker(TurnSettings(detector="energy", min_level_db=floor_db))
        extractor = SimpleNamespace(extract=measure, reset=lambda: None)
        segmenter = Segmenter(extractor, SegmentSettings(length=length))
        chain = Chain(Capture("auto"), turns).then(segmenter).then(Peaks())
        monkeypatch.setattr(streams, "pipeline_for", lambda _: chain)
        return stream(None, job)

    return play


def clip_of(path, samples):
    padded = np.concatenate([silence(1), samples, silence(1)])
    return Clip(write(path, padded, subtype="FLOAT"), path.stem, {})


@pytest.fixture
def scene(tmp_path):
    random = np.random.default_rng(0)
    echoes = random.normal(0, 0.1, 3200) * np.exp(-np.arange(3200) / 500)
    return streams.Scene(
        clip=clip_of(tmp_path / "near.wav", tone(2)),
        room=write(tmp_path / "room.wav", echoes),
        noise=write(tmp_path / "noise.wav", random.normal(0, 0.1, SAMPLE_RATE)),
        music=write(tmp_path / "music.wav", tone(1, 880)),
        talk=[clip_of(tmp_path / f"{n}.wav", tone(1, 330, n / 10)) for n in (1, 9)],
        seed=0,
    )


def test_trimming_keeps_the_speech_and_the_pauses_within_it():
    speech = np.concatenate([tone(0.5), silence(0.2), tone(0.5, height=0.05)])
    assert np.array_equal(signals.trim(np.pad(speech, SAMPLE_RATE)), speech)
    assert len(signals.trim(silence(1))) == SAMPLE_RATE


@pytest.mark.parametrize(
    ("kind", "below_db"),
    [("Room and noise", 15), ("Other talk 5 dB lower", 5), ("Music 10 dB lower", 10)],
)
def test_added_sound_is_set_against_the_speech_and_not_its_silences(scene, kind, below_db):
    before_speech = streams.damaged_samples(scene)[kind][: SAMPLE_RATE // 2]
    assert level_db(tone(2)) - level_db(before_speech) == pytest.approx(below_db, abs=0.3)


def test_speed_clipping_and_whispering_change_the_voice(scene):
    damaged = streams.damaged_samples(scene)
    assert len(damaged["Speed and pitch times 1.3"]) == pytest.approx(4 * SAMPLE_RATE / 1.3, abs=1)
    assert damaged["Clipping"].max() == pytest.approx(0.03)
    assert abs(np.corrcoef(damaged["Whispering"], scene.clip.read())[0, 1]) < 0.3


@pytest.mark.parametrize("length", [2, 5])
def test_talk_that_is_heard_holds_the_turn_open_and_is_not_scored(play, scene, length, monkeypatch):
    monkeypatch.setattr(streams, "FAINT_TALK_DB", 6)
    found = play(streams.amid_faint_talk, scene, length=length)
    assert found.alone["valence"].value == pytest.approx(0.3, abs=0.005)
    assert found.amid["valence"].value == pytest.approx(0.3 * 1.5, abs=0.01)
    assert found.delay == pytest.approx(4, abs=0.1)


def test_faint_talk_that_is_ignored_delays_nothing(play, scene):
    assert play(streams.amid_faint_talk, scene, floor_db=-30).delay == 0


def test_a_clip_that_is_not_heard_has_no_reading_amid_faint_talk(play, scene):
    assert play(streams.amid_faint_talk, scene, floor_db=-3)[:2] == (None, None)


def test_the_sentence_follows_the_calm_talk_in_one_turn(play, tmp_path):
    calm = [clip_of(tmp_path / "calm.wav", tone(1.5, height=0.1))]
    job = calm, clip_of(tmp_path / "angry.wav", tone(2, height=0.5))
    assert play(streams.after_calm_talk, job) == pytest.approx((0.1, 0.5, 0.5, True), abs=0.01)
    # The mean of the last five seconds has two of the sentence, and three of the calm talk.
    mean_peak = partial(play, measure=lambda samples, _: [np.abs(samples).mean() * np.pi / 2])
    assert mean_peak(streams.after_calm_talk, job).after == pytest.approx(0.26, abs=0.01)


def test_a_loop_gives_its_second_and_ninth_estimates_or_none(play, scene):
    found = play(streams.looped, scene.clip, measure=lambda s, start: [start + len(s)])
    assert [each["valence"].value / SAMPLE_RATE for each in found] == [2, 9]
    assert play(streams.looped, scene.clip, floor_db=-3) == (None, None)


def test_each_probe_is_read_apart_from_its_context(play, tmp_path):
    clips = [clip_of(tmp_path / f"{n}.wav", tone(n / 3, height=n / 10)) for n in (9, 2, 4)]
    found = play(streams.after_context, (clips[:1], clips[1:]))
    assert [each["valence"].value for each in found] == pytest.approx([0.2, 0.4], abs=0.01)


def test_music_is_played_in_pieces_of_five_seconds(play, tmp_path):
    music = write(tmp_path / "music.wav", np.concatenate([tone(5), silence(5), tone(5)]))
    assert [len(piece) for piece in play(streams.sound_estimates, music)] == [5, 0, 5]


def test_the_default_model_hears_real_speech_in_the_streams(tmp_path, sentence):
    model, clip = load_model("default").folder, clip_of(tmp_path / "a.wav", sentence)
    assert streams.after_calm_talk(model, ([clip], clip)).is_one_turn
    heard, frames = streams.clip_speech_heard(model, clip)
    assert heard / frames > 0.9
