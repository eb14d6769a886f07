"""Audio that another driver publishes."""

import threading
from typing import Literal

from affect_sensing.audio.formats import Decoder, Format
from affect_sensing.audio.source import Deliver, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.ros.inputs.driver_stream import FORMAT_PARAMETERS, DriverStream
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
        self._given = None
        pcm = (sample_format, sample_rate, channels)
        if coding_format or any(pcm):
            if coding_format != "mp3" and not all(pcm):
                raise AffectError(f"the audio's format is incomplete: {FORMAT_PARAMETERS}")
            self._given = Decoder(Format(coding_format, *pcm)).format  # Refuses an absurd one.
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
