"""promptfoo's JSON and JSON Lines output."""

import json
import math
import operator
from collections.abc import Iterator
from typing import Any

from iclbound.readers._files import Reading
from iclbound.readers._json import Fields, Json, Record, json_document
from iclbound.readers._logs import MISSHAPEN, choose_metric, log_reading, misshapen
from iclbound.readers._options import Options

_KIND = "a result from promptfoo"
_PROVIDER_ERROR = 2
_LONGEST_LABEL = 60
_ASSERTION = {"type": True}
_WANTED: Fields = {
    **dict.fromkeys(["success", "failureReason", "vars"], True),
    **dict.fromkeys(["promptIdx", "testIdx", "repeatGroupId"], True),
    "provider": {"id": True, "label": True},
    "prompt": {"label": True, "display": True},
    "gradingResult": {"componentResults": {"assertion": _ASSERTION}},
    "testCase": {"assert": _ASSERTION},
}
_OWN_VARIABLES = ("_conversation", "sessionId", "sessionIds")
_spelled = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode
_COMPARISONS = ("select-best", "max-score")


_Candidate = tuple[int, str, str]
"""A position among the columns of results, a provider and a prompt."""


def _is_export(document: Any) -> bool:
    summary = document.get("results") if isinstance(document, dict) else None
    return (
        isinstance(summary, dict)
        and "stats" in summary
        and isinstance(summary.get("results"), list)
    )


def is_promptfoo_log(file: Json) -> bool:
    """Recognise a whole export, or a row for each test's result."""
    row = file.first_row
    is_result = "success" in row and "vars" in row and isinstance(row.get("prompt"), dict)
    return is_result or _is_export(file.outline)


def _records(file: Json) -> tuple[Iterator[Record], str]:
    if not _is_export(file.outline):
        return file.records(_WANTED), file.unit
    export = json_document(file.source.text, file.source.name, {"results": {"results": _WANTED}})
    return enumerate(export["results"]["results"], start=1), "record"


def _candidate(record: dict[str, Any]) -> _Candidate:
    provider, prompt = record["provider"], record["prompt"]
    return (
        operator.index(record.get("promptIdx", 0)),
        str(provider.get("label") or provider["id"]),
        str(prompt.get("label") or prompt.get("display") or "prompt"),
    )


def _names(candidates: list[_Candidate]) -> dict[_Candidate, str]:
    """Name candidates by whichever of the provider and the prompt tells them apart."""
    labels = [(provider, " ".join(prompt.split())) for _, provider, prompt in candidates]
    providers = len({provider for provider, _ in labels})
    prompts = len({prompt for _, prompt in labels})
    names = []
    for provider, prompt in labels:
        label = prompt if len(prompt) <= _LONGEST_LABEL else prompt[:_LONGEST_LABEL] + "..."
        names.append(
            label if providers == 1 else provider if prompts == 1 else f"{provider}: {label}"
        )
    if len(set(names)) < len(names):
        names = [f"{name} #{number}" for number, name in enumerate(names, start=1)]
    return dict(zip(candidates, names, strict=True))


def _variables(record: dict[str, Any]) -> dict[str, Any]:
    # promptfoo adds variables of its own, which differ between repeats.
    return {
        name: value
        for name, value in record["vars"].items()
        if not name.startswith("__") and name not in _OWN_VARIABLES
    }


def _success(record: dict[str, Any], source: str) -> float:
    if not isinstance(record["success"], bool):
        raise TypeError("success is neither true nor false")
    checks = (record.get("gradingResult") or {}).get("componentResults") or ()
    assertions = (record.get("testCase") or {}).get("assert") or ()
    # promptfoo passes a test that has no assertions.
    if record.get("failureReason") == _PROVIDER_ERROR or not (checks or assertions):
        return math.nan
    for assertion in assertions if record["success"] else ():
        if assertion.get("type") in _COMPARISONS and {"assertion": assertion} not in checks:
            raise ValueError(
                f"{source} has a result that passed before its {assertion['type']} assertion was "
                "applied, as lines written during a run do; export the finished run as JSON"
            )
    return float(record["success"])


def read_promptfoo(file: Json, options: Options) -> Reading:
    """Read whether each test passed; a prompt on a provider is a candidate."""
    source, (records, unit) = file.source, _records(file)
    name = source.name
    metric = choose_metric(["success"], options.metric, name)
    rows = []
    fingerprints: dict[str, object] = {}
    for number, record in records:
        try:
            variables = _variables(record)
            example = str(record.get("repeatGroupId") or _spelled(variables))
            fingerprints.setdefault(example, variables)
            test = operator.index(record.get("testIdx", 0))
            rows.append((_candidate(record), test, example, _success(record, name)))
        except MISSHAPEN as error:
            raise misshapen(error, f"{source.name}, {unit} {number}", _KIND) from error
    # Lines are written as tests finish, in an order that may depend on their results.
    rows.sort(key=operator.itemgetter(0, 1))
    if rows and all(math.isnan(value) for *_, value in rows):
        raise ValueError(
            f"{source.name} has no scored samples: every test errored or has no assertions"
        )
    names = _names(list(dict.fromkeys(row[0] for row in rows)))
    return log_reading(
        source,
        [(names[candidate], example, value) for candidate, _, example, value in rows],
        options,
        tool="promptfoo",
        metric=metric,
        values="correct",
        fingerprints=fingerprints,
    )
