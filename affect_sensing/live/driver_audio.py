"""One driver's messages turned into blocks, for the live nodes and for bags."""

from collections import deque
from collections.abc import Callable, Iterator

from affect_sensing.audio.formats import MAX_MESSAGE_BYTES, Chunk, Decoder, Format
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError
from affect_sensing.stream import SECOND_NS, Cut, Marker

# ros-drivers/audio_common repeats its format every 5 s, and only newer versions latch it.
FORMAT_WAIT_NS = 6 * SECOND_NS
MAX_WAITING_CHUNKS = 10_000
# After a longer pause, the driver may be a new one, with a format that it has yet to announce.
RESTART_NS = SECOND_NS // 5


class DriverAudio:
    """The format is the one in the message, or else the one announced, or else the one given.

    Audio waits for an announcement that is late. If none comes, it is decoded in the ``given``
    format, or dropped if there is none. A change of format gives a marker.
    """

    def __init__(
        self, given: Format | None, warn: Callable[[str], None], voice_id: str = ""
    ) -> None:
        self.format = self.given = given
        self._warn, self._voice_id = warn, voice_id
        self._decoder: Decoder | None = None
        self._waiting: deque[Chunk] = deque()
        self._waiting_bytes = 0

    def announce(self, form: Format | None) -> Iterator[Block | Marker]:
        """Take the format, and yield what was waiting for it. None means that a new one is due."""
        self.format = form
        try:
            while form and self._waiting:
                yield from self._decode(self._take_oldest(), form)
        except AffectError:
            self._waiting, self._waiting_bytes = deque(), 0
            raise

    def push(self, chunk: Chunk) -> Iterator[Block | Marker]:
        """Raises ``AffectError`` for a message that is refused."""
        if form := chunk.format or self.format:
            yield from self._decode(chunk, form)
            return
        self._waiting.append(chunk)
        self._waiting_bytes += len(chunk.data)
        while self._waiting and (
            chunk.arrival_ns - self._waiting[0].arrival_ns > FORMAT_WAIT_NS
            or self._waiting_bytes > MAX_MESSAGE_BYTES["wave"]
            or len(self._waiting) > MAX_WAITING_CHUNKS
        ):
            if self.given:
                yield from self.announce(self.given)
            else:
                self._take_oldest()

    def _take_oldest(self) -> Chunk:
        self._waiting_bytes -= len(self._waiting[0].data)
        return self._waiting.popleft()

    def _decode(self, chunk: Chunk, form: Format) -> Iterator[Block | Marker]:
        if self._decoder and self._decoder.format != form:
            self._decoder = None
            yield Marker(Cut.BREAK, self._voice_id)
        self._decoder = self._decoder or Decoder(form, self._warn, self._voice_id)
        yield from self._decoder.decode(chunk)
