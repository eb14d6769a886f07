"""Gives a transcript's cues to the turns that they overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from affect_sensing.analysis.transcript_files import Cue, read_cues
from affect_sensing.analysis.transcripts import Warn
from affect_sensing.conversation.words.matching import Span

# A turn gets a cue if their overlap is this share of the cue, or that share of the turn.
SHARE_OF_CUE, SHARE_OF_TURN = 1 / 3, 1 / 2
# With more than this share of the words outside every turn, the user is warned.
MOST_LEFT_OUT = 0.25


@dataclass(frozen=True)
class Subtitles:
    """The words of an SRT or VTT file, which go to the turns that they overlap."""

    path: Path
    cues: Sequence[Cue] = field(repr=False)
    has_words = True

    @classmethod
    def read(cls, path: Path, warn: Warn) -> "Subtitles":
        return cls(path, read_cues(path, warn))

    def place(self, turns: Sequence[Span], warn: Warn) -> Iterator[tuple[Span, str]]:
        starts = [turn.start_ns for turn in turns]
        latest_ends = list(accumulate((turn.end_ns for turn in turns), max))
        words = left_out = 0
        for cue in self.cues:
            near = turns[bisect_left(latest_ends, cue.start_ns) : bisect_right(starts, cue.end_ns)]
            chosen = _turns_of(cue, near)
            yield from ((turn, cue.text) for turn in chosen)
            count = len(cue.text.split())
            words, left_out = words + count, left_out + count * (not chosen)
        if not words:
            warn(f"{self.path} has no words")
        elif left_out > MOST_LEFT_OUT * words:
            warn(
                f"{left_out / words:.0%} of the words in {self.path} lie outside the turns. "
                "Is it for another recording, or are its times shifted?"
            )


def _turns_of(cue: Cue, turns: Sequence[Span]) -> list[Span]:
    """A cue that is shown long after a short turn still belongs to it, but not to the next."""
    return [
        turn
        for turn in turns
        if min(cue.end_ns, turn.end_ns) - max(cue.start_ns, turn.start_ns)
        >= min(
            SHARE_OF_CUE * (cue.end_ns - cue.start_ns),
            SHARE_OF_TURN * (turn.end_ns - turn.start_ns),
        )
    ]
