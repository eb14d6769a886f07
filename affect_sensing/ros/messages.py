"""Between the stages' objects and ROS messages."""

import array
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from affect_sensing_msgs import msg
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from affect_sensing.errors import AffectError
from affect_sensing.ros import topics
from affect_sensing.stream import (
    DIMENSIONS,
    SECOND_NS,
    SUMMARY_DIMENSIONS,
    SUMMARY_NUMBERS,
    Cut,
    Dimension,
    Estimate,
    Features,
    Floats,
    Marker,
    MoodChange,
    Reading,
    Result,
    Segment,
    Speaker,
    Speech,
    Summary,
    TurnEnd,
    TurnStart,
)

LATEST_STAMP_NS = 2**31 * SECOND_NS - 1

Carried = TypeVar("Carried")


@dataclass(frozen=True)
class Link(Generic[Carried]):
    """The topic that joins two nodes in separate processes, and how pieces travel on it."""

    topic: str
    message_type: type
    write: Callable[[Carried | Marker], Any]
    read: Callable[[Any], Carried | Marker]


def to_header(stamp_ns: int) -> Header:
    seconds, nanoseconds = divmod(min(max(stamp_ns, 0), LATEST_STAMP_NS), SECOND_NS)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds))


def stamp_of(header: Header) -> int:
    return int(header.stamp.sec * SECOND_NS + header.stamp.nanosec)


def to_affect(estimate: Estimate) -> msg.Affect:
    segment = estimate.segment
    return msg.Affect(
        header=to_header(segment.stamp_ns),
        voice_id=segment.voice_id,
        turn_id=segment.turn_id,
        segment_index=segment.index,
        duration=segment.duration,
        end_of_turn=segment.end_of_turn,
        level_db=segment.level_db,
        **_dimensions(estimate.reading),
    )


def to_turn(turn: TurnStart | TurnEnd) -> msg.Turn:
    ended = turn if isinstance(turn, TurnEnd) else None
    return msg.Turn(
        header=to_header(turn.stamp_ns),
        voice_id=turn.voice_id,
        turn_id=turn.turn_id,
        speaking=ended is None,
        duration=ended.duration if ended else 0.0,
        **_dimensions(ended.reading if ended else dict.fromkeys(DIMENSIONS, Dimension())),
    )


def reading_of(
    message: msg.Affect | msg.Turn | msg.TurnSummary, names: tuple[str, ...] = DIMENSIONS
) -> Reading:
    fields = {name: getattr(message, name) for name in names}
    return {
        name: Dimension(d.value, d.spread, d.confidence, d.derived) for name, d in fields.items()
    }


def from_turn(message: msg.Turn) -> TurnStart | TurnEnd:
    stamp_ns, turn_id, voice_id = stamp_of(message.header), message.turn_id, message.voice_id
    if message.speaking:
        return TurnStart(stamp_ns, turn_id, voice_id)
    return TurnEnd(stamp_ns, turn_id, message.duration, reading_of(message), voice_id)


def from_affect(message: msg.Affect, start: int, end: int, is_preview: bool = False) -> Estimate:
    """The message has the segment's length, but not its ``start`` and ``end`` in the turn."""
    segment = Segment(
        stamp_ns=stamp_of(message.header),
        turn_id=message.turn_id,
        index=message.segment_index,
        start=start,
        end=end,
        end_of_turn=message.end_of_turn,
        level_db=message.level_db,
        voice_id=message.voice_id,
    )
    return Estimate(segment, reading_of(message), is_preview)


def to_result(result: Result | Marker) -> msg.Result:
    if isinstance(result, Marker):
        return msg.Result(marker=msg.Marker(kind=int(result.kind)), voice_id=result.voice_id)
    if isinstance(result, Estimate):
        start, end = result.segment.start, result.segment.end
        return msg.Result(
            is_estimate=True,
            estimate=to_affect(result),
            start=start,
            end=end,
            is_preview=result.is_preview,
        )
    return msg.Result(turn=to_turn(result))


def from_result(message: msg.Result) -> Result | Marker:
    if message.marker.kind:
        return Marker(Cut(message.marker.kind), message.voice_id)
    if message.is_estimate:
        return from_affect(message.estimate, message.start, message.end, message.is_preview)
    return from_turn(message.turn)


def to_summary(summary: Summary | None) -> msg.TurnSummary:
    """Without a summary, every value is NaN, so that it cannot pass for a neutral turn."""
    if summary is None:
        unknown = _dimensions(dict.fromkeys((*DIMENSIONS, *SUMMARY_DIMENSIONS), Dimension()))
        return msg.TurnSummary(**unknown, **dict.fromkeys(SUMMARY_NUMBERS, math.nan))
    return msg.TurnSummary(
        header=to_header(summary.stamp_ns),
        voice_id=summary.voice_id,
        turn_id=summary.turn_id,
        duration=float(summary.duration),
        level_db=float(summary.level_db),
        label=summary.label,
        label_confidence=float(summary.label_confidence),
        description=summary.description,
        **_dimensions(summary.reading | {n: getattr(summary, n) for n in SUMMARY_DIMENSIONS}),
        **{name: float(getattr(summary, name)) for name in SUMMARY_NUMBERS},
    )


