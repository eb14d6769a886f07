"""A live MP3 stream, joined anywhere."""

from contextlib import suppress

import numpy as np

from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.support.packages import describe_missing

try:
    import av
except ImportError as error:
    raise AffectError(describe_missing("an mp3 topic", "av")) from error

# The parser keeps what it cannot use, without limit.
MAX_BARREN_BYTES = 2**16


class Mp3Decoder:
    """Decodes chunks of any size. Each MP3 frame says its own rate and channel count."""

    def __init__(self) -> None:
        self._restart()

    def _restart(self) -> None:
        self._codec = av.CodecContext.create("mp3float", "r")
        self._barren_bytes = 0

    def decode(self, chunk: bytes) -> Block | None:
        frames = []
        # An empty chunk would tell the parser that the stream has ended.
        for packet in self._codec.parse(chunk) if chunk else ():
            # The first packets after joining, or after a loss, are parts of frames.
            with suppress(av.FFmpegError):
                frames += self._codec.decode(packet)
        self._barren_bytes = 0 if frames else self._barren_bytes + len(chunk)
        if self._barren_bytes > MAX_BARREN_BYTES:
            self._restart()
            raise AffectError("this is not mp3. Check coding_format")
        if not frames:
            return None
        # Across a change of format, or a false start, only the latest format is kept.
        last = frames[-1]
        alike = [f for f in frames if (f.rate, f.layout.name) == (last.rate, last.layout.name)]
        return Block(np.concatenate([frame.to_ndarray().T for frame in alike]), last.rate)
