"""What flows between the stages.

Stamps are capture times in nanoseconds, and positions count 16 kHz samples.
"""

import enum
import math
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
SECOND_NS = 1_000_000_000
SAMPLE_NS = SECOND_NS // SAMPLE_RATE
MAX_GAP_NS = SECOND_NS // 5
"""Audio is never joined across a longer gap in its stamps."""
SILENCE_DB = -120.0
DIMENSIONS = ("activation", "expectation", "intensity", "power", "valence")

Floats = NDArray[np.float32]
NO_SAMPLES: Floats = np.zeros(0, np.float32)


def to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def to_ns(seconds: float) -> int:
    return round(seconds * SECOND_NS)


def variance(samples: Floats) -> float:
    """0 for no samples. With cold caches, NumPy's own takes twice as long."""
    count = max(samples.size, 1)
    centred = samples - np.add.reduce(samples, None) / np.float32(count)
    return float(np.add.reduce(centred * centred, None)) / count


def rms(samples: Floats) -> float:
    """The root mean square about the mean, as a microphone's DC offset is no sound.

    It is never below that of ``SILENCE_DB``, so it is safe to divide by.
    """
    return max(math.sqrt(variance(samples)), math.pow(10, SILENCE_DB / 20))


def level_db(samples: Floats) -> float:
    """The RMS level in dBFS."""
    return 20 * math.log10(rms(samples))


class Piece(Protocol):
    """Anything that flows between the stages."""

    @property
    def voice_id(self) -> str: ...


class Cut(enum.IntEnum):
    """The kinds of break in a stream, numbered as in ``Marker.msg``. Each ends open turns."""

    BREAK = 1
    LEAVE = 2
    BREAK_ALL = 3
    LEAVE_ALL = 4
    END = 5

    @property
    def forgets(self) -> bool:
        """Whether the voice's state goes too."""
        return self not in (Cut.BREAK, Cut.BREAK_ALL)


@dataclass(frozen=True)
class Marker:
    """A break that travels with the audio, so that every stage meets it at the same place."""

    kind: Cut
    voice_id: str = ""

    def concerns(self, voice_id: str) -> bool:
        return voice_id == self.voice_id or self.kind not in (Cut.BREAK, Cut.LEAVE)


@dataclass(frozen=True)
class Audio:
    """Finite 16 kHz mono samples, stamped at the first."""

    samples: Floats
    stamp_ns: int
    voice_id: str = ""

    @property
    def duration(self) -> float:
        return len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True)
class Speech:
    """A piece of a turn, stamped at its first sample. A turn's first piece has offset 0."""

    samples: Floats
    stamp_ns: int
    turn_id: int
    offset: int
    end_of_turn: bool = False
    voice_id: str = ""

    @property
    def duration(self) -> float:
        return len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True)
class TurnStart:
    """The start of a turn, stamped at its first sample."""

    stamp_ns: int
    turn_id: int
    voice_id: str = ""


@dataclass(frozen=True)
class Segment:
    """A stretch of a turn, stamped at its end. ``start`` and ``end`` count within the turn."""

    stamp_ns: int
    turn_id: int
    index: int
    start: int
    end: int
    end_of_turn: bool
    level_db: float
    voice_id: str = ""

    @property
    def duration(self) -> float:
        """Seconds."""
        return (self.end - self.start) / SAMPLE_RATE

    def is_between(self, step: int) -> bool:
        """Whether it is a preview, which ends between two of a model's steps of so many samples."""
        return not self.end_of_turn and self.end % step != 0


@dataclass(frozen=True)
class Features:
    """A segment, and the extractor's ``values`` for it, of shape (features,)."""

    segment: Segment
    values: Floats

    @property
    def voice_id(self) -> str:
        return self.segment.voice_id


@dataclass(frozen=True)
class Dimension:
    """One dimension of how a voice sounds. The defaults stand for "not learned"."""

    value: float = math.nan
    spread: float = math.nan
    confidence: float = 0.0
    derived: bool = False


Reading = dict[str, Dimension]
"""All five dimensions, by name."""


@dataclass(frozen=True)
class Estimate:
    """How a segment sounds. A preview lies between two of the model's own steps."""

    segment: Segment
    reading: Reading
    is_preview: bool = False

    @property
    def voice_id(self) -> str:
        return self.segment.voice_id


@dataclass(frozen=True)
class TurnEnd:
    """A whole turn, stamped where its speech stopped. The duration is in seconds."""

    stamp_ns: int
    turn_id: int
    duration: float
    reading: Reading
    voice_id: str = ""


Result = TurnStart | Estimate | TurnEnd


@dataclass(frozen=True)
class Speaker:
    """``voice_id`` has been talking since the stamp. It may come seconds before or after that.

    It names the speech that has no voice id of its own. An empty id stands for somebody unknown.
    """

    stamp_ns: int
    voice_id: str
    is_refused: bool = False
    """Then it is stamped at its arrival, and names nobody. It only ends another person's id."""


@dataclass(frozen=True)
class Transcript:
    """A recogniser's final words, stamped at their arrival. Without an id they may be anybody's."""

    stamp_ns: int
    text: str = field(repr=False)
    voice_id: str = ""


@dataclass(frozen=True)
class TurnText:
    """Words whose turn is known, as in a recording. They come just before that turn."""

    turn_id: int
    text: str = field(repr=False)
    voice_id: str = ""


@dataclass(frozen=True)
class RobotSpeech:
    """The robot starts or stops speaking."""

    stamp_ns: int
    is_speaking: bool
    voice_id: str = ""


Words = Transcript | TurnText | RobotSpeech
"""What the fifth stage is told in order to give each turn its words."""


@dataclass(frozen=True)
class Summary:
    """What a turn adds up to, stamped where its speech stopped. See ``TurnSummary.msg``."""

    stamp_ns: int
    turn_id: int
    voice_id: str
    duration: float
    level_db: float
    reading: Reading
    label: str
    label_confidence: float
    description: str
    activation_highest: float
    valence_lowest: float
    activation_ending: float
    valence_ending: float
    activation_change: float
    valence_change: float
    words_valence: Dimension
    overall_valence: Dimension


SUMMARY_NUMBERS = (
    "activation_highest",
    "valence_lowest",
    "activation_ending",
    "valence_ending",
    "activation_change",
    "valence_change",
)
SUMMARY_DIMENSIONS = ("words_valence", "overall_valence")


@dataclass(frozen=True)
class MoodChange:
    """A person's lasting state starts, if ``active``, or ends. ``strength`` is from 0 to 1."""

    stamp_ns: int
    voice_id: str
    mood: str
    active: bool
    strength: float


Finding = Summary | MoodChange
