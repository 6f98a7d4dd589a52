"""Reading a task's examples from a file, a Hugging Face data set or a list."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from iclbound._support.extras import require
from iclbound.lm.tasks import Example, HubData, Source, Task
from iclbound.readers import read_records

# Where a row is, for messages, and its cells: one for each template field, then the label.
_Row = tuple[str, Sequence[Any]]
# With these labels, a 1 in the data is as likely to mean the first as position 1.
_AFFIRMATIVE_FIRST = (["yes", "no"], ["true", "false"], ["positive", "negative"])


def read_examples(task: Task, part: Literal["pool", "test"]) -> list[Example]:
    """Read a task's pool or its test examples, in the order of the source.

    Raises
    ------
    ValueError
        If a column is missing, a text is empty or a label is not one of the task's.

    Examples
    --------
    >>> task = Task("{text}:", ("no", "yes"), pool=[{"text": "fine", "label": "Yes"}])
    >>> read_examples(task, "pool")
    [Example(texts=('fine',), label=1)]
    """
    source = getattr(task, part)
    if source is None:
        raise ValueError(f"the task has no {part} examples: name a file in it, or give --{part}")
    rows = read_rows(source, task.fields, task.label_column, part, task.label_values or task.labels)
    label_of = label_reader(task)
    return [Example(texts, label_of(place, answer)) for place, texts, answer in rows]


def read_rows(
    source: Source, fields: Sequence[str], answers: str, part: str, labels: Sequence[object] = ()
) -> list[tuple[str, tuple[str, ...], str]]:
    """Return where each example is, its text for each field, and its cell of `answers`."""
    columns = (*fields, answers)
    if isinstance(source, HubData):
        found = _hub_rows(labels, source, columns, part)
    elif isinstance(source, str | os.PathLike):
        found = _file_rows(os.fspath(source), columns)
    else:
        found = _listed_rows(source, columns, part)
    rows = []
    for place, cells in found:
        *texts, answer = map(_text, cells)
        if not any(texts):
            raise ValueError(f"{place}: the column {fields[0]!r} is empty")
        rows.append((place, tuple(texts), answer))
    if not rows:
        raise ValueError(f"the task's {part} holds no examples")
    for position, name in enumerate(fields):
        if not any(texts[position] for _, texts, _ in rows):
            raise ValueError(f"the column {name!r} is empty in every example of the task's {part}")
    return rows


def _text(cell: object) -> str:
    # NaN is how a data frame marks an empty cell.
    return "" if cell is None or cell != cell else str(cell).strip().replace("\r\n", "\n")


def _file_rows(path: str, columns: Sequence[str]) -> Iterator[_Row]:
    records = read_records(path)
    places = [_find(column, records.header, path) for column in columns]
    for line, row in zip(records.lines, records.rows, strict=True):
        yield f"{path}, line {line}", [row[place] for place in places]


def _hub_rows(
    labels: Sequence[object], source: HubData, columns: Sequence[str], part: str
) -> Iterator[_Row]:
    datasets = require("datasets", "lm")
    name = f"{source.dataset} ({source.split})"
    try:
        data = datasets.load_dataset(source.dataset, source.config, split=source.split)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"cannot load the data set {name}: {reason} (--{part} takes a local file instead)"
        ) from error
    header = data.column_names
    names = [header[_find(source.columns.get(column, column), header, name)] for column in columns]
    cells = data.select_columns(list(dict.fromkeys(names))).to_dict()
    answers = cells[names[-1]]
    kept = [i for i, x in enumerate(answers) if source.unlabelled is None or x != source.unlabelled]
    if source.one_per is not None:
        groups = list(data[header[_find(source.one_per, header, name)]])
        shuffled = np.random.default_rng(0).permutation(kept).tolist()
        kept = sorted({groups[i]: i for i in shuffled}.values())
    # The data set may number the task's labels in another order.
    classes = getattr(data.features[names[-1]], "names", None) or ()
    known = set(map(_key, labels))
    if classes and (not known or known.issuperset(map(_key, classes))):
        cells[names[-1]] = [dict(enumerate(classes)).get(x, x) for x in answers]
    for i in kept:
        yield f"{name}, row {i + 1}", [cells[column][i] for column in names]


def _listed_rows(rows: Iterable[Any], columns: Sequence[str], part: str) -> Iterator[_Row]:
    if hasattr(rows, "iloc"):
        rows = rows.to_dict("records")  # type: ignore[attr-defined]
    for number, row in enumerate(rows, 1):
        place = f"{part} example {number}"
        if not isinstance(row, Mapping):
            raise TypeError(f"{place} must be a dictionary, not {row!r:.60}")
        keys = list(row)
        yield place, [row[keys[_find(column, keys, place)]] for column in columns]


def _find(column: str, header: Sequence[Any], source: str) -> int:
    places = [i for i, name in enumerate(header) if name == column]
    places = places or [i for i, name in enumerate(header) if _key(name) == _key(column)]
    if len(places) != 1:
        count = "more than one" if places else "no"
        raise ValueError(
            f"{source} has {count} column {column!r}; it has {list(header)!r:.200}. Columns are "
            "named by the template's {fields}, and by the key label_column"
        )
    return places[0]


def _key(value: object) -> str:
    """Spell a value without its case, or the ".0" or "E+00" that software gives a whole number."""
    return re.sub(r"^(-?\d+)([.,]0+)?(e\+?0+)?$", r"\1", str(value).strip().casefold())


def _spellings(task: Task) -> dict[str, int]:
    """Map each accepted spelling of a label to its position."""
    values = [str(value).strip() for value in task.label_values or task.labels]
    loose = {_key(value): i for i, value in enumerate(values)}
    spellings = loose if len(loose) == len(values) else {}
    # Where the labels are numbers themselves, a number must not also mean a position.
    numeric = any(value.lstrip("+-").isdigit() for value in values)
    if task.label_values is None and not numeric and list(loose) not in _AFFIRMATIVE_FIRST:
        spellings |= {str(i): i for i in range(len(values))}
    return spellings | {value: i for i, value in enumerate(values)}


def label_reader(task: Task) -> Callable[[str, str], int]:
    """Return a function from an example's place and its cell to the position of its label."""
    spellings = _spellings(task)

    def label_of(place: str, value: str) -> int:
        label = spellings[value] if value in spellings else spellings.get(_key(value))
        if label is None:
            raise ValueError(
                f"{place}: the label {value!r:.60} is not one of "
                f"{list(task.label_values or task.labels)}; label_values in the task can say how "
                "the data spell them, in that order"
            )
        return label

    return label_of
