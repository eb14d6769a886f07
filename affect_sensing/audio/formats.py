"""The format of a driver's bytes, and the decoding that follows from it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from affect_sensing.audio.format_check import MP3_SEARCH_BYTES, Pace, describe_pace, looks_like_mp3
from affect_sensing.audio.pcm import PcmDecoder
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS, to_ns

MAX_MESSAGE_BYTES = {"wave": 16 * 2**20, "mp3": 2**19}
MAX_MESSAGE_SECONDS = 60
# A driver can be replaced at any time, so its bytes are searched for mp3 this often.
MP3_CHECK_SECONDS = 10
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


@dataclass(frozen=True)
class Chunk:
    """The bytes of one message, with its stamp and format if it has them."""

    data: bytes
    stamp_ns: int | None = None
    arrival_ns: int = 0
    format: Format | None = None
    missed: int = 0
    """How many messages are known to be missing just before it."""


def read_chunk(message: Any, arrival_ns: int = 0, missed: int = 0) -> Chunk:
    """Read any audio message of either audio_common. An empty header gives no stamp."""
    stamp_ns = None
    if header := getattr(message, "header", None):
        stamp_ns, message = header.stamp.sec * SECOND_NS + header.stamp.nanosec, message.audio
    if not (info := getattr(message, "info", None)):
        return Chunk(bytes(message.data), stamp_ns or None, arrival_ns, None, missed)
    if info.format not in PORTAUDIO_FORMATS:
        raise AffectError(unknown("format", str(info.format), map(str, PORTAUDIO_FORMATS)))
    field, sample_format = PORTAUDIO_FORMATS[info.format]
    data = bytes(getattr(message.audio_data, field))
    form = Format("wave", sample_format, info.rate, info.channels)
    return Chunk(data, stamp_ns or None, arrival_ns, form, missed)


class Decoder:
    """Turns one stream's chunks into blocks. It refuses absurd ones, and a format that is wrong.

    A format that is only doubtful goes to ``warn``.
    """

    def __init__(
        self, form: Format, warn: Callable[[str], None] = lambda _text: None, voice_id: str = ""
    ) -> None:
        self.format = form
        self._warn, self._voice_id = warn, voice_id
        self._coding = form.coding.strip().lower() or "wave"
        self._expected_ns: int | None = None
        self._missed = 0
        if self._coding not in MAX_MESSAGE_BYTES:
            raise AffectError(unknown("coding_format", form.coding[:40], MAX_MESSAGE_BYTES))
        self._restart()
        # Stamps show a gross error before the first estimate. A small one takes longer to be sure.
        rate = form.rate or 1
        self._quick_pace = Pace(rate, seconds=0.3, tolerance=0.06, least_ratio=1.9)
        self._slow_pace = Pace(rate, seconds=3.0, tolerance=0.03)
        self._searched, self._is_mp3, self._search_at_ns = b"", False, 0

    def decode(self, chunk: Chunk) -> list[Block]:
        stamp_ns = chunk.stamp_ns
        self._missed += chunk.missed
        is_after_gap = stamp_ns and self._expected_ns and stamp_ns > self._expected_ns + MAX_GAP_NS
        if is_after_gap or chunk.missed:
            self._restart()  # What is held belongs with a message that was lost.
        if (size := len(chunk.data)) > (limit := MAX_MESSAGE_BYTES[self._coding]):
            self._restart()
            raise AffectError(f"a message of {size:,} bytes is over the limit of {limit:,}")
        block = self._decode(chunk.data)
        if block is None or not len(block.samples):
            return []
        if (seconds := block.duration) > MAX_MESSAGE_SECONDS:
            raise AffectError(
                f"a message of {seconds:.0f} s is over the limit of {MAX_MESSAGE_SECONDS} s"
            )
        self._expected_ns = stamp_ns and stamp_ns + to_ns(seconds)
        if self._coding == "wave":
            self._refuse_mp3(chunk)
            self._check_pace(chunk, seconds)
        lost, self._missed = self._missed * seconds, 0
        return [Block(block.samples, block.rate, stamp_ns, self._voice_id, chunk.arrival_ns, lost)]

    def _restart(self) -> None:
        self._decode: Callable[[bytes], Block | None]
        if self._coding == "mp3":
            from affect_sensing.audio.mp3 import Mp3Decoder  # It loads all of FFmpeg.

            self._decode = Mp3Decoder().decode
        else:
            pcm = PcmDecoder(self.format.sample_format[:40], self.format.rate, self.format.channels)
            self._decode = lambda data: Block(pcm.decode(data), pcm.rate)

    def _refuse_mp3(self, chunk: Chunk) -> None:
        if chunk.arrival_ns >= self._search_at_ns:
            self._searched += chunk.data[:MP3_SEARCH_BYTES]
        if len(self._searched) >= MP3_SEARCH_BYTES:
            self._is_mp3, self._searched = looks_like_mp3(self._searched), b""
            self._search_at_ns = 0 if self._is_mp3 else chunk.arrival_ns + to_ns(MP3_CHECK_SECONDS)
        if self._is_mp3:
            raise AffectError(
                "it is stated to be PCM, but is mp3. Set "
                "source_options.coding_format, or for a bag --audio-format, to mp3"
            )

    def _check_pace(self, chunk: Chunk, seconds: float) -> None:
        self._slow_pace.add(chunk.stamp_ns or chunk.arrival_ns, chunk.arrival_ns, seconds)
        was_gross = self._quick_pace.ratio != 1
        # Arrivals jitter more than stamps, so they are judged over longer.
        self._quick_pace.window = 0.3 if chunk.stamp_ns else 1.0
        self._quick_pace.add(chunk.stamp_ns or chunk.arrival_ns, chunk.arrival_ns, seconds)
        if was_gross and self._quick_pace.ratio == 1:
            self._slow_pace.ratio = 1.0  # The driver has been mended.
        ratio = self._quick_pace.ratio if self._quick_pace.ratio != 1 else self._slow_pace.ratio
        if ratio == 1:
            return
        fault = describe_pace(ratio, self.format.rate, self.format.channels)
        if ratio < 1:
            self._warn(f"{fault}, unless messages are being lost")
        elif chunk.stamp_ns:
            raise AffectError(f"by its stamps, {fault}")
        else:
            self._warn(f"{fault}, unless it is a recording that is played faster")


def parse_format(text: str) -> Format:
    """``mp3``, or a sample format, rate and channel count such as ``S16LE:16000:1``."""
    if text.strip().lower() == "mp3":
        return Format("mp3")
    if match := re.fullmatch(r"\s*(\w+)[:, ]+(\d{1,9})[:, ]+(\d{1,9})\s*", text):
        return Decoder(Format("wave", match[1], int(match[2]), int(match[3]))).format
    raise AffectError(
        "the audio format should be mp3, or a sample format, rate and channel count "
        f"such as S16LE:16000:1, not {text!r:.60}"
    )
