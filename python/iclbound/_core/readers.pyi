from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "arrow_texts",
    "csv_columns",
    "csv_head",
    "json_columns",
    "json_outline",
    "json_values",
    "worksheets",
]

_Spell: TypeAlias = Callable[[str], float | None]
_Texts: TypeAlias = tuple[Sequence[str], NDArray[np.uint32]]
_Columns: TypeAlias = tuple[list[NDArray[Any] | _Texts], NDArray[np.uintp]]

def arrow_texts(bytes: NDArray[np.uint8], offsets: NDArray[np.uintp], /) -> _Texts: ...
def csv_head(
    text: bytes, separator: int, most_rows: int, most_cells: int, /
) -> list[tuple[int, list[str]]]: ...
def csv_columns(
    text: bytes,
    separator: int,
    skip: int,
    required: int,
    as_text: list[bool],
    spell: _Spell,
    most_cells: int,
    /,
) -> tuple[_Columns, list[int]]: ...
def json_outline(text: bytes, digits: bool, /) -> tuple[Any, bool]: ...
def json_values(text: bytes, fields: object, digits: bool, /) -> Iterator[tuple[int, Any]]: ...
def json_columns(
    text: bytes,
    path: list[str] | None,
    is_key: Callable[[str], bool],
    respell: Callable[[bytes], str],
    spell: _Spell,
    digits: bool,
    most_cells: int,
    /,
) -> tuple[list[str], _Columns]: ...
def worksheets(
    data: bytes, only: str | None, limits: tuple[int, int], /
) -> list[tuple[str, bytes]]: ...
