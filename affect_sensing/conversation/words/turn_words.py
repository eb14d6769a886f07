"""What is known of the words of one turn."""

from dataclasses import dataclass, field, replace

from affect_sensing.conversation.words.combining import overall_valence
from affect_sensing.conversation.words.model import MAX_CHARACTERS
from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import Dimension, Reading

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

    def with_reading(self, reading: Reading) -> Reading:
        """The reading with the words counted into its valence and its intensity.

        Strong words are strong emotion, however calmly they are said. That holds as far as they
        are sure, and only on the overall valence's side: a greeting makes no gloom more intense.
        """
        words, valence = self.valence, self.with_voice(reading["valence"])
        intensity, strength = reading["intensity"], 2 * abs(words.value) * words.confidence - 1
        if words.value * valence.value > 0 and strength > intensity.value:
            intensity = replace(intensity, value=strength)
        return reading | {"valence": valence, "intensity": intensity}
