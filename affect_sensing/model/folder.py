"""Finds and checks a model's folder."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError, unknown
from affect_sensing.features.extractor import EXTRACTOR, Extractor, Twins
from affect_sensing.features.segments import Segmenter
from affect_sensing.model.card import FORMAT_VERSION, Card
from affect_sensing.settings import Settings, parse, read_yaml
from affect_sensing.support import registry

SHIPPED = Path(__file__).parents[1] / "models"
CARD = "card.yaml"
ESTIMATOR = "estimator.onnx"
WEIGHTS = "estimator.safetensors"


class ModelSettings(Settings):
    model: str = "default"


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card

    @property
    def signature(self) -> str:
        """Equal for two models only if they take the same features."""
        card = self.card
        parts = [
            card.extractor.model_dump(),
            card.segments.model_dump(),
            card.checksums.get(EXTRACTOR),
        ]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode())
        return f"{card.extractor.name}-{digest.hexdigest()[:12]}"

    def create_extractor(self) -> Extractor:
        choice = self.card.extractor
        extractor: Extractor = registry.create(
            "extractor", choice.name, self.folder, options=choice.options
        )
        return extractor

    def create_segmenter(self, step: float | None = None) -> Segmenter:
        """The feature stage that this model was trained with, perhaps at a shorter step."""
        extractor, segments = self.create_extractor(), self.card.segments
        if step not in (None, segments.step) and not hasattr(extractor, "preview"):
            extractor = Twins(extractor, self.create_extractor)
        return Segmenter(extractor, segments, step)


def shipped_models() -> dict[str, Path]:
    return {card.parent.name: card.parent for card in SHIPPED.glob(f"*/{CARD}")}


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def load_model(name_or_path: str | Path) -> Model:
    """Open a shipped model by its name, or any other by its folder."""
    shipped = shipped_models()
    folder = shipped.get(name_or_path) if isinstance(name_or_path, str) else None
    folder = folder or Path(name_or_path).expanduser()
    if not folder.is_dir():
        raise AffectError(f"{unknown('model', str(name_or_path), shipped)}, or a model's folder")
    try:
        return Model(folder, _read_card(folder))
    except AffectError as error:
        raise AffectError(
            f"cannot use the model: {error}. Shipped models: {', '.join(sorted(shipped))}"
        ) from None


def _read_card(folder: Path) -> Card:
    values = read_yaml(folder / CARD)
    version = values.get("format_version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise AffectError(f"{folder} has format {version}, which needs a newer affect_sensing")
    card = parse(Card, values, str(folder / CARD))
    for name, expected in card.checksums.items():
        if not (folder / name).is_file():
            raise AffectError(f"{folder / name} is missing")
        if checksum(folder / name) != expected:
            raise AffectError(f"{folder / name} is damaged: its checksum differs from the card's")
    return card
