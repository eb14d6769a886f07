"""What an estimator plugin is."""

from typing import Protocol

from affect_sensing.stream import Features, Reading


class Estimator(Protocol):
    """Created as ``Estimator(model, **options)``, where ``model`` has its folder and card.

    It may also have ``preview``, which is ``estimate`` without any change to the memory. If not, a
    second instance with no memory reads the segments between the model's steps.
    """

    def estimate(self, features: Features) -> Reading:
        """Read the next segment. Dimensions that are left out count as not learned."""

    def reset(self) -> None:
        """Clear the memory."""
