"""The fifth stage behind a recording's estimates."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.words.model import TextModel
from affect_sensing.model.card import Card
from affect_sensing.stream import (
    Estimate,
    Finding,
    MoodChange,
    Reading,
    Result,
    Speaker,
    Summary,
    Transcript,
    TurnText,
    Words,
)


@dataclass(frozen=True)
class WholeMood:
    """A mood that has ended. ``reading`` is that of the estimate at which it was found."""

    start: MoodChange
    end_ns: int
    reading: Reading


Interpreted = Result | Summary | WholeMood


class Conversation:
    """Adds summaries and moods to one recording's results, and gives estimates their speaker."""

    def __init__(
        self,
        card: Card,
        settings: ConversationSettings | None = None,
        warn: Callable[[str], None] = lambda _text: None,
        text_model: Callable[[], TextModel] | None = None,
    ) -> None:
        """``text_model`` loads it. That is put off until there are words."""
        self.interpreter = Interpreter(card.labels, settings, warn, weights=card.words)
        self._text_model = text_model
        self.reset()

    def reset(self) -> None:
        self.interpreter.reset()
        self._started: dict[tuple[str, str], WholeMood] = {}
        self._reading: Reading = {}

    @property
    def has_speech(self) -> bool:
        return bool(self._reading)

    def follow(self, results: Iterable[Result | Speaker | Words]) -> Iterator[Interpreted]:
        """Take the next results. More may follow."""
        for result in results:
            if self._text_model and isinstance(result, Transcript | TurnText) and result.text:
                self.interpreter.text_model = self._text_model()
            findings = self.interpreter.push(result)
            if isinstance(result, Estimate):
                self._reading = result.reading
                speaker = self.interpreter.speaker_of(result.voice_id)
                yield replace(result, segment=replace(result.segment, voice_id=speaker))
            elif isinstance(result, Result):
                yield result
            yield from self.pair(findings)

    def run(self, results: Iterable[Result | Speaker | Words]) -> Iterator[Interpreted]:
        """Take all of a recording's results. Its moods end with it."""
        yield from self.follow(results)
        yield from self.pair(self.interpreter.flush() + self.interpreter.forget())

    def pair(self, findings: Iterable[Finding]) -> Iterator[Summary | WholeMood]:
        """Join each mood's start to its end, and pass summaries on."""
        for found in findings:
            if isinstance(found, Summary):
                yield found
            elif found.active:
                self._started[found.voice_id, found.mood] = WholeMood(found, 0, self._reading)
            else:
                yield replace(
                    self._started.pop((found.voice_id, found.mood)), end_ns=found.stamp_ns
                )
