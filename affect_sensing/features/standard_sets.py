"""Feature sets that come with openSMILE, computed afresh for each segment."""

from pathlib import Path

import numpy as np

from affect_sensing.features.smile_engine import require_opensmile, without_top
from affect_sensing.stream import SAMPLE_RATE, Floats, rms

require_opensmile()

# Low enough that the peaks of speech stay inside the 16 bits that the package converts to.
REFERENCE_RMS = 0.03
# A sample of exactly 1 would wrap around.
LARGEST_SAMPLE = 32_767 / 32_768


class _StandardSet:
    feature_set: str

    def __init__(self, _folder: Path) -> None:
        import opensmile  # Slow, and not needed to list the plugins.

        self._smile = opensmile.Smile(opensmile.FeatureSet[self.feature_set])
        self.names = tuple(self._smile.feature_names)

    def extract(self, samples: Floats, start: int) -> Floats:
        samples = without_top(samples)
        levelled = np.clip(samples * (REFERENCE_RMS / rms(samples)), -1, LARGEST_SAMPLE)
        return np.asarray(self._smile(levelled, SAMPLE_RATE), np.float32).ravel()

    def reset(self) -> None:
        """Nothing is kept between segments."""


class SetB(_StandardSet):
    """The paper's set B: the 1,582 features of the INTERSPEECH 2010 challenge."""

    feature_set = "IS10"


class EGeMaps(_StandardSet):
    """eGeMAPS v02: 88 features."""

    feature_set = "eGeMAPSv02"
