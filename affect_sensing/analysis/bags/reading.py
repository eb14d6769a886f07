"""A bag's audio, as the ``topic`` source would have heard it."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from affect_sensing.analysis.bags.storage import (
    BARE,
    BOOL,
    INFO,
    STAMPED,
    STAMPED_WITH_FORMAT,
    WITH_FORMAT,
    Bag,
    open_bag,
)
from affect_sensing.analysis.bags.timeline import Heard, in_time
from affect_sensing.audio.formats import (
    FORMAT_WAIT_SECONDS,
    RESTART_SECONDS,
    Decoder,
    Format,
    driver_stamp,
    info_topic,
    read_info,
    unpack,
)
from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.intake import DRIVER_DELAY_SECONDS
from affect_sensing.stream import SECOND_NS, Marker

AUDIO_TYPES = (BARE, STAMPED, WITH_FORMAT, STAMPED_WITH_FORMAT)
ECHO_TAIL = CaptureSettings().echo_tail
MOST_TOPICS_NAMED = 12


def read_bag(
    path: Path,
    *,
    topic: str | None,
    given: Format | None,
    mute: bool,
    on_progress: Callable[[float], None],
    on_note: Callable[[str], None],
) -> Iterator[Block | Marker]:
    """Any fault names the bag."""
    try:
        with open_bag(path) as bag:
            topic = _audio_topic(bag, topic)
            speaking = _speaking_topic(bag, topic) if mute else None
            muting = _Muting()
            formats = _Formats(bag, topic, given)
            yield from in_time(_heard(bag, topic, speaking, formats, muting, on_progress))
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror or error}") from None
    except AffectError as error:
        raise AffectError(f"{path}: {error}") from None
    if muting.total:
        on_note(f"{muting.total:.1f} s were muted by {speaking}")


def _audio_topic(bag: Bag, name: str | None) -> str:
    topics = bag.topics(*AUDIO_TYPES)
    if not topics:
        others = bag.topics()
        named = ", ".join(others[:MOST_TOPICS_NAMED]) + ", ..." * (len(others) > MOST_TOPICS_NAMED)
        raise AffectError(
            f"the bag has no audio of audio_common_msgs. Topics with messages: {named or 'none'}"
        )
    if name is not None:
        if matches := [topic for topic in topics if topic.lstrip("/") == name.lstrip("/")]:
            return matches[0]
        raise AffectError(unknown("audio topic", name, topics))
    # audio_common's driver publishes the same audio twice, and the stamped copy says more.
    distinct = [topic for topic in topics if f"{topic}_stamped" not in topics]
    if len(distinct) > 1:
        raise AffectError(
            f"the bag has several audio topics. Choose one with --topic: {', '.join(topics)}"
        )
    return distinct[0]


def _speaking_topic(bag: Bag, audio_topic: str) -> str | None:
    """The nearest robot_speaking above the audio, or else the only one that has no audio below."""

    def is_above(speaking: str, audio: str) -> bool:
        return PurePosixPath(speaking).parent in PurePosixPath(audio).parents

    topics = [each for each in bag.topics(BOOL) if PurePosixPath(each).name == "robot_speaking"]
    if above := [each for each in topics if is_above(each, audio_topic)]:
        return max(above, key=len)
    if len(topics) == 1 and not any(is_above(topics[0], each) for each in bag.topics(*AUDIO_TYPES)):
        return topics[0]
    return None


@dataclass
class _Announced:
    format: Format
    first_ns: int
    last_ns: int


class _Formats:
    """The format of a topic of bytes at each time, from audio_info or else as given."""

    def __init__(self, bag: Bag, topic: str, given: Format | None) -> None:
        self._topic, self._given = topic, given
        self._announced: deque[_Announced] = deque()
        self._previous_ns = 0
        of_bytes = topic in bag.topics(BARE, STAMPED)
        for time_ns, _, info in bag.messages([info_topic(topic)] if of_bytes else [], [INFO]):
            if not self._announced or self._announced[-1].format != read_info(info):
                self._announced.append(_Announced(read_info(info), time_ns, time_ns))
            self._announced[-1].last_ns = time_ns

    def at(self, time_ns: int) -> Format:
        announced = self._announced
        paused = time_ns - self._previous_ns > RESTART_SECONDS * SECOND_NS
        self._previous_ns = time_ns
        while len(announced) > 1:
            # A restarted driver may send audio before it announces its new format.
            restarted = paused and time_ns > announced[0].last_ns
            if time_ns + restarted * FORMAT_WAIT_SECONDS * SECOND_NS < announced[1].first_ns:
                break
            announced.popleft()
        if form := announced[0].format if announced else self._given:
            return form
        raise AffectError(
            f"the format of {self._topic} is unknown, as the bag has no {info_topic(self._topic)}. "
            "Give it with --audio-format, such as S16LE:16000:1 or mp3"
        )


class _Muting:
    """Follows robot_speaking. Durations are in seconds."""

    def __init__(self) -> None:
        self.total = 0.0
        self._left = 0.0
        self._until_ns = math.inf

    def hear(self, speaking: bool, time_ns: int) -> None:
        if speaking:
            self._left = self._until_ns = math.inf
        elif self._left == math.inf:
            self._left = ECHO_TAIL
            self._until_ns = time_ns + (ECHO_TAIL + DRIVER_DELAY_SECONDS) * SECOND_NS

    def take(self, seconds: float, time_ns: int) -> float:
        """How much to leave out at the start of audio that arrives now."""
        muted = min(self._left, seconds) if time_ns < self._until_ns else 0.0
        self._left -= muted
        self.total += muted
        return muted


def _heard(
    bag: Bag,
    topic: str,
    speaking: str | None,
    formats: _Formats,
    muting: _Muting,
    on_progress: Callable[[float], None],
) -> Iterator[Heard]:
    topics = [topic, speaking] if speaking else [topic]
    total = sum(map(bag.count, topics))
    decoder, new_format, has_audio = None, False, False
    for done, (time_ns, kind, message) in enumerate(bag.messages(topics, [*AUDIO_TYPES, BOOL])):
        on_progress(done / total)
        if kind == BOOL:
            muting.hear(message.data, time_ns)
            continue
        stamped = kind in (STAMPED, STAMPED_WITH_FORMAT)
        audio = message.audio if stamped else message
        if kind in (BARE, STAMPED):
            data, form = bytes(audio.data), formats.at(time_ns)
        else:
            data, form = unpack(audio)
        if decoder is None or decoder.format != form:
            decoder, new_format = Decoder(form), True
        for block in (
            decoder.decode(data, driver_stamp(message) if stamped else None) if data else ()
        ):
            if len(block.samples):
                yield Heard(block, time_ns, muting.take(block.duration, time_ns), new_format)
                new_format, has_audio = False, True
    if not has_audio:
        raise AffectError(f"no audio could be read from {topic}")
