"""The queue in front of a process's first stage."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from affect_sensing.stream import Cut, Marker, Piece, RobotSpeech, Speaker
from affect_sensing.turns.speaker_ids import MAX_IDS

MAX_BYTES = 64 * 2**20
OVERHEAD_BYTES = 1024
# Dropping this far below the limit leaves long unbroken stretches, and not a gap in every turn.
CATCH_UP_SHARE = 0.25


@dataclass(frozen=True)
class _Entry:
    piece: Piece
    seconds: float
    size: int
    arrival: float


class Backlog:
    """Drops and counts the oldest audio once it has waited ``max_delay`` seconds."""

    def __init__(self, max_delay: float) -> None:
        self.dropped_seconds = 0.0
        self.dropped_pieces = 0
        self.delay = 0.0
        self._max_delay = max_delay
        self._entries: deque[_Entry] = deque()
        self._bytes = 0
        self._owed: Cut | None = None
        self._spared: deque[Speaker | RobotSpeech] = deque(maxlen=MAX_IDS)
        self._changed = threading.Condition()
        self._closed = False
        self._is_busy = False
        self._in_hand: type | None = None

    def put(self, piece: Piece) -> None:
        samples = getattr(piece, "samples", None)
        size = OVERHEAD_BYTES + (0 if samples is None else samples.nbytes)
        seconds = getattr(piece, "duration", 0.0)
        with self._changed:
            self._entries.append(_Entry(piece, seconds, size, time.monotonic()))
            self._bytes += size
            self._shed()
            self._changed.notify_all()

    def wait_until_empty(self) -> None:
        """For a recording, which can wait and so loses nothing."""
        with self._changed:
            self._changed.wait_for(lambda: not self._entries or self._closed)

    def wait_until_done(self, seconds: float) -> None:
        """Until the last piece has been worked on too, but no longer than this."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._entries or self._is_busy), seconds)

    def holds(self, kind: type) -> bool:
        """Whether a piece of this type is waiting, or being worked on."""
        with self._changed:
            return self._in_hand is kind or any(type(e.piece) is kind for e in self._entries)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def __iter__(self) -> Iterator[Piece]:
        piece: Piece
        while True:
            with self._changed:
                self._is_busy, self._in_hand = False, None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._entries or self._closed)
                self._is_busy = True
                if self._closed:
                    return
                self._shed()
                if self._spared:
                    piece = self._spared.popleft()
                elif self._owed:
                    piece, self._owed = Marker(self._owed), None
                else:
                    entry = self._take()
                    piece, self.delay = entry.piece, time.monotonic() - entry.arrival
                self._in_hand = type(piece)
                self._changed.notify_all()
            yield piece

    def _shed(self) -> None:
        if not self._is_over(1):
            return
        while self._is_over(CATCH_UP_SHARE):
            entry = self._take()
            if isinstance(entry.piece, Speaker | RobotSpeech):  # It holds for later speech too.
                self._spared.append(entry.piece)
                continue
            self.dropped_seconds += entry.seconds
            self.dropped_pieces += 1
            # Turns must end at the hole, and the memory of a voice that left must not linger.
            left = isinstance(entry.piece, Marker) and entry.piece.kind.forgets
            self._owed = Cut.LEAVE_ALL if left else self._owed or Cut.BREAK_ALL

    def _is_over(self, share: float) -> bool:
        # The newest always stays: it may be the end of the stream.
        return len(self._entries) > 1 and (
            self._bytes > share * MAX_BYTES
            or time.monotonic() - self._entries[0].arrival > share * self._max_delay
        )

    def _take(self) -> _Entry:
        entry = self._entries.popleft()
        self._bytes -= entry.size
        return entry
