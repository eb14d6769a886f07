"""Runs clips through the live stages once, and keeps their features on disk."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from affect_sensing.audio.capture import Capture
from affect_sensing.corpora.clips import Clip
from affect_sensing.model.card import Card
from affect_sensing.model.folder import Model
from affect_sensing.pipeline import Chain
from affect_sensing.stream import SAMPLE_RATE, Features
from affect_sensing.support.files import file_identity, fingerprint, replacing
from affect_sensing.training.augmentation import Surroundings, augment
from affect_sensing.training.recipe import AugmentationSettings
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Raise this when a change to the stages or to augmentation changes the features.
CACHE_VERSION = 5
CLIPS_IN_SHARD = 100


@dataclass(frozen=True)
class Shard:
    """One copy of a few clips. Copy 0 is the clips as recorded, and the others are augmented."""

    front_end: Model
    clips: Sequence[Clip]
    copy: int
    augmentation: AugmentationSettings
    surroundings: Surroundings
    cache: Path

    @cached_property
    def path(self) -> Path:
        name = fingerprint(
            CACHE_VERSION,
            self.front_end.signature,
            TurnSettings().model_dump(),
            [_identity(clip) for clip in self.clips],
            self._changes() if self.copy else None,
        )
        return self.cache / "features" / f"{name}.npz"

    def unheard(self) -> list[Clip]:
        """The clips that gave no segment, once they are extracted."""
        with np.load(self.path) as file:
            heard = set(file["clip"].tolist())
        return [clip for index, clip in enumerate(self.clips) if index not in heard]

    def _changes(self) -> list[object]:
        return [
            self.copy,
            self.augmentation.model_dump(exclude={"copies", "noises"}),
            [file_identity(noise) for noise in self.surroundings.noises],
            [_identity(clip) for clip in self.surroundings.talkers],
        ]


def extract(shard: Shard) -> None:
    """Write each segment's values, duration, end and clip, and each clip's disturbance and length.

    ``clip`` is an index. Times are seconds of the clip as it was heard, after augmentation.
    """
    stages = _stages(shard.front_end.folder, shard.front_end.card.model_dump_json())
    found: list[tuple[int, Features]] = []
    disturbances, lengths = np.zeros((2, len(shard.clips)), np.float32)
    for index, clip in enumerate(shard.clips):
        samples = clip.read()
        if shard.copy:
            random = np.random.default_rng(
                [zlib.crc32(os.fsencode(clip.path.stem)), index, shard.copy]
            )
            samples, disturbances[index] = augment(
                samples, shard.augmentation, shard.surroundings, random
            )
        lengths[index] = len(samples) / SAMPLE_RATE
        found += [(index, e) for e in stages.run_samples(samples) if isinstance(e, Features)]
    with replacing(shard.path) as scratch:
        np.savez(
            scratch,
            values=np.array([features.values for _, features in found], np.float32),
            duration=np.array([features.segment.duration for _, features in found], np.float32),
            end=np.array([features.segment.stamp_ns / 1e9 for _, features in found]),
            clip=np.array([index for index, _ in found], np.int64),
            disturbance=disturbances,
            length=lengths,
        )


def _identity(clip: Clip) -> tuple[object, ...]:
    return file_identity(clip.path), clip.start, clip.end


@lru_cache(maxsize=1)
def _stages(folder: Path, card: str) -> Chain:
    model = Model(folder, Card.model_validate_json(card))
    return Chain(Capture(), TurnTaker(TurnSettings()), model.create_segmenter())
