"""Rows of different lengths in two flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike


def offsets_from_lengths(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def concatenated_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """range(start, start + length) for each start and length, end to end."""
    offsets = offsets_from_lengths(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]], dtype: DTypeLike = np.int32) -> "Ragged":
        values = np.fromiter(chain.from_iterable(rows), dtype)
        return cls(values, offsets_from_lengths([len(row) for row in rows]))

    @classmethod
    def from_arrow(cls, column: pa.ChunkedArray) -> "Ragged":
        lists = column.combine_chunks()
        lengths = lists.value_lengths().to_numpy()
        return cls(lists.flatten().to_numpy(), offsets_from_lengths(lengths))

    def to_arrow(self) -> pa.Array:
        return pa.LargeListArray.from_arrays(self.offsets, self.values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def row_of_value(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    def with_values(self, values: np.ndarray) -> "Ragged":
        return Ragged(values, self.offsets)

    def where(self, kept: np.ndarray) -> "Ragged":
        """The same rows, with only the values at which `kept` is true."""
        return Ragged(self.values[kept], offsets_from_lengths(kept)[self.offsets])

    def take(self, rows: np.ndarray) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        values = self.values[concatenated_ranges(starts, lengths)]
        return Ragged(values, offsets_from_lengths(lengths))

    def with_rows(self, count: int) -> "Ragged":
        """Lengthened to `count` rows by empty ones."""
        return Ragged(self.values, np.pad(self.offsets, (0, count - len(self)), "edge"))

    def inserted(self, row: int, value: int) -> "Ragged":
        """With `value` first in its row."""
        values = np.insert(self.values, self.offsets[row], value)
        return Ragged(values, self.offsets + (np.arange(len(self.offsets)) > row))

    def deleted(self, row: int, place: int) -> "Ragged":
        """Without `values[place]`, which is in that row."""
        values = np.delete(self.values, place)
        return Ragged(values, self.offsets - (np.arange(len(self.offsets)) > row))
