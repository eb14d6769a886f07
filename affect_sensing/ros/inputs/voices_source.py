"""The separated voices of a ROS4HRI front end."""

import re

from affect_sensing.ros.inputs import hri
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.inputs.topic_source import CHECK_SECONDS, NO_PUBLISHER_SECONDS, TopicSource
from affect_sensing.stream import Cut, Marker

MAX_TRACKED = 32
AUDIO_TOPIC = re.compile(hri.voice_topic(r"(\w+)", "audio"))


class VoicesSource(TopicSource):
    """Each voice on /humans/voices/tracked, from its own audio topic."""

    intermittent = True

    def _subscribe(self) -> None:
        self._has_list, self._had_publisher, self._seconds_alone = False, False, 0.0
        node = self._context.node
        self._tracked = MatchingSubscription(node, hri.TRACKED, [hri.IdsList], self._on_tracked)

    def _check(self) -> None:
        has_publisher = bool(self._tracked.publishers)
        if self._had_publisher and not has_publisher:
            self._has_list = False
        self._had_publisher = has_publisher
        # A front end may have listed its voices only once, before this node started.
        if not (self._has_list or self._tracked.latching_publishers()):
            self._follow(self._voices_with_audio())
        is_alone = not (has_publisher or self._streams)
        self._seconds_alone = self._seconds_alone + CHECK_SECONDS if is_alone else 0
        if self._seconds_alone > NO_PUBLISHER_SECONDS:
            self._context.warn(f"nothing publishes {hri.TRACKED}, or a voice's audio")
        super()._check()

    def _unsubscribe(self) -> None:
        self._tracked.close()
        super()._unsubscribe()

    def _voices_with_audio(self) -> list[str]:
        node = self._context.node
        matches = (AUDIO_TOPIC.fullmatch(name) for name, _ in node.get_topic_names_and_types())
        return [match[1] for match in matches if match and node.count_publishers(match[0])]

    def _on_tracked(self, receipt: Receipt) -> None:
        self._follow(receipt.decode().ids)
        self._has_list = True

    def _follow(self, listed: list[str]) -> None:
        ids = list(dict.fromkeys(filter(hri.is_valid_id, listed)))
        if len(ids) < len(set(listed)):
            self._context.warn(f"{hri.TRACKED} has an id that cannot be part of a topic's name")
        if len(ids) > MAX_TRACKED:
            self._context.warn(f"there are {len(ids)} voices. The limit is {MAX_TRACKED}")
        ids = sorted(ids, key=lambda voice: voice not in self._streams)[:MAX_TRACKED]
        for voice in self._streams.keys() - ids:
            self._streams.pop(voice).close()
            self._deliver(Marker(Cut.LEAVE, voice))
        for voice in ids - self._streams.keys():
            self._add_stream(hri.voice_topic(voice, "audio"), voice)
