"""A file's bytes, its format and its text, and the sizes past which it is refused."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal

FilePath = str | os.PathLike[str]
Format = Literal["csv", "json", "xlsx", "parquet", "eval"]

MAX_BYTES = 4 << 30
MAX_CELLS = 500_000_000
MAX_COLUMNS = 1_000_000
# A small file can describe a vast table that is nearly all gaps.
_SPARSE_CELLS = 10_000_000

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030"),
]
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook: save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"\x93NUMPY": "a NumPy array: load it and pass it to iclbound.certify",
}
_OPENING_BYTES = 200


def check_bytes(size: int, source: str) -> None:
    """Refuse a file that is, or unpacks to, more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise ValueError(f"{source} holds more than {MAX_BYTES >> 30} GiB, the limit for one file")


def most_cells(size: int) -> int:
    """Return the limit on a table's cells, given the bytes or the results that it is made from."""
    return min(MAX_CELLS, _SPARSE_CELLS + 2 * size)


def _too_large(source: str) -> ValueError:
    return ValueError(
        f"{source} makes too large a table: the limit is {MAX_CELLS:,} cells, or {_SPARSE_CELLS:,} "
        "if most of them have no value"
    )


def check_cells(rows: int, columns: int, source: str, size: int = MAX_CELLS) -> None:
    """Refuse a table of more than `most_cells(size)` cells."""
    if rows * columns > most_cells(size):
        raise _too_large(source)


@dataclass(frozen=True)
class Source:
    """A file, or what a pipe held."""

    path: Path
    piped: bytes | None = None

    @classmethod
    def at(cls, path: FilePath) -> "Source":
        """Check a file, or read a pipe."""
        path, piped = Path(path), None
        try:
            status = path.stat()
            if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
                raise ValueError(f"{path} is not a file")
            with path.open("rb", buffering=0) as file:
                if stat.S_ISFIFO(status.st_mode):
                    piped = _drained(file, str(path))
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error
        check_bytes(status.st_size, str(path))
        return cls(path, piped)

    @property
    def name(self) -> str:
        """The path, as the caller gave it."""
        return str(self.path)

    def open(self) -> BinaryIO:
        """Open the bytes."""
        return self.path.open("rb") if self.piped is None else io.BytesIO(self.piped)

    @cached_property
    def format(self) -> Format:
        """The format, by the contents where they show it."""
        suffix = self.path.suffix.lower()
        with self.open() as file:
            signature = file.read(8)
        for start, advice in _UNSUPPORTED.items():
            if signature.startswith(start):
                raise ValueError(f"{self.name} is {advice}")
        if signature.startswith(b"PK\x03\x04"):
            return "eval" if suffix == ".eval" else "xlsx"
        if signature.startswith(b"PAR1\x15"):
            return "parquet"
        if suffix in (".json", ".jsonl", ".ndjson"):
            return "json"
        opening = b"".join(self.text[:_OPENING_BYTES].split())
        return "json" if opening.startswith((b'{"', b'[{"')) else "csv"

    @cached_property
    def _decoded(self) -> tuple[bytes, str]:
        with self.open() as file:
            data = file.read()
        # Importing the detector takes longer than certifying a small table.
        if data.isascii() and b"\0" not in data:
            return data, "utf-8"
        import chardet

        guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))
        if (encoding := guess["encoding"]) is None:
            raise ValueError(f"{self.name} is not text, a workbook, Parquet or an Inspect log")
        try:
            return data.decode(encoding).encode(), encoding
        except UnicodeError as error:
            raise ValueError(f"{self.name} is not valid text: save it as UTF-8") from error

    @property
    def text(self) -> bytes:
        """The text, in UTF-8."""
        return self._decoded[0]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was guessed about the text."""
        encoding = self._decoded[1]
        note = f"Read {self.name} as {encoding}; if letters look wrong, save it as UTF-8."
        return () if encoding.lower().startswith("utf") else (note,)


def _drained(pipe: io.RawIOBase, source: str) -> bytes:
    data = io.BytesIO()
    while block := pipe.read(1 << 20):
        data.write(block)
        check_bytes(data.tell(), source)
    return data.getvalue()


@contextmanager
def parsing(source: str, unit: str = "line") -> Iterator[None]:
    """Name the file in the core's refusals, which start with a line number."""
    try:
        yield
    except OverflowError:
        raise _too_large(source) from None
    except ValueError as error:
        raise ValueError(f"{source}, {unit} {error}") from None


@contextmanager
def reading(source: Source, kind: str) -> Iterator[None]:
    """Report whatever another library raises for a damaged file as bad input."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ValueError(f"{source.name} cannot be read as {kind}: {reason}") from error
