"""Runs samples through one stage."""

from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, Audio, Speech, TurnStart
from affect_sensing.turns.taking import TurnSettings, TurnTaker


def take_turns(samples, size=SAMPLE_RATE, **settings):
    taker = TurnTaker(TurnSettings(**settings))
    firsts = range(0, len(samples), size)
    pieces = [
        p for at in firsts for p in taker.push(Audio(samples[at : at + size], at * SAMPLE_NS))
    ]
    return pieces + taker.flush()


def bounds(pieces):
    ends = [piece for piece in pieces if piece.end_of_turn]
    return [(p.stamp_ns / 1e9 - p.offset / SAMPLE_RATE, p.stamp_ns / 1e9) for p in ends]


def describe(extractor, samples, size=SAMPLE_RATE):
    segmenter = Segmenter(extractor, SegmentSettings())
    firsts = range(0, len(samples), size)
    events = [
        event
        for at in firsts
        for event in segmenter.push(Speech(samples[at : at + size], at * SAMPLE_NS, 0, at))
    ]
    assert isinstance(events[0], TurnStart)
    return events[1:] + segmenter.flush()


def named(extractor, samples):
    return dict(zip(extractor.names, describe(extractor, samples)[-1].values, strict=True))
