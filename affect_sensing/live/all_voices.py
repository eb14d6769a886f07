"""The fifth stage in a live pipeline."""

from collections.abc import Callable

from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.live.pipeline import PerVoice
from affect_sensing.stream import Cut, Finding, Marker, Result, Speaker, Words


class AllVoices(PerVoice[Result, Finding]):
    """Has one interpreter in place of a copy for each voice, as a person may leave and return."""

    def __init__(self, interpreter: Interpreter, on_fault: Callable[[Exception], None]) -> None:
        super().__init__(lambda: interpreter, on_fault)
        self._interpreter = interpreter

    def push(self, piece: Result | Words | Marker) -> list[Finding | Marker]:
        if not isinstance(piece, Marker):
            return self._interpret(piece)
        ready = self._interpreter.flush(piece.concerns)
        if piece.kind is Cut.END:
            ready += self._interpreter.forget()
        return [*ready, piece]

    def hear(self, speaker: Speaker) -> list[Finding | Marker]:
        return self._interpret(speaker)

    def _interpret(self, piece: Result | Speaker | Words) -> list[Finding | Marker]:
        try:
            return [*self._interpreter.push(piece)]
        except Exception as error:  # An estimator plugin's readings can hold anything.
            self._on_fault(error)
        ended = self._interpreter.forget()
        self._interpreter.reset()
        return [*ended]
