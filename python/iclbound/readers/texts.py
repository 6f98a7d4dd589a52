"""Columns of text that stay in their source's memory, and rows grouped by their cells."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iclbound._core import grid
from iclbound.readers.spelling import cell_text
from iclbound.table import numbered

Positions = NDArray[np.int64]

_BLOCK_ROWS = 256


@dataclass(frozen=True, eq=False)
class Grouping:
    """Rows sorted into groups, which are numbered from 0 in order of appearance."""

    of_row: Positions

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """The number of rows in each group."""
        return np.bincount(self.of_row)

    @property
    def even(self) -> bool:
        """Whether all groups have the same size."""
        return bool(self.sizes.min() == self.sizes.max())

    @property
    def first_rows(self) -> Positions:
        """The first row of each group."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.of_row), prepend=-1))

    @property
    def changes(self) -> int:
        """How many rows are in another group than the row above."""
        return int(np.count_nonzero(np.diff(self.of_row)))

    @cached_property
    def _count(self) -> int:
        return int(self.of_row.max(initial=-1)) + 1

    def __len__(self) -> int:
        return self._count

    def __and__(self, other: "Grouping") -> "Grouping":
        """Group the rows that both put together."""
        if len(self) == len(self.of_row):
            return self
        return Grouping(grid.groups(self.of_row * len(other) + other.of_row))


def turns(groups: Positions) -> Positions:
    """Count, for each row, the earlier rows of its group."""
    sizes, counts = np.bincount(groups), np.zeros_like(groups)
    if len(groups) and sizes.max() > 1:
        starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
        counts[np.argsort(groups, kind="stable")] = np.arange(len(groups)) - starts
    return counts


@dataclass(frozen=True, eq=False)
class Texts:
    """Stripped cells. Making Python strings of them all would take longer than the reading."""

    size: int
    at: Callable[[Positions], list[str]]
    """Gives the cells in some rows."""
    numbering: Callable[[], Positions]
    """Numbers the distinct cells in order of appearance."""

    @classmethod
    def of(cls, texts: list[str], of_row: Positions | None = None) -> "Texts":
        """Hold a text for each row, or a list of texts and each row's position in it."""
        of_row = np.arange(len(texts)) if of_row is None else of_row
        return cls(
            len(of_row),
            lambda rows: list(map(texts.__getitem__, of_row[rows].tolist())),
            lambda: grid.groups(numbered(texts)[1][of_row]),
        )

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> "Texts":
        """Spell an array."""
        is_real = numbers.dtype.kind == "f"

        def numbering() -> Positions:
            if not is_real:
                return grid.groups(numbers.astype(np.int64))
            # Equal bits must mean equal cells, so -0.0 and every NaN get one form.
            alike = np.where(np.isnan(numbers), np.nan, numbers.astype(float) + 0.0)
            return grid.groups(alike.view(np.int64))

        spell = cell_text if is_real else str
        return cls(len(numbers), lambda rows: list(map(spell, numbers[rows].tolist())), numbering)

    @classmethod
    def of_arrow(cls, strings: Any) -> "Texts":
        """Hold an array of Arrow's strings, which may be kept as a dictionary."""
        from pyarrow import chunked_array, compute

        if hasattr(strings.type, "index_type"):
            coded = chunked_array(strings).combine_chunks()
            texts = [*cls.of_arrow(coded.dictionary), ""]
            return cls.of(texts, coded.indices.cast("int64").fill_null(len(texts) - 1).to_numpy())
        whole = chunked_array(strings.cast("large_string")).combine_chunks()
        cells = compute.utf8_trim_whitespace(whole).fill_null("")
        return cls(
            len(cells),
            lambda rows: cells.take(rows).to_pylist(),
            lambda: cells.dictionary_encode().indices.to_numpy().astype(np.int64),
        )

    @cached_property
    def groups(self) -> Grouping:
        """The rows, grouped by their cells."""
        return Grouping(self.numbering())

    @cached_property
    def labels(self) -> list[str]:
        """Each group's text."""
        return self.at(self.groups.first_rows)

    def mapped(self, change: Callable[[str], str]) -> "Texts":
        """Change each text."""
        return Texts.of(list(map(change, self.labels)), self.groups.of_row)

    def joined(self, other: "Texts", join: Callable[[str, str], str]) -> "Texts":
        """Make one text of each row's two."""
        pairs = self.groups & other.groups
        rows = pairs.first_rows
        return Texts.of(list(map(join, self.at(rows), other.at(rows))), pairs.of_row)

    def first(self, size: int) -> "Texts":
        """Return the first rows."""
        return Texts(size, self.at, lambda: self.groups.of_row[:size])

    def as_tuple(self) -> tuple[str, ...]:
        """Return every cell, with equal ones sharing a string."""
        if len(self.groups) == self.size:
            return tuple(self.labels)
        return tuple(np.array(self.labels, object)[self.groups.of_row].tolist())

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        for start in range(0, self.size, _BLOCK_ROWS):
            yield from self.at(np.arange(start, min(start + _BLOCK_ROWS, self.size)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts.of, (list(self),)
