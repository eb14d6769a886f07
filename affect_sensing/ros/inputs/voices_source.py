"""The separated voices of a ROS4HRI front end."""

import threading
from typing import Any

from affect_sensing.audio.source import Deliver
from affect_sensing.ros.inputs import hri
from affect_sensing.ros.inputs.driver_stream import DriverStream
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.inputs.topic_source import CHECK_SECONDS, TopicSource
from affect_sensing.stream import Cut, Marker

MAX_TRACKED = 32


class VoicesSource(TopicSource):
    """Each voice on /humans/voices/tracked, from its own audio topic."""

    intermittent = True

    def run(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._streams: dict[str, DriverStream] = {}
        self._lock = threading.Lock()
        readers = {hri.IdsList: self._on_tracked}
        tracked = MatchingSubscription(
            self._context.node, hri.TRACKED, readers, depth=1, latched=True
        )
        had_publisher = False
        while not self._closed.wait(CHECK_SECONDS):
            if had_publisher and not tracked.publishers:
                self._follow([])
            had_publisher = bool(tracked.publishers)
            for stream in list(self._streams.values()):
                stream.check()
        tracked.close()
        self._follow([])

    def _on_tracked(self, message: Any) -> None:
        ids = list(dict.fromkeys(filter(hri.is_valid_id, message.ids)))
        if len(ids) < len(set(message.ids)):
            self._context.warn(f"{hri.TRACKED} has an id that cannot be part of a topic's name")
        if len(ids) > MAX_TRACKED:
            self._context.warn(f"{hri.TRACKED} has {len(ids)} voices. The limit is {MAX_TRACKED}")
        self._follow(sorted(ids, key=lambda voice: voice not in self._streams)[:MAX_TRACKED])

    def _follow(self, ids: list[str]) -> None:
        with self._lock:
            for voice in self._streams.keys() - ids:
                self._streams.pop(voice).close()
                self._deliver(Marker(Cut.LEAVE, voice))
            for voice in ids:
                if voice not in self._streams and not self._closed.is_set():
                    topic = hri.voice_topic(voice, "audio")
                    stream = DriverStream(self._context, topic, self._given, self._deliver, voice)
                    self._streams[voice] = stream
