"""Inspect's `.eval` archives and `EvalLog` objects, as the document that a `.json` log holds.

Importing Inspect itself would take seconds.
"""

import json
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from iclbound._support.extras import require
from iclbound.readers.wording import quoted

Document = dict[str, Any]

MAX_MEMBER_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 64 << 30
_ZSTANDARD = 93
# A summary has only the start of a long text.
SUMMARY_CHARACTERS = 1000
_SAMPLE_FIELDS = {
    *("id", "epoch", "input", "choices", "target", "metadata"),
    *("scores", "score", "error", "invalidation"),
}


def from_object(log: Any) -> Document:
    """Convert an `EvalLog`. Only the first sample keeps its transcript."""
    if log.samples is None and log.eval.config.log_samples is not False:
        raise ValueError(f"this EvalLog is only a header; give its file, {log.location}")
    samples = [
        sample.model_dump(include=_SAMPLE_FIELDS | ({"events"} if number == 0 else set()))
        for number, sample in enumerate(log.samples or ())
    ]
    header = log.model_dump(exclude={"samples", "reductions"}, exclude_none=True)
    return {**header, "samples": samples}


def from_archive(path: Path, fields_needed: Callable[[Document], Collection[str]]) -> Document:
    """Unpack a log, sparing the transcripts where its summaries hold the metadata needed."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ValueError(f"{path} cannot be read as an Inspect log: {error}") from error
    with archive:
        # A sample that was run again is stored again, and the name finds the later one.
        names = dict.fromkeys(archive.namelist())
        finished = "header.json" in names
        log: Document = _member(archive, "header.json" if finished else "_journal/start.json")
        stored = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
        if not stored:
            return log
        first = _member(archive, stored[0])
        # Summaries do not show that a sample was invalidated.
        if finished and "summaries.json" in names and not log.get("invalidated"):
            others = _summaries_after(first, _member(archive, "summaries.json"), fields_needed(log))
            if others is not None and len(others) + 1 == len(stored):
                return log | {"samples": [first, *others]}
        if sum(archive.getinfo(name).file_size for name in stored) > MAX_UNPACKED_BYTES:
            raise ValueError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB, the limit")
        samples = (_member(archive, name) for name in stored[1:])
        others = [{key: one[key] for key in _SAMPLE_FIELDS & one.keys()} for one in samples]
        return log | {"samples": [first, *others]}


def _summaries_after(
    first: Document, rows: list[Document], fields: Collection[str]
) -> list[Document] | None:
    """Return the other samples' summaries, unless they lack something that the samples hold."""
    summaries = {(row["id"], row["epoch"]): row for row in rows}
    own = summaries.pop((first["id"], first["epoch"]), None)
    # Older summaries have no choices and no metadata.
    if own is None or any(first.get(key) and not own.get(key) for key in ("choices", "metadata")):
        return None
    values = ((row.get("metadata") or {}).get(field) for row in rows for field in fields)
    return list(summaries.values()) if all(map(_is_whole, values)) else None


def _is_whole(value: object) -> bool:
    """Say whether a summary's metadata is surely as it was given: texts may be rewrapped or cut."""
    return not isinstance(value, str) or not (" " in value or value.endswith("..."))


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    if name not in archive.NameToInfo:
        raise ValueError(f"{archive.filename} is not an Inspect log: it has no header.json")
    entry, place = archive.getinfo(name), f"{quoted(name)} in {archive.filename}"
    if entry.file_size > MAX_MEMBER_BYTES:
        raise ValueError(f"{place} unpacks to over {MAX_MEMBER_BYTES >> 30} GiB, the limit")
    # zipfile would unpack the other methods whole, whatever size the entry declares.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZSTANDARD):
        raise ValueError(f"{place} is compressed by a method that Inspect does not use")
    is_zstandard = entry.compress_type == _ZSTANDARD
    zstandard = require("zstandard", "inspect") if is_zstandard else None
    try:
        if zstandard is None or archive.fp is None:
            with archive.open(entry) as stream:
                return json.loads(stream.read(entry.file_size))
        # zipfile unpacks this only from Python 3.14. The header ends with two lengths to skip.
        archive.fp.seek(entry.header_offset + 26)
        archive.fp.seek(sum(struct.unpack("<HH", archive.fp.read(4))), 1)
        packed = archive.fp.read(min(entry.compress_size, MAX_MEMBER_BYTES))
        frames = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        text = frames.read(entry.file_size)
        if zlib.crc32(text) != entry.CRC:
            raise ValueError("its checksum is wrong")
        return json.loads(text)
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{place} is damaged: {error!s:.200}") from error
