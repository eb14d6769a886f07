"""WebRTC's voice detector."""

from typing import Annotated

import numpy as np
from pydantic import Field

from affect_sensing.errors import AffectError
from affect_sensing.stream import SAMPLE_RATE, Floats
from affect_sensing.support.packages import describe_missing

try:
    import webrtcvad
except ImportError as error:
    raise AffectError(describe_missing("this detector", "webrtcvad")) from error


class WebRtc:
    """WebRTC's detector: very cheap, but takes much noise and music for speech."""

    frame_length = 480

    def __init__(self, *, aggressiveness: Annotated[int, Field(ge=0, le=3)] = 3) -> None:
        self._aggressiveness = aggressiveness
        self.reset()

    def reset(self) -> None:
        self._vad = webrtcvad.Vad(self._aggressiveness)

    def detect(self, frames: Floats) -> Floats:
        pcm = (np.clip(frames, -1, 1) * 32_767).astype("<i2")
        return np.array(
            [self._vad.is_speech(row.tobytes(), SAMPLE_RATE) for row in pcm], np.float32
        )
