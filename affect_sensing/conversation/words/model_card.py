"""A text model's card: everything about it but its weights and its tokenizer."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from affect_sensing.conversation.words.model import TEXT_CARD
from affect_sensing.errors import AffectError
from affect_sensing.model.card import Calibration
from affect_sensing.settings import Settings, parse, read_yaml

NETWORK = "network.onnx"
TOKENIZER = "tokenizer.json"


class TextCard(Settings):
    """The content of ``text_card.yaml``."""

    format_version: Literal[1]
    name: str
    description: str = ""
    licence: str = ""
    derived: bool
    """True if any of its labels were made from emotion categories, or by a model."""
    window: int = Field(ge=8, le=512)
    """The most tokens that the network reads at once."""
    calibration: Calibration
    training_data: list[dict[str, Any]] = []
    scores: dict[str, Any] = {}
    recipe: dict[str, Any] = {}
    checksums: dict[str, str] = {}


def read_text_card(folder: Path) -> TextCard:
    """The card in a text model's folder, without a check of the files that it lists."""
    if not (folder / TEXT_CARD).exists():
        raise AffectError(f"{folder} is not a text model, as it has no {TEXT_CARD}")
    return parse(TextCard, read_yaml(folder / TEXT_CARD), str(folder / TEXT_CARD))
