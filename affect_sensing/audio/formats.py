"""The format of a driver's bytes, and the decoding that follows from it."""

from dataclasses import dataclass, replace
from typing import Any

from affect_sensing.audio.pcm import PcmDecoder
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS

CODINGS = ("wave", "mp3")
MAX_MESSAGE_BYTES = {"wave": 16 * 2**20, "mp3": 2**19}
MAX_MESSAGE_SECONDS = 60
# ros-drivers/audio_common repeats its format every 5 s, and only newer versions latch it.
FORMAT_WAIT_SECONDS = 6
RESTART_SECONDS = 0.2
PORTAUDIO_FORMATS = {
    1: ("float32_data", "F32LE"),
    2: ("int32_data", "S32LE"),
    8: ("int16_data", "S16LE"),
    16: ("int8_data", "S8"),
    32: ("uint8_data", "U8"),
}


@dataclass(frozen=True)
class Format:
    """As audio_common's ``AudioInfo`` gives it. MP3 needs none of the other fields."""

    coding: str
    sample_format: str = ""
    rate: int = 0
    channels: int = 0


def info_topic(audio_topic: str) -> str:
    """Where ros-drivers/audio_common announces the format of a topic, both by their full names."""
    return f"{audio_topic.rpartition('/')[0]}/audio_info"


def read_info(info: Any) -> Format:
    """The format in an ``AudioInfo`` message of ros-drivers/audio_common."""
    return Format(info.coding_format, info.sample_format, info.sample_rate, info.channels)


def driver_stamp(message: Any) -> int | None:
    """The capture time in a driver's message. A driver that leaves the header empty gives none."""
    stamp = message.header.stamp
    return int(stamp.sec * SECOND_NS + stamp.nanosec) or None


def unpack(audio: Any) -> tuple[bytes, Format]:
    """The bytes and the format of an ``Audio`` message of mgonzs13/audio_common."""
    info = audio.info
    if info.format not in PORTAUDIO_FORMATS:
        raise AffectError(unknown("format", str(info.format), map(str, PORTAUDIO_FORMATS)))
    field, sample_format = PORTAUDIO_FORMATS[info.format]
    form = Format("wave", sample_format, info.rate, info.channels)
    return bytes(getattr(audio.audio_data, field)), form


class Decoder:
    """Turns one stream's messages into blocks, and refuses absurd ones."""

    def __init__(self, form: Format) -> None:
        self.format = form
        self._coding = form.coding.strip().lower() or "wave"
        self._expected_ns: int | None = None
        if self._coding not in CODINGS:
            raise AffectError(unknown("coding_format", form.coding[:40], CODINGS))
        self._restart()

    def decode(self, data: bytes, stamp_ns: int | None) -> list[Block]:
        if (
            stamp_ns is not None
            and self._expected_ns is not None
            and stamp_ns > self._expected_ns + MAX_GAP_NS
        ):
            self._restart()  # What is held belongs with a message that was lost.
        if len(data) > (limit := MAX_MESSAGE_BYTES[self._coding]):
            raise AffectError(f"a message of {len(data):,} bytes is over the limit of {limit:,}")
        blocks = self._blocks(data)
        for block in blocks:
            if block.duration > MAX_MESSAGE_SECONDS:
                raise AffectError(
                    f"a message of {block.duration:.0f} s is over the limit "
                    f"of {MAX_MESSAGE_SECONDS} s"
                )
        if stamp_ns is not None:
            self._expected_ns = stamp_ns + round(
                sum(block.duration for block in blocks) * SECOND_NS
            )
        return [replace(block, stamp_ns=stamp_ns) for block in blocks]

    def _restart(self) -> None:
        if self._coding == "mp3":
            from affect_sensing.audio.mp3 import Mp3Decoder  # It loads all of FFmpeg.

            self._blocks = Mp3Decoder().blocks
        else:
            pcm = PcmDecoder(self.format.sample_format[:40], self.format.rate, self.format.channels)
            self._blocks = lambda chunk: [Block(pcm.decode(chunk), pcm.rate)]
