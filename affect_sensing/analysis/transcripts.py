"""Gives the turns of a recording their words, before the fifth stage sums them up."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Protocol

from affect_sensing.conversation.words.matching import MAX_DELAY, Matcher, Span
from affect_sensing.conversation.words.model import MAX_CHARACTERS, spoken_words
from affect_sensing.conversation.words.turn_words import TOO_LONG
from affect_sensing.errors import AffectError, counted
from affect_sensing.stream import (
    Estimate,
    Result,
    RobotSpeech,
    Speaker,
    Transcript,
    TurnEnd,
    TurnStart,
    TurnText,
    to_ns,
)

SUBTITLE_SUFFIXES = (".srt", ".vtt")

Warn = Callable[[str], None]
Heard = Result | Speaker


class WordSource(Protocol):
    """A recording's words."""

    @property
    def has_words(self) -> bool:
        """Whether there may be any. It is asked once the recording has been opened."""

    def place(self, turns: Sequence[Span], warn: Warn) -> Iterable[tuple[Span, str]]:
        """Each piece of text with its turn. The turns are all there are, by their starts."""


def with_words(
    results: Iterable[Heard], source: WordSource, warn: Warn
) -> Iterator[Heard | TurnText]:
    """The results, with each turn's text before it. With words, none comes until all are known."""
    results = iter(results)
    held = list(islice(results, 1))
    if not source.has_words:
        yield from chain(held, results)
        return
    try:
        held.extend(results)
    except AffectError:  # What came before the damage still counts.
        yield from _place(held, source, lambda _text: None)
        raise
    yield from _place(held, source, warn)


def _place(results: Sequence[Heard], source: WordSource, warn: Warn) -> Iterator[Heard | TurnText]:
    turns = {
        Span(end.voice_id, end.stamp_ns - to_ns(end.duration), end.stamp_ns): end.turn_id
        for end in results
        if isinstance(end, TurnEnd)
    }
    texts: dict[tuple[str, int], list[str]] = defaultdict(list)
    for turn, text in source.place(sorted(turns, key=lambda turn: turn.start_ns), warn):
        texts[turn.voice_id, turns[turn]].append(text)
    for result in results:
        if isinstance(result, TurnStart | Estimate):  # A marked turn has no TurnStart.
            turn_id = (result.segment if isinstance(result, Estimate) else result).turn_id
            pieces = texts.pop((result.voice_id, turn_id), [])
            yield from (TurnText(turn_id, text, result.voice_id) for text in pieces)
        yield result


def with_marked_words(
    results: Iterable[Result], texts: Sequence[str]
) -> Iterator[Result | TurnText]:
    """The same for turns that the user marked, whose ids count the ``texts``."""
    for result in results:
        if isinstance(result, Estimate) and not result.segment.index:
            turn_id = result.segment.turn_id
            yield TurnText(turn_id, texts[turn_id], result.voice_id)
        yield result


@dataclass
class Arrivals:
    """A bag's transcripts and mutes, which are matched as on a robot. Reading the bag fills it."""

    has_words: bool = False
    pieces: list[Transcript | RobotSpeech] = field(default_factory=list)

    def place(self, turns: Sequence[Span], warn: Warn) -> Iterator[tuple[Span, str]]:
        matcher, recent, begun = Matcher[Span](), list[Span](), 0
        for piece in self.pieces:
            if isinstance(piece, RobotSpeech):
                matcher.hear(piece)
                continue
            if len(piece.text) > MAX_CHARACTERS:
                warn(TOO_LONG)
            if text := spoken_words(piece.text):
                matcher.hear(replace(piece, text=text))
            while begun < len(turns) and turns[begun].start_ns <= piece.stamp_ns:
                recent.append(turns[begun])
                begun += 1
            recent = [turn for turn in recent if turn.end_ns >= piece.stamp_ns - to_ns(MAX_DELAY)]
            yield from ((turn, found.text) for turn, found in matcher.match(recent, math.inf))
        if matcher.unmatched:
            warn(f"no turn was found for {counted(matcher.unmatched, 'transcript')}")
