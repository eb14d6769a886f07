"""Audio that another driver publishes."""

import threading
from typing import Literal

from affect_sensing.audio.source import Deliver, SourceContext
from affect_sensing.ros.inputs.driver_stream import DriverStream, given_format
from affect_sensing.ros.topics import check_topic_name

CHECK_SECONDS = 1.0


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
        self._given = given_format(coding_format, sample_format, sample_rate, channels)
        self._closed = threading.Event()
        check_topic_name(context.settings.audio_topic)

    def run(self, deliver: Deliver) -> None:
        stream = DriverStream(
            self._context, self._context.settings.audio_topic, self._given, deliver
        )
        while not self._closed.wait(CHECK_SECONDS):
            stream.check()
        stream.close()

    def close(self) -> None:
        self._closed.set()
