"""The results table: what the readers make and the certificates take."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from iclbound._support.frames import to_frame

if TYPE_CHECKING:
    import pandas as pd

Label = TypeVar("Label", bound=Hashable)
Values = Literal["errors", "correct", "losses", "scores"]

FAILURE = {"errors": 1.0, "correct": 0.0, "losses": 1.0, "scores": 0.0}
"""The worst result of each kind."""
MAX_STREAMED = 10**8


def checked_scale(value: Any) -> tuple[float, float]:
    """Return the least and the greatest possible result as floats."""
    try:
        low, high = map(float, [value] if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not (low < high and math.isfinite(high - low)):
        raise ValueError(
            "scale (--scale) must be the least and the greatest possible result, in that order, "
            f"not {value!r:.60}"
        )
    return low, high


def as_list(items: Iterable[Any]) -> list[Any]:
    """Return `items` as a list, refusing an endless iterator before it fills the memory."""
    found = list(islice(items, MAX_STREAMED + 1))
    if len(found) > MAX_STREAMED:
        raise ValueError(
            f"an iterator may give up to {MAX_STREAMED:,} items: only certify_sequence, with "
            "stop_at, reads an endless one"
        )
    return found


def as_array(source: Any) -> NDArray[Any]:
    """Return an array, a tensor or nested lists as a plain array. A masked entry becomes NaN."""
    if type(source) is np.ndarray:
        return source
    if isinstance(source, Iterator):
        source = as_list(source)
    if isinstance(source, list | tuple):
        # NumPy would drop the masks of rows, and cannot read every tensor.
        if any(
            issubclass(kind, np.ma.MaskedArray) or hasattr(kind, "detach")
            for kind in set(map(type, source))
        ):
            source = list(map(as_array, source))
    elif hasattr(source, "detach"):
        tensor = source.detach().cpu().to_dense()
        tensor = tensor.dequantize() if tensor.is_quantized else tensor
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
        source = (tensor.float() if is_narrow else tensor).numpy(force=True)
    elif np.ma.is_masked(source):
        source = np.ma.filled(np.ma.asarray(source, np.float64), np.nan)
    try:
        return np.asarray(source)
    except ValueError:
        raise ValueError(
            "the table's rows differ in length: every candidate must be scored on every example"
        ) from None


def numbered(labels: Collection[Label]) -> tuple[list[Label], NDArray[np.int64]]:
    """Return the distinct labels in order of appearance, and each label's position among them."""
    first_rows: dict[Label, int] = {}
    firsts = np.fromiter(map(first_rows.setdefault, labels, count()), np.int64, len(labels))
    positions = np.empty(len(labels), np.int64)
    positions[list(first_rows.values())] = np.arange(len(first_rows))
    return list(first_rows), positions[firsts]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Each candidate's result on each example.

    Attributes
    ----------
    names
        The candidates, one for each column of `cells`.
    cells
        Results in [0, 1] or in `scale`, a row for each run of an example: float64, or uint8 for
        booleans. NaN marks a result that counts as a failure, where only the caller knows which
        end is the worst: see `filled`.
    ids
        The example that each row belongs to, or None if the source does not say.
    values
        What a cell means, if the source states it.
    failures_filled
        How many missing, errored or unscored results count as failures.
    notes
        What was read and what was left out, as sentences.
    assumptions
        What a certificate made from this source takes on trust, as sentences.
    measures
        The names, such as "correct", by which the source says what its results measure.
    ignored
        Candidates that the caller left out. They were tried, so they count towards the selection.
    incomplete
        The candidates with a missing result that counts as a failure.
    scale
        The least and greatest possible result, if not 0 and 1. `cells` are in these units.
    clusters
        Whether the source declares that the rows of one id are a cluster, of any size.
    subtasks, average
        The subtask that each row belongs to, and how the source averages over subtasks.
    judged
        Whether the source says that a model graded the results.
    reading
        The options and the layout that give this table again, as a certificate records them.
    labels
        Where named columns of text were read, the texts, whose positions are the `cells`.
    descriptions
        Columns that say what each row's example is, by which tables are checked when joined.

    Examples
    --------
    >>> table = Table(("terse",), np.array([[0.0], [np.nan]]), failures_filled=1)
    >>> table.filled("errors").tolist(), table.filled("correct").tolist()
    ([[0.0], [1.0]], [[0.0], [0.0]])
    """

    names: tuple[str, ...]
    cells: NDArray[Any]
    ids: tuple[str, ...] | None = None
    values: Values | None = None
    failures_filled: int = 0
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    incomplete: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None
    clusters: bool = False
    subtasks: tuple[str, ...] | None = None
    average: Literal["micro", "macro"] | None = None
    judged: bool = False
    reading: Mapping[str, Any] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    descriptions: Mapping[str, Iterable[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.cells.ndim != 2 or self.cells.shape[1] != len(self.names):
            raise ValueError(
                f"cells must have a column for each of the {len(self.names)} names, "
                f"but its shape is {self.cells.shape}"
            )
        if self.ids is not None and len(self.ids) != len(self.cells):
            raise ValueError(f"there are {len(self.ids)} ids for {len(self.cells)} rows")

    def filled(self, values: str) -> NDArray[Any]:
        """Return the cells, with each marked failure set to the worst result of this kind."""
        if values not in FAILURE:
            raise ValueError(f"values must be one of {', '.join(FAILURE)}, not {values!r}")
        if not self.failures_filled:
            return self.cells
        worst = (self.scale or (0.0, 1.0))[int(FAILURE[values])]
        return np.where(np.isnan(self.cells), worst, self.cells)

    def size(self) -> str:
        """Say how many examples there are, as in "50 examples in 500 rows"."""
        rows = len(self.cells)
        examples = rows if self.ids is None else len(set(self.ids))
        noun = ("cluster" if self.clusters else "example") + "s" * (examples != 1)
        return f"{examples:,} {noun}" + (f" in {rows:,} rows" if rows > examples else "")

    def to_frame(self) -> pd.DataFrame:
        """Return the cells as a data frame, indexed by example id."""
        frame = to_frame(self.cells).set_axis(list(self.names), axis="columns")
        return frame if self.ids is None else frame.set_axis(list(self.ids)).rename_axis("id")

    def __repr__(self) -> str:
        rows, candidates = self.cells.shape
        return f"Table(rows={rows}, candidates={candidates}, values={self.values!r})"
