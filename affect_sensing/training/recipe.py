"""A recipe: everything that decides what model training makes."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import yaml
from pydantic import Field, field_validator, model_validator

from affect_sensing.corpora.clips import CorpusEntry
from affect_sensing.corpora.labels import POINTS
from affect_sensing.errors import unknown
from affect_sensing.features.segments import SegmentSettings
from affect_sensing.model.card import DimensionName
from affect_sensing.model.lstm import WHY_NOT_BIDIRECTIONAL
from affect_sensing.settings import Settings, parse, read_yaml
from affect_sensing.support.registry import Choice

Share = Annotated[float, Field(ge=0, le=1)]
Normalisation = Literal["mvs_all", "mvs_spk", "nrm_all", "nrm_spk", "m+n_all", "m+n_spk"]

TOPOLOGIES = {"T1": [140, 40], "T2": [100, 20], "T3": [40, 20]}
# For Rprop this is each weight's first step.
LEARNING_RATES = {"rprop": 0.01, "bptt": 0.1}


class EncoderSettings(Settings):
    """What the ``whisper`` extractor's network is cut from."""

    source: str = "openai/whisper-base"
    layers: list[Annotated[int, Field(ge=0, le=32)]] = Field([1, 2], min_length=1, max_length=33)


class AugmentationSettings(Settings):
    copies: int = Field(0, ge=0, le=100)
    speed: Share = 0.5
    overlap: Share = 0.07
    room: Share = 0.6
    noise: Share = 0.75
    colour: Share = 0.6
    band_limit: Share = 0.2
    gain: Share = 1.0
    codec: Share = 0.15
    noises: list[str] = []

    @model_validator(mode="after")
    def _has_copies_to_change(self) -> "AugmentationSettings":
        if self.model_fields_set and "copies" not in self.model_fields_set:
            raise ValueError("changes only copies, and there are none. Add copies: 2, for example")
        return self


class TargetSettings(Settings):
    dimensions: list[DimensionName] = Field(list(get_args(DimensionName)), min_length=1)
    spread: bool = True


class BaselineSettings(Settings):
    """What a study fits in place of a network."""

    kind: Literal["svr", "svm", "crf"]
    levels: int = Field(4, ge=2, le=100)
    complexity: float = Field(1.0, gt=0, le=1e6)


class NetworkSettings(Settings):
    kind: Literal["lstm", "rnn", "feedforward"] = "lstm"
    bidirectional: bool = False
    projection: int = Field(0, ge=0, le=2048)
    cells: list[Annotated[int, Field(ge=1, le=2048)]] = Field([140, 40], min_length=1, max_length=8)
    shortcut: bool = False
    bound: float = Field(0.0, ge=0, le=10)
    spread_from_means: bool = False
    dropout: float = Field(0.0, ge=0, lt=1)

    @field_validator("cells", mode="before")
    @classmethod
    def _named_topology(cls, cells: object) -> object:
        if isinstance(cells, str) and cells.upper() not in TOPOLOGIES:
            raise ValueError(
                f"should be a list, and is the {unknown('topology', cells, TOPOLOGIES)}"
            )
        return TOPOLOGIES[cells.upper()] if isinstance(cells, str) else cells

    @model_validator(mode="after")
    def _has_two_directions(self) -> "NetworkSettings":
        if self.bidirectional and self.kind == "feedforward":
            raise ValueError("cannot be both feedforward and bidirectional")
        if self.bidirectional and any(cells % 2 for cells in self.cells):
            raise ValueError("needs even numbers of cells, to share them between two directions")
        return self


class FittingSettings(Settings):
    networks: int = Field(5, ge=1, le=50)
    max_epochs: int = Field(40, ge=1, le=10_000)
    patience: int = Field(6, ge=1, le=10_000)
    input_noise: float = Field(0.3, ge=0, le=10)
    learning_rate: float = Field(0.002, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0, le=10)
    batch_size: int = Field(32, ge=1, le=4096)
    clips_in_sequence: int = Field(4, ge=1, le=100)
    optimiser: Literal["adamw", "rprop", "bptt"] = "adamw"
    loss: Literal["ccc", "squared"] = "ccc"
    stop_on: Literal["loss", "correlation"] = "loss"
    averaged_epochs: int = Field(2, ge=0, le=100)

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_optimiser(cls, values: object) -> object:
        if isinstance(values, dict) and (rate := LEARNING_RATES.get(str(values.get("optimiser")))):
            return {"learning_rate": rate, "weight_decay": 0, **values}
        return values

    @model_validator(mode="after")
    def _decay_is_adamws(self) -> "FittingSettings":
        if self.weight_decay and self.optimiser != "adamw":
            raise ValueError(f"has a weight_decay, which {self.optimiser} does not use")
        return self


class Recipe(Settings):
    format_version: Literal[1] = 1
    name: str = Field(pattern=r"^\w[\w. -]*$")
    description: str = ""
    licence: str = ""
    seed: int = Field(0, ge=0, lt=2**31)
    corpora: list[CorpusEntry] = Field(min_length=1, max_length=100)
    extractor: Choice = Choice(name="whisper")
    encoder: EncoderSettings = EncoderSettings()
    segments: SegmentSettings = SegmentSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    targets: TargetSettings = TargetSettings()
    normalisation: Normalisation = "mvs_all"
    selection: Literal["floating", "cfs", "none"] = "cfs"
    select_for: Literal["targets", "all"] = "targets"
    corpus_directions: int = Field(0, ge=0, le=100)
    emotion_weights: dict[str, Annotated[float, Field(gt=0, le=1000)]] = {}
    network: NetworkSettings = NetworkSettings()
    fitting: FittingSettings = FittingSettings()
    baseline: BaselineSettings | None = None

    @property
    def by_frame(self) -> bool:
        return self.extractor.name == "frames"

    @property
    def by_speaker(self) -> bool:
        return self.normalisation.endswith("_spk")

    def reasons_not_live(self) -> list[str]:
        """Why a saved model could not honour this recipe, if it could not."""
        reasons = {
            WHY_NOT_BIDIRECTIONAL: self.network.bidirectional,
            f"{self.normalisation} needs all of a speaker's speech before it can start": (
                self.by_speaker
            ),
            "the live estimator takes a step a segment, not one a frame": self.by_frame,
            "a baseline has no spread or confidence to give": self.baseline is not None,
        }
        return [reason for reason, applies in reasons.items() if applies]

    @model_validator(mode="after")
    def _encoder_is_whispers(self) -> "Recipe":
        if "encoder" in self.model_fields_set and self.extractor.name != "whisper":
            raise ValueError(f"encoder is for the extractor whisper, not for {self.extractor.name}")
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

    @field_validator("baseline", mode="before")
    @classmethod
    def _kind_alone(cls, baseline: object) -> object:
        return {"kind": baseline} if isinstance(baseline, str) else baseline

    @field_validator("extractor", mode="before")
    @classmethod
    def _name_alone(cls, extractor: object) -> object:
        return {"name": extractor} if isinstance(extractor, str) else extractor


def read_recipe(path: Path, corpus: CorpusEntry | None = None) -> Recipe:
    """Read a recipe, with ``corpus`` in the place of its own corpora if one is given."""
    # Read as text and typed by the settings, as YAML alone would make the speaker 010 an 8.
    values = read_yaml(path, yaml.BaseLoader)
    if corpus and isinstance(values, dict):
        values["corpora"] = [corpus]
    return parse(Recipe, values, str(path))
