"""Raw PCM bytes, in the sample formats that GStreamer, and so audio_common, names."""

import re

import numpy as np

from affect_sensing.audio.capture import check_format
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import Floats

_WIDE = ("S16", "U16", "S18", "U18", "S20", "U20", "S24", "U24", "S24_32", "U24_32", "S32", "U32")
SAMPLE_FORMATS = (
    "S8",
    "U8",
    *(name + order for name in (*_WIDE, "F32", "F64") for order in ("LE", "BE")),
)


class PcmDecoder:
    """Decodes an interleaved stream whose chunks may split a frame."""

    def __init__(self, sample_format: str, rate: int, channels: int) -> None:
        check_format(rate, channels)
        name = sample_format.strip().upper()
        if name not in SAMPLE_FORMATS:
            raise AffectError(unknown("sample format", sample_format, SAMPLE_FORMATS))
        sizes = [int(size) for size in re.findall(r"\d+", name)]
        self.rate = rate
        self._channels = channels
        self._kind = name[0]
        self._bits = sizes[0]
        self._width = -(-sizes[-1] // 8)
        self._big_endian = name.endswith("BE")
        self._is_usual = name == "S16LE"
        self._rest = b""

    def decode(self, chunk: bytes) -> Floats:
        """Return whole frames by channels, and keep the remaining bytes for the next call."""
        data = self._rest + chunk
        whole = len(data) - len(data) % (self._width * self._channels)
        self._rest = data[whole:]
        if self._is_usual:
            shorts = np.frombuffer(data, "<i2", whole // 2).reshape(-1, self._channels)
            return shorts.astype(np.float32) / np.float32(2**15)
        octets = np.frombuffer(data, np.uint8, whole).reshape(-1, self._width)
        if self._big_endian:
            octets = octets[:, ::-1]
        if self._kind == "F":
            with np.errstate(over="ignore", invalid="ignore"):
                samples = np.ascontiguousarray(octets).view(f"<f{self._width}").astype(np.float32)
        else:
            words = np.zeros((len(octets), 4), np.uint8)
            words[:, : self._width] = octets
            aligned = words.view("<u4") << np.uint32(32 - self._bits)
            if self._kind == "U":
                aligned ^= np.uint32(2**31)
            samples = aligned.view(np.int32).astype(np.float32) / np.float32(2**31)
        return samples.reshape(-1, self._channels)
