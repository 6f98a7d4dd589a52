"""What the certificates share that are made from named columns, and not from losses."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from iclbound.certificates.base import Certificate, MismatchError
from iclbound.certificates.candidates import fixed_in_advance
from iclbound.certificates.checked import INDEPENDENT
from iclbound.certificates.fields import Count, Share
from iclbound.certificates.inputs import Ids, TableLike, as_table, is_path
from iclbound.certificates.rereading import Record, recorded_table
from iclbound.certificates.subtasks import has_subtasks
from iclbound.table import Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ColumnsCertificate(Certificate):
    """A certificate about one candidate, from a few columns with a row for each example.

    Attributes
    ----------
    columns
        Their names.
    tried, share
        The number of candidates that it allows for, and the part of `delta` spent on each bound.
    """

    columns: tuple[str, ...]
    tried: Count
    share: Share

    @property
    def limit(self) -> float | None:
        """The limit of the gate, if there is one."""
        return None if self.gate is None else self.gate.limit

    def plan(self) -> dict[str, int | float]:
        """Return what was fixed before the data, for Coq."""
        return {"n": self.n, "tried": self.tried, "delta": self.delta, "share": self.share}

    def evidence(self, *data: TableLike, ids: Ids = None) -> Table:
        def fits(table: Table, ids: Ids = None) -> bool:
            found = table.names, len(table.cells), _sha256(table)
            return found == (self.columns, self.n, self.data_sha256)

        if len(data) == len(self.columns) and all(map(_is_vector, data)):
            table = as_table(
                dict(zip(self.columns, data, strict=True)), {"columns": self.reading.get("columns")}
            )
        else:
            table, _ = recorded_table(Record(self.reading, self.columns, self.n, fits), data, None)
        if not fits(table):
            raise MismatchError("these are not the data that were certified: their hash differs")
        refuse_repeats(table, MismatchError)
        return table

    def faults(self, evidence: Any) -> Iterator[str]:
        if not self.columns:
            yield "it names no column"
        yield from super().faults(evidence)


def _is_vector(source: TableLike) -> bool:
    if isinstance(source, list | tuple | range):
        return not (source and (isinstance(source[0], Mapping) or _is_file(source[0])))
    return len(getattr(source, "shape", ())) == 1


def _is_file(first: object) -> bool:
    """A vector of labels may hold text, so only a path that is not text marks a list of files."""
    return is_path(first) and not isinstance(first, str)


def table_of_vectors(vectors: Mapping[str, TableLike], kind: str) -> Table:
    """Read vectors as the columns of one table, under a file's checks."""
    for name, vector in vectors.items():
        if not _is_vector(vector):
            raise TypeError(f"{name} must be a vector, not {type(vector).__name__}")
    return as_table(vectors, {"columns": dict.fromkeys(vectors, kind)})


def refuse_repeats(table: Table, kind: type[ValueError] = ValueError) -> None:
    """Refuse rows that are not independent examples from one source."""
    if table.ids is not None and len(set(table.ids)) < len(table.ids):
        raise kind(
            f"there are {len(table.ids):,} rows for {len(set(table.ids)):,} examples, and this "
            "bound needs independent rows: keep one for each example, whatever its result"
        )
    if has_subtasks(table):
        raise kind("this bound needs examples from one source: give one subtask at a time")


def fields_of(table: Table, tried: int) -> dict[str, Any]:
    """Return the fields of a certificate that describe these columns."""
    refuse_repeats(table)
    return {
        "n": len(table.cells),
        "rows": len(table.cells),
        "columns": table.names,
        "tried": tried,
        "assumptions": (INDEPENDENT, fixed_in_advance(tried), *table.assumptions),
        "notes": table.notes,
        "data_sha256": _sha256(table),
        "reading": table.reading,
    }


def _sha256(table: Table) -> str:
    digest = hashlib.sha256(ascii((table.cells.shape, table.labels)).encode())
    digest.update(np.ascontiguousarray(np.nan_to_num(table.cells, nan=np.inf), "<f8").data)
    return digest.hexdigest()
