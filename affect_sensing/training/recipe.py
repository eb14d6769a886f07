"""A recipe: everything that decides what model training makes."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import yaml
from pydantic import Field, field_validator, model_validator

from affect_sensing.corpora.clips import CorpusEntry
from affect_sensing.corpora.labels import POINTS
from affect_sensing.errors import unknown
from affect_sensing.features.segments import SegmentSettings
from affect_sensing.model.card import DimensionName
from affect_sensing.model.folder import read_card, shipped_models
from affect_sensing.settings import Settings, parse, read_yaml
from affect_sensing.support.registry import Choice

Share = Annotated[float, Field(ge=0, le=1)]
Layers = Annotated[list[Annotated[int, Field(ge=0, le=32)]], Field(min_length=1, max_length=33)]

# A repository's main branch can change, and a recipe should always give the same model.
REVISIONS = {
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
# For a corpus without a recipe: each further change that needs no recordings.
WITHOUT_RECORDINGS = {
    "high_voice": 0.14,
    "whispering": 0.03,
    "faint_talk": 0.15,
    "clipping": 0.08,
    "long_turn": 0.5,
}
RECORDINGS = ("noises", "music", "rooms", "sounds")
"""The settings of augmentation that list files."""
CARD_FIELDS = {"name", "description", "licence", "extractor", "segments"}
"""The settings that have fields of their own on a card."""


class PretrainedSettings(Settings):
    """A pretrained Whisper encoder, and the layers whose states are taken."""

    source: str = "openai/whisper-base"
    revision: str = ""
    layers: Layers = [1, 2]


class EncoderSettings(PretrainedSettings):
    """Only the last layer's mean is needed, so it may be taken from one frame in ``stride``."""

    stride: int = Field(1, ge=1, le=10)


class TeacherSettings(PretrainedSettings):
    """A larger encoder, and the share of each derived label that its ridge regression gives."""

    source: str = "openai/whisper-small"
    layers: Layers = [4, 6, 8]
    share: Share = 0.8


class FineTuningSettings(Settings):
    """How the ``whisper`` extractor's encoder is trained. With no steps, it stays as it was."""

    steps: int = Field(0, ge=0, le=10_000_000)
    batch_size: int = Field(24, ge=2, le=1024)
    learning_rate: float = Field(3e-4, gt=0, le=0.1)
    teacher: TeacherSettings | None = None

    @model_validator(mode="after")
    def _has_steps_to_take(self) -> "FineTuningSettings":
        if self.model_fields_set and "steps" not in self.model_fields_set:
            raise ValueError("needs a number of steps. Add steps: 1500, for example")
        return self


class AugmentationSettings(Settings):
    """How many changed copies each clip gets, and the chance that a copy gets each change."""

    copies: int = Field(0, ge=0, le=100)
    speed: Share = 0.5
    overlap: Share = 0.07
    room: Share = 0.6
    noise: Share = 0.75
    colour: Share = 0.6
    band_limit: Share = 0.2
    gain: Share = 1.0
    codec: Share = 0.15
    high_voice: Share = 0.0
    whispering: Share = 0.0
    faint_talk: Share = 0.0
    with_music: Share = 0.0
    clipping: Share = 0.0
    not_speech: Share = 0.0
    long_turn: Share = 0.0
    noises: list[str] = []
    music: list[str] = []
    rooms: list[str] = []
    sounds: list[str] = []

    @model_validator(mode="after")
    def _has_copies_to_change(self) -> "AugmentationSettings":
        if self.model_fields_set and "copies" not in self.model_fields_set:
            raise ValueError("changes only copies, and there are none. Add copies: 2, for example")
        return self

    @model_validator(mode="after")
    def _has_recordings_to_play(self) -> "AugmentationSettings":
        if self.with_music and not self.music:
            raise ValueError("has with_music, and lists no music")
        if self.not_speech and not (self.sounds or self.music):
            raise ValueError("has not_speech, and lists no sounds or music")
        return self


class TargetSettings(Settings):
    """What is learned: the listeners' mean on these dimensions, and perhaps their spread."""

    dimensions: list[DimensionName] = Field(list(get_args(DimensionName)), min_length=1)
    spread: bool = True


class NetworkSettings(Settings):
    """The shape of one LSTM network. Sizes are numbers of units, and 0 turns a part off."""

    projection: int = Field(0, ge=0, le=2048)
    cells: list[Annotated[int, Field(ge=1, le=2048)]] = Field([140, 40], min_length=1, max_length=8)
    shortcut: bool = False
    bound: float = Field(0.0, ge=0, le=10)
    spread_from_means: bool = False
    dropout: float = Field(0.0, ge=0, lt=1)
    ridge: float = Field(0.0, ge=0, le=1000)
    residual: Share = 1.0

    @model_validator(mode="after")
    def _has_an_answer_to_correct(self) -> "NetworkSettings":
        if self.residual != 1 and not self.ridge:
            raise ValueError("has a residual, and no ridge regression for it. Add ridge: 1")
        return self


