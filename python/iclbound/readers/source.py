"""A file's bytes, its format and its text."""

import codecs
import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from iclbound.readers.limits import check_bytes
from iclbound.readers.wording import quoted

FilePath = str | os.PathLike[str]

_ENCODINGS = [
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030"),
]
_ASCII_LINE = re.compile(rb"(?m)^[ -~\t\r]+$\n?")
_OPENING_BYTES = 1 << 14
_WIDE_BYTES = 1000
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook: save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip: unpack it first",
    b"\x93NUMPY": "a NumPy array: load it and pass it to iclbound.certify",
}
_JSON_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"')
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or what a pipe held."""

    path: Path
    data: bytes

    @classmethod
    def at(cls, path: FilePath) -> "Source":
        """Read a file or a pipe."""
        path, blocks, size = Path(path), [], 0
        try:
            status = path.stat()
            if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
                raise ValueError(f"{path} is not a file")
            check_bytes(status.st_size, str(path))
            with path.open("rb") as file:
                while block := file.read(max(status.st_size, 1 << 20)):
                    blocks.append(block)
                    check_bytes(size := size + len(block), str(path))
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error
        return cls(path, b"".join(blocks))

    @property
    def name(self) -> str:
        """The path, as the caller gave it."""
        return str(self.path)

    @cached_property
    def format(self) -> Literal["csv", "json", "zip", "parquet"]:
        """The format, by the contents where they show it."""
        for start, advice in _UNSUPPORTED.items():
            if self.data.startswith(start):
                raise ValueError(f"{self.name} is {advice}")
        if self.data.startswith(b"PK\x03\x04"):
            return "zip"
        if self.data.startswith(b"PAR1\x15"):
            return "parquet"
        named = self.path.suffix.lower() in (".json", ".jsonl", ".ndjson")
        return "json" if named or _JSON_OPENING.match(self.opening) else "csv"

    @cached_property
    def _decoded(self) -> tuple[str | None, str]:
        """The text and its encoding. ASCII is left as bytes, which is how CSV is split."""
        # Valid UTF-8 is never left to the detector, which takes terminal colours for binary data.
        with suppress(UnicodeDecodeError):
            if b"\0" not in self.data[:_WIDE_BYTES]:
                return None if self.data.isascii() else self.data.decode("utf-8-sig"), "utf-8"
        import chardet

        # Lines of figures would drown the few letters that tell code pages apart.
        words = _ASCII_LINE.sub(b"", self.data)
        guess = chardet.detect(words, include_encodings=_ENCODINGS, max_bytes=len(words))
        with suppress(UnicodeError):
            if encoding := guess["encoding"]:
                return self.data.decode(encoding), codecs.lookup(encoding).name
        raise ValueError(f"{self.name} is not text in a known encoding: save it as UTF-8")

    @cached_property
    def text(self) -> str:
        """The text, which is not empty."""
        text = self.data.decode() if self._decoded[0] is None else self._decoded[0]
        if not _NOT_SPACE.search(text):
            raise ValueError(f"{self.name} is empty")
        return text

    @cached_property
    def utf8(self) -> bytes:
        """The text as UTF-8, without a byte order mark."""
        is_utf8 = self._decoded[1] == "utf-8"
        return self.data.removeprefix(codecs.BOM_UTF8) if is_utf8 else self.text.encode()

    @property
    def opening(self) -> str:
        """The start of the text."""
        return self.utf8[:_OPENING_BYTES].decode(errors="ignore")

    @property
    def notes(self) -> tuple[str, ...]:
        """What was guessed about the text."""
        encoding = self._decoded[1]
        note = f"Read {self.name} as {encoding}; if letters look wrong, save it as UTF-8."
        return () if encoding.startswith("utf") else (note,)

    def json(self, *, keep_digits: bool = False) -> tuple[Any, list[int] | None]:
        """Return a JSON document, or the records of JSON Lines with the line of each."""
        decoder = json.JSONDecoder(
            object_pairs_hook=_object, parse_float=str if keep_digits else None
        )
        text, values, lines = self.text, [], []
        line, start, end = 1, 0, 0
        while found := _NOT_SPACE.search(text, end):
            line += text.count("\n", start, found.start())
            start = found.start()
            try:
                value, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                place = f"{self.name}, line {error.lineno}"
                raise ValueError(f"{place} is not valid JSON: {error.msg}") from None
            except RecursionError:
                raise ValueError(f"{self.name}, line {line} is nested too deeply") from None
            except ValueError as error:
                raise ValueError(f"{self.name}, line {line}: {error}") from None
            values.append(value)
            lines.append(line)
        is_lines = self.path.suffix.lower() in (".jsonl", ".ndjson") and isinstance(values[0], dict)
        return (values, lines) if is_lines or len(values) > 1 else (values[0], None)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} is given twice")
    return found


@contextmanager
def opened_as(kind: str, source: Source) -> Iterator[None]:
    """Report whatever another library raises for a damaged file as bad input."""
    try:
        yield
    except ImportError:
        raise
    except MemoryError:
        raise MemoryError(f"{source.name} unpacks to more than fits in memory") from None
    except Exception as error:
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ValueError(f"{source.name} cannot be read as {kind}: {reason}") from error
