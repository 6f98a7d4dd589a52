"""A certificate's JSON: writing it, and reading it with every key, type and range checked."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import MISSING, fields
from typing import Any, NamedTuple

import numpy as np

from iclbound.certificate import FORMAT, METHODS, Candidate, Certificate, Holdout, MismatchError

# json.dumps is several times slower when it indents, so long lists get theirs from a separator.
_ITEMS = json.JSONEncoder(allow_nan=False, separators=(",\n    ", ": ")).encode
_RECORDS = json.JSONEncoder(allow_nan=False, separators=(",\n      ", ": ")).encode


def write(record: Mapping[str, Any]) -> str:
    """Return ``json.dumps(record, indent=2)`` for what `Certificate.to_dict` gives."""
    lines = (f'"{key}": {_indented(value)}' for key, value in record.items())
    return "{\n  " + ",\n  ".join(lines) + "\n}"


def _indented(value: Any) -> str:
    if not (value and isinstance(value, list | dict)):
        return _ITEMS(value)
    if isinstance(value, dict):
        return json.dumps(value, indent=2, allow_nan=False).replace("\n", "\n  ")
    if not isinstance(value[0], dict):
        return f"[\n    {_ITEMS(value)[1:-1]}\n  ]"
    # A newline inside a string is escaped, so this matches only between records.
    records = _RECORDS(value)[2:-2].replace("},\n      {", "\n    },\n    {\n      ")
    return f"[\n    {{\n      {records}\n    }}\n  ]"


def read(text: str | bytes) -> Certificate:
    """Return the certificate in `text`, or raise ValueError naming the first fault in its form."""
    try:
        record = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the certificate is not valid JSON: {error}") from None
    if not isinstance(record, dict) or "format" not in record:
        raise ValueError('not a certificate: expected a JSON object with a "format" key')
    version = record.pop("format")
    if type(version) is not int or version != FORMAT:
        raise _refusal("format", f"{FORMAT}, the only one this version reads", version)
    _check_keys(Certificate, record, "")
    for key, value in record.items():
        record[key] = _field(key, value)
    certificate = Certificate(**record)
    _check_shape(certificate)
    return certificate


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, _ in pairs:
            if record.pop(key, MISSING) is MISSING:
                raise ValueError(f"the key {key!r:.60} appears twice")
    return record


def _refusal(key: str, expected: str, value: object) -> ValueError:
    return ValueError(f"the certificate's {key} must be {expected}, not {value!r:.60}")


class _Rule(NamedTuple):
    expected: str
    accepts: Callable[[Any], object]
    is_real: bool = False


def _real(expected: str, least: float, most: float) -> _Rule:
    return _Rule(
        expected, lambda x: (type(x) is float or type(x) is int) and least <= x <= most, True
    )


def _whole(least: int) -> _Rule:
    expected = f"a whole number from {least} to 2**53"
    return _Rule(expected, lambda x: type(x) is int and least <= x <= 2**53)


def _matching(expected: str, pattern: str) -> _Rule:
    return _Rule(expected, lambda x: type(x) is str and re.fullmatch(pattern, x))


def _one_of(*choices: str) -> _Rule:
    return _Rule(f"one of {', '.join(choices)}", lambda x: x in choices)


def _optional(rule: _Rule) -> _Rule:
    accepts = rule.accepts
    return rule._replace(accepts=lambda x: x is None or accepts(x))


def _is_options(value: Any) -> bool:
    return type(value) is dict and all(
        type(item) in (str, bool)
        for option in value.values()
        for item in (option if type(option) is list else [option])
    )


_TEXT = _Rule("text", lambda x: type(x) is str)
_FLAG = _Rule("true or false", lambda x: type(x) is bool)
_LIST = _Rule("a list", lambda x: type(x) is list)
_OBJECT = _Rule("an object", lambda x: type(x) is dict)
_UNIT = _real("a number in [0, 1]", 0.0, 1.0)
_SIGNED = _real("a number in [-1, 1]", -1.0, 1.0)
_FRACTION = _real("a number between 0 and 1", math.ulp(0), math.nextafter(1, 0))
_POSITIVE = _real("a positive number", math.ulp(0), sys.float_info.max)
_NONNEGATIVE = _real("a number, at least 0", 0.0, sys.float_info.max)

_RULES: Mapping[str, _Rule] = {
    **dict.fromkeys(["name", "best", "winner"], _TEXT),
    **dict.fromkeys(["upper", "empirical"], _SIGNED),
    **dict.fromkeys(["n", "tried", "selection_size", "held_out_size"], _whole(1)),
    **dict.fromkeys(["draws", "rows"], _optional(_whole(1))),
    **dict.fromkeys(["delta", "share"], _FRACTION),
    **dict.fromkeys(["bet", "lower_share", "draws_share"], _optional(_FRACTION)),
    **dict.fromkeys(["two_sided", "clusters"], _FLAG),
    **dict.fromkeys(["assumptions", "notes", "candidates"], _LIST),
    **dict.fromkeys(["bets", "weights", "prior", "path"], _optional(_LIST)),
    "errors": _optional(_whole(0)),
    "lower": _optional(_SIGNED),
    "lower_bet": _optional(_POSITIVE),
    "score_at_least": _optional(_UNIT),
    "values": _one_of("errors", "correct", "losses", "scores"),
    "method": _one_of(*METHODS),
    "theorem": _matching("the name of a theorem", r"[a-z][a-z0-9_]{0,79}"),
    "holdout": _optional(_OBJECT),
    "seed": _whole(0),
    "kl": _optional(_NONNEGATIVE),
    "baseline": _optional(_TEXT),
    "data_sha256": _optional(_matching("64 hexadecimal digits", r"[0-9a-f]{64}")),
    "reading": _Rule("an object of reader options", _is_options),
}
_ITEM_RULES: Mapping[str, _Rule] = {
    **dict.fromkeys(["assumptions", "notes"], _TEXT),
    **dict.fromkeys(["weights", "path"], _UNIT),
    "bets": _FRACTION,
    "prior": _NONNEGATIVE,
    "candidates": _OBJECT,
}
# For each kind of record, its keys in order, and whether each is required.
_KEYS: Mapping[type, Mapping[str, bool]] = {
    kind: {key.name: key.default is key.default_factory is MISSING for key in fields(kind)}
    for kind in (Certificate, Candidate, Holdout)
}


def _field(key: str, value: Any) -> Any:
    rule = _RULES[key]
    if not rule.accepts(value):
        raise _refusal(key, rule.expected, value)
    if value is None:
        return None
    if key == "holdout":
        return _records(Holdout, [value], key)[0]
    if key not in _ITEM_RULES:
        return float(value) if rule.is_real else value
    items = _column(_ITEM_RULES[key], value, key + "[{}]")
    if key in ("weights", "path"):
        array = np.array(items, np.float64)
        array.flags.writeable = False
        return array
    return _records(Candidate, items, key + "[{}]") if key == "candidates" else tuple(items)


def _column(rule: _Rule, values: list[Any], place: str) -> list[Any]:
    """Check values that share a rule. `place` names them, with {} for the index."""
    if not all(map(rule.accepts, values)):
        index = next(index for index, value in enumerate(values) if not rule.accepts(value))
        raise _refusal(place.format(index), rule.expected, values[index])
    # JavaScript and jq write 1.0 as 1.
    if rule.is_real and int in map(type, values):
        return [value if value is None else float(value) for value in values]
    return values


def _records(kind: type, records: Sequence[dict[str, Any]], place: str) -> tuple[Any, ...]:
    keys = _KEYS[kind]
    for index, record in enumerate(records):
        if record.keys() != keys.keys():
            _check_keys(kind, record, f"{place.format(index)}.")
    columns = (
        _column(_RULES[key], [record.get(key) for record in records], f"{place}.{key}")
        for key in keys
    )
    return tuple(map(kind, *columns))


def _check_keys(kind: type, given: Collection[str], prefix: str) -> None:
    for key in given:
        if key not in _KEYS[kind]:
            raise ValueError(f"the certificate has an unknown key, {prefix + key!r:.60}")
    for key, required in _KEYS[kind].items():
        if required and key not in given:
            raise ValueError(f"the certificate lacks the key {prefix}{key}")


def _check_shape(certificate: Certificate) -> None:
    """Refuse a certificate that lacks what its method needs, so its users need not look."""

    def require(holds: object, complaint: str, kind: type[ValueError] = ValueError) -> None:
        if not holds:
            raise kind(f"this {certificate.method} certificate {complaint}")

    method, candidates, holdout = certificate.method, certificate.candidates, certificate.holdout
    needed = METHODS[method] + (("lower", "lower_share") if certificate.two_sided else ())
    for name in needed + (() if certificate.draws is None else ("draws_share",)):
        require(getattr(certificate, name) is not None, f"lacks {name}")
    require(candidates, "has no candidates")
    names = {candidate.name for candidate in candidates}
    require(len(names) == len(candidates), "names a candidate twice")
    require(method == "mixture" or certificate.best in names, "reports an unknown candidate")
    require(certificate.bets is None or certificate.bets, "has no bets")
    for name in ("weights", "prior"):
        listed = getattr(certificate, name)
        require(listed is None or len(listed) == len(names), f"needs {name} for each candidate")
    path = certificate.path
    require(path is None or len(path) == certificate.n, "needs a path of n bounds", MismatchError)

    results: list[Candidate | Certificate] = [certificate, *candidates]
    sides = {result.lower is not None for result in results}
    require(sides == {certificate.two_sided}, "must have lower bounds just if two_sided")
    negative = any(r.upper < 0 or r.empirical < 0 or (r.lower or 0) < 0 for r in results)
    require(method == "comparison" or not negative, "has a negative risk")

    evidence: list[tuple[Sequence[Candidate | Holdout], int]] = [(candidates, certificate.n)]
    if holdout is not None:
        require("holdout" in needed, "cannot have a holdout")
        require(holdout.winner in names, "has an unknown winner")
        require(holdout.upper >= 0, "has a negative risk")
        size = holdout.selection_size + holdout.held_out_size
        require(size == certificate.n, "has split sizes that do not add up to n", MismatchError)
        evidence.append(([holdout], holdout.held_out_size))
    bets = method.startswith(("betting", "comparison"))
    for items, size in evidence:
        counts = {item.errors for item in items}
        require(None not in counts or not method.startswith("binomial"), "lacks a count")
        most = max(count or 0 for count in counts)
        require(most <= size, "counts more errors than examples", MismatchError)
        require(not bets or all(item.bet for item in items), "lacks a bet")
    if bets and certificate.two_sided:
        require(all(candidate.lower_bet for candidate in candidates), "lacks a lower_bet")
