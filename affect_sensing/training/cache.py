"""The cache of features and checkpoints, and the extraction that fills it."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.files import log_warning, read_mono
from affect_sensing.audio.source import Block
from affect_sensing.corpora.clips import Clip
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import FeatureSpec
from affect_sensing.pipeline import Chain
from affect_sensing.stream import SECOND_NS, Features, TurnStart
from affect_sensing.support.files import file_identity, fingerprint, replacing
from affect_sensing.training.augmentation import Surroundings
from affect_sensing.training.recipe import RECORDINGS, AugmentationSettings
from affect_sensing.training.takes import Take, augmented_takes
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Raise this when a change to the stages or to augmentation changes the features.
CACHE_VERSION = 8
CLIPS_IN_SHARD = 100
FOLDERS = FEATURES, CHECKPOINTS, STUDIES, SCRATCH = "features", "checkpoints", "studies", "scratch"
OWNER_ONLY = 0o600

SEGMENT_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("values", "duration", "damage"), np.float32),
    **dict.fromkeys(("take", "clip"), np.int64),
    "span": np.float64,
}
# The usual detector lets too few other sounds through to learn them from.
ANY_SOUND = TurnSettings(detector="energy", detector_options={"threshold_db": -55})

_chains: dict[tuple[Path, str], list[Chain[Block, TurnStart | Features]]] = {}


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
    around: Surroundings
    cache: Path

    @cached_property
    def path(self) -> Path:
        """Its file, whose name changes with anything that changes the features."""
        changes = self.copy and [
            self.copy,
            self.augmentation.model_dump(exclude={"copies", *RECORDINGS}),
            surroundings_identity(self.around),
            [clip.emotion for clip in self.clips] if self.augmentation.long_turn else None,
        ]
        stages = self.features.signature, TurnSettings().model_dump()
        name = fingerprint(CACHE_VERSION, stages, identities(self.clips), changes)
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

        For each segment it has ``values``, ``duration``, ``damage``, the number of its ``take``,
        the index of its ``clip``, and its ``span`` of seconds in that clip. For each clip it has
        the lines of its ``warnings``.
        """
        columns: dict[str, list[object]] = {name: [] for name in SEGMENT_COLUMNS}
        warnings: list[list[str]] = [[] for _ in self.clips]
        for number, take in enumerate(self._takes(warnings)):
            chain = _chain(self.features, any_sound=bool(take.damage["not_speech"]))
            for event in chain.run_samples(take.samples):
                if isinstance(event, Features):
                    duration, end = event.segment.duration, event.segment.stamp_ns / SECOND_NS
                    clip, *span = take.locate(end - duration, end)
                    row = event.values, duration, list(take.damage.values()), number, clip, span
                    for column, cell in zip(columns.values(), row, strict=True):
                        column.append(cell)
        arrays: dict[str, Any] = {
            name: np.array(columns[name], kind) for name, kind in SEGMENT_COLUMNS.items()
        }
        texts = np.array(["\n".join(lines) for lines in warnings])
        with replacing(self.path, OWNER_ONLY) as scratch:
            np.savez(scratch, warnings=texts, **arrays)

    def _takes(self, warnings: Sequence[list[str]]) -> Iterator[Take]:
        if self.copy:
            names = os.fsencode("".join(f"{clip.path.stem}{clip.start}" for clip in self.clips))
            random = np.random.default_rng([zlib.crc32(names), self.copy])
            return augmented_takes(self.clips, self.augmentation, random, self.around)
        return (
            Take(read_mono(clip.path, clip.start, clip.end, warnings[index].append), [index])
            for index, clip in enumerate(self.clips)
        )


def identities(clips: Sequence[Clip]) -> list[object]:
    """What tells these clips' audio from any other."""
    return [(file_identity(clip.path), clip.start, clip.end) for clip in clips]


def surroundings_identity(around: Surroundings) -> list[object]:
    files = [[file_identity(file) for file in getattr(around, kind)] for kind in RECORDINGS]
    return [files, identities(around.talkers)]


def _chain(features: FeatureSpec, *, any_sound: bool) -> Chain[Block, TurnStart | Features]:
    """The first three stages, which a worker makes once."""
    if (key := (features.folder, features.signature)) not in _chains:
        _chains.clear()
        _chains[key] = [
            Chain(Capture(), TurnTaker(turns)).then(features.create_segmenter())
            for turns in (TurnSettings(), ANY_SOUND)
        ]
    return _chains[key][any_sound]
