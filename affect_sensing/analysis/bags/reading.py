"""A bag's audio, as the ``topic`` source would have heard it."""

import math
import textwrap
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from affect_sensing.analysis.bags.storage import (
    AUDIO_TYPES,
    BOOL,
    BYTE_TYPES,
    INFO,
    SPEAKER,
    Bag,
)
from affect_sensing.analysis.bags.timeline import Timeline
from affect_sensing.analysis.bags.transcripts import BagTranscripts, transcript_topics
from affect_sensing.analysis.bags.voices import BagVoices
from affect_sensing.analysis.files_and_bags import BagOptions
from affect_sensing.analysis.transcripts import Arrivals
from affect_sensing.audio.formats import Format, info_topic, read_chunk, read_info
from affect_sensing.audio.source import Block
from affect_sensing.conversation.voices.stage import OFF
from affect_sensing.errors import AffectError, some_of, unknown
from affect_sensing.live.driver_audio import RESTART_NS, DriverAudio
from affect_sensing.live.muting import Muting
from affect_sensing.live.recognisers import STRING
from affect_sensing.stream import Marker, Speaker


def read_bag(
    path: Path,
    options: BagOptions,
    on_progress: Callable[[float], None],
    warn: Callable[[str], None],
    note: Callable[[str], None],
    arrivals: Arrivals,
) -> Iterator[Block | Marker | Speaker]:
    """Blocks stamped from the first sample, with a marker at each break, and the bag's ids.

    Its transcripts are added to ``arrivals``.
    """
    timeline = Timeline(options.echo_tail)
    with closing(Bag(path)) as bag:
        topic = _audio_topic(bag, options.topic)
        speaking = _nearest_topic(bag, topic, "robot_speaking", BOOL) if options.mute else None
        voice_ids = _nearest_topic(bag, topic, "affect/voice_id", STRING)
        speakers = _nearest_topic(bag, topic, "affect/speaker", SPEAKER)
        voices = BagVoices(bag, topic, voice_ids, speakers)
        name = options.transcript_topic
        said = [] if name == OFF else transcript_topics(bag, topic, name, warn)
        transcripts = BagTranscripts(bag, said, speaking, arrivals)
        if said:
            note(f"the words are from {some_of(said, 3)}")
        form = _first_format(bag, topic, options.audio_format)
        driver = DriverAudio(form, lambda doubt: warn(f"check the format of {topic}: {doubt}"))
        pieces = _decoded(bag, topic, driver, speaking, timeline.muting, on_progress)
        yield from timeline.place(pieces, voices if options.ids else None, transcripts.follow)
        transcripts.hand_over(math.inf)
    voices.report(warn)
    if timeline.is_empty:
        raise AffectError(f"no audio could be read from {topic}")
    if timeline.muted_seconds:
        note(f"{timeline.muted_seconds:.1f} s were muted by {speaking}")


def _audio_topic(bag: Bag, name: str | None) -> str:
    topics = bag.topics(*AUDIO_TYPES)
    if not topics:
        have = textwrap.shorten(", ".join(bag.topics()) or "none", 300, placeholder=" ...")
        raise AffectError(
            f"the bag has no audio of audio_common_msgs. Topics with messages: {have}"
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


def _nearest_topic(bag: Bag, audio_topic: str, name: str, kind: str) -> str | None:
    """The nearest of this name above the audio, or else the only one that has no audio below."""

    def is_above(topic: str, audio: str) -> bool:
        return PurePosixPath(topic.removesuffix(name)) in PurePosixPath(audio).parents

    topics = [each for each in bag.topics(kind) if f"/{each}".endswith(f"/{name}")]
    if above := [each for each in topics if is_above(each, audio_topic)]:
        return max(above, key=len)
    if len(topics) == 1 and not any(is_above(topics[0], each) for each in bag.topics(*AUDIO_TYPES)):
        return topics[0]
    return None


def _first_format(bag: Bag, topic: str, given: Format | None) -> Format | None:
    """The first that is announced, however late, or else the one given."""
    if topic not in bag.topics(*BYTE_TYPES):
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