class FittingSettings(Settings):
    """How many networks are fitted, and how."""

    networks: int = Field(5, ge=1, le=50)
    max_epochs: int = Field(40, ge=1, le=10_000)
    patience: int = Field(6, ge=1, le=10_000)
    input_noise: float = Field(0.3, ge=0, le=10)
    learning_rate: float = Field(0.002, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0, le=10)
    batch_size: int = Field(32, ge=1, le=4096)
    clips_in_sequence: int = Field(4, ge=1, le=100)
    averaged_epochs: int = Field(2, ge=0, le=100)


class Recipe(Settings):
    """The content of a recipe's file. docs/training.md explains each setting."""

    format_version: Literal[1] = 1
    name: str = Field(pattern=r"^\w[\w. -]*$")
    description: str = ""
    licence: str = ""
    seed: int = Field(0, ge=0, lt=2**31)
    corpora: list[CorpusEntry] = Field(min_length=1, max_length=100)
    extractor: Choice = Choice(name="whisper")
    encoder: EncoderSettings = EncoderSettings()
    fine_tuning: FineTuningSettings = FineTuningSettings()
    segments: SegmentSettings = SegmentSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    targets: TargetSettings = TargetSettings()
    selection: Literal["cfs", "none"] = "cfs"
    corpus_directions: int = Field(0, ge=0, le=100)
    emotion_weights: dict[str, Annotated[float, Field(gt=0, le=1000)]] = {}
    network: NetworkSettings = NetworkSettings()
    fitting: FittingSettings = FittingSettings()
    rescale: bool = False

    def for_card(self) -> dict[str, Any]:
        """The card's ``recipe``. A card is passed on, so it does not show where the data lay."""
        rest = self.model_dump(exclude=CARD_FIELDS)
        rest["corpora"] = [
            {
                "path": Path(entry.path).name,
                **entry.model_dump(include={"weight", "copies", "leave_out"}, exclude_none=True),
            }
            for entry in self.corpora
        ]
        for kind in RECORDINGS:
            rest["augmentation"][kind] = [Path(name).name for name in rest["augmentation"][kind]]
        for encoder in filter(None, (rest["encoder"], rest["fine_tuning"]["teacher"])):
            encoder["revision"] = encoder["revision"] or REVISIONS.get(encoder["source"], "")
            encoder["source"] = Path(encoder["source"]).name
        if self.extractor.name != "whisper":
            del rest["encoder"], rest["fine_tuning"]
        return rest

    @model_validator(mode="after")
    def _encoder_is_whispers(self) -> "Recipe":
        if self.extractor.name != "whisper":
            for name in sorted({"encoder", "fine_tuning"} & self.model_fields_set):
                raise ValueError(
                    f"{name} is for the extractor whisper, not for {self.extractor.name}"
                )
        return self

    @field_validator("format_version", mode="before")
    @classmethod
    def _version_from_text(cls, version: object) -> object:
        return int(version) if isinstance(version, str) and version.isdecimal() else version

    @field_validator("emotion_weights")
    @classmethod
    def _known_emotions(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights.keys() - POINTS:
            raise ValueError(f"has the {unknown('emotion', name, POINTS)}")
        return weights

    @field_validator("extractor", mode="before")
    @classmethod
    def _name_alone(cls, extractor: object) -> object:
        return {"name": extractor} if isinstance(extractor, str) else extractor


RecipeT = TypeVar("RecipeT", bound=Recipe)


def read_recipe(path: Path, kind: type[RecipeT], corpus: CorpusEntry | None = None) -> RecipeT:
    """Read a file as this kind of recipe, with any ``corpus`` in the place of its own corpora."""
    # Read as text and typed by the settings, as YAML alone would make the speaker 010 an 8.
    values = read_yaml(path, yaml.BaseLoader)
    if corpus and isinstance(values, dict):
        values["corpora"] = [corpus]
    return parse(kind, values, str(path))


def recipe_for_corpus(corpus: CorpusEntry, *, adapting: bool, name: str = "") -> Recipe:
    """For a corpus that comes without a recipe. From scratch, it gets the default's network."""
    name = name or f"{Path(corpus.path).resolve().stem}-model"
    values: dict[str, Any] = {
        "name": re.sub(r"[^\w. -]+|^\W+", "_", name),
        "corpora": [corpus],
        "augmentation": {"copies": 2},
    }
    if not adapting:
        card = read_card(shipped_models()["default"])
        shipped = card.recipe
        values |= {"segments": card.segments, "augmentation": {"copies": 2, **WITHOUT_RECORDINGS}}
        values |= {part: shipped[part] for part in ("selection", "network")}
        # A small corpus has short epochs, so it may need many. A large one stops early.
        values["fitting"] = shipped["fitting"] | {"max_epochs": 100, "patience": 8}
    return parse(Recipe, values, corpus.path)