def from_summary(message: msg.TurnSummary) -> Summary:
    same = ("turn_id", "voice_id", "duration", "level_db", "label", "label_confidence")
    fields = {name: getattr(message, name) for name in (*same, "description", *SUMMARY_NUMBERS)}
    fields |= reading_of(message, SUMMARY_DIMENSIONS)
    return Summary(stamp_ns=stamp_of(message.header), reading=reading_of(message), **fields)


def from_mood(message: msg.Mood) -> MoodChange:
    stamp_ns = stamp_of(message.header)
    return MoodChange(stamp_ns, message.voice_id, message.mood, message.active, message.strength)


def to_mood(change: MoodChange) -> msg.Mood:
    return msg.Mood(
        header=to_header(change.stamp_ns),
        voice_id=change.voice_id,
        mood=change.mood,
        active=bool(change.active),
        strength=float(change.strength),
    )


def to_speaker(speaker: Speaker) -> msg.Speaker:
    return msg.Speaker(header=to_header(speaker.stamp_ns), voice_id=speaker.voice_id)


def from_speaker(message: msg.Speaker) -> Speaker:
    return Speaker(stamp_of(message.header), message.voice_id)


def to_speech(speech: Speech | Marker) -> msg.Speech:
    if isinstance(speech, Marker):
        return msg.Speech(marker=msg.Marker(kind=int(speech.kind)), voice_id=speech.voice_id)
    return msg.Speech(
        header=to_header(speech.stamp_ns),
        voice_id=speech.voice_id,
        turn_id=speech.turn_id,
        offset=speech.offset,
        end_of_turn=speech.end_of_turn,
        samples=_sequence(speech.samples),
    )


def from_speech(message: msg.Speech) -> Speech | Marker:
    if message.marker.kind:
        return Marker(Cut(message.marker.kind), message.voice_id)
    return Speech(
        samples=np.asarray(message.samples, np.float32),
        stamp_ns=stamp_of(message.header),
        turn_id=message.turn_id,
        offset=message.offset,
        end_of_turn=message.end_of_turn,
        voice_id=message.voice_id,
    )


def to_features(event: TurnStart | Features | Marker, signature: str) -> msg.Features:
    if isinstance(event, Marker):
        marker = msg.Marker(kind=int(event.kind))
        return msg.Features(marker=marker, voice_id=event.voice_id, signature=signature)
    place = event if isinstance(event, TurnStart) else event.segment
    message = msg.Features(
        header=to_header(place.stamp_ns),
        start_of_turn=isinstance(event, TurnStart),
        voice_id=place.voice_id,
        turn_id=place.turn_id,
        signature=signature,
    )
    if isinstance(event, Features):
        message.segment_index = event.segment.index
        message.start, message.end = event.segment.start, event.segment.end
        message.end_of_turn = event.segment.end_of_turn
        message.level_db = event.segment.level_db
        message.values = _sequence(event.values)
    return message


def from_features(message: msg.Features, signature: str) -> TurnStart | Features | Marker:
    if signature and message.signature not in ("", signature):
        raise AffectError(
            f"feature_extractor makes {message.signature} features, but affect_estimator needs "
            f"{signature}. Give both the same model"
        )
    if message.marker.kind:
        return Marker(Cut(message.marker.kind), message.voice_id)
    if message.start_of_turn:
        return TurnStart(stamp_of(message.header), message.turn_id, message.voice_id)
    segment = Segment(
        stamp_ns=stamp_of(message.header),
        turn_id=message.turn_id,
        index=message.segment_index,
        start=message.start,
        end=message.end,
        end_of_turn=message.end_of_turn,
        level_db=message.level_db,
        voice_id=message.voice_id,
    )
    return Features(segment, np.asarray(message.values, np.float32))


SPEECH_LINK: Link[Speech] = Link(topics.SPEECH, msg.Speech, to_speech, from_speech)
RESULT_LINK: Link[Result] = Link(topics.RESULT, msg.Result, to_result, from_result)


def features_link(signature: Callable[[], str]) -> Link[TurnStart | Features]:
    """``signature`` gives that of the node's present model, or "" while it has none."""
    return Link(
        topics.FEATURES,
        msg.Features,
        lambda event: to_features(event, signature()),
        lambda message: from_features(message, signature()),
    )


def _dimensions(reading: Reading) -> dict[str, msg.Dimension]:
    return {
        name: msg.Dimension(
            value=float(dimension.value),
            spread=float(dimension.spread),
            confidence=float(dimension.confidence),
            derived=bool(dimension.derived),
        )
        for name, dimension in reading.items()
    }


def _sequence(values: Floats) -> "array.array[float]":
    return array.array("f", values.tobytes())
