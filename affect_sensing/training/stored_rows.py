"""A matrix in a file, of which only the rows in use are ever in memory."""

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affect_sensing.stream import Floats


class StoredRows:
    """Reads a ``.npy`` of float32. A memory map would keep every row that was ever touched."""

    def __init__(self, path: Path) -> None:
        mapped = np.load(path, mmap_mode="r")
        self.shape: tuple[int, int] = mapped.shape
        self._path, self._offset, self._row_bytes = path, mapped.offset, mapped.strides[0]

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Floats]:
        return (self[row : row + 1][0] for row in range(len(self)))

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> Floats:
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
