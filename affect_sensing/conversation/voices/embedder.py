"""What a speaker embedder plugin is."""

from typing import Protocol

from affect_sensing.stream import Floats


class Embedder(Protocol):
    """Created as ``Embedder(**options)``. It keeps nothing between calls."""

    threshold: float
    """The cosine similarity, above 0, from which two prints are likelier of one person than two.

    Strangers should lie near 0, and two seconds of one turn above twice this.
    """

    def embed(self, samples: Floats) -> Floats:
        """The voice print of 0.25 to 1 s of 16 kHz speech, as a vector of a fixed length."""
