"""A process's stages joined for a live stream, which has several voices and never ends."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from affect_sensing.live.backlog import Backlog
from affect_sensing.pipeline import Stage, tell
from affect_sensing.stream import Cut, Marker, Piece, Speaker, Words

MAX_VOICES = 64
# So many of the latest speaker ids are told to a copy that is new.
RETOLD_IDS = 16

In = TypeVar("In", bound=Piece)
Out = TypeVar("Out")


class PerVoice(Generic[In, Out]):
    """A node's stage, with a copy for each voice. It obeys markers, and passes them on.

    A copy that raises is thrown away, and a marker ends its turn further on. A stage whose results
    users read must end the turn itself, so with ``flush_failed`` it is first asked to.
    """

    def __init__(
        self,
        create: Callable[[], Stage[In, Out]],
        on_fault: Callable[[Exception], None],
        *,
        flush_failed: bool = False,
    ) -> None:
        self.copies: dict[str, Stage[In, Out]] = {}
        self._create, self._on_fault, self._flush_failed = create, on_fault, flush_failed
        # Made now so that a bad plugin fails at once. It also keeps a shared network loaded.
        self._spare: Stage[In, Out] | None = create()
        self._speakers: deque[Speaker] = deque(maxlen=RETOLD_IDS)

    def hear(self, speaker: Speaker) -> list[Out | Marker]:
        """Ids concern only the audio that has no voice id of its own."""
        self._speakers.append(speaker)
        tell(self.copies.get(""), speaker)
        return []

    def every_copy(self) -> list[Stage[In, Out]]:
        """The voices' copies, and the one that waits for the next voice."""
        return [*self.copies.values(), *filter(None, [self._spare])]

    def push(self, piece: In | Marker) -> list[Out | Marker]:
        if isinstance(piece, Marker):
            return self._obey(piece)
        voice = piece.voice_id
        crowded = voice not in self.copies and len(self.copies) >= MAX_VOICES
        ready = self._obey(Marker(Cut.LEAVE, next(iter(self.copies)))) if crowded else []
        return ready + self._guarded(voice, lambda stage: stage.push(piece))

    def _obey(self, marker: Marker) -> list[Out | Marker]:
        ready = []
        for voice in [voice for voice in self.copies if marker.concerns(voice)]:
            ready += self._guarded(voice, lambda stage: stage.flush())
            if marker.kind.forgets and voice in self.copies:
                ready += self._guarded(voice, self._keep_as_spare)
                self.copies.pop(voice, None)
        return [*ready, marker]

    def _keep_as_spare(self, stage: Stage[In, Out]) -> list[Out]:
        stage.reset()
        self._spare = stage
        return []

    def _guarded(
        self, voice: str, call: Callable[[Stage[In, Out]], Sequence[Out]]
    ) -> list[Out | Marker]:
        try:
            if voice not in self.copies:
                self.copies[voice], self._spare = self._spare or self._create(), None
                for speaker in () if voice else self._speakers:
                    tell(self.copies[voice], speaker)
            return [*call(self.copies[voice])]
        except Exception as error:  # A plugin can raise anything.
            self._on_fault(error)
        failed = self.copies.pop(voice, None)
        ready: Sequence[Out] = []
        if failed and self._flush_failed:
            with suppress(Exception):
                ready = failed.flush()
        return [*ready, Marker(Cut.BREAK, voice)]


class Slot(Generic[In, Out]):
    """A node's place in the pipeline: its stage while it is active, and where results also go."""

    def __init__(self, on_result: Callable[[Out | Marker], None]) -> None:
        self.stage: PerVoice[In, Out] | None = None
        self._on_result = on_result

    def push(self, piece: In | Marker) -> list[Out | Marker]:
        results: list[Out | Marker] = []
        if self.stage:
            results = self.stage.push(piece)
        elif isinstance(piece, Marker) and piece.kind is Cut.END:
            results = [piece]
        for result in results:
            self._on_result(result)
        return results

    def hear(self, speaker: Speaker) -> None:
        for result in self.stage.hear(speaker) if self.stage else ():
            self._on_result(result)


class LivePipeline:
    """Any number of stages in a row, behind a queue. One thread does all of their work."""

    def __init__(self, slots: Sequence[Slot[Any, Any]], max_delay: float) -> None:
        self.backlog = Backlog(max_delay)
        self.lock = threading.RLock()
        """Held while the stages work. Another thread takes it before it touches them."""
        self.screen: Callable[[Piece], Sequence[Piece]] = lambda piece: [piece]
        """Gives what is to go to the stages in place of each piece from the queue."""
        self._slots = slots

    def run(self) -> None:
        """Work through the queue, until the stream ends or the queue is closed."""
        for piece in self.backlog:
            for screened in self.screen(piece):
                self._push(screened, self._slots)
            if isinstance(piece, Marker) and piece.kind is Cut.END:
                return

    def if_idle(self, work: Callable[[], object]) -> None:
        """Do it under the lock, or not at all. It is for ticks, as the inbox must never wait."""
        if self.lock.acquire(blocking=False):
            try:
                work()
            finally:
                self.lock.release()

    def take_out(self, slot: Slot[Any, Any]) -> None:
        """Stop a stage. The open turns end, and the voices are forgotten, from there on."""
        with self.lock:
            self._push(Marker(Cut.LEAVE_ALL), self._slots[self._slots.index(slot) :])
            slot.stage = None

    def due_ns(self, voice_id: str) -> float:
        """The earliest ``Stage.due_ns`` of a voice. Any thread may ask."""
        due_ns = math.inf
        for slot in self._slots:
            if (stage := slot.stage) and (copy := stage.copies.get(voice_id)):
                due_ns = min(due_ns, copy.due_ns)
        return due_ns

    def _push(self, piece: Piece, slots: Sequence[Slot[Any, Any]]) -> None:
        if isinstance(piece, Speaker):
            with self.lock:
                for slot in slots:
                    slot.hear(piece)
        elif isinstance(piece, Words):  # Only a process that ends with the fifth stage reads them.
            with self.lock:
                slots[-1].push(piece)
        elif slots:
            with self.lock:
                for result in slots[0].push(piece):
                    self._push(result, slots[1:])
