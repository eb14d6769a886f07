"""What is known of the words of one turn."""

from dataclasses import dataclass, field, replace

from affect_sensing.conversation.words.combining import overall_valence
from affect_sensing.conversation.words.model import MAX_CHARACTERS
from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import Dimension

TOO_LONG = f"a transcript of over {MAX_CHARACTERS:,} characters is left out"


@dataclass
class TurnWords:
    """``text`` is held only while more can come, as "not" and "happy" must be read together."""

    weights: WordsWeights | None = None
    valence: Dimension = field(default_factory=Dimension)
    text: str = field(default="", repr=False)

    def add(self, text: str, limit: int = MAX_CHARACTERS) -> None:
        """Of an endless turn, the latest characters count: up to ``limit``, or all of ``text``."""
        self.text = f"{self.text} {text}".strip()[-max(limit, len(text)) :]

    def with_voice(self, voice: Dimension) -> Dimension:
        return overall_valence(voice, self.valence, self.weights)

    def intensity_with(self, voice: Dimension) -> Dimension:
        """Strong words are strong emotion, however calmly they are said."""
        strength = 2 * abs(self.valence.value) - 1
        return replace(voice, value=strength) if strength > voice.value else voice
