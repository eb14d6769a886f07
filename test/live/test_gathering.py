import math

import numpy as np
import pytest
from helpers import silence
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block
from affect_sensing.features.loudness import Loudness
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.live.intake import Gatherer
from affect_sensing.pipeline import Chain
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, Cut, Marker, TurnStart
from affect_sensing.turns.taking import TurnSettings, TurnTaker


def listen(samples, size, *, gathered):
    """Each result with the second at which it came, and how often the stages were woken."""
    segments = Segmenter(Loudness(None), SegmentSettings())
    chain = Chain(Capture(), TurnTaker(TurnSettings())).then(segments)
    released, found, wakes = [], [], 0
    gatherer = Gatherer(released.append, lambda _: chain.due_ns if gathered else 0, 0.25)
    for first in range(0, len(samples), size):
        gatherer.put(Block(samples[first : first + size], SAMPLE_RATE, first * SAMPLE_NS))
        if released:
            wakes += 1
            found += [(result, first / SAMPLE_RATE) for result in chain.push(released.pop())]
    return [(getattr(result, "segment", result), at) for result, at in found], wakes


@given(st.integers(160, 2000))
def test_gathering_delays_no_segment_and_a_turns_start_only_a_little(speech, size):
    samples = np.concatenate([speech, silence(1)])
    (at_once, _), (gathered, _) = (listen(samples, size, gathered=g) for g in (False, True))
    assert [result for result, _ in gathered] == [result for result, _ in at_once]
    for (result, came), (_, could_have) in zip(gathered, at_once, strict=True):
        assert came - could_have <= (0.25 if isinstance(result, TurnStart) else 0)


@pytest.mark.parametrize(("sound", "most_a_second"), [("speech", 3), ("silence", 4)])
def test_the_stages_are_woken_only_a_few_times_a_second(sentence, sound, most_a_second):
    samples = np.resize(sentence, 20 * SAMPLE_RATE) * (sound == "speech")
    assert listen(samples, 512, gathered=True)[1] <= 20 * most_a_second


def block(milliseconds, voice="", rate=SAMPLE_RATE, channels=1):
    return Block(np.zeros((rate // 100, channels), np.float32), rate, milliseconds * 10**6, voice)


@pytest.mark.parametrize(
    ("other", "is_joined"),
    [
        (block(15), True),
        (block(500), False),
        (block(-500), False),
        (block(10, rate=8000), False),
        (block(10, channels=2), False),
        (block(10, voice="another"), False),
    ],
)
def test_only_what_follows_on_is_joined_and_a_marker_comes_after_it(other, is_joined):
    released = []
    gatherer = Gatherer(released.append, lambda _: math.inf, 0.25)
    for piece in (block(0), other, Marker(Cut.BREAK_ALL)):
        gatherer.put(piece)
    *blocks, marker = released
    assert marker == Marker(Cut.BREAK_ALL)
    expected = [(0, 0.02)] if is_joined else [(0, 0.01), (other.stamp_ns, 0.01)]
    assert [(b.stamp_ns, b.duration) for b in blocks] == expected
