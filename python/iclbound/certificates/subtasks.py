"""Which examples of a table belong to which subtask, and the order in which they are dealt."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from iclbound.certificates.arguments import shuffler
from iclbound.certificates.fields import Count
from iclbound.certificates.grouping import Groups
from iclbound.table import Table

Average = Literal["micro", "macro"]

MOST_SUBTASKS = 100_000
#: The most candidates, and the most slices of all candidates together. Each takes its own search.
MOST_BOUNDS = 20_000

_WEIGHTS = {"micro": "weighs each by its number of examples", "macro": "weighs them equally"}


@dataclass(frozen=True)
class Subtask:
    """A subtask's name and its number of examples."""

    name: str
    n: Count


@dataclass(frozen=True, eq=False)
class Strata:
    """A table's subtasks. `order` lists the examples of each in turn, shuffled by the `seed`."""

    subtasks: tuple[Subtask, ...]
    average: Average
    seed: int
    order: NDArray[np.int64]
    note: str

    def to_bytes(self) -> bytes:
        """Return what the hash of the data must cover."""
        sizes = json.dumps([[subtask.name, subtask.n] for subtask in self.subtasks])
        return sizes.encode() + self.order.astype("<i8").tobytes()

    def fields(self) -> dict[str, Any]:
        return {"subtasks": self.subtasks, "average": self.average, "seed": self.seed}


def has_subtasks(table: Table) -> bool:
    return len(set(table.subtasks or ())) > 1


def needs_subtasks(option: str) -> str:
    """Return the refusal of an option that applies only to subtasks."""
    return f"{option} needs several subtasks: give their logs, or name them with by (--by COLUMN)"


def strata_of(table: Table, groups: Groups | None, average: str | None, seed: int) -> Strata:
    """Sort a table's examples into its subtasks. The results play no part."""
    if average not in (None, *_WEIGHTS):
        raise ValueError(f"average (--average) must be 'micro' or 'macro', not {average!r}")
    chosen: Any = average or table.average or "micro"
    assert table.subtasks is not None
    firsts = range(len(table.cells)) if groups is None else groups.first_rows().tolist()
    # Sorting by name and by id forgets the order of the files and of their rows.
    examples = list(range(len(firsts)))
    if table.ids is not None:
        examples.sort(key=[table.ids[row] for row in firsts].__getitem__)
    members: dict[str, list[int]] = {name: [] for name in sorted(set(table.subtasks))}
    if len(members) > MOST_SUBTASKS or len(table.names) > MOST_BOUNDS:
        raise ValueError(
            f"there are {len(members):,} subtasks and {len(table.names):,} candidates, and a "
            f"benchmark may have up to {MOST_SUBTASKS:,} and {MOST_BOUNDS:,}"
        )
    for example in examples:
        members[table.subtasks[firsts[example]]].append(example)
    order = np.concatenate(list(map(shuffler(seed).permutation, members.values())))
    subtasks = tuple(Subtask(name, len(own)) for name, own in members.items())
    note = f"The {chosen} average over the {len(subtasks):,} subtasks {_WEIGHTS[chosen]}"
    if table.average == chosen:
        note += ", as the logs declare"
    elif table.average is not None:
        note += f"; the logs declare a {table.average} average"
    return Strata(subtasks, chosen, int(seed), order, f"{note}.")
