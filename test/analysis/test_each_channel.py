"""A microphone for each speaker, into which the other's voice leaks."""

import re

import numpy as np
import pytest
from helpers import cli, silence, write

from affect_sensing import Analyzer
from affect_sensing.analysis.channels.leaks import LeakFinder

EACH = "--channel", "each"

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(channel="each")


@pytest.fixture
def voices(speech, sentence):
    return sentence, speech[:32_000] * sentence.std() / speech[:32_000].std()


def microphones(voices, leak_db, gain_db=0, second_at=3.5):
    """The leak comes late, and with an echo."""
    first, second = np.zeros((2, 6 * 16_000), np.float32)
    first[: len(voices[0])] = voices[0]
    second[round(second_at * 16_000) :][: len(voices[1])] = voices[1]

    def leak(voice):
        return 10 ** (-leak_db / 20) * (0.9 * np.roll(voice, 70) + 0.4 * np.roll(voice, 500))

    gain = 10 ** (gain_db / 20)
    return np.column_stack([first + leak(second), gain * (second + leak(first))]) / 2


def turns(analyzer, samples):
    return analyzer.analyze_array(samples, 16_000, per="turn")


@pytest.mark.parametrize(("leak_db", "gain_db"), [(30, 0), (16, 0), (10, 0), (20, -12), (200, -30)])
def test_a_leak_is_nobodys_turn(analyzer, voices, leak_db, gain_db):
    first, second = turns(analyzer, microphones(voices, leak_db, gain_db))
    assert (first.speaker, second.speaker) == ("channel_0", "channel_1")
    assert first.end < 3.2 < second.start


@pytest.mark.parametrize(("leak_db", "gain_db"), [(10, -10), (16, -30), (16, 25), (30, 40)])
def test_gains_may_differ_by_more_than_the_leak(analyzer, voices, leak_db, gain_db):
    samples = microphones(voices, leak_db, gain_db) / max(1, 10 ** (gain_db / 20))
    first, second = turns(analyzer, samples)
    assert (first.speaker, second.speaker) == ("channel_0", "channel_1")
    assert first.end < 3.2 < second.start


def test_the_command_says_which_channel_it_raised(tmp_path, voices):
    path = write(tmp_path / "talk.wav", microphones(voices, 16, -20))
    assert re.search("raised channel_1 by (19|2[01]) dB", cli("analyze", path, *EACH).stderr)
    assert not cli("analyze", write(path, microphones(voices, 16)), *EACH).stderr


def test_a_stream_knows_the_gains_once_both_have_talked(analyzer, voices):
    stream = analyzer.stream(16_000, per="turn")
    found = stream.feed(np.tile(microphones(voices, 16, -30), (2, 1))) + stream.flush()
    assert [turn.speaker for turn in found if turn.start > 5.8] == ["channel_0", "channel_1"]


def test_a_channel_that_nobody_talks_into_is_not_raised(analyzer, voices):
    samples = microphones(voices, 16)
    found = turns(analyzer, np.column_stack([samples, samples[:, 0] / 100]))
    assert [turn.speaker for turn in found] == ["channel_0", "channel_1"]
    alone = microphones((voices[0], silence(1)), 16)
    assert [turn.speaker for turn in turns(analyzer, alone)] == ["channel_0"]


def test_a_recording_looks_only_so_far_ahead(voices):
    finder, frames = LeakFinder(2, look_ahead=2), microphones(voices, 16)[: 150 * 512]
    verdicts = [finder.push(frame.T) for frame in np.split(frames, 150)]
    assert 0 < sum(map(len, verdicts)) == 150 - len(finder.flush()) < 150 - 2 * 16_000 / 512


@pytest.mark.parametrize(("leak_db", "gain_db"), [(16, 0), (200, -20)])
def test_people_who_talk_at_once_are_both_heard(analyzer, voices, leak_db, gain_db):
    found = turns(analyzer, microphones(voices, leak_db, gain_db, second_at=0.3))
    first, second = sorted(found, key=lambda turn: turn.speaker)
    assert (first.speaker, second.speaker) == ("channel_0", "channel_1")
    assert first.end - first.start > 2.2
    assert second.end - second.start > 1.2


@pytest.mark.parametrize("rate", [16_000, 18_000])
def test_the_size_of_the_chunks_does_not_matter(analyzer, voices, rate):
    samples, stream = microphones(voices, 16), analyzer.stream(rate, per="turn")
    found = [t for at in range(0, len(samples), 333) for t in stream.feed(samples[at : at + 333])]
    whole = analyzer.analyze_array(samples, rate, per="turn")
    for chunked, expected in zip(found + stream.flush(), whole, strict=True):
        assert chunked.as_row() == pytest.approx(expected.as_row(), abs=1e-4, nan_ok=True)


def test_channels_that_cannot_be_speakers_give_a_warning(analyzer, voices):
    with pytest.warns(UserWarning, match="too alike to separate"):
        assert len(turns(analyzer, microphones(voices, 2))) == 4
    with pytest.warns(UserWarning, match="only one channel"):
        assert len(turns(analyzer, voices[0])) == 1
    assert turns(analyzer, np.column_stack([silence(2), silence(2)])) == []


def test_time_goes_on_after_a_break(analyzer, voices):
    samples, stream = microphones(voices, 16)[:-100], analyzer.stream(16_000, per="turn")
    before, after = (stream.feed(samples) + stream.flush() for _ in range(2))
    assert [turn.speaker for turn in after] == ["channel_0", "channel_1"]
    assert [turn.end - 6 for turn in after] == pytest.approx([t.end for t in before], abs=0.1)
