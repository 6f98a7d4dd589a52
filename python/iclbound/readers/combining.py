"""Several tables as one: each holds other candidates, on the same examples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from iclbound._support.measures import is_measure
from iclbound.readers.doubt import Doubt
from iclbound.readers.joining import side_by_side
from iclbound.readers.names import describes_example
from iclbound.readers.wording import listed, quoted
from iclbound.table import Table, Values


def combined(tables: Sequence[Table], paths: Sequence[Path], missing: str) -> Table:
    """Put the files' candidates side by side, matching examples by id, or else by position."""
    if len(tables) == 1:
        return tables[0]
    names, labels = _names(tables, paths), list(map(str, paths))
    tables = [_renamed(table, own) for table, own in zip(tables, names, strict=True)]

    def gathered(field: str) -> tuple[Any, ...]:
        return tuple(chain.from_iterable(getattr(table, field) for table in tables))

    assumptions = tuple(dict.fromkeys(gathered("assumptions")))
    if any(table.ids for table in tables):
        joined = side_by_side(tables, labels, missing)
    elif len({len(table.cells) for table in tables}) > 1:
        sizes = (f"{path} has {len(t.cells):,}" for path, t in zip(paths, tables, strict=True))
        raise ValueError(f"the files have no ids and different numbers of rows: {', '.join(sizes)}")
    elif len({table.subtasks for table in tables}) > 1:
        raise ValueError("the files have no ids, and list their subtasks in different orders")
    else:
        assumptions += ("The files list the same examples in the same order.",)
        joined = Table(
            gathered("names"),
            np.hstack([table.cells for table in tables]),
            failures_filled=sum(table.failures_filled for table in tables),
            incomplete=gathered("incomplete"),
            subtasks=tables[0].subtasks,
        )
    if len({table.scale or (0, 1) for table in tables}) > 1:
        raise ValueError("these files have different scales; give files of one kind")
    return replace(
        joined,
        values=_values(tables, labels),
        notes=gathered("notes"),
        assumptions=assumptions,
        measures=tuple(dict.fromkeys(gathered("measures"))),
        ignored=gathered("ignored"),
        scale=tables[0].scale,
        clusters=any(table.clusters for table in tables),
        judged=any(table.judged for table in tables),
    )


def check_same_examples(tables: Sequence[Table], labels: Sequence[str]) -> None:
    """Refuse tables whose ids, or positions, stand for different examples."""
    first: dict[str, tuple[str, dict[Any, str]]] = {}
    for table, label in zip(tables, labels, strict=True) if tables[1:] else ():
        keys = table.ids or range(1, len(table.cells) + 1)
        for name, texts in table.descriptions.items():
            own = dict(zip(keys, texts, strict=True))
            other, known = first.setdefault(name, (label, own))
            key = next((key for key, text in own.items() if known.get(key, text) != text), None)
            if key is None:
                continue
            # Under any name, the same unique texts in another order show that rows are mismatched.
            are_unique = len(distinct := set(texts)) == len(keys)
            if not (describes_example(name) or (are_unique and distinct == set(known.values()))):
                continue
            raise Doubt(
                f"example {quoted(str(key))} has the {quoted(name)} {quoted(known[key])} in "
                f"{other} and {quoted(own[key])} in {label}, but candidates must be scored on the "
                "same examples. Match them by that column with --id, or pass it as --ignore if it "
                "differs only in wording",
                [{"id": name}],
            )


def labels_of(paths: Sequence[Path]) -> list[str]:
    """Name each file by its stem, its folder or its path: the first that tells them apart."""
    for labels in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if all(labels) and len(set(labels)) == len(paths):
            return labels
    return [str(path) for path in paths]


def _names(tables: Sequence[Table], paths: Sequence[Path]) -> list[tuple[str, ...]]:
    names = [table.names for table in tables]
    every = list(chain.from_iterable(names))
    if len(set(every)) < len(every) or any(map(is_measure, every)):
        names = [
            (label,) if len(own) == 1 else tuple(f"{label}/{name}" for name in own)
            for label, own in zip(labels_of(paths), names, strict=True)
        ]
    counts = Counter(chain.from_iterable(names))
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise ValueError(f"{listed(repeated)} is given more than once")
    return names


def _renamed(table: Table, names: tuple[str, ...]) -> Table:
    new = dict(zip(table.names, names, strict=True))
    return replace(table, names=names, incomplete=tuple(new[name] for name in table.incomplete))


def _values(tables: Sequence[Table], labels: Sequence[str]) -> Values | None:
    kinds = [table.values for table in tables]
    if {*kinds} & {"correct", "scores"} and {*kinds} & {"errors", "losses"}:
        raise ValueError("higher is better in some of these files and worse in others")
    if None in kinds and any(kinds):
        raise ValueError(
            f"{labels[kinds.index(None)]} does not say whether higher is better, and another of "
            "these files does; give files of one kind"
        )
    return "scores" if "scores" in kinds else "losses" if "losses" in kinds else kinds[0]
