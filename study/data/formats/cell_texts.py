"""The texts of a table's cells, kept in one Arrow array and not as a Python object each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from study.core.dataset import Array


@dataclass(frozen=True, eq=False)
class CellTexts:
    """Texts that a table refers to by their positions."""

    arrow: pa.LargeStringArray
    objects: Array | None = None  # the same texts, where they say more than Arrow can hold

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        objects = np.array(texts, dtype=object)
        try:
            return cls(pa.array(objects, pa.large_string()), objects)
        except UnicodeEncodeError:  # a DataFrame may hold half of a surrogate pair
            encoded = [text.encode(errors="surrogatepass") for text in texts]
            return cls(pa.array(encoded, pa.large_binary()).view(pa.large_string()), objects)

    @classmethod
    def joined(cls, parts: Sequence["CellTexts"]) -> tuple[Self, list[int]]:
        """All the texts, and the position at which each part's begin."""
        starts = np.cumsum([0, *map(len, parts)])[:-1].tolist()
        arrow = pa.concat_arrays([part.arrow for part in parts])
        if all(part.objects is None for part in parts):
            return cls(arrow), starts
        return cls(arrow, np.concatenate([part.at(np.arange(len(part))) for part in parts])), starts

    def __len__(self) -> int:
        return len(self.arrow)

    @cached_property
    def offsets(self) -> Array:
        """Where each text begins in `content`, and where the last one ends."""
        return np.frombuffer(self.arrow.buffers()[1], np.int64, len(self) + 1)

    @cached_property
    def content(self) -> Array:
        """The bytes of all the texts, in UTF-8."""
        return np.frombuffer(self.arrow.buffers()[2] or b"\0", np.uint8)

    @cached_property
    def is_filled(self) -> Array:
        return self.offsets[1:] > self.offsets[:-1]

    def at(self, positions: Array) -> Array:
        """The texts at these positions, as Python objects in an array of the same shape."""
        if self.objects is not None:
            return self.objects[positions]
        found = self.arrow.take(positions.ravel()).to_numpy(zero_copy_only=False)
        return found.reshape(positions.shape)

    def each(self, positions: Array) -> Iterator[str]:
        """The same one by one, for a search that mostly ends within the first few."""
        start, size = 0, 8
        while start < len(positions):
            yield from self.at(positions[start : start + size]).tolist()
            start, size = start + size, 4 * size

    def distinct(self, positions: Array) -> tuple[Array, list[str]]:
        """Each cell's number among the distinct texts, and those in the order they first come."""
        if len(positions) > len(self):  # many cells share a position
            codes, used = pd.factorize(positions)
            merged, texts = self.distinct(used)
            return merged[codes], texts
        encoded = self.arrow.take(positions).dictionary_encode()
        codes = encoded.indices.to_numpy()
        if self.objects is None:
            return codes, encoded.dictionary.to_numpy(zero_copy_only=False).tolist()
        examples = np.empty(len(encoded.dictionary), int)
        examples[codes] = positions
        return codes, self.objects[examples].tolist()
