"""A text recipe: everything that decides what text model training makes."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import Field, model_validator

from affect_sensing.corpora.scales import Ends
from affect_sensing.settings import Settings, parse, read_yaml

Passes = Annotated[float, Field(ge=0, le=1000)]


class TextEncoderSettings(Settings):
    """A pretrained encoder of the BERT or RoBERTa kind, on Hugging Face or in a folder."""

    source: str = Field(min_length=1)
    revision: str = ""
    layers: int | None = Field(None, ge=1)
    """How many are kept, from the first. By default all."""
    frozen_layers: int = Field(0, ge=0)
    """How many of those stay as they are, as the table of tokens always does."""
    small_table: bool = False
    """Whether the table of tokens gets four bits a number, and not eight."""


class TextSource(Settings):
    """A file of rated text."""

    path: str
    reader: Literal["table", "goemotions", "xed", "brighter"] = "table"
    scale: Ends | None = None
    credit: str = ""
    derived: bool = False
    """Whether a table's ratings are not people's own. Those from emotions never are."""
    passes: Passes = 4
    """How often training sees each line. With 0.5, it sees half of them."""
    neutral_passes: Passes | None = None
    """The same for lines that are rated near zero, if it differs."""
    calibrate: bool = True
    """Whether confidence is fitted to its left-out lines."""


class TextFitting(Settings):
    learning_rate: float = Field(1e-4, gt=0, le=1)
    batch_size: int = Field(32, ge=1, le=4096)
    word_errors: float = Field(0.03, ge=0, le=0.5)
    """The share of words that are made wrong or missing."""


class TextRecipe(Settings):
    kind: Literal["text"]
    format_version: Literal["1"] = "1"
    name: str = Field(pattern=r"^\w[\w. -]*$")
    description: str = ""
    licence: str = ""
    encoder: TextEncoderSettings
    texts: list[TextSource] = Field(min_length=1)
    other_languages: list[str] = []
    """Tables with a text column, in languages for which confidence should fall to zero."""
    fitting: TextFitting = TextFitting()
    seed: int = Field(0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _calibrates(self) -> "TextRecipe":
        if not any(source.calibrate for source in self.texts):
            raise ValueError("confidence needs one of the texts to have calibrate: true")
        return self


def is_text_recipe(path: Path) -> bool:
    """Whether a recipe has a setting that only text recipes have."""
    values = read_yaml(path, yaml.BaseLoader)
    return isinstance(values, dict) and bool({"kind", "texts"} & values.keys())


def read_text_recipe(path: Path) -> TextRecipe:
    return parse(TextRecipe, read_yaml(path, yaml.BaseLoader), str(path))
