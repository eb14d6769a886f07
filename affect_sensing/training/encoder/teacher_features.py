"""A teacher's features of whole clips, and their place in the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import trim_silence
from affect_sensing.features.whisper import FRAME, REFERENCE_RMS, encoder_input
from affect_sensing.stream import SAMPLE_RATE, Floats, rms
from affect_sensing.support.files import file_identity, fingerprint, replacing
from affect_sensing.training.cache import FEATURES, OWNER_ONLY, identities
from affect_sensing.training.encoder.network import Encoder, fast_arithmetic
from affect_sensing.training.encoder.pretrained import read_encoder
from affect_sensing.training.fitting.epochs import fitting_device

# Raise this when a change to the code changes the teacher's features.
TEACHER_VERSION = 1
LONGEST = 10 * SAMPLE_RATE


@dataclass(frozen=True)
class TeacherShard:
    """A few clips, as recorded, for the encoder in ``checkpoint``."""

    checkpoint: Path
    layers: tuple[int, ...]
    clips: Sequence[Clip]
    cache: Path

    @cached_property
    def path(self) -> Path:
        encoder = file_identity(self.checkpoint), self.layers
        name = fingerprint(TEACHER_VERSION, encoder, identities(self.clips))
        return self.cache / FEATURES / f"{name}.npy"

    def extract(self) -> None:
        """Write the file, which has a row for each clip."""
        with fitting_device() as device, torch.no_grad(), fast_arithmetic(device):
            encoder = _encoder(self.checkpoint, self.layers).to(device)
            rows = [_describe(encoder, trim_silence(clip.read()), device) for clip in self.clips]
        with replacing(self.path, OWNER_ONLY) as scratch:
            np.save(scratch, np.array(rows))


@lru_cache(maxsize=1)
def _encoder(checkpoint: Path, layers: tuple[int, ...]) -> Encoder:
    return Encoder(read_encoder(checkpoint, max(layers)), layers).eval()


def _describe(encoder: Encoder, speech: Floats, device: torch.device) -> Floats:
    speech = np.pad(speech, (0, max(0, 2 * FRAME - len(speech))))
    pieces = np.array_split(speech, 1 + len(speech) // LONGEST)
    mels = (torch.from_numpy(encoder_input(p, REFERENCE_RMS / rms(speech))) for p in pieces)
    means = torch.cat([encoder(mel[None].to(device)) for mel in mels])
    return means.float().mean(0).cpu().numpy()
