"""The speech of many clips, decoded once and kept in a file that worker processes share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import trim_silence
from affect_sensing.features.whisper import REFERENCE_RMS
from affect_sensing.stream import Floats, rms
from affect_sensing.support.console import progress
from affect_sensing.support.workers import Workers
from affect_sensing.training.examples import Indices

SAMPLE = np.dtype(np.float16)


@dataclass(frozen=True)
class StoredSpeech:
    """Gives a clip's 16 kHz samples by its index, at one level and without the silence around."""

    path: Path
    bounds: Indices

    @classmethod
    def write(cls, clips: Sequence[Clip], path: Path, workers: Workers) -> "StoredSpeech":
        with path.open("wb") as file:
            decoded = progress(workers.map(_decode, clips), "Reading speech", len(clips))
            sizes = [file.write(speech) // SAMPLE.itemsize for speech in decoded]
        return cls(path, np.cumsum([0, *sizes]))

    def __getitem__(self, index: int) -> Floats:
        first, stop = self.bounds[index : index + 2].tolist()
        samples = np.fromfile(self.path, SAMPLE, stop - first, offset=first * SAMPLE.itemsize)
        return samples.astype(np.float32)


def _decode(clip: Clip) -> bytes:
    speech = trim_silence(clip.read())
    return (speech * (REFERENCE_RMS / rms(speech))).astype(SAMPLE).tobytes()
