"""promptfoo's JSON, JSON Lines and CSV output."""

import json
import math
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from iclbound.readers.logs.runs import Run, canonical, check_unfinished, choose_metric, partial_run
from iclbound.readers.options import Options
from iclbound.readers.wording import counted, quoted

TOOL = "promptfoo"
_PROVIDER_ERROR = 2
_LONGEST_LABEL = 60
_OWN_VARIABLES = ("_conversation", "sessionId", "sessionIds")
_COMPARISONS = ("select-best", "max-score")
_MODEL_GRADED = re.compile(
    r"rubric|model-graded|factuality|relevance|context-|g-eval|select-best|classifier|moderation"
    r"|goal-success|redteam"
)
_STATUS_COLUMNS = ["status", "score", "named scores"]
_STATUSES = {"PASS": 1.0, "FAIL": 0.0, "ERROR": math.nan, "": math.nan}
# Older versions write the status and the score in front of the output.
_STATUS_PREFIX = re.compile(r"\[(PASS|FAIL|ERROR)\] ")
_NO_ASSERTIONS = re.compile(r"(^|Reason: )No assertions$", re.MULTILINE)
_HEADING = re.compile(r"(?:\[(.*?)\] )?(.*)", re.DOTALL)

Record = dict[str, Any]


class _Candidate(NamedTuple):
    position: int
    provider: str
    prompt: str


class _Result(NamedTuple):
    candidate: _Candidate
    test: int
    example: str
    passed: float


def is_csv(rows: Sequence[Sequence[str]]) -> bool:
    """Recognise promptfoo's CSV by its first two rows."""
    return len(rows) > 1 and bool(_outputs(rows[0], rows[1:2]))


def is_log(content: object) -> bool:
    """Recognise a whole export, or a record for each test's result."""
    if _is_export(content):
        return True
    row = content[0] if isinstance(content, list) and content else content
    if isinstance(row, list) and isinstance(content, list):
        return all(isinstance(cells, list) for cells in content[:2]) and is_csv(content)
    if not isinstance(row, dict):
        return False
    return "success" in row and "vars" in row and isinstance(row.get("prompt"), dict)


def _is_export(content: Any) -> bool:
    if not (isinstance(content, dict) and "stats" in (summary := _summary(content))):
        return False
    records = summary.get("results")
    # A user's own file may well have the keys "results" and "stats" at its top.
    return isinstance(records, list) and (summary is not content or is_log(records))


def _summary(export: Record) -> Record:
    """The command wraps the summary that the Node package returns."""
    return inner if isinstance(inner := export.get("results"), dict) else export


def read(content: Any, path: Path, options: Options) -> list[Run]:
    """Read whether each test passed; a prompt on a provider is a candidate."""
    metric = choose_metric(["success"], options.metric, path)
    is_export = _is_export(content)
    records = _summary(content)["results"] if is_export else content
    records = [records] if isinstance(records, dict) else records
    fields: dict[str, Record] = {}
    if not is_export and isinstance(records[0], list):
        results, records = list(_csv_results(records, fields, path)), []
    else:
        results = [_result(record, fields, path, options) for record in records]
    if all(math.isnan(result.passed) for result in results):
        raise ValueError(f"{path} has no scored samples: every test errored or has no assertions")
    if not options.ignore_declarations:
        results += _interrupted(results, len(fields), path)
    # Lines are written as tests finish, in an order that may depend on their results.
    by_candidate: dict[_Candidate, list[tuple[str, float]]] = {}
    for result in sorted(results, key=operator.itemgetter(0, 1)):
        by_candidate.setdefault(result.candidate, []).append((result.example, result.passed))
    planned = (content.get("config") or {}).get("tests") if is_export else None
    planned = len(planned) if isinstance(planned, list) else 0
    tests = len({result.test for result in results})
    examples = len({result.example for result in results})
    # Tests may share their variables. A whole run has the same number of each planned test.
    is_partial = examples < planned and tests % planned != 0
    types = {kind for record in records for kind in _types(_assertions(record))}
    fingerprints = {example: own.pop("vars") for example, own in fields.items()}
    return [
        Run(
            path,
            TOOL,
            name,
            None,
            metric,
            rows,
            values="correct",
            bounded=True,
            settings={"provider": candidate.provider, "prompt": candidate.prompt},
            fields=fields,
            fingerprints=fingerprints,
            judged=any(map(_MODEL_GRADED.search, types)),
            assumptions=[partial_run(path, examples, planned)] if is_partial else [],
        )
        for name, (candidate, rows) in zip(_names(by_candidate), by_candidate.items(), strict=True)
    ]


def _names(candidates: Iterable[_Candidate]) -> list[str]:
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
        return [f"{name} #{number}" for number, name in enumerate(names, start=1)]
    return names


def _assertions(record: Record) -> list[Record]:
    """Older versions do not repeat the test beside its result."""
    checks = (record.get("gradingResult") or {}).get("componentResults") or ()
    given = (record.get("testCase") or {}).get("assert")
    return given or [check.get("assertion") or {} for check in checks]


def _types(assertions: Iterable[Record]) -> Iterator[str]:
    for assertion in assertions:
        yield str(assertion.get("type"))
        yield from _types(assertion.get("assert") or ())


