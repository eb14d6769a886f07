"""Every cached segment with its labels, in files that worker processes can share."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.clips import PIECE_SECONDS, Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.training.augmentation import DAMAGE
from affect_sensing.training.cache import Shard

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

TRAIN, DEV, TEST = range(3)
# The columns of the targets, and of a network's outputs.
MEANS = slice(0, len(DIMENSIONS))
SPREADS = slice(MEANS.stop, 2 * len(DIMENSIONS))
DAMAGES = slice(SPREADS.stop, SPREADS.stop + len(DAMAGE))
NOT_SPEECH = DAMAGES.start + DAMAGE.index("not_speech")
OUTPUTS = DAMAGES.stop

VALUES, COLUMNS = "values.npy", "columns.npz"
UNKNOWN = Label(np.nan)
ROWS_AT_ONCE = 4096


class StoredRows:
    """Reads rows of a float32 ``.npy``. A memory map would keep every row that was ever touched."""

    def __init__(self, path: Path) -> None:
        mapped = np.load(path, mmap_mode="r")
        self.shape: tuple[int, int] = mapped.shape
        self._path, self._offset, self._row_bytes = path, mapped.offset, mapped.strides[0]

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Floats]:
        return (self[row : row + 1][0] for row in range(len(self)))

    def __getitem__(self, rows: slice | Indices) -> Floats:
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        values = np.empty((len(wanted), self.shape[1]), np.float32)
        runs = np.flatnonzero(np.diff(wanted, prepend=-2, append=-2) != 1)
        with self._path.open("rb", buffering=0) as file:
            for first, stop in pairwise(runs.tolist()):
                place = self._offset + int(wanted[first]) * self._row_bytes
                run = values[first:stop]
                if os.preadv(file.fileno(), [run.data], place) != run.nbytes:
                    raise IndexError(f"{self._path} has no row {wanted[stop - 1]}")
        return values


def store_rows(path: Path, count: int, blocks: Iterable[Floats]) -> None:
    """Write a matrix of ``count`` rows from blocks of them, one block in memory at a time."""
    with path.open("wb") as file:
        for block in filter(len, blocks):
            if not file.tell():
                header = {"descr": "=f4", "fortran_order": False, "shape": (count, block.shape[1])}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(block.astype(np.float32, copy=False).tobytes())


@dataclass(frozen=True)
class Examples:
    """A row for each segment. A take is one copy of a clip, or of a few that are heard in a row."""

    values: Floats | StoredRows
    """Rows by features."""
    targets: Floats
    """Rows by ``OUTPUTS``: five means, five spreads and each damage. NaN where unknown."""
    durations: Floats
    ends: Floats
    """For each row, the segment's seconds, and how many seconds into its clip it ends."""
    clip: Indices
    """For each row, its clip's index among the pieces of its group."""
    first: Indices
    last: Indices
    """From here on, an entry for each take. These are its first and last row."""
    rated: Mask
    """Takes by dimensions. False where the label is derived or unknown."""
    neutral: Mask
    """Whether it shows how its corpus sounds without an acted emotion."""
    corpus: Indices
    speaker: Indices
    fold: Indices
    group: Indices
    """The index of its ``ClipGroup``, counted through all the corpora."""
    split: Indices
    copy: Indices
    weight: Floats

    @classmethod
    def open(cls, folder: Path) -> "Examples":
        """Read the columns. The values stay on disk."""
        with np.load(folder / COLUMNS) as columns:
            return cls(StoredRows(folder / VALUES), **columns)

    def save_columns(self, folder: Path) -> str:
        """Write all but the values, and return a checksum of what was written."""
        columns = {k: v for k, v in vars(self).items() if k not in ("values", "takes")}
        np.savez(folder / COLUMNS, **columns)
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, columns.values()))).hexdigest()

    @cached_property
    def takes(self) -> Indices:
        """The take of each row."""
        return self.rows(np.arange(len(self.first)))[1]

    def rows(self, takes: Indices) -> tuple[Indices, Indices]:
        """Every row of these takes in order, and the take that each belongs to."""
        counts = self.last[takes] - self.first[takes] + 1
        owners = np.repeat(takes, counts)
        within = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        return self.first[owners] + within, owners


