"""The `samples_*.jsonl` files of lm-evaluation-harness, with the results file beside them."""

import json
import math
import operator
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from iclbound.readers.limits import check_bytes
from iclbound.readers.logs.runs import (
    Average,
    Run,
    as_number,
    canonical,
    choose_metric,
    expecting,
    partial_run,
    settings_of,
)
from iclbound.readers.options import Options
from iclbound.readers.wording import listed, quoted
from iclbound.table import Values

TOOL = "lm-evaluation-harness"
_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
# The harness writes NumPy's booleans and 32-bit floats as strings.
_NUMPY_SCALAR = re.compile(r"True|False|nan|\d\.\d+|\d(\.\d+)?e-\d+")
_TEXTS = ("target", "arguments", "resps", "filtered_resps", "prompt_hash", "target_hash")
_NOT_METRICS = {"doc_id", "doc", "doc_hash", "filter", "metrics", *_TEXTS}
_ZERO_OR_ONE = {
    *("acc", "acc_norm", "acc_mutual_info", "exact_match", "math_verify"),
    *("prompt_level_strict_acc", "prompt_level_loose_acc"),
}
_BOUNDED = re.compile(r"(.*_)?(acc|accuracy|em|exact_match|f1|mc[12]|pass_at_\d+|pass@\d+)(_.*)?")
# The harness writes an image as its `repr`, whose address differs in every run.
_ADDRESS = re.compile(r" at 0x[0-9A-Fa-f]+>")

Record = dict[str, Any]
Results = list[tuple[str, Any]]
Summaries = dict[tuple[Path, str], Record]
"""The results files read so far, by folder and date: one serves all the tasks of a run."""


def is_log(content: object) -> bool:
    """Recognise the rows of a samples file."""
    row = content[0] if isinstance(content, list) and content else content
    return isinstance(row, dict) and "doc_id" in row and bool({"resps", "filtered_resps"} & {*row})


def is_summary(content: object) -> bool:
    """Recognise a results file. Only what `simple_evaluate` returns holds samples too."""
    return isinstance(content, dict) and {"results", "configs", "n-shot"} <= content.keys()


def without_texts(content: Any) -> list[Any]:
    """Return a samples file's rows without the prompts and replies, which are most of its size."""
    rows = content if isinstance(content, list) else [content]
    for row in rows:
        for key in _TEXTS if isinstance(row, dict) else ():
            row.pop(key, None)
    return rows


def read(content: Any, path: Path, options: Options, summaries: Summaries) -> list[Run]:
    """Read the rows of a samples file, or the samples of each task in a results file."""
    if isinstance(content, dict):
        tasks = (content.get("samples") or {}).items()
        return [_run(records, path, options, task, content) for task, records in tasks]
    name = _FILE_NAME.fullmatch(path.name)
    task, summary = (name["task"], _summary(path, name["date"], summaries)) if name else (None, {})
    return [_run(content, path, options, task, summary)]


def _run(
    records: list[Record], path: Path, options: Options, task: str | None, summary: Record
) -> Run:
    """Read one metric under one filter."""
    series, documents = _gathered(records, path)
    unusable = [name for name, results in series.items() if any(r is None for _, r in results)]
    choices = [name for name in series if name not in unusable]
    names = {*unusable, *(name.split(",")[0] for name in unusable)}
    if unusable and (not choices or options.metric in names):
        raise ValueError(
            f"{path}: {listed(unusable)} is not one number for each example, so it cannot "
            f"be certified; the metrics that can are: {listed(choices) or 'none'}"
        )
    choice = choose_metric(choices, options.metric, path)
    metric = choice.split(",")[0]
    scored = dict(series[choice])
    results = series[choice] + [(doc, math.nan) for doc in documents if doc not in scored]
    fields = {doc: {"task": task, **_document(r), "doc_id": doc} for doc, r in documents.items()}
    fingerprints = {doc: _fingerprint(record) for doc, record in documents.items()}
    with expecting(f"the summary of {path}", f"a results file of {TOOL}"):
        return Run(
            path,
            TOOL,
            str(summary.get("model_name") or "") or None,
            task,
            choice,
            results,
            values=_values(summary, task, metric),
            bounded=metric in _ZERO_OR_ONE or _BOUNDED.fullmatch(metric) is not None,
            settings=_settings(summary, task),
            fields=fields,
            fingerprints=fingerprints,
            average=_average(summary, task, choice),
            siblings=list(summary.get("n-samples", ())),
            judged="judge" in metric,
            notes=_notes(summary, task, metric),
            assumptions=_assumptions(summary, task, len(documents), path),
        )


def _document(record: Record) -> Record:
    return document if isinstance(document := record.get("doc"), dict) else {}


def _fingerprint(record: Record) -> object:
    document = _document(record)
    return hash(_ADDRESS.sub(">", canonical(document))) if document else record.get("doc_hash")


