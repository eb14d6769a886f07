"""The cache of features and checkpoints, and the extraction that fills it."""

import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.files import log_warning, read_mono
from affect_sensing.audio.source import Block
from affect_sensing.corpora.clips import Clip
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import FeatureSpec
from affect_sensing.pipeline import Chain
from affect_sensing.stream import SAMPLE_RATE, Features, TurnStart
from affect_sensing.support.files import file_identity, fingerprint, replacing
from affect_sensing.training.augmentation import augment
from affect_sensing.training.recipe import AugmentationSettings
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Raise this when a change to the stages or to augmentation changes the features.
CACHE_VERSION = 7
CLIPS_IN_SHARD = 100
FOLDERS = FEATURES, CHECKPOINTS, STUDIES, SCRATCH = "features", "checkpoints", "studies", "scratch"
OWNER_ONLY = 0o600

_chains: dict[tuple[Path, str], Chain[Block, TurnStart | Features]] = {}


def find_cache(chosen: Path | None) -> Path:
    """The folder that the user chose, or else the usual one."""
    root = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return (chosen or Path(root, "affect_sensing", "training")).expanduser()


def protect_cache(cache: Path) -> None:
    """Make the cache's folders, and close them to other users: they describe people's voices."""
    try:
        cache.mkdir(0o700, parents=True, exist_ok=True)
        for name in FOLDERS:
            (cache / name).mkdir(0o700, exist_ok=True)
            (cache / name).chmod(0o700)
    except OSError as error:
        raise AffectError(
            f"cannot keep a private cache in {cache}: {error.strerror}. Choose another --cache"
        ) from None
    # Those folders protect the files already. The rest is for copies and backups of the cache.
    with suppress(OSError):
        if all(path.name in FOLDERS for path in cache.iterdir()):
            cache.chmod(0o700)
        for path in (path for name in FOLDERS for path in (cache / name).iterdir()):
            if re.match(r"[0-9a-f]{24}[.-]", path.name):
                path.chmod(OWNER_ONLY)


@dataclass(frozen=True)
class Shard:
    """One copy of a few clips. Copy 0 is the clips as recorded, and the others are augmented."""

    features: FeatureSpec
    clips: Sequence[Clip]
    copy: int
    augmentation: AugmentationSettings
    noises: Sequence[Path]
    talkers: Sequence[Clip]
    cache: Path

    @cached_property
    def path(self) -> Path:
        """Its file, whose name changes with anything that changes the features."""
        changes = self.copy and [
            self.copy,
            self.augmentation.model_dump(exclude={"copies", "noises"}),
            [file_identity(noise) for noise in self.noises],
            _identities(self.talkers),
        ]
        stages = self.features.signature, TurnSettings().model_dump()
        name = fingerprint(CACHE_VERSION, stages, _identities(self.clips), changes)
        return self.cache / FEATURES / f"{name}.npz"

    def unheard(self) -> list[Clip]:
        """The clips that gave no segment, once they are extracted."""
        heard = set(np.load(self.path)["clip"].tolist())
        return [clip for index, clip in enumerate(self.clips) if index not in heard]

    def log_warnings(self) -> None:
        """Tell the user of the damage that was found when the clips were extracted."""
        for clip, texts in zip(self.clips, np.load(self.path)["warnings"].tolist(), strict=True):
            for text in texts.splitlines():
                log_warning(clip.path, text)

    def extract(self) -> None:
        """Run the clips through the live stages, and write the file.

        For each segment it has ``values``, ``duration``, ``end`` and the index of its ``clip``, and
        for each clip its ``disturbance``, its ``length`` and the lines of its ``warnings``. Times
        are seconds after augmentation.
        """
        chain = _chain(self.features)
        found: list[tuple[int, Features]] = []
        disturbances, lengths = np.zeros((2, len(self.clips)), np.float32)
        warnings: list[list[str]] = [[] for _ in self.clips]
        for index, clip in enumerate(self.clips):
            samples = read_mono(clip.path, clip.start, clip.end, warnings[index].append)
            if self.copy:
                seed = [zlib.crc32(os.fsencode(clip.path.stem)), index, self.copy]
                random = np.random.default_rng(seed)
                samples, disturbances[index] = augment(
                    samples, self.augmentation, random, self.noises, self.talkers
                )
            lengths[index] = len(samples) / SAMPLE_RATE
            found += [(index, e) for e in chain.run_samples(samples) if isinstance(e, Features)]
        with replacing(self.path, OWNER_ONLY) as scratch:
            np.savez(
                scratch,
                values=np.array([each.values for _, each in found], np.float32),
                duration=np.array([each.segment.duration for _, each in found], np.float32),
                end=np.array([each.segment.stamp_ns / 1e9 for _, each in found]),
                clip=np.array([index for index, _ in found], np.int64),
                disturbance=disturbances,
                length=lengths,
                warnings=np.array(["\n".join(texts) for texts in warnings]),
            )


def _identities(clips: Sequence[Clip]) -> list[object]:
    return [(file_identity(clip.path), clip.start, clip.end) for clip in clips]


def _chain(features: FeatureSpec) -> Chain[Block, TurnStart | Features]:
    """The first three stages, which a worker makes once."""
    if (key := (features.folder, features.signature)) not in _chains:
        _chains.clear()
        turns = Chain(Capture(), TurnTaker(TurnSettings()))
        _chains[key] = turns.then(features.create_segmenter())
    return _chains[key]
