"""Certificates as JSON. Pydantic checks every key, type and range against the method's class."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

FORMAT = 2

Kind = TypeVar("Kind")


def write(record: Mapping[str, Any]) -> str:
    """Return a record as JSON."""
    return json.dumps(record, indent=2, allow_nan=False)


def read(text: str | bytes, kinds: Mapping[str, type[Kind]]) -> Kind:
    """Return the certificate in `text`, or raise ValueError naming the first fault in its form."""
    from pydantic import TypeAdapter, ValidationError

    try:
        record = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"the certificate is not valid JSON: {error}. "
            "It should be the text that --json or to_json() gave"
        ) from None
    if not isinstance(record, dict) or "format" not in record:
        raise ValueError('not a certificate: expected a JSON object with a "format" key')
    version, method = record.pop("format"), record.get("method")
    if type(version) is not int or not 1 <= version <= FORMAT:
        raise ValueError(
            f"the certificate's format is {version!r:.60}, and this version of iclbound reads "
            f"formats 1 to {FORMAT}"
        )
    if not isinstance(method, str) or method not in kinds:
        raise ValueError(
            f"the certificate's method must be one of {', '.join(kinds)}, not {method!r:.60}"
        )
    if version == 1:
        record = _from_format_1(record, vars(kinds[method])["__dataclass_fields__"])
    try:
        certificate = TypeAdapter(kinds[method]).validate_python(record, extra="forbid")
    except ValidationError as error:
        raise ValueError(_complaint(error.errors()[0], method)) from None
    try:
        write(record.get("reading", {}))  # No type says what this field may hold.
    except (ValueError, RecursionError):
        raise ValueError("the certificate's reading must be plain, finite JSON") from None
    return certificate


def _complaint(fault: Mapping[str, Any], method: str) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step:.60}" for step in fault["loc"])
    key = "".join(steps).removeprefix(".")
    if fault["type"] == "missing":
        return f"this {method} certificate lacks the key {key}"
    if fault["type"] == "unexpected_keyword_argument":
        return f"this {method} certificate has an unknown key, {key!r}"
    return f"the certificate's {key} is {fault['input']!r:.60}: {fault['msg'].lower()}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} appears twice")
    return record


def _from_format_1(record: dict[str, Any], own: Collection[str]) -> dict[str, Any]:
    """Format 1 listed every method's keys, and left two facts to be read from other ones."""
    migrated = {
        key: value
        for key, value in record.items()
        if key in own or not (value is None or value is False)
    }
    if record["method"] == "comparison":
        migrated["baseline_picked"] = record.get("theorem") != "baseline_comparison_valid"
    reading, assumptions = record.get("reading", {}), record.get("assumptions")
    if isinstance(reading, dict) and isinstance(assumptions, list):
        skipped = any(str(line).startswith("No blank row in ") for line in assumptions)
        migrated["reading"] = reading | ({"skip_blank_rows": True} if skipped else {})
    return migrated
