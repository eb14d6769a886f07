"""Finds the turn that a transcript is of, by when it arrived. No recogniser says more."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Generic, Protocol, TypeVar

from affect_sensing.stream import SECOND_NS, RobotSpeech, Transcript, to_ns

# Seconds after a turn's end. Its words are due between the first two, and can come until the third.
DUE_FROM, DUE_UNTIL, MAX_DELAY = -0.75, 3.25, 10.0
# A recogniser's delay in seconds, until its own is known.
USUAL_DELAY = 0.8
# A turn has room for this many words a second, after the time that it takes to hear the first.
WORDS_A_SECOND, FIRST_WORD_SECONDS = 5.0, 0.3
# A turn is reported up to this long after its start.
START_LAG_NS = to_ns(2)
MAX_WAITING = 100

# What speaks against a turn. The one with the least gets the words.
IN_MID_TURN, NO_ROOM, OVERDUE, ALREADY_TRANSCRIBED = 2.0, 2.2, 2.5, 3.0
# For each second from the usual delay. It only decides between equals.
UNUSUAL_DELAY = 0.01


class Spoken(Protocol):
    """What matching needs to know of a turn. An open one's ``end_ns`` is how far it has got."""

    voice_id: str
    start_ns: int
    end_ns: int
    is_open: bool
    word_count: int


@dataclass(eq=False)
class Span:
    """The least that is ``Spoken``."""

    voice_id: str
    start_ns: int
    end_ns: int
    is_open: bool = False
    word_count: int = 0


Turn = TypeVar("Turn", bound=Spoken)


class Matcher(Generic[Turn]):
    """Holds each transcript until it is clear whose it is. Give it everything in order of time.

    The robot's speech is a turn too, as a recogniser may have heard it. Its words are dropped.
    """

    def __init__(self) -> None:
        self.matched = self.unmatched = self.muted = 0
        """How many transcripts went to a turn, to none, and to the robot."""
        self._waiting: list[tuple[Transcript, Span | None]] = []
        self._robot: Span | None = None
        self._delays: deque[float] = deque(maxlen=9)

    def hear(self, piece: Transcript | RobotSpeech) -> None:
        robot = self._robot
        if isinstance(piece, Transcript):
            if robot and robot.is_open:
                self.muted += 1
            elif len(self._waiting) >= MAX_WAITING:
                self.unmatched += 1
            else:
                self._waiting.append((piece, robot))
        elif robot and robot.is_open:
            robot.end_ns, robot.is_open = piece.stamp_ns, piece.is_speaking
        elif piece.is_speaking:
            self._robot = Span("", piece.stamp_ns, piece.stamp_ns, is_open=True)

    def forget(self) -> None:
        """Drop the words that wait. The robot goes on speaking, if it is."""
        self._waiting.clear()
        self._robot = self._robot if self._robot and self._robot.is_open else None

    def match(self, turns: Sequence[Turn], now_ns: float) -> Iterator[tuple[Turn, Transcript]]:
        """Each transcript that can now be given out, with its turn. ``turns`` are the latest."""
        waiting, self._waiting = self._waiting, []
        for transcript, robot in waiting:
            is_behind = any(each.voice_id == transcript.voice_id for each, _ in self._waiting)
            candidates = _candidates(transcript, turns, robot)
            best = self._choose(transcript, candidates, could_end=False)
            is_in_doubt = best is not self._choose(transcript, candidates, could_end=True)
            # The words may be of a short turn that is yet to be reported.
            is_spare = not best or (best.word_count and _delay(transcript, best) > DUE_UNTIL)
            if (
                is_behind
                or is_in_doubt
                or (is_spare and now_ns < transcript.stamp_ns + START_LAG_NS)
            ):
                self._waiting.append((transcript, robot))
            elif best is None:
                self.unmatched += 1
            else:
                self._count(transcript, best, is_robot=best is robot)
                yield from ((turn, transcript) for turn in turns if turn is best)

    def _count(self, transcript: Transcript, turn: Spoken, *, is_robot: bool) -> None:
        turn.word_count += len(transcript.text.split())
        self.muted += is_robot
        self.matched += not is_robot
        if not turn.is_open and (delay := _delay(transcript, turn)) >= DUE_FROM:
            self._delays.append(delay)

    def _choose(
        self, transcript: Transcript, turns: Sequence[Spoken], *, could_end: bool
    ) -> Spoken | None:
        """With ``could_end``, an open turn is taken to end just when its words would be due."""
        usual = median(self._delays or [USUAL_DELAY])
        count = len(transcript.text.split())

        def doubt(turn: Spoken) -> float:
            delay, spoken_ns = _delay(transcript, turn), min(turn.end_ns, transcript.stamp_ns)
            if turn.is_open:
                delay = usual if could_end and delay >= DUE_FROM else -math.inf
                spoken_ns = transcript.stamp_ns
            seconds = (spoken_ns - turn.start_ns) / SECOND_NS - FIRST_WORD_SECONDS
            return (
                IN_MID_TURN * (delay < DUE_FROM)
                + NO_ROOM * (turn.word_count + count > max(1, seconds * WORDS_A_SECOND))
                + OVERDUE * (delay > DUE_UNTIL)
                + ALREADY_TRANSCRIBED * (turn.word_count > 0 and turn is not turns[-1])
                + UNUSUAL_DELAY * min(abs(delay - usual), MAX_DELAY)
            )

        return min(turns, key=doubt, default=None)


def _candidates(
    transcript: Transcript, turns: Sequence[Spoken], robot: Span | None
) -> list[Spoken]:
    """Words come in the order of speech, so no turn before the robot's or a transcribed one."""
    own = [turn for turn in turns if turn.voice_id in ("", transcript.voice_id or turn.voice_id)]
    begun = [
        turn
        for turn in (*own, *filter(None, [robot]))
        if turn.start_ns <= transcript.stamp_ns
        and (turn.is_open or _delay(transcript, turn) <= MAX_DELAY)
    ]
    passed = [turn.start_ns for turn in begun if turn.word_count]
    earliest_ns = max([*passed, robot.end_ns if robot else -math.inf])
    later = [turn for turn in begun if turn.is_open or turn is robot or turn.end_ns > earliest_ns]
    return sorted(later, key=lambda turn: turn.start_ns)


def _delay(transcript: Transcript, turn: Spoken) -> float:
    return (transcript.stamp_ns - turn.end_ns) / SECOND_NS
