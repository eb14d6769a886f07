"""The streaming LSTM, run by onnxruntime."""

import copy

import numpy as np

from affect_sensing.errors import AffectError, unknown
from affect_sensing.model.confidence import CUES, confidence, cues
from affect_sensing.model.folder import CARD, ESTIMATOR, Model
from affect_sensing.stream import DIMENSIONS, Dimension, Features, Reading
from affect_sensing.support.inference import open_network

INPUTS = ("features", "memory")
OUTPUTS = ("value", "spread", "disagreement", "novelty", "next_memory")
"""Each further output is a kind of damage, and a cue for confidence under its own name."""
WHY_NOT_BIDIRECTIONAL = (
    "a bidirectional network also reads backwards from the end of the conversation, "
    "so it can give no estimate while someone is talking"
)


class Lstm:
    """Averaged LSTM networks that predict the listeners' mean and spread, a segment at a time."""

    def __init__(self, model: Model) -> None:
        network = model.card.recipe.get("network")
        if isinstance(network, dict) and network.get("bidirectional"):
            raise AffectError(f"{model.folder} cannot run live: {WHY_NOT_BIDIRECTIONAL}")
        self._path = model.folder / ESTIMATOR
        self._dimensions = model.card.dimensions
        self._network = open_network(self._path)
        self._shapes = {item.name: item.shape for item in self._network.get_inputs()}
        outputs = {item.name: item.shape for item in self._network.get_outputs()}
        self._damage = [name for name in outputs if name not in OUTPUTS]
        self._outputs = [*OUTPUTS, *self._damage]
        unfit = outputs.keys() != set(self._outputs) or any(outputs[name] for name in self._damage)
        if unfit or set(self._shapes) != set(INPUTS):
            raise AffectError(f"{self._path} is not an estimator made by affect-sensing train")
        known = [*CUES, *self._damage]
        for learned in self._dimensions.values():
            for name in learned.calibration.weights.keys() - known:
                raise AffectError(f"{model.folder / CARD}: {unknown('cue', name, known)}")
        self.reset()

    def reset(self) -> None:
        self._memory = np.zeros(self._shapes["memory"], np.float32)

    def preview(self, features: Features) -> Reading:
        return copy.copy(self).estimate(features)

    def estimate(self, features: Features) -> Reading:
        (expected,) = self._shapes["features"]
        if len(features.values) != expected:
            raise AffectError(
                f"{self._path} takes {expected} features, "
                f"but the card's extractor gives {len(features.values)}"
            )
        values, spreads, disagreements, novelty, self._memory, *amounts = self._network.run(
            self._outputs, {"features": features.values, "memory": self._memory}
        )
        damage = dict(zip(self._damage, map(float, amounts), strict=True))
        reading: Reading = {}
        for name, learned in self._dimensions.items():
            column = DIMENSIONS.index(name)
            value, spread = float(values[column]), float(spreads[column])
            signs = cues(
                value=value,
                spread=spread,
                disagreement=float(disagreements[column]),
                novelty=float(novelty),
                duration=features.segment.duration,
                **damage,
            )
            reading[name] = Dimension(
                value=value,
                spread=spread if learned.has_spread else float("nan"),
                confidence=confidence(learned.calibration, signs),
                derived=learned.derived,
            )
        return reading
