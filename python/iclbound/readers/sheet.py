"""Named columns of cells: the form that every table takes before its meaning is decided."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from iclbound.readers.limits import MAX_NAME_CHARACTERS
from iclbound.readers.spelling import LETTERS, VERDICTS, cell_value
from iclbound.readers.texts import Grouping, Texts
from iclbound.readers.wording import listed, quoted

Numbers = NDArray[Any]
Cells = Numbers | Texts
"""Numbers, with NaN for an empty cell, or text."""

_SAMPLE_ROWS = 100
_WORDS: Mapping[str, Mapping[str, float]] = {"verdicts": VERDICTS, "letters": LETTERS}


@dataclass(frozen=True, eq=False)
class Column:
    """A column. One that the source leaves unnamed is called after its position."""

    name: str
    cells: Cells
    heading: str
    """The name as the source has it."""
    in_index: bool = False
    """Whether it is part of a data frame's index, and so no candidate whatever it holds."""
    spelling: Texts | None = None
    """The numbers as the file spells them, since the id "007" is not the id "7"."""
    sources: tuple[str, ...] = ()
    """The columns that an option made it from."""

    @property
    def named(self) -> bool:
        """Whether someone gave it a name."""
        return bool(self.heading) and not self.heading.startswith(("Unnamed: ", "__index_level_"))

    @cached_property
    def texts(self) -> Texts:
        """The cells as text."""
        if isinstance(self.cells, Texts):
            return self.cells
        return Texts.of_numbers(self.cells) if self.spelling is None else self.spelling

    @property
    def is_typed(self) -> bool:
        """Whether the source gave numbers, and no text that could be misread."""
        return self.spelling is None and not isinstance(self.cells, Texts)

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that hold text."""
        cells = self.cells if isinstance(self.cells, Texts) else ()
        return list(islice(filter(None, cells), _SAMPLE_ROWS))

    @cached_property
    def kind(self) -> Literal["numbers", "verdicts", "letters", "text"]:
        """What most cells hold. Verdicts are words such as "pass", and letters are Y and N."""
        if not self.sample:
            return "numbers"
        counts = Counter(self.sample)
        words = Counter({text: count for text, count in counts.items() if cell_value(text) is None})
        if 2 * words.total() <= sum(count for text, count in counts.items() if _is_filled(text)):
            return "numbers"
        for kind in ("verdicts", "letters"):
            if (
                2 * sum(words[text] for text in words if text.lower() in _WORDS[kind])
                > words.total()
            ):
                return kind
        return "text"

    @cached_property
    def numbers(self) -> Numbers:
        """The cells as numbers: NaN where empty, and infinite where they hold other text."""
        cells, words = self.cells, _WORDS.get(self.kind, {})
        if not isinstance(cells, Texts):
            if cells.dtype.kind == "i":
                return cells
            return cells.view(np.uint8) if cells.dtype == bool else np.asarray(cells, float)

        def number(text: str) -> float:
            value = cell_value(text)
            if value is None:
                return words.get(text.lower(), math.inf)
            return math.inf if words and not math.isnan(value) else value

        return np.fromiter(map(number, cells.labels), float)[cells.groups.of_row]

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest number, which are NaN if every cell is empty."""
        if self.kind == "text":
            return math.inf, math.inf
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @property
    def is_empty(self) -> bool:
        """Whether every cell is empty."""
        return math.isnan(self.extent[0])

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers."""
        if self.kind == "text":
            return False
        return self.numbers.dtype.kind != "f" or not (np.floor(self.numbers) < self.numbers).any()

    @property
    def groups(self) -> Grouping:
        """The rows, grouped by their cells."""
        return self.texts.groups

    @property
    def distinct(self) -> int:
        """How many different cells it has."""
        return len(self.groups)

    @property
    def never_repeats(self) -> bool:
        """Whether each row has a cell of its own."""
        return self.distinct == len(self.cells)

    def text(self, row: int) -> str:
        """Return one cell as text."""
        return self.texts.at(np.array([row]))[0]

    def first(self, rows: int) -> "Column":
        """Return the first rows."""
        cells = self.cells.first(rows) if isinstance(self.cells, Texts) else self.cells[:rows]
        return replace(self, cells=cells, spelling=self.spelling and self.spelling.first(rows))


def _is_filled(text: str) -> bool:
    return not math.isnan(cell_value(text) or 0)


def named_columns(
    pairs: Iterable[tuple[str, Cells]], source: str, spellings: Sequence[Texts] = ()
) -> list[Column]:
    """Make columns of headings and cells, refusing a name that is too long or used twice."""
    columns = [
        Column(heading.strip() or f"column_{at}", cells, heading.strip(), spelling=spelling)
        for at, ((heading, cells), spelling) in enumerate(zip_longest(pairs, spellings), start=1)
    ]
    for name, count in Counter(column.name for column in columns).items():
        if len(name) > MAX_NAME_CHARACTERS:
            raise ValueError(
                f"{source} has a column named {quoted(name)}, past the limit of "
                f"{MAX_NAME_CHARACTERS:,} characters: shorten it, or check the quotation marks"
            )
        if count > 1:
            raise ValueError(f"{source} has {count} columns named {quoted(name)}: rename them")
    return columns


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns, and where each row stands in the source."""

    source: str
    columns: list[Column]
    lines: Sequence[int]
    unit: str = "line"
    notes: tuple[str, ...] = ()
    blank_lines: Sequence[int] = ()
    """Where rows of empty cells stood, which may be spacing or examples with no results."""
    header: bool | None = None
    title: str | None = None
    """The name of the worksheet."""
    fault: ValueError | None = None
    """Why the rows cannot be trusted to be those that were meant."""

    @cached_property
    def by_name(self) -> dict[str, Column]:
        """The columns, by name."""
        return {column.name: column for column in self.columns}

    @property
    def sources(self) -> set[str]:
        """The columns that options made others from."""
        return {name for column in self.columns for name in column.sources}

    def place(self, row: int) -> str:
        """Name a row for an error message."""
        return f"{self.source}, {self.unit} {self.lines[row]}"

    def find(self, option: str, names: str | None, *, several: bool = False) -> tuple[str, ...]:
        """Return the column that an option names, or those that "model,prompt" lists."""
        if names is None:
            return ()
        is_one = names.strip() in self.by_name or not several
        parts = tuple(map(str.strip, [names] if is_one else names.split(",")))
        for part in parts:
            if part not in self.by_name:
                problem = (
                    f"{self.source} has no column {quoted(part)}; it has {listed(self.by_name)}"
                )
                raise ValueError(f"{option}: {problem}" if option else problem)
        return parts

    def groups(self, names: Sequence[str]) -> Grouping:
        """Group the rows that agree in these columns; with none, each row stands alone."""
        if not names:
            return Grouping(np.arange(len(self.lines)))
        first = self.by_name[names[0]].groups
        return first & self.groups(names[1:]) if names[1:] else first

    def without_last(self, count: int) -> "Sheet":
        """Return the sheet without its last rows."""
        if not count:
            return self
        columns = [column.first(len(self.lines) - count) for column in self.columns]
        blank_lines = [line for line in self.blank_lines if line < self.lines[-count]]
        return replace(self, columns=columns, lines=self.lines[:-count], blank_lines=blank_lines)
