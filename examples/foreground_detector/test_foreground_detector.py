"""Install the package first: these tests find it as affect_sensing does, by its name."""

import numpy as np
import pytest

from affect_sensing import plugins


class AlwaysSpeech:
    """Stands in for Silero, so that made-up noise can play the crowd and the talker."""

    frame_length = 512

    def detect(self, frames):
        return np.ones(len(frames), np.float32)

    def reset(self):
        pass


def create(**options):
    detector = plugins.create("detector", "foreground", options=options)
    detector.speech = AlwaysSpeech()
    return detector


@pytest.fixture
def frames():
    """A murmur, with someone 20 dB above it from frame 100 to frame 150."""
    frames = np.random.default_rng(0).normal(0, 0.01, (200, 512)).astype(np.float32)
    frames[100:150] *= 10
    return frames


@pytest.mark.parametrize("gain", [1, 0.01])
def test_only_what_stands_out_is_heard_at_any_gain(frames, gain):
    heard = create().detect(frames * gain)
    assert heard[100:150].all()
    assert not heard[:100].any()
    assert not heard[160:].any()


def test_the_margin_is_an_option_with_limits(frames):
    assert not create(margin_db=30).detect(frames).any()
    with pytest.raises(plugins.AffectError, match="margin_db"):
        create(margin_db=-1)


def test_the_size_of_chunks_changes_nothing(frames):
    detector = create()
    pieces = [detector.detect(piece) for piece in np.array_split(frames, 37)]
    assert np.array_equal(np.concatenate(pieces), create().detect(frames))


def test_a_reset_forgets_the_background(frames):
    detector = create()
    detector.detect(frames)
    detector.reset()
    assert not detector.detect(frames[100:150]).any()
