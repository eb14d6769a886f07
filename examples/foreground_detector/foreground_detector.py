"""A detector plugin for affect_sensing."""

from collections import deque
from typing import Annotated

import numpy as np
from pydantic import Field

from affect_sensing.plugins import Detector, Floats, create, level_db, to_samples

BACKGROUND_SECONDS = 10.0
# Even unbroken talk has this share of gaps, in which only the background is heard.
QUIET_SHARE = 0.05
# Quiet sounds count as speech for this long after a loud one.
HOLD_SECONDS = 0.3


class Foreground:
    """Speech that stands out from the background: ignores the murmur of a crowd."""

    # Keyword-only parameters are the plugin's options, and are checked against their annotations.
    def __init__(self, *, margin_db: Annotated[float, Field(ge=0, le=60)] = 12.0) -> None:
        self._margin_db = margin_db
        self.speech: Detector = create("detector", "silero")
        self.frame_length = self.speech.frame_length
        self._hold = to_samples(HOLD_SECONDS) // self.frame_length
        self._levels: deque[float] = deque(
            maxlen=to_samples(BACKGROUND_SECONDS) // self.frame_length
        )

    def detect(self, frames: Floats) -> Floats:
        """Give each frame's probability of speech. ``frames`` is (count, ``frame_length``).

        The result must not depend on how the frames are divided among calls.
        """
        stands_out = np.array([self._stands_out(frame) for frame in frames], np.float32)
        return self.speech.detect(frames) * stands_out

    def reset(self) -> None:
        self.speech.reset()
        self._levels.clear()

    def _stands_out(self, frame: Floats) -> bool:
        self._levels.append(level_db(frame))
        levels = list(self._levels)
        background = sorted(levels)[int(QUIET_SHARE * len(levels))]
        return max(levels[-self._hold :]) >= background + self._margin_db
