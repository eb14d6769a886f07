"""A recipe with the options that only the papers' comparisons use."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator, model_validator

from affect_sensing.errors import AffectError, unknown
from affect_sensing.model.lstm import WHY_NOT_BIDIRECTIONAL
from affect_sensing.settings import Settings
from affect_sensing.training.recipe import FittingSettings, NetworkSettings, Recipe, read_recipe

Normalisation = Literal["mvs_all", "mvs_spk", "nrm_all", "nrm_spk", "m+n_all", "m+n_spk"]

TOPOLOGIES = {"T1": [140, 40], "T2": [100, 20], "T3": [40, 20]}
# For Rprop this is each weight's first step.
LEARNING_RATES = {"rprop": 0.01, "bptt": 0.1}


class BaselineSettings(Settings):
    """What a study fits in place of a network."""

    kind: Literal["svr", "svm", "crf"]
    levels: int = Field(4, ge=2, le=100)
    complexity: float = Field(1.0, gt=0, le=1e6)


class StudyNetworkSettings(NetworkSettings):
    """``cells`` may also be a name in ``TOPOLOGIES``."""

    kind: Literal["lstm", "rnn", "feedforward"] = "lstm"
    bidirectional: bool = False

    @field_validator("cells", mode="before")
    @classmethod
    def _named_topology(cls, cells: object) -> object:
        if isinstance(cells, str) and cells.upper() not in TOPOLOGIES:
            raise ValueError(
                f"should be a list, and is the {unknown('topology', cells, TOPOLOGIES)}"
            )
        return TOPOLOGIES[cells.upper()] if isinstance(cells, str) else cells

    @model_validator(mode="after")
    def _has_two_directions(self) -> "StudyNetworkSettings":
        if self.bidirectional and self.kind == "feedforward":
            raise ValueError("cannot be both feedforward and bidirectional")
        if self.bidirectional and any(cells % 2 for cells in self.cells):
            raise ValueError("needs even numbers of cells, to share them between two directions")
        return self


class StudyFittingSettings(FittingSettings):
    optimiser: Literal["adamw", "rprop", "bptt"] = "adamw"
    loss: Literal["ccc", "squared"] = "ccc"
    stop_on: Literal["loss", "correlation"] = "loss"

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_optimiser(cls, values: object) -> object:
        if isinstance(values, dict) and (rate := LEARNING_RATES.get(str(values.get("optimiser")))):
            return {"learning_rate": rate, "weight_decay": 0, **values}
        return values

    @model_validator(mode="after")
    def _decay_is_adamws(self) -> "StudyFittingSettings":
        if self.weight_decay and self.optimiser != "adamw":
            raise ValueError(f"has a weight_decay, which {self.optimiser} does not use")
        return self


class StudyRecipe(Recipe):
    """Any recipe's file can be read as one. docs/studies.md explains the further settings."""

    normalisation: Normalisation = "mvs_all"
    selection: Literal["floating", "cfs", "none"] = "cfs"  # type: ignore[assignment]
    select_for: Literal["targets", "all"] = "targets"
    network: StudyNetworkSettings = StudyNetworkSettings()
    fitting: StudyFittingSettings = StudyFittingSettings()
    baseline: BaselineSettings | None = None

    @property
    def by_frame(self) -> bool:
        return self.extractor.name == "frames"

    @property
    def by_speaker(self) -> bool:
        return self.normalisation.endswith("_spk")

    @field_validator("baseline", mode="before")
    @classmethod
    def _kind_alone(cls, baseline: object) -> object:
        return {"kind": baseline} if isinstance(baseline, str) else baseline


def read_live_recipe(path: Path) -> Recipe:
    """Read a recipe that a saved model can honour, as a ``StudyRecipe`` only if it needs that."""
    recipe = read_recipe(path, StudyRecipe)
    reasons = {
        WHY_NOT_BIDIRECTIONAL: recipe.network.bidirectional,
        f"{recipe.normalisation} needs all of a speaker's speech in advance": recipe.by_speaker,
        "the live estimator takes a step a segment, not one a frame": recipe.by_frame,
        "a baseline has no spread or confidence to give": recipe.baseline,
    }
    if found := [reason for reason, applies in reasons.items() if applies]:
        raise AffectError(
            f"this recipe cannot run live: {'; '.join(found)}. "
            "To score it, use: affect-sensing study RECIPE.yaml CORPUS"
        )
    try:
        return read_recipe(path, Recipe)
    except AffectError:
        return recipe