@dataclass(frozen=True)
class ShardEntry:
    """A shard, and what the recipe says of its clips."""

    shard: Shard
    columns: Mapping[str, int]
    """The ``corpus``, ``speaker``, ``fold``, ``group`` and ``split`` of all its takes."""
    first_clip: int
    weights: Sequence[float]


def in_pieces(rows: Indices) -> list[Indices]:
    """The rows, few enough at a time for their features to fit in memory."""
    return np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE)


def gather(entries: Sequence[ShardEntry], folder: Path) -> str:
    """Join the shards into files that ``Examples.open`` reads, one shard in memory at a time.

    It returns a checksum of all but the values.
    """
    by_row: dict[str, list[Any]] = defaultdict(list)
    by_take: dict[str, list[Any]] = defaultdict(list)
    count = 0
    for entry in entries:
        clips = entry.shard.clips
        with np.load(entry.shard.path) as file:
            arrays = {name: file[name] for name in file if name != "values"}
        if not len(arrays["clip"]):
            continue
        by_row["durations"].append(arrays["duration"])
        by_row["ends"].append(arrays["span"][:, 1].astype(np.float32))
        by_row["clip"].append(entry.first_clip + arrays["clip"])
        by_row["targets"].append(_targets(clips, arrays))
        for heard in _conversations(clips, arrays["clip"], arrays["take"]):
            indices = sorted(set(heard))
            known = [label for index in indices for label in clips[index].labels.items()]
            rated = {name for name, label in known if not label.derived}
            take = {
                **entry.columns,
                "first": count,
                "last": (count := count + len(heard)) - 1,
                "rated": [name in rated for name in DIMENSIONS],
                "neutral": all(_is_neutral(clips[index]) for index in indices),
                "copy": entry.shard.copy,
                "weight": np.float32(np.mean([entry.weights[index] for index in heard])),
            }
            for name, cell in take.items():
                by_take[name].append(cell)
    if not count:
        raise AffectError("no speech was found in any clip")
    folder.mkdir(parents=True, exist_ok=True)
    store_rows(folder / VALUES, count, (np.load(e.shard.path)["values"] for e in entries))
    columns = {name: np.concatenate(blocks) for name, blocks in by_row.items()}
    columns |= {name: np.array(cells) for name, cells in by_take.items()}
    return Examples(StoredRows(folder / VALUES), **columns).save_columns(folder)


def _is_neutral(clip: Clip) -> bool:
    """Plain speech does not count, as nobody has checked how it sounds."""
    return clip.emotion in ("", "neutral") and not clip.is_plain


def _conversations(clips: Sequence[Clip], heard: Indices, takes: Indices) -> list[list[int]]:
    """The clips of each take's rows.

    Traced turns that follow each other stay together, so the memory learns what it carries.
    """
    groups: list[list[int]] = []
    for own in np.split(heard, np.flatnonzero(np.diff(takes)) + 1):
        if not (groups and _belongs_with(clips[groups[-1][0]], clips[own[0]])):
            groups.append([])
        groups[-1] += own.tolist()
    return groups


def _belongs_with(first: Clip, clip: Clip) -> bool:
    if not clip.traces or clip.path != first.path:
        return False
    return clip.start + clip.duration() - first.start <= PIECE_SECONDS


def _targets(clips: Sequence[Clip], arrays: Mapping[str, Any]) -> Floats:
    """A row for each of a shard's segments."""
    rows = []
    for index, span, damage in zip(arrays["clip"], arrays["span"], arrays["damage"], strict=True):
        known = clips[index].labels_between(*span.tolist())
        labels = [known.get(name, UNKNOWN) for name in DIMENSIONS]
        rows.append([*(each.mean for each in labels), *(each.spread for each in labels), *damage])
    targets = np.array(rows, np.float32)
    targets[targets[:, NOT_SPEECH] > 0, : DAMAGES.start] = np.nan
    return targets
