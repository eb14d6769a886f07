"""A model's card: everything about it but its weights."""

from typing import Any, Final, Literal

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer

from affect_sensing.errors import unknown
from affect_sensing.features.segments import SegmentSettings
from affect_sensing.settings import Settings
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.registry import Choice

FORMAT_VERSION: Final = 1

DimensionName = Literal["activation", "expectation", "intensity", "power", "valence"]
ClassName = Literal["neutral", "happy", "angry", "sad", "surprised", "other"]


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


class LabelClass(Settings):
    """A class's score is the intercept and the weighted values of a whole turn."""

    intercept: float
    weights: dict[str, float] = {}

    @field_validator("weights")
    @classmethod
    def _are_dimensions(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in sorted(weights.keys() - set(DIMENSIONS)):
            raise ValueError(f"has an {unknown('dimension', name, DIMENSIONS)}")
        return weights


class LabelRule(Settings):
    """A multinomial logistic regression. The likeliest class is the label, unless it is ``other``,
    is less likely than ``least_probability``, or the mean confidence is below ``least_confidence``.
    """

    classes: dict[ClassName, LabelClass] = Field(min_length=2)
    least_probability: float = Field(0.5, ge=0, le=1)
    least_confidence: float = Field(0.0, ge=0, le=1)
    fitted_on: str = ""


class WordsWeights(Settings):
    """How the valence of the voice and that of the words make the overall valence."""

    share: float = Field(0.5, ge=0, lt=1)
    """The words' share of the weight, when they are as confident as the voice."""
    emphasis: float = Field(0.9, ge=0, le=1)
    """At 0 the two are averaged. At 1 the stronger counts in full, unless the other opposes it."""
    fitted_on: str = ""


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
    labels: LabelRule | None = None
    words: WordsWeights | None = None
    training_data: list[TrainingCorpus] = []
    scores: dict[str, Any] = {}
    recipe: dict[str, Any] = {}
    checksums: dict[str, str] = {}
    """The SHA-256 of each file that is needed to run the model."""

    @model_serializer(mode="wrap")
    def _without_absent_parts(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A card without ``labels`` or ``words`` stays readable by versions that know of none."""
        return {key: value for key, value in serialize(self).items() if value is not None}