def _result(record: Record, fields: dict[str, Record], path: Path, options: Options) -> _Result:
    """Read a record, and enter its example in `fields`."""
    provider, prompt, test = (record.get(key) or {} for key in ("provider", "prompt", "testCase"))
    candidate = _Candidate(
        operator.index(record.get("promptIdx", 0)),
        str(provider.get("label") or provider.get("id") or ""),
        str(prompt.get("label") or prompt.get("display") or "prompt"),
    )
    # promptfoo adds variables of its own, which differ between repeats.
    variables = {
        name: value
        for name, value in record["vars"].items()
        if not name.startswith("__") and name not in _OWN_VARIABLES
    }
    identity: object = variables
    if not variables and not options.ignore_declarations:
        identity = [test.get("description"), _assertions(record)]
    example = str(record.get("repeatGroupId") or canonical(identity))
    described = {"description": test.get("description"), **(test.get("metadata") or {})}
    fields.setdefault(example, {**described, **variables, "vars": variables})
    number = operator.index(record.get("testIdx", -1))
    return _Result(candidate, number, example, _passed(record, path))


def _passed(record: Record, path: Path) -> float:
    if not isinstance(record["success"], bool):
        raise TypeError("success is neither true nor false")
    # promptfoo passes a test that has no assertions.
    if record.get("failureReason") == _PROVIDER_ERROR or not _assertions(record):
        return math.nan
    checks = (record.get("gradingResult") or {}).get("componentResults") or ()
    for assertion in _assertions(record) if record["success"] else ():
        applied = (check.get("assertion") or {} for check in checks)
        if assertion.get("type") in _COMPARISONS and assertion["type"] not in _types(applied):
            raise ValueError(
                f"{path} has a result that passed before its {assertion['type']} assertion was "
                "applied, as lines written during a run do; export the finished run as JSON"
            )
    return float(record["success"])


def _interrupted(results: list[_Result], examples: int, path: Path) -> list[_Result]:
    """Count as failures the tests that began and never ended: the slow may be the hard ones."""
    tests = {result.test for result in results}
    candidates = dict.fromkeys(result.candidate for result in results)
    check_unfinished((max(tests) + 1 - len(tests)) * len(candidates), path)
    gaps = [test for test in range(max(tests)) if test not in tests]
    if gaps and len(tests) > examples:
        raise ValueError(
            f"{path} lacks {counted(len(gaps), 'test')} among its repeats, such as testIdx "
            f"{gaps[0]}; leaving them out would void the bound, so finish the run with --resume"
        )
    return [_Result(one, test, f"test {test}", math.nan) for one in candidates for test in gaps]


def _outputs(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Find the columns that hold a candidate's output."""
    names = [str(name).strip().lower() for name in header]
    found = [at for at in range(len(names)) if names[at + 1 : at + 4] == _STATUS_COLUMNS]
    prefixed = (at for row in rows for at, x in enumerate(row) if _STATUS_PREFIX.match(str(x)))
    return found or sorted(set(prefixed))


def _candidate(position: int, heading: str) -> _Candidate:
    """Read "[provider] prompt", or the JSON that versions of early 2024 write."""
    provider, prompt = _HEADING.findall(heading)[0]
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        written = json.loads(heading)
        prompt, provider = written["display"], written.get("provider", "")
    return _Candidate(position, str(provider), str(prompt))


def _csv_results(rows: list[list[str]], fields: dict[str, Record], path: Path) -> Iterator[_Result]:
    header, *body = (row for row in rows if any(row))
    for test, row in enumerate(body):
        if len(row) != len(header):
            raise ValueError(f"{path}: test {test + 1} has {len(row)} cells, not {len(header)}")
    header = [name.strip() for name in header]
    names = [name.lower() for name in header]
    candidates = [_candidate(at, header[at]) for at in _outputs(header, body)]
    has_status_columns = bool(_outputs(header, ()))
    # The variables come before the outputs or, in the oldest files, after them.
    described = range(candidates[0].position)
    if not (described or has_status_columns or "grader reason" in names):
        described = range(candidates[-1].position + 1, len(header))
    for test, row in enumerate(body):
        own = {header[at]: row[at] for at in described}
        variables = {name: cell for name, cell in own.items() if name.lower() != "description"}
        example = canonical(variables or own or test)
        fields.setdefault(example, {**own, "vars": variables})
        verdicts = [_verdict(row, names, at, has_status_columns) for at, _, _ in candidates]
        if not any(status for status, _ in verdicts):
            raise ValueError(
                f"{path}: row {test + 1} under the header has no status; delete it if it is not a "
                "test, or write ERROR there"
            )
        for candidate, (status, reason) in zip(candidates, verdicts, strict=True):
            if (passed := _STATUSES.get(status.upper())) is None:
                raise ValueError(
                    f"{path}: test {test + 1} has the status {quoted(status)}, "
                    "which is not PASS, FAIL or ERROR"
                )
            passed = math.nan if _NO_ASSERTIONS.search(reason) else passed
            yield _Result(candidate, test, example, passed)


def _verdict(row: list[str], names: list[str], at: int, has_columns: bool) -> tuple[str, str]:
    """Return the status of the output in column `at`, and the cell with the grader's reason."""
    prefix = _STATUS_PREFIX.match(row[at])
    status = row[at + 1] if has_columns else prefix[1] if prefix else row[at]
    reason = at + (4 if has_columns else 1)
    return status.strip(), row[reason if names[reason : reason + 1] == ["grader reason"] else at]
