"""The separated voices of a ROS4HRI front end."""

import re
import threading

from affect_sensing.audio.source import Deliver
from affect_sensing.ros.inputs import hri
from affect_sensing.ros.inputs.driver_stream import NO_PUBLISHER_SECONDS, DriverStream
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.inputs.topic_source import CHECK_SECONDS, TopicSource
from affect_sensing.stream import Cut, Marker

MAX_TRACKED = 32
AUDIO_TOPIC = re.compile(hri.voice_topic(r"(\w+)", "audio"))


class VoicesSource(TopicSource):
    """Each voice on /humans/voices/tracked, from its own audio topic."""

    intermittent = True

    def run(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._streams: dict[str, DriverStream] = {}
        self._lock = threading.RLock()
        self._has_list, seconds_alone = False, 0.0
        tracked = MatchingSubscription(
            self._context.node, hri.TRACKED, [hri.IdsList], self._on_tracked, depth=1, latched=True
        )
        had_publisher = False
        while not self._closed.wait(CHECK_SECONDS):
            with self._lock:
                if had_publisher and not tracked.publishers:
                    self._has_list = False
                # A front end may have listed its voices only once, before this node started.
                if not (self._has_list or tracked.is_latched):
                    self._follow(self._voices_with_audio())
            had_publisher = bool(tracked.publishers)
            seconds_alone = 0 if had_publisher or self._streams else seconds_alone + CHECK_SECONDS
            if seconds_alone > NO_PUBLISHER_SECONDS:
                self._context.warn(f"nothing publishes {hri.TRACKED}, or a voice's audio")
            for stream in list(self._streams.values()):
                stream.check()
        tracked.close()
        self._follow([])

    def _voices_with_audio(self) -> list[str]:
        node = self._context.node
        matches = (AUDIO_TOPIC.fullmatch(name) for name, _ in node.get_topic_names_and_types())
        return [match[1] for match in matches if match and node.count_publishers(match[0])]

    def _on_tracked(self, receipt: Receipt) -> None:
        with self._lock:
            self._has_list = True
            self._follow(receipt.message.ids)

    def _follow(self, listed: list[str]) -> None:
        ids = list(dict.fromkeys(filter(hri.is_valid_id, listed)))
        if len(ids) < len(set(listed)):
            self._context.warn(f"{hri.TRACKED} has an id that cannot be part of a topic's name")
        if len(ids) > MAX_TRACKED:
            self._context.warn(f"there are {len(ids)} voices. The limit is {MAX_TRACKED}")
        with self._lock:
            ids = sorted(ids, key=lambda voice: voice not in self._streams)[:MAX_TRACKED]
            for voice in self._streams.keys() - ids:
                self._streams.pop(voice).close()
                self._deliver(Marker(Cut.LEAVE, voice))
            for voice in ids:
                if voice not in self._streams and not self._closed.is_set():
                    topic = hri.voice_topic(voice, "audio")
                    stream = DriverStream(self._context, topic, self._given, self._deliver, voice)
                    self._streams[voice] = stream
