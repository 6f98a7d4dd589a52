"""Hashes of users' objects, to notice a repeated example or a change since the last run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from iclbound.table import as_array


def identity(example: object) -> str | int:
    """Tell examples apart by their content or, if their class has no `==` of its own, by `id`."""

    def part(value: Any) -> object:
        kind: Any = type(value)
        return {"object": id(value)} if kind.__eq__ is object.__eq__ else _content(value)

    try:
        return _hashed(example, part)
    except Exception:
        return id(example)  # A class may refuse to be pickled in any way that it likes.


def fingerprint(what: str, value: object) -> str:
    """Hash a value by its content, so that every process gives the same answer."""
    try:
        return _hashed(value, _content)
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(
            f"a folder could not notice a change to {what} ({error}): pass text or other plain "
            "data that describes it, and look the object up in run"
        ) from None


def _hashed(value: object, as_json: Callable[[Any], object]) -> str:
    return hashlib.sha256(json.dumps(value, default=as_json).encode()).hexdigest()[:16]


def _content(value: Any) -> object:
    """Describe an object by parts that JSON can hold, or that come back here."""
    if isinstance(value, type):
        return value.__qualname__
    if isinstance(value, bytes | bytearray):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, set | frozenset):
        return sorted(_hashed(item, _content) for item in value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [value.dtype.str, value.shape, value.tobytes()]
    if hasattr(value, "detach"):
        return as_array(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    # What pickle would store: the class's arguments, the state, and any items.
    parts = value.__reduce_ex__(4)
    if isinstance(parts, str):
        raise TypeError(f"{parts} is known only by its name")
    return [*parts[1:3], *(list(items or ()) for items in parts[3:5])]
