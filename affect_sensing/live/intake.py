"""Takes what a source delivers: stamps it, mutes it, names its voice, and gathers it."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from affect_sensing.audio.source import Block, CaptureSettings
from affect_sensing.live.muting import Muting
from affect_sensing.live.stamping import Stamper
from affect_sensing.stream import SECOND_NS, Cut, Marker, to_ns

STALL_SECONDS = 1.0
# respeaker_ros, for one, stays silent for this long after the robot has spoken.
RESUME_SECONDS = 1.0
# Blocks whose stamps stray further than this are not joined, as the joined block has one stamp.
MAX_JITTER_NS = SECOND_NS // 50
MAX_BATCH_NS = SECOND_NS
# Short, so that a source that stops is soon missed.
MAX_REST_SECONDS = 0.3


@dataclass
class _Batch:
    start_ns: int
    end_ns: int
    blocks: list[Block] = field(default_factory=list)

    def is_continued_by(self, block: Block) -> bool:
        first = self.blocks[0]
        return (
            block.rate == first.rate
            and block.samples.shape[1:] == first.samples.shape[1:]
            and abs((block.stamp_ns or 0) - self.end_ns) <= MAX_JITTER_NS
        )


class Gatherer:
    """Joins each voice's stamped blocks until a result is due, or for ``idle_wait`` between turns.

    Waking the stages costs far more than a block's work: this saves two thirds of the nodes' CPU.
    ``due_ns`` gives the earliest ``Stage.due_ns`` of a voice's stages.
    """

    def __init__(
        self,
        hand_on: Callable[[Block | Marker], None],
        due_ns: Callable[[str], float],
        idle_wait: float,
    ) -> None:
        self._hand_on, self._due_ns = hand_on, due_ns
        self._idle_ns = to_ns(idle_wait)
        self._batches: dict[str, _Batch] = {}

    def put(self, piece: Block | Marker) -> float:
        """Return how many more seconds of the voice's audio would only be gathered."""
        voice = piece.voice_id
        if isinstance(piece, Marker):
            for gathered in [each for each in self._batches if piece.concerns(each)]:
                self._release(gathered)
            self._hand_on(piece)
            return 0.0
        if voice in self._batches and not self._batches[voice].is_continued_by(piece):
            self._release(voice)
        if voice not in self._batches:
            self._batches[voice] = _Batch(piece.stamp_ns or 0, piece.stamp_ns or 0)
        batch, due_ns = self._batches[voice], self._due_ns(voice)
        batch.blocks.append(piece)
        batch.end_ns += to_ns(piece.duration)
        is_idle = due_ns == math.inf
        longest_ns = self._idle_ns if is_idle else MAX_BATCH_NS
        left_ns = min(batch.start_ns + longest_ns, due_ns) - batch.end_ns
        if left_ns <= 0:
            self._release(voice)
            left_ns = self._idle_ns if is_idle else 0
        if is_idle:  # In whole blocks, so that a resting source wakes only once for a batch.
            return math.ceil(left_ns / SECOND_NS / piece.duration) * piece.duration
        return left_ns / SECOND_NS

    def _release(self, voice: str) -> None:
        blocks = self._batches.pop(voice).blocks
        samples = np.concatenate([block.samples for block in blocks])
        self._hand_on(Block(samples, blocks[0].rate, blocks[0].stamp_ns, voice))


@dataclass
class _Stream:
    stamper: Stamper = field(default_factory=lambda: Stamper(slack=2))
    arrival_ns: int = 0
    stalls_in: float = math.inf
    """Seconds."""


