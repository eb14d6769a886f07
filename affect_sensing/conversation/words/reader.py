"""Takes the words that the fifth stage is told, and has each turn's rated."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, Protocol, TypeVar

from affect_sensing.conversation.words.matching import MAX_DELAY, Matcher, Spoken
from affect_sensing.conversation.words.model import MAX_CHARACTERS, TextModel, spoken_words
from affect_sensing.conversation.words.turn_words import TOO_LONG, TurnWords
from affect_sensing.errors import AffectError
from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import RobotSpeech, TurnText, Words, to_ns

# Each piece has its turn's text rated again, which must not hold up the audio. About two minutes.
MAX_REREAD = 2000


class Worded(Spoken, Protocol):
    words: TurnWords


Turn = TypeVar("Turn", bound=Worded)


class WordReader(Generic[Turn]):
    """``model`` gives the text model, without which words are ignored."""

    def __init__(
        self,
        model: Callable[[], TextModel | None],
        weights: WordsWeights | None,
        warn: Callable[[str], None],
    ) -> None:
        self.matcher = Matcher[Turn]()
        self._model, self._weights, self._warn = model, weights, warn
        self._coming: dict[tuple[str, int], TurnWords] = {}

    def take(self, piece: Words) -> None:
        if isinstance(piece, RobotSpeech):
            self.matcher.hear(piece)
        elif len(piece.text) > MAX_CHARACTERS:
            self._warn(TOO_LONG)
        elif self._model() and (text := spoken_words(piece.text)):
            if isinstance(piece, TurnText):
                key = piece.voice_id, piece.turn_id
                self._coming.setdefault(key, TurnWords(self._weights)).add(text)
            else:
                self.matcher.hear(replace(piece, text=text))

    def words_of_new_turn(self, voice_id: str, turn_id: int) -> TurnWords:
        words = self._coming.pop((voice_id, turn_id), None) or TurnWords(self._weights)
        self._rate(words)
        return words

    def give_out(self, turns: Sequence[Turn], now_ns: int) -> list[Turn]:
        """Give the latest turns what has come for them. Return those whose valence has changed."""
        before = {}
        for turn, transcript in self.matcher.match(turns, now_ns):
            turn.words.add(transcript.text, MAX_REREAD)
            before[turn] = turn.words.valence
        for turn in before:
            self._rate(turn.words)
        return [turn for turn in before if turn.words.valence != before[turn]]

    def forget_text(self, turns: Sequence[Turn], now_ns: int) -> None:
        """That of the turns that can get no more."""
        for turn in turns:
            if not turn.is_open and turn.end_ns < now_ns - to_ns(MAX_DELAY):
                turn.words.text = ""

    def forget(self, open_turns: Sequence[Turn]) -> None:
        self.matcher.forget()
        for turn in open_turns:
            turn.words, turn.word_count = TurnWords(self._weights), 0

    def _rate(self, words: TurnWords) -> None:
        try:
            if words.text and (model := self._model()):
                words.valence = model.valence(words.text)
        except AffectError as error:
            self._warn(str(error))
