"""A model's card: everything about it but its weights."""

from typing import Any, Final, Literal

from pydantic import Field

from affect_sensing.features.segments import SegmentSettings
from affect_sensing.settings import Settings
from affect_sensing.support.registry import Choice

FORMAT_VERSION: Final = 1

DimensionName = Literal["activation", "expectation", "intensity", "power", "valence"]


class Calibration(Settings):
    """Confidence is the logistic function of weighted cues, and never above ``ceiling``."""

    intercept: float
    weights: dict[str, float] = {}
    ceiling: float = Field(1.0, ge=0, le=1)
    fitted_on: str = ""


class LearnedDimension(Settings):
    """``derived`` is true if it was learned from emotion categories, and not from ratings."""

    derived: bool
    has_spread: bool
    calibration: Calibration


class TrainingCorpus(Settings):
    """A corpus that the model learned from, and its speakers in each split."""

    name: str
    credit: str = ""
    clips: int
    train_speakers: list[str]
    dev_speakers: list[str]
    test_speakers: list[str]


class Card(Settings):
    """The content of ``card.yaml``."""

    format_version: Literal[1]
    name: str
    description: str = ""
    licence: str = ""
    extractor: Choice
    segments: SegmentSettings = SegmentSettings()
    estimator: Choice = Choice(name="lstm")
    dimensions: dict[DimensionName, LearnedDimension] = {}
    training_data: list[TrainingCorpus] = []
    scores: dict[str, Any] = {}
    recipe: dict[str, Any] = {}
    checksums: dict[str, str] = {}
    """The SHA-256 of each file that is needed to run the model."""
