"""Finds and checks a model's folder."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import Field

from affect_sensing.errors import AffectError, unknown
from affect_sensing.features.extractor import EXTRACTOR, Extractor
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.model.card import FORMAT_VERSION, Card
from affect_sensing.settings import Settings, parse, read_yaml
from affect_sensing.support import registry
from affect_sensing.support.registry import Choice

SHIPPED = Path(__file__).parents[1] / "models"
CARD = "card.yaml"
ESTIMATOR = "estimator.onnx"
WEIGHTS = "estimator.safetensors"


class ModelSettings(Settings):
    model: str = Field("default", description="A shipped model's name, or a model's folder.")


@dataclass(frozen=True)
class FeatureSpec:
    """All that decides a model's features, which training needs before there is a model."""

    folder: Path
    extractor: Choice
    segments: SegmentSettings
    network_checksum: str | None
    """That of the extractor's network in ``folder``, if it has one."""

    @property
    def signature(self) -> str:
        """Equal for two specifications only if they give the same features."""
        parts = [self.extractor.model_dump(), self.segments.model_dump(), self.network_checksum]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode())
        return f"{self.extractor.name}-{digest.hexdigest()[:12]}"

    def create_extractor(self) -> Extractor:
        name, options = self.extractor.name, self.extractor.options
        extractor: Extractor = registry.create("extractor", name, self.folder, options=options)
        return extractor

    def create_segmenter(self, step: float | None = None) -> Segmenter:
        """The feature stage, perhaps with a ``step`` in seconds that is shorter than its own."""
        return Segmenter(self.create_extractor(), self.segments, step, self.create_extractor)


@dataclass(frozen=True)
class Model:
    """A model's folder, and the card that was read from it."""

    folder: Path
    card: Card

    @property
    def features(self) -> FeatureSpec:
        card = self.card
        checksum = card.checksums.get(EXTRACTOR)
        return FeatureSpec(self.folder, card.extractor, card.segments, checksum)

    @property
    def signature(self) -> str:
        """Equal for two models only if they take the same features."""
        return self.features.signature

    def create_extractor(self) -> Extractor:
        return self.features.create_extractor()

    def create_segmenter(self, step: float | None = None) -> Segmenter:
        """The feature stage that this model was trained with, perhaps at a shorter step."""
        return self.features.create_segmenter(step)


def shipped_models() -> dict[str, Path]:
    """The folder of each model that comes with the package, by its name."""
    return {card.parent.name: card.parent for card in SHIPPED.glob(f"*/{CARD}")}


def checksum(path: Path) -> str:
    """A file's SHA-256, in hexadecimal."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(2**16):
            digest.update(piece)
    return digest.hexdigest()


def load_model(name_or_path: str | Path) -> Model:
    """Open a shipped model by its name, or any other by its folder. A ``Path`` is never a name."""
    shipped, folder = shipped_models(), Path(name_or_path).expanduser()
    if isinstance(name_or_path, str) and (named := shipped.get(name_or_path)):
        # Path.is_file would raise in a working folder that may not be read.
        if os.path.isfile(folder / CARD) and not folder.samefile(named):  # noqa: PTH113
            raise AffectError(
                f"the model '{folder}' is ambiguous. For the folder {folder.absolute()}, "
                f"give ./{folder}. For the shipped model, give {named}, or rename the folder"
            )
        folder = named
    if not folder.is_dir():
        raise AffectError(f"{unknown('model', str(name_or_path), shipped)}, or a model's folder")
    try:
        card = read_card(folder)
        check_files(folder, card.checksums)
    except AffectError as error:
        raise AffectError(
            f"cannot use the model: {error}. Shipped models: {', '.join(sorted(shipped))}"
        ) from None
    return Model(folder, card)


def read_card(folder: Path) -> Card:
    """The card in a model's folder, without a check of the files that it lists."""
    # libyaml is ten times as fast, but a file that is nested deeply enough would crash it.
    is_fast = folder.parent == SHIPPED and yaml.__with_libyaml__
    values = read_yaml(folder / CARD, yaml.CSafeLoader if is_fast else yaml.SafeLoader)
    version = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise AffectError(f"{folder} has format {version}, which needs a newer affect_sensing")
    return parse(Card, values, str(folder / CARD))


def check_files(folder: Path, checksums: dict[str, str]) -> None:
    """Fail if a file that a card lists is missing or has changed."""
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            raise AffectError(f"{folder / name} is missing")
        if checksum(folder / name) != expected:
            raise AffectError(f"{folder / name} is damaged: its checksum differs from the card's")
