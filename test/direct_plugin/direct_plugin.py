"""Plugins that import each type from the module that defines it, as version 0.1.0's manual showed.

People have written such plugins, so a change that needs an edit here breaks theirs.
"""

from pathlib import Path

import numpy as np

from affect_sensing import plugins
from affect_sensing.audio.source import Block, Deliver, Source, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.features.extractor import Extractor
from affect_sensing.model.estimator import Estimator
from affect_sensing.model.folder import Model
from affect_sensing.stream import SAMPLE_RATE, Dimension, Features, Floats, level_db, to_samples
from affect_sensing.turns.detector import Detector


class Hum(Source):
    """1.5 s at -20 dBFS, between silences."""

    live = False

    def __init__(self, context: SourceContext) -> None:
        self._context = context

    def run(self, deliver: Deliver) -> None:
        self._context.warn(f"humming on channel {self._context.settings.channel}")
        hum = np.resize(np.repeat(np.float32([0.1, -0.1]), 40), to_samples(1.5))
        samples = np.pad(hum, SAMPLE_RATE)[:, None]
        deliver(Block(samples, SAMPLE_RATE, self._context.now_ns(), "hummer"))

    def close(self) -> None:
        pass


class Wrapped(Detector):
    def __init__(self, *, threshold_db: float = -40) -> None:
        self._inner = plugins.create("detector", "energy", options={"threshold_db": threshold_db})
        self.frame_length = self._inner.frame_length

    def detect(self, frames: Floats) -> Floats:
        return self._inner.detect(frames)

    def reset(self) -> None:
        self._inner.reset()


class Level(Extractor):
    names = ("peak_db",)

    def __init__(self, folder: Path) -> None:
        if not (folder / "card.yaml").exists():
            raise AffectError(f"{folder} is not the model's folder")

    def extract(self, samples: Floats, start: int) -> Floats:
        return np.float32([level_db(np.float32([samples.min(), samples.max()]))])

    def reset(self) -> None:
        pass


class LevelAsPower(Estimator):
    def __init__(self, model: Model) -> None:
        if model.card.extractor.name != "level":
            raise AffectError("this estimator reads the level")

    def estimate(self, features: Features) -> dict[str, Dimension]:
        return {"power": Dimension(float(features.values[0]) / 100, 0.1, 0.5)}

    def reset(self) -> None:
        pass
