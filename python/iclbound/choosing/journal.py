"""The finished calls of a race, kept in a folder so that none is paid for twice.

SQLite makes each write whole or absent however the process ends, and locks out a second run.
"""

from __future__ import annotations

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from iclbound._support.printing import escape_controls
from iclbound.choosing.contents import fingerprint

FILE = "calls.sqlite"
FORMAT = 1

# With these settings a write survives the process at once, without waiting for the disk.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS race (description TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS calls (
    candidate TEXT, example INTEGER, result REAL, checksum INTEGER,
    PRIMARY KEY (candidate, example)
) WITHOUT ROWID;
"""


class Journal:
    """Results by the candidate's name and the example's position. None is a call that raised."""

    def __init__(self, database: sqlite3.Connection | None = None) -> None:
        self._database = database
        rows = database.execute("SELECT * FROM calls") if database else ()
        # SQLite does not notice a changed value. Such a call is made again.
        self.results: dict[tuple[str, int], float | None] = {
            (name, example): result
            for name, example, result, checksum in rows
            if checksum == _checksum(name, example, result)
        }

    def forget_failures(self) -> None:
        """Let the calls that raised be made again."""
        self.results = {call: result for call, result in self.results.items() if result is not None}

    def add(self, name: str, results: Mapping[int, float | None]) -> None:
        """Record a candidate's results on some examples, all or none."""
        self.results |= {(name, example): result for example, result in results.items()}
        if self._database is None:
            return
        try:
            rows = [(name, *call, _checksum(name, *call)) for call in results.items()]
            with self._database as database:
                database.execute("BEGIN")
                database.executemany("REPLACE INTO calls VALUES (?, ?, ?, ?)", rows)
        except sqlite3.DatabaseError as error:
            raise OSError(
                f"a call could not be saved in {FILE} ({error}): make room on the disk or, if the "
                "file is damaged, choose another folder"
            ) from error


@contextmanager
def open_journal(
    folder: str | os.PathLike[str] | None,
    candidates: Mapping[str, object],
    examples: Sequence[object],
    settings: Mapping[str, object],
) -> Iterator[Journal]:
    """Start a journal, or resume the one in `folder` if it is of the same race."""
    if folder is None:
        yield Journal()
        return
    description = {
        "format": FORMAT,
        "settings": {key: fingerprint(key, value) for key, value in settings.items()},
        "candidates": {
            name: fingerprint(f"candidate {name!r}", one) for name, one in candidates.items()
        },
        "examples": [fingerprint(f"example {i}", one) for i, one in enumerate(examples)],
    }
    path = Path(folder, FILE)
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with _explained(path):
            database = sqlite3.connect(path, timeout=0, isolation_level=None)
            stack.callback(database.close)
            database.executescript(_SETUP)
            # A folder is tied to its race only once a call has given a result.
            if not database.execute("SELECT 1 FROM calls WHERE result IS NOT NULL").fetchone():
                database.executescript("DELETE FROM calls; DELETE FROM race")
                database.execute("INSERT INTO race VALUES (?)", [json.dumps(description)])
            [(saved,)] = database.execute("SELECT description FROM race")
            difference = _difference(json.loads(saved), description)
            journal = None if difference else Journal(database)
        if journal is None:
            raise ValueError(
                f"{folder} holds the calls of another race: {difference}. Undo that to resume it, "
                "or choose another folder. A prompt written after seeing results on these examples "
                "needs fresh ones"
            )
        yield journal


def _checksum(name: str, example: int, result: float | None) -> int:
    return zlib.crc32(f"{name} {example} {result}".encode())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Report a journal that is locked or damaged."""
    try:
        yield
    except (sqlite3.DatabaseError, ValueError, LookupError, TypeError, RecursionError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise ValueError(f"another run is using {path.parent}: wait for it to end") from None
        cause = escape_controls(f"{error!s:.100}")
        raise ValueError(f"{path} cannot be used ({cause}): choose another folder") from None


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    if old["format"] != FORMAT:
        return f"its format is {old['format']}, and this version reads {FORMAT}"
    for part, kind in (("settings", "the setting"), ("candidates", "the candidate")):
        for name in {**old[part], **new[part]}:
            if name not in old[part] or name not in new[part]:
                return f"{kind} {name!r} is {'new' if name in new[part] else 'gone'}"
            if old[part][name] != new[part][name]:
                return f"{kind} {name!r} has changed"
    before, now = old["examples"], new["examples"]
    if len(before) != len(now):
        return f"it had {len(before):,} examples, not {len(now):,}"
    changed = next((row for row, one in enumerate(now) if one != before[row]), None)
    return None if changed is None else f"example {changed} (counted from 0) has changed"
