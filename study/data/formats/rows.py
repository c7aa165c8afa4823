"""The rows of a text file or a sheet, which may differ in length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from study.core.dataset import Array
from study.data.formats.cell_texts import CellTexts

Row = tuple[int, list[str]]  # its line in the file, and its cells


@dataclass(frozen=True, eq=False)
class Rows:
    """Cell `j` of row `i` is at the position `starts[i] + j * steps[i]` of `texts`."""

    texts: CellTexts
    lines: Array
    starts: Array
    steps: Array
    widths: Array
    filled: Array  # how many of each row's cells are not empty

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        cells = list(chain.from_iterable(cells for _, cells in rows))
        texts = CellTexts.of(cells)
        if set(map(type, cells)) <= {str}:
            texts = CellTexts(texts.arrow)
        lines = np.array([line for line, _ in rows], int)
        widths = np.array([len(cells) for _, cells in rows], int)
        filled = widths - np.array([cells.count("") for _, cells in rows], int)
        return cls(texts, lines, widths.cumsum() - widths, np.ones_like(lines), widths, filled)

    @classmethod
    def of_columns(cls, texts: CellTexts, lines: Array) -> Self:
        """Rows of one length, whose texts come column after column."""
        count = len(lines)
        steps, widths = np.full(count, count), np.full(count, len(texts) // count)
        filled = texts.is_filled.reshape(-1, count).sum(axis=0)
        return cls(texts, lines, np.arange(count), steps, widths, filled)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts := [part for part in parts if len(part)]) < 2:
            return parts[0] if parts else cls.of([])
        texts, starts = CellTexts.joined([part.texts for part in parts])
        numbers = [
            (part.lines, part.starts + start, part.steps, part.widths, part.filled)
            for part, start in zip(parts, starts, strict=True)
        ]
        return cls(texts, *map(np.concatenate, zip(*numbers, strict=True)))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, row: int) -> list[str]:
        return self.texts.at(
            self.starts[row] + self.steps[row] * np.arange(self.widths[row])
        ).tolist()

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.__getitem__, range(len(self)))

    def as_lists(self) -> list[list[str]]:
        """All the rows at once, which is quicker than one by one."""
        cells = self.texts.at(np.arange(len(self.texts))).tolist()
        ends = self.starts + self.steps * self.widths
        return [cells[slice(*own)] for own in zip(self.starts, ends, self.steps, strict=True)]

    def only(self, rows: slice | Array) -> Self:
        numbers = self.lines, self.starts, self.steps, self.widths, self.filled
        return type(self)(self.texts, *(own[rows] for own in numbers))

    def column(self, place: int) -> list[str]:
        """The cells at this place, of the rows that reach it."""
        return self.texts.at((self.starts + place * self.steps)[self.widths > place]).tolist()

    def rectangle(self, width: int) -> tuple[CellTexts, Array]:
        """The texts, and the positions as [row, column] with each row cut or padded to `width`."""
        places, texts = np.arange(width)[:, None], self.texts
        positions = places * self.steps
        positions += self.starts
        if self.widths.min() < width:
            texts, (_, empty) = CellTexts.joined([texts, Rows.of([(0, [""])]).texts])
            positions[places >= self.widths] = empty
        return texts, positions.T
