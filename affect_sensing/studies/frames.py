"""Set A's descriptors frame by frame, for the 2012 paper's low-level modelling."""

import numpy as np

from affect_sensing.features.functionals import deltas, smooth
from affect_sensing.features.set_a import DESCRIPTORS, SetA
from affect_sensing.stream import Floats

CONTOURS = (*DESCRIPTORS, *(f"{name}_delta" for name in DESCRIPTORS))
SLOTS = 100
"""A second of frames."""


class Frames(SetA):
    """Set A's 47 descriptors and their deltas, every 10 ms. Only a study can learn from them.

    A segment's features are the frames that it adds to the turn, up to a second of them.
    """

    names = (
        "starts_turn",
        "frames",
        *(f"{contour}_{slot}" for slot in range(SLOTS) for contour in CONTOURS),
    )

    def extract(self, samples: Floats, start: int) -> Floats:
        starts_turn, given = not self._heard, self._first_frame + len(self._frames)
        super().extract(samples, start)
        count = min(SLOTS, len(self._frames), self._first_frame + len(self._frames) - given)
        slots = np.zeros((SLOTS, len(CONTOURS)))
        if count:
            smoothed = smooth(self._contours(samples))
            slots[:count] = np.concatenate([smoothed, deltas(smoothed)]).T[-count:]
        return np.append([starts_turn, count], slots).astype(np.float32)


def unpack(values: Floats) -> tuple[bool, Floats]:
    """Whether a segment starts its turn, and its frames by ``CONTOURS``."""
    return bool(values[0]), values[2:].reshape(SLOTS, -1)[: int(values[1])]