def _gathered(records: list[Record], path: Path) -> tuple[dict[str, Results], dict[str, Record]]:
    """Return the results of each "metric,filter" by document, and a record of each document."""
    series: dict[str, Results] = {}
    documents: dict[str, Record] = {}
    appearances: Counter[str] = Counter()
    for record in records:
        doc = str(record["doc_id"])
        first = documents.setdefault(doc, record)
        key = "doc_hash" if "doc_hash" in record else "doc"
        if first is not record and canonical(first.get(key)) != canonical(record.get(key)):
            raise ValueError(
                f"{path}: doc_id {quoted(doc)} stands for two different documents, so the file "
                "mixes tasks; give each task's samples in a file of its own"
            )
        appearances[doc] += 1
        # Older versions list no metrics, and write each filter's rows in an unnamed block.
        block = f"block {appearances[doc]}" if appearances[doc] > 1 else "none"
        for metric in record.get("metrics") or [key for key in record if key not in _NOT_METRICS]:
            value = record.get(metric)
            is_text = isinstance(value, str) and not _NUMPY_SCALAR.fullmatch(value)
            results = series.setdefault(f"{metric},{record.get('filter', block)}", [])
            results.append((doc, None if is_text else as_number(value)))
    if any(name.endswith(",block 2") for name in series):
        series = {name.replace(",none", ",block 1"): results for name, results in series.items()}
    return series, documents


def _summary(path: Path, date: str, summaries: Summaries) -> Record:
    if (path.parent, date) not in summaries:
        # The results file shares the time stamp, under a stem that the user may have chosen.
        found = min(path.parent.glob(f"*_{date}.json"), default=None)
        try:
            check_bytes(found.stat().st_size if found else 0, str(found))
            summaries[path.parent, date] = json.loads(found.read_bytes()) if found else {}
        except (OSError, ValueError, RecursionError) as error:
            raise ValueError(f"cannot read {found}, the results of {path}: {error}") from error
    return summaries[path.parent, date]


def _values(summary: Record, task: str | None, metric: str) -> Values | None:
    higher = summary.get("higher_is_better", {}).get(task, {}).get(metric)
    if not isinstance(higher, bool):
        return None
    # TruthfulQA's mc2 calls a probability "acc".
    if metric in _ZERO_OR_ONE and "mc2" not in str(task):
        return "correct" if higher else "errors"
    return "scores" if higher else "losses"


def _settings(summary: Record, task: str | None) -> dict[str, str]:
    def arguments(given: str | Record | None) -> Record | None:
        if not isinstance(given, str):
            return given
        return dict(pair.partition("=")[::2] for pair in given.split(",") if pair)

    config = summary.get("config") or {}
    return settings_of(
        [
            {"shots": summary.get("n-shot", {}).get(task)},
            arguments(config.get("model_args")),
            arguments(config.get("gen_kwargs")),
            {"chat": bool(summary.get("chat_template")) if summary else None},
            {name: summary.get(name) for name in ("system_instruction", "fewshot_as_multiturn")},
            {name: config.get(name) for name in ("fewshot_seed", "random_seed")},
        ]
    )


def _average(summary: Record, task: str | None, choice: str) -> Average | None:
    """Find how the widest group of this task averages, which only its reported result shows."""
    groups, reported = summary.get("group_subtasks") or {}, summary.get("results", {})

    @cache
    def tasks_in(name: str) -> frozenset[str]:
        parts = [part for part in groups.get(name) or () if part != name]
        return frozenset().union(*map(tasks_in, parts)) if parts else frozenset([name])

    members = {name: tasks_in(name) for name in groups if groups[name] and task in tasks_in(name)}
    if not members:
        return None
    group = max(members, key=lambda name: len(members[name]))
    overall, *means = (reported.get(name, {}).get(choice) for name in (group, *members[group]))
    sizes = [summary.get("n-samples", {}).get(name, {}).get("effective") for name in members[group]]
    if all(isinstance(number, int | float) for number in (overall, *means, *sizes)):
        weighted = sum(map(operator.mul, means, sizes))
        if not math.isclose(overall * sum(sizes), weighted):
            return "macro" if math.isclose(overall * len(means), sum(means)) else None
    return "micro"  # The harness weights by size unless it is told otherwise.


def _notes(summary: Record, task: str | None, metric: str) -> list[str]:
    declared = summary.get("configs", {}).get(task, {}).get("metric_list") or ()
    if any(m.get("metric") == metric and m.get("aggregation", "mean") != "mean" for m in declared):
        return [f"The bound is on the mean of {quoted(metric)}; the task reports another summary."]
    return []


def _assumptions(summary: Record, task: str | None, documents: int, path: Path) -> list[str]:
    sizes = summary.get("n-samples", {}).get(task, {})
    if documents < (evaluated := operator.index(sizes.get("effective", 0))):
        raise ValueError(
            f"{path} has {documents:,} examples, but its results file says that {evaluated:,} "
            "were run; a bound needs them all. If they were drawn with --samples, copy the file "
            "away from its results file"
        )
    assumptions = []
    if documents < (available := operator.index(sizes.get("original", 0))):
        assumptions.append(partial_run(path, documents, available))
    elif not available:
        assumptions.append(
            f"{path} holds its whole task, or a part drawn at random (--limit takes the "
            "first rows)."
        )
    if summary.get("n-shot", {}).get(task) != 0:
        assumptions.append(
            f"By default {TOOL} draws fresh demonstrations for each example; the bound is then "
            "on the average over those draws, not on one fixed prompt."
        )
    return assumptions
