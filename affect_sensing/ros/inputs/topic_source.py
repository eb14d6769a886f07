"""Audio that another driver publishes, and the topic on which it announces the format."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import Literal

from affect_sensing.audio.formats import Decoder, Format, info_topic, read_chunk, read_info
from affect_sensing.audio.source import Block, Deliver, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.live.driver_audio import RESTART_NS, DriverAudio
from affect_sensing.ros.inputs.audio_messages import AUDIO_TYPES, FORMAT_INSIDE, Info
from affect_sensing.ros.inputs.rcl import Receipt, publisher_id
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.nodes.diagnostics import node_name
from affect_sensing.ros.topics import check_topic_name
from affect_sensing.stream import SECOND_NS, Cut, Marker, to_ns

CHECK_SECONDS = 1.0
NO_PUBLISHER_SECONDS = 5
# Another driver takes over once the one that is followed is this late.
HANDOVER_NS = SECOND_NS // 2
# In DDS, the ids of one process's publishers share their first 12 bytes.
PROCESS_DIGITS = 24
FORMAT_PARAMETERS = (
    "set source_options.sample_format, .sample_rate and .channels, "
    "or source_options.coding_format: mp3"
)


class TopicSource:
    """An audio_common topic: stamped or not, PCM or mp3, from either package of that name."""

    live = True

    def __init__(
        self,
        context: SourceContext,
        *,
        coding_format: Literal["", "wave", "mp3"] = "",
        sample_format: str = "",
        sample_rate: int = 0,
        channels: int = 0,
    ) -> None:
        self._context = context
        self._given = None
        pcm = (sample_format, sample_rate, channels)
        if coding_format or any(pcm):
            if coding_format != "mp3" and not all(pcm):
                raise AffectError(f"the audio's format is incomplete: {FORMAT_PARAMETERS}")
            self._given = Decoder(Format(coding_format, *pcm)).format  # Refuses an absurd one.
        self._streams: dict[str, DriverStream] = {}
        self._closed = threading.Event()
        check_topic_name(context.settings.audio_topic)

    def run(self, deliver: Deliver) -> None:
        self._deliver, lock = deliver, self._context.node.host.inbox.lock
        try:
            with lock:
                self._subscribe()
            while not self._closed.wait(CHECK_SECONDS):
                with lock:
                    self._check()
        finally:
            with lock:
                self._unsubscribe()

    def close(self) -> None:
        self._closed.set()

    def _subscribe(self) -> None:
        self._add_stream(self._context.settings.audio_topic)

    def _add_stream(self, topic: str, voice: str = "") -> None:
        self._streams[voice] = DriverStream(self._context, topic, self._given, self._deliver, voice)

    def _check(self) -> None:
        for stream in self._streams.values():
            stream.check()

    def _unsubscribe(self) -> None:
        for stream in self._streams.values():
            stream.close()


class DriverStream:
    """Follows one publisher of the topic at a time: the first that is heard."""

    def __init__(
        self,
        context: SourceContext,
        topic: str,
        given: Format | None,
        deliver: Deliver,
        voice_id: str = "",
    ) -> None:
        self._node, self._warn = context.node, context.warn
        self._deliver, self._voice_id = deliver, voice_id
        self._name: str = self._node.resolve_topic_name(topic)
        self._driver = DriverAudio(given, self._doubt_format, voice_id)
        self._began = time.monotonic()
        self._latest: Receipt | None = None
        self._interval_ns = 0
        self._formats: dict[str, Format] = {}
        """The latest announcement of each publisher of the format, the newest last."""
        self._announcers: set[str] = set()
        """Those that were listed when the format was last chosen."""
        self._announcer = ""
        self._lacked_format = False
        self._info: MatchingSubscription | None = None
        self._audio = MatchingSubscription(
            self._node, topic, AUDIO_TYPES, self._on_audio, is_audio=True
        )
        if not FORMAT_INSIDE:
            announced_on = info_topic(self._name)
            self._info = MatchingSubscription(self._node, announced_on, [Info], self._on_info)

    def check(self) -> None:
        if not self._audio.publishers and time.monotonic() - self._began > NO_PUBLISHER_SECONDS:
            known = self._node.get_topic_names_and_types()
            others = [name for name, types in known if name != self._name and _is_audio(types)]
            self._warn(
                f"nothing publishes {self._name}. Audio topics: {', '.join(others) or 'none'}"
            )
        # Only at the second check, as a driver's format may come just after its first audio.
        lacks_format = bool(self._latest and not (FORMAT_INSIDE or self._driver.format))
        if lacks_format and self._lacked_format:
            self._warn(
                f"the format of {self._name} is unknown. Unless its driver publishes "
                f"{info_topic(self._name)}, {FORMAT_PARAMETERS}"
            )
        self._lacked_format = lacks_format

    def close(self) -> None:
        for subscription in filter(None, [self._audio, self._info]):
            subscription.close()

    def _on_audio(self, receipt: Receipt) -> float | None:
        latest, missed = self._latest, 0
        late_ns = receipt.arrival_ns - latest.arrival_ns - self._interval_ns if latest else 0
        if latest and receipt.publisher != latest.publisher and late_ns < HANDOVER_NS:
            self._warn_of_second_driver(latest.publisher)
            return None
        message = receipt.decode()
        self._latest = receipt
        if latest and receipt.publisher == latest.publisher:
            missed = max(receipt.number - latest.number - 1, 0)
            self._interval_ns = min(receipt.arrival_ns - latest.arrival_ns, 2 * SECOND_NS)
        elif latest:
            self._announcer = ""
            self._deliver(Marker(Cut.BREAK, self._voice_id))
        if not latest or late_ns > RESTART_NS:
            self._choose_format(has_paused=True)
        return self._hand_on(
            lambda: self._driver.push(read_chunk(message, receipt.arrival_ns, missed))
        )

    def _on_info(self, receipt: Receipt) -> None:
        form = read_info(receipt.decode())
        self._formats.pop(receipt.publisher, None)
        self._formats[receipt.publisher] = form
        self._choose_format(has_paused=False)

    def _choose_format(self, *, has_paused: bool) -> None:
        """Take the followed driver's own format. Another driver's must not replace it."""
        if not (self._info and self._formats):
            return
        listed = self._drivers(self._info)
        if listed.keys() & self._formats.keys():
            self._formats = {name: f for name, f in self._formats.items() if name in listed}
        elif has_paused and not listed.keys() <= self._announcers:
            self._formats = {}  # A new driver may be sending a format that it has yet to announce.
        self._announcers = set(listed)
        followed = self._drivers(self._audio).get(self._latest.publisher) if self._latest else None
        own = [name for name, driver in listed.items() if driver == followed]
        known = [name for name in self._formats if name in own or not own]
        if self._announcer not in known:
            self._announcer = known[-1] if known else ""
        self._hand_on(lambda: self._driver.announce(self._formats.get(self._announcer)))

    def _drivers(self, topic: MatchingSubscription) -> dict[str, tuple[str, str]]:
        """The process and the node of each of a topic's publishers, by its id."""
        found = self._node.get_publishers_info_by_topic(topic.name)
        return {publisher_id(p): (publisher_id(p)[:PROCESS_DIGITS], p.node_name) for p in found}

    def _hand_on(self, decode: Callable[[], Iterable[Block | Marker]]) -> float | None:
        rest = None
        try:
            for piece in decode():
                rest = self._deliver(piece)
                if isinstance(piece, Block):
                    self._interval_ns = max(self._interval_ns, to_ns(piece.duration))
        except AffectError as error:
            self._warn(f"refused audio on {self._name}: {error}")
            return self._deliver(Marker(Cut.BREAK, self._voice_id))
        return rest

    def _doubt_format(self, doubt: str) -> None:
        self._warn(f"check the format of {self._name}: {doubt}")

    def _warn_of_second_driver(self, followed: str) -> None:
        publishers = self._audio.publishers
        if len(publishers) > 1:
            names = " and ".join(sorted(map(node_name, publishers)))
            chosen = [node_name(each) for each in publishers if publisher_id(each) == followed]
            self._warn(
                f"{self._name} has more than one publisher: {names}. "
                f"Only {chosen[0] if chosen else 'the first'} is followed"
            )


def _is_audio(types: list[str]) -> bool:
    return any(name.startswith("audio_common_msgs/") and "Info" not in name for name in types)
