"""The stages from audio to estimates, joined, without ROS."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar, cast

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block
from affect_sensing.conversation.voices.clustering import SpeakerClusters
from affect_sensing.conversation.voices.settling import with_settled_ids
from affect_sensing.conversation.voices.stage import OFF, SpeakerSettings, VoiceTurnTaker
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.stream import SAMPLE_RATE, Audio, Floats, Marker, Result, Speaker, Speech
from affect_sensing.turns.taking import TurnSettings, TurnTaker

In_contra = TypeVar("In_contra", contravariant=True)
Out_co = TypeVar("Out_co", covariant=True)
Middle = TypeVar("Middle")
Next = TypeVar("Next")


class Stage(Protocol[In_contra, Out_co]):
    """Takes a piece of the stream and returns what is ready. It never reads a clock."""

    @property
    def due_ns(self) -> float:
        """The capture time before which more audio can bring no result of this stage.

        It is infinite while the stage waits for nothing. Only the live ``Gatherer`` reads it, to
        wake the stages no more often than they have something to say.
        """

    def push(self, piece: In_contra, /) -> Sequence[Out_co]: ...

    def flush(self) -> Sequence[Out_co]:
        """Return what is still held, as the stream has ended or is interrupted."""

    def reset(self) -> None:
        """Go back to the state of a new stage."""


def tell(stage: object, speaker: Speaker) -> None:
    """Say who is talking to a stage that has a ``hear`` method. The others need not know.

    A refused id is for the fifth stage alone, so that it changes no turn and no estimate.
    """
    if not speaker.is_refused and (hear := getattr(stage, "hear", None)):
        hear(speaker)


def run_stage(
    stage: Stage[Block, Next],
    pieces: Iterable[Block | Marker | Speaker],
    forget: Callable[[], None] = lambda: None,
) -> Iterator[Next]:
    """Stream one voice's recording through a stage, from a fresh state, and obey its markers.

    Ids are told to the stage, and come out among its results.
    """
    stage.reset()
    voice_id = ""
    for piece in pieces:
        if isinstance(piece, Block):
            voice_id = piece.voice_id
            yield from stage.push(piece)
        elif isinstance(piece, Speaker):
            tell(stage, piece)
            yield cast(Next, piece)
        elif piece.concerns(voice_id):
            yield from stage.flush()
            if piece.kind.forgets:
                forget()
    yield from stage.flush()


class Chain(Generic[In_contra, Out_co]):
    """Two stages in a row, which together are a stage."""

    def __init__(self, first: Stage[In_contra, Middle], second: Stage[Middle, Out_co]) -> None:
        self._first, self._second = first, second

    def then(self, following: Stage[Out_co, Next]) -> "Chain[In_contra, Next]":
        return Chain(self, following)

    @property
    def due_ns(self) -> float:
        return min(self._first.due_ns, self._second.due_ns)

    def push(self, piece: In_contra, /) -> list[Out_co]:
        return self._hand_on(self._first.push(piece))

    def hear(self, speaker: Speaker) -> None:
        tell(self._first, speaker)
        tell(self._second, speaker)

    def flush(self) -> list[Out_co]:
        return [*self._hand_on(self._first.flush()), *self._second.flush()]

    def _hand_on(self, pieces: Sequence[Any]) -> list[Out_co]:
        """An id that a stage has found goes past the later stages, and comes out at the end."""
        ready: list[Out_co] = []
        for piece in pieces:
            if isinstance(piece, Speaker):
                tell(self._second, piece)
                ready.append(cast(Out_co, piece))
            else:
                ready += self._second.push(piece)
        return ready

    def reset(self) -> None:
        self._first.reset()
        self._second.reset()

    def forget(self) -> None:
        """Clear what is remembered of a voice that has left. Times and turn ids go on."""

    def run(
        self: "Chain[Block, Out_co]", pieces: Iterable[Block | Marker | Speaker]
    ) -> Iterator[Out_co]:
        return run_stage(self, pieces, self.forget)

    def run_samples(self: "Chain[Block, Out_co]", samples: Floats) -> Iterator[Out_co]:
        """The same for 16 kHz mono samples in memory, of shape (samples,)."""
        size = 10 * SAMPLE_RATE
        firsts = range(0, len(samples), size)
        return self.run(Block(samples[first : first + size], SAMPLE_RATE) for first in firsts)


class Pipeline(Chain[Block, Result]):
    """Blocks of audio in; ``TurnStart``, ``Estimate`` and ``TurnEnd`` out.

    ``step`` is the seconds between estimates, or None for the model's own. With ``speakers``,
    a ``Speaker`` for each turn comes out among them.
    """

    def __init__(
        self,
        model: Model,
        *,
        channel: str = "auto",
        turns: TurnSettings | None = None,
        memory: MemorySettings | None = None,
        step: float | None = None,
        speakers: SpeakerSettings | None = None,
    ) -> None:
        turns, speakers = turns or TurnSettings(), speakers or SpeakerSettings()
        self._people = SpeakerClusters(speakers.forget_after)
        self._is_by_voice = speakers.speakers != OFF
        self._taker = (
            VoiceTurnTaker(turns, speakers, self._people) if self._is_by_voice else TurnTaker(turns)
        )
        finding = Chain(Capture(channel), cast(Stage[Audio, Speech], self._taker))
        rating = Chain(model.create_segmenter(step), Tracker(model, memory or MemorySettings()))
        super().__init__(finding, rating)

    def run(self, pieces: Iterable[Block | Marker | Speaker]) -> Iterator[Result]:
        if not self._is_by_voice:
            yield from super().run(pieces)
            return
        try:
            yield from with_settled_ids(super().run(pieces))
        finally:
            self.reset()  # No voice print outlasts its recording.

    def rule_out_speech(self, is_ruled_out: bool) -> None:
        """Say whether the audio that follows counts as a pause, whatever it holds.

        It has no effect with ``speakers``.
        """
        if isinstance(self._taker, TurnTaker):
            self._taker.is_ruled_out = is_ruled_out

    def reset(self) -> None:
        super().reset()
        self._people.clear()
        self._people.named = 0

    def forget(self) -> None:
        self._taker.forget_voices()
        self._second.reset()
