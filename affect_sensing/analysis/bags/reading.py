"""A bag's audio, as the ``topic`` source would have heard it."""

import math
from collections.abc import Callable, Iterator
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
from affect_sensing.analysis.bags.timeline import Timeline
from affect_sensing.audio.formats import Format, info_topic, read_chunk, read_info
from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.driver_audio import RESTART_NS, DriverAudio
from affect_sensing.live.muting import Muting
from affect_sensing.stream import Marker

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
    """Blocks stamped from the first sample, with a marker at each break. A fault names the bag."""
    muting = Muting(ECHO_TAIL)
    timeline = Timeline(muting)
    doubts: dict[str, None] = {}
    try:
        with open_bag(path) as bag:
            topic = _audio_topic(bag, topic)
            speaking = _speaking_topic(bag, topic) if mute else None
            driver = DriverAudio(_first_format(bag, topic, given), doubts.setdefault)
            yield from timeline.place(_decoded(bag, topic, driver, speaking, muting, on_progress))
        if timeline.is_empty:
            raise AffectError(f"no audio could be read from {topic}")
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror or error}") from None
    except AffectError as error:
        raise AffectError(f"{path}: {error}") from None
    for doubt in doubts:
        on_note(f"check the format of {topic}: {doubt}")
    if timeline.muted_seconds:
        on_note(f"{timeline.muted_seconds:.1f} s were muted by {speaking}")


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


def _first_format(bag: Bag, topic: str, given: Format | None) -> Format | None:
    """The first that is announced, however late, or else the one given."""
    if topic not in bag.topics(BARE, STAMPED):
        return None
    for _, _, info in bag.messages([info_topic(topic)], [INFO]):
        return read_info(info)
    if given:
        return given
    raise AffectError(
        f"the format of {topic} is unknown, as the bag has no {info_topic(topic)}. "
        "Give it with --audio-format, such as S16LE:16000:1 or mp3"
    )


def _decoded(
    bag: Bag,
    topic: str,
    driver: DriverAudio,
    speaking: str | None,
    muting: Muting,
    on_progress: Callable[[float], None],
) -> Iterator[Block | Marker]:
    topics = [topic, info_topic(topic), *([speaking] if speaking else [])]
    total = sum(map(bag.count, topics))
    messages = bag.messages(topics, [*AUDIO_TYPES, BOOL, *([INFO] if driver.given else [])])
    previous_ns, interval_ns = 0, math.inf
    for done, (time_ns, kind, message) in enumerate(messages):
        on_progress(done / total)
        if kind == BOOL:
            muting.hear(message.data, time_ns)
        elif kind == INFO:
            driver.given = read_info(message)
            yield from driver.announce(driver.given)
        else:
            # A bag does not say who published, so after any pause the driver may be a new one.
            if time_ns - previous_ns > interval_ns + RESTART_NS:
                yield from driver.announce(driver.given)
                yield from driver.announce(None)
            previous_ns, interval_ns = time_ns, time_ns - (previous_ns or time_ns)
            yield from driver.push(read_chunk(message, time_ns))
    yield from driver.announce(driver.given)