class Intake:
    """Any thread may call it. Muting happens here, so queued audio cannot slip past it.

    ``now_ns`` is the robot's clock. Arrivals are on the steady clock, ``time.monotonic_ns``.
    """

    def __init__(
        self, gatherer: Gatherer, now_ns: Callable[[], int], settings: CaptureSettings
    ) -> None:
        self.muting = Muting(settings.echo_tail)
        self.voice_id = ""
        self.lost_seconds = 0.0
        self.stalls_in = math.inf
        """Seconds without any audio until the source counts as stalled."""
        self._gatherer, self._now_ns = gatherer, now_ns
        self._lock = threading.Lock()
        self._streams: dict[str, _Stream] = defaultdict(_Stream)
        self._cut_ns = 0

    @property
    def is_stalled(self) -> bool:
        """Whether audio is overdue. Some drivers stop while the robot speaks, which is no stall."""
        return self.stalls_in < 0 and not self.muting.is_speaking

    def deliver(self, piece: Block | Marker, *, live: bool = True) -> float:
        """A source's ``Deliver``. A recording, which is not ``live``, is stamped by counting."""
        with self._lock:
            if isinstance(piece, Marker):
                self._cut(piece)
                self.stalls_in = math.inf if piece.kind is Cut.END else self.stalls_in
                return 0.0
            return self._take(piece, live) if len(piece.samples) else 0.0

    def set_voice(self, voice_id: str, arrival_ns: int) -> None:
        """Say who is talking, for sources that do not."""
        with self._lock:
            if voice_id != self.voice_id:
                if "" in self._streams:
                    self._pass_on(self._streams[""], self._streams[""].stamper.flush())
                    self._gatherer.put(Marker(Cut.LEAVE, self.voice_id))
                self.voice_id, self._cut_ns = voice_id, arrival_ns

    def set_robot_speaking(self, speaking: bool, arrival_ns: int) -> None:
        with self._lock:
            if speaking and not self.muting.is_speaking:
                self._cut(Marker(Cut.BREAK_ALL))
                self._cut_ns = arrival_ns
            elif self.muting.is_speaking and not speaking:
                self.stalls_in = max(self.stalls_in, STALL_SECONDS + RESUME_SECONDS)
            self.muting.hear(speaking, arrival_ns)

    def tick(self, seconds: float) -> None:
        """End the turns of stalled streams. Ticks are counted, so a paused process is no stall."""
        with self._lock:
            self.stalls_in -= seconds
            for voice, stream in self._streams.items():
                stream.stalls_in -= seconds
                if stream.stalls_in < 0:
                    stream.stalls_in = math.inf
                    self._cut(Marker(Cut.BREAK, voice))

    def _cut(self, marker: Marker) -> None:
        for voice in [voice for voice in self._streams if marker.concerns(voice)]:
            stream = self._streams.pop(voice) if marker.kind.forgets else self._streams[voice]
            # A source marks a break where it has lost audio, so even a short gap there counts.
            self._pass_on(stream, stream.stamper.flush(MAX_JITTER_NS))
        self._gatherer.put(replace(marker, voice_id=marker.voice_id or self.voice_id))

    def _take(self, block: Block, live: bool) -> float:
        stream, steady_ns = self._streams[block.voice_id], time.monotonic_ns()
        # A recording waits for the stages, however long they take.
        self.stalls_in = stream.stalls_in = STALL_SECONDS + block.duration if live else math.inf
        arrival_ns = block.arrival_ns or steady_ns
        stamp_ns, now_ns = block.stamp_ns, 0
        if stamp_ns is None:
            now_ns = self._now_ns() - (steady_ns - arrival_ns)
            if not live:
                stamp_ns = stream.stamper.end_ns or now_ns - to_ns(block.duration)
        if block.voice_id:
            self.lost_seconds += block.lost
        samples = block.samples.copy()  # A source may reuse its buffer.
        block = Block(samples, block.rate, stamp_ns, block.voice_id, arrival_ns, block.lost)
        return min(self._pass_on(stream, stream.stamper.push(block, now_ns)), MAX_REST_SECONDS)

    def _pass_on(self, stream: _Stream, stamped: list[Block]) -> float:
        rest = 0.0
        for block in stamped:
            # A separated voice stops whenever it is silent, so only its known losses are counted.
            if not (block.voice_id or self.muting.has_spoken_since(stream.arrival_ns)):
                self.lost_seconds += block.lost
            stream.arrival_ns = block.arrival_ns
            muted = self.muting.muted_seconds(block)
            samples = block.samples[round(muted * block.rate) :]
            # Audio that waited for its format would open a turn across a mute or change of voice.
            if len(samples) and block.arrival_ns >= self._cut_ns:
                stamp_ns = (block.stamp_ns or 0) + to_ns(muted)
                voice = block.voice_id or self.voice_id
                rest = self._gatherer.put(Block(samples, block.rate, stamp_ns, voice))
        return rest
