"""Every cached segment with its labels, in arrays that worker processes can share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.clips import PIECE_SECONDS, Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.augmentation import MAX_LEAD_SECONDS, TAIL_SECONDS
from affect_sensing.training.feature_cache import Shard
from affect_sensing.training.stored_rows import StoredRows, store_rows

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

TRAIN, DEV = 0, 1
UNKNOWN = Label(np.nan)
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Source:
    """A shard, and what the recipe says of its clips."""

    shard: Shard
    corpus: int
    split: int
    weights: Sequence[float]


@dataclass(frozen=True)
class Examples:
    """A take is one copy of one clip, or of a few traced turns in a row.

    Its segments are the rows from ``first`` to ``last``.
    """

    values: Floats | StoredRows
    durations: Floats
    first: Indices
    last: Indices
    targets: Floats
    """Segments by the five means, the five spreads and the disturbance. NaN where unknown."""
    rated: Mask
    corpus: Indices
    split: Indices
    copy: Indices
    weight: Floats

    @classmethod
    def open(cls, folder: Path) -> "Examples":
        arrays = {name: np.asarray(np.load(folder / f"{name}.npy", "r")) for name in ARRAYS}
        return cls(StoredRows(folder / "values.npy"), **arrays)

    def rows(self, takes: Indices) -> tuple[Indices, Indices]:
        """Every segment of these takes in order, and the take that each belongs to."""
        counts = self.last[takes] - self.first[takes] + 1
        owners = np.repeat(takes, counts)
        within = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        return self.first[owners] + within, owners


ARRAYS = [field.name for field in fields(Examples) if field.name != "values"]
"""The fields that describe the features, each of which has a small file of its own."""


def in_pieces(rows: Indices) -> list[Indices]:
    """The rows, few enough at a time for their features to fit in memory."""
    return np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE)


def gather(sources: Sequence[Source], folder: Path) -> None:
    """Join the shards into files that ``Examples.open`` reads, one shard in memory at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    takes = list(_takes(sources))
    if not takes:
        raise AffectError("no speech was found in any clip")
    width = next(block.shape[1] for block in _stored(sources, "values") if len(block))
    store_rows(folder / "values.npy", (takes[-1]["last"] + 1, width), _stored(sources, "values"))
    np.save(folder / "durations.npy", np.concatenate(list(_stored(sources, "duration"))))
    np.save(folder / "targets.npy", np.concatenate([take.pop("targets") for take in takes]))
    for name in takes[0]:
        np.save(folder / f"{name}.npy", np.array([take[name] for take in takes]))


def _stored(sources: Sequence[Source], name: str) -> Iterator[Floats]:
    for source in sources:
        with np.load(source.shard.path) as shard:
            yield shard[name]


def _takes(sources: Sequence[Source]) -> Iterator[dict[str, Any]]:
    row = 0
    for source in sources:
        clips = source.shard.clips
        with np.load(source.shard.path) as file:
            shard = {name: file[name] for name in file if name != "values"}
        for indices in _conversations(clips, np.unique(shard["clip"]).tolist()):
            targets = np.concatenate([_targets(source.shard, shard, index) for index in indices])
            known = [label for index in indices for label in clips[index].labels.items()]
            rated = {name for name, label in known if not label.derived}
            yield {
                "first": row,
                "last": row + len(targets) - 1,
                "targets": targets,
                "rated": [name in rated for name in DIMENSIONS],
                "corpus": source.corpus,
                "split": source.split,
                "copy": source.shard.copy,
                "weight": np.float32(source.weights[indices[0]]),
            }
            row += len(targets)


def _conversations(clips: Sequence[Clip], heard: Sequence[int]) -> list[list[int]]:
    """Traced turns that follow each other stay together, so the memory learns what it carries."""
    groups: list[list[int]] = []
    for index in heard:
        if groups and _belongs_with(clips[groups[-1][0]], clips[index]):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _belongs_with(first: Clip, clip: Clip) -> bool:
    if not clip.traces or clip.path != first.path:
        return False
    return clip.start + clip.duration() - first.start <= PIECE_SECONDS


def _targets(shard: Shard, arrays: Mapping[str, Any], index: int) -> Floats:
    """A row for each of a clip's segments."""
    clip, own = shard.clips[index], arrays["clip"] == index
    bounds = np.column_stack([arrays["end"][own] - arrays["duration"][own], arrays["end"][own]])
    if clip.traces and shard.copy:
        lead = MAX_LEAD_SECONDS / 2  # It varies by less than any rater's reaction time.
        heard = [lead, max(lead, arrays["length"][index] - TAIL_SECONDS)]
        bounds = np.interp(bounds, heard, [0, clip.duration()])
    rows = []
    for start, end in bounds.tolist():
        known = clip.labels_between(start, end)
        labels = [known.get(name, UNKNOWN) for name in DIMENSIONS]
        means, spreads = [label.mean for label in labels], [label.spread for label in labels]
        rows.append([*means, *spreads, arrays["disturbance"][index]])
    return np.array(rows, np.float32)
