"""Which model and which version made a result."""

from dataclasses import dataclass
from importlib.metadata import version

from affect_sensing.model.folder import CARD, Model, checksum
from affect_sensing.support.escaping import printable

CHECKSUM_DIGITS = 12


@dataclass(frozen=True)
class Origin:
    """Its fields are the last columns of every table."""

    model: str
    model_checksum: str
    """Of the model's card, which lists those of the weights. It tells namesakes apart."""
    version: str

    @classmethod
    def of(cls, model: Model) -> "Origin":
        digits = checksum(model.folder / CARD)[:CHECKSUM_DIGITS]
        return cls(model.card.name, digits, version("affect_sensing"))

    def __str__(self) -> str:
        model = f"{printable(self.model)} ({self.model_checksum})"
        return f"affect_sensing {self.version} with the model {model}"
