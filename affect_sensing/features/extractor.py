"""What an extractor plugin is."""

from collections.abc import Sequence
from typing import Protocol

from affect_sensing.stream import Floats

EXTRACTOR = "extractor.onnx"
"""Where in the model's folder an extractor that is a network keeps it."""


class Extractor(Protocol):
    """Created as ``Extractor(folder, **options)``, where ``folder`` is the model's.

    It may also have ``preview``, which is ``extract`` without any change to its state. A step
    shorter than the model's then needs no second instance.
    """

    names: Sequence[str]
    """A name for each feature."""

    def extract(self, samples: Floats, start: int) -> Floats:
        """Describe one segment, whose first sample lies ``start`` samples into the turn.

        A turn's segments come in order, each ending no earlier than the last, with no audio
        left out between them. So an extractor may keep its work on the part they share.
        """

    def reset(self) -> None:
        """Forget the turn."""
