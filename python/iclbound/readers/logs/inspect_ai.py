"""Inspect's logs: scores, epochs and their reducers, clusters, groups and early stopping."""

import math
import operator
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from iclbound.readers.doubt import Doubt
from iclbound.readers.logs.inspect_files import SUMMARY_CHARACTERS, Document
from iclbound.readers.logs.runs import (
    Run,
    as_number,
    check_unfinished,
    choose_metric,
    partial_run,
    settings_of,
)
from iclbound.readers.options import Options
from iclbound.readers.wording import counted, quoted
from iclbound.table import Values

TOOL = "Inspect"
_NEWEST_VERSION = 2
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_ZERO_OR_ONE = {"match", "includes", "pattern", "answer", "choice", "exact"}

Results = dict[tuple[str, int], float]
"""The result of each sample in each epoch."""


def is_log(document: object) -> bool:
    """Recognise a log in JSON."""
    spec = document.get("eval") if isinstance(document, dict) else None
    return isinstance(spec, dict) and "task" in spec


def fields_needed(log: Document, options: Options) -> set[str]:
    """List the metadata that may name a sample's cluster or subtask."""
    names = [options.id, options.by]
    names += [given.get(key) for _, given in _metrics(log) for key in ("cluster", "group_key")]
    return {part.strip() for name in names if name for part in (name, *name.split(","))}


def read(log: Document, path: Path, options: Options) -> Run:
    """Read one scorer's results; the epochs of a sample are rows of one example."""
    if log.get("version", 0) > _NEWEST_VERSION:
        raise ValueError(f"{path} is in a newer format than Inspect's version {_NEWEST_VERSION}")
    spec, samples = log["eval"], sorted(log.get("samples") or (), key=_order)
    if not samples and (log.get("results") or spec["config"].get("log_samples") is False):
        raise ValueError(
            f"{path} holds only averages, as its samples were not logged; "
            "run the task again without --no-log-samples"
        )
    status = log.get("status", "started")
    run = Run(
        path,
        TOOL,
        str(spec["model"]),
        str(spec["task"]),
        metric="",
        results=(),
        job_id=str(spec.get("task_id") or "") or None,
        finished=status == "success",
    )
    scores = [_scores(sample, log) for sample in samples]
    choices = dict.fromkeys(name for score in scores for name in score)
    if not choices:
        return run
    headline = spec.get("headline_metric") or {}
    metric = choose_metric(list(choices), options.metric or _headline(headline, choices), path)
    chosen = [score.get(metric) for score in scores]
    results = {
        (str(sample["id"]), operator.index(sample["epoch"])): _result(sample, score, path)
        for sample, score in zip(samples, chosen, strict=True)
    }
    if len(results) < len(samples) and not options.ignore_declarations:
        raise ValueError(f"{path} has two samples with one id in the same epoch: give each its own")
    reducers = spec["config"].get("epochs_reducer") or []
    reducers = [headline["reducer"]] if headline.get("reducer") else reducers
    results, notes = _with_planned(results, log, path, options, options.reduce or reducers)

    assumptions = []
    if not run.finished:
        assumptions.append(
            f"The run in {path} did not finish (its status is {status}), "
            "and it was not stopped because of its results."
        )
    examples = len({example for example, _ in results})
    if examples < (available := spec["dataset"].get("samples") or 0):
        assumptions.append(partial_run(path, examples, available))
    scorer = metric.split(",")[0]
    metrics = list(_metrics(log, scorer))
    values = _values(metric, chosen, options)
    # Groups change the question only where the task averages them, rather than the samples.
    groups = [str(given["group_key"]) for _, given in metrics if given.get("all") == "groups"]
    # Clusters belong to the samples, whichever scorer declares them.
    clusters = [str(given["cluster"]) for _, given in _metrics(log) if given.get("cluster")]
    shared = {"task": spec["task"], **(spec.get("task_args") or {})}
    by_id = {str(sample["id"]): sample for sample in samples}
    return replace(
        run,
        metric=metric,
        results=[(example, result) for (example, _), result in results.items()],
        values=values,
        bounded=values is not None or any(name == "accuracy" for name, _ in metrics),
        settings=_settings(log),
        fields={
            id: {**shared, **(by_id.get(id, {}).get("metadata") or {}), "id": id}
            for id, _ in results
        },
        fingerprints={id: _fingerprint(sample) for id, sample in by_id.items()},
        prompts={id: _prompt(sample.get("input") or "") for id, sample in by_id.items()},
        reducers=list(map(str, reducers)),
        cluster_fields=clusters,
        subtask_field=next(iter(groups), None),
        average="macro" if groups else None,
        judged=_is_judged(scorer, samples),
        notes=notes,
        assumptions=assumptions,
    )


def _order(sample: Document) -> tuple[int, str]:
    """Sort as Inspect does, since samples are stored in the order in which they finished."""
    id = sample["id"]
    return sample["epoch"], id if isinstance(id, str) else str(id).zfill(20)


def _fingerprint(sample: Document) -> list[str]:
    """The input holds the prompt, which differs between candidates; choices may be shuffled."""
    target = sample["target"]
    targets = [target] if isinstance(target, str) else target
    return sorted(sample.get("choices") or ()) or [text[:SUMMARY_CHARACTERS] for text in targets]


def _prompt(given: str | list[Document]) -> str:
    content = given if isinstance(given, str) else given[-1]["content"]
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return str(content[:SUMMARY_CHARACTERS])


def _scores(sample: Document, log: Document) -> dict[str, Any]:
    """Name a sample's scores "scorer", or "scorer,key" where the score is a dictionary."""
    given = sample.get("scores") or {}
    if sample.get("score"):
        # The first logs had one scorer, which only their results name.
        results = log.get("results") or {}
        given = {results.get("scorer", {}).get("name", "score"): sample["score"]}
    scores: dict[str, Any] = {}
    for scorer, score in given.items():
        if isinstance(value := score["value"], dict):
            scores |= {f"{scorer},{key}": part for key, part in value.items()}
        else:
            scores[scorer] = value
    # NaN marks a sample that the scorer could not grade.
    return {
        name: value for name, value in scores.items() if value == value and value not in (None, "")
    }


def _headline(headline: Document, choices: dict[str, None]) -> str | None:
    """Return the score that the task names as its main one."""
    scorer, score = headline.get("scorer"), headline.get("score")
    return f"{scorer},{score}" if f"{scorer},{score}" in choices else score or scorer


def _result(sample: Document, score: object, path: Path) -> float:
    if sample.get("error") is not None or sample.get("invalidation") is not None:
        return math.nan
    if (number := _GRADES.get(str(score), as_number(score))) is None:
        raise ValueError(
            f"{path}: sample {quoted(str(sample['id']))} has the score {quoted(str(score))}, "
            "which is neither a number nor one of C, P, I and N"
        )
    return number


def _values(metric: str, scores: list[object], options: Options) -> Values | None:
    """Go by the scorer: whether it happened to give partial credit may not decide the method."""
    if metric in _ZERO_OR_ONE:
        return "correct"
    if metric == "f1":
        return "scores"
    if all(score is None or str(score) in _GRADES for score in scores):
        # A grader may give C for an attack that worked, or for a harmful answer.
        return "losses" if options.values in ("errors", "losses") else "scores"
    return None


def _with_planned(
    results: Results, log: Document, path: Path, options: Options, reducers: object
) -> tuple[Results, list[str]]:
    """Add the planned runs that the log lacks: the slow ones may well be the hard ones."""
    spec = log["eval"]
    ids = dict.fromkeys(map(str, spec["dataset"].get("sample_ids") or (id for id, _ in results)))
    epochs = range(1, (spec["config"].get("epochs") or 1) + 1)
    check_unfinished(len(ids) * len(epochs) - len(results), path)
    planned = results | {(id, e): math.nan for id in ids for e in epochs if (id, e) not in results}
    stops = ((log.get("results") or {}).get("early_stopping") or {}).get("early_stops")
    if not stops or options.missing == "fail" or options.ignore_declarations:
        return planned, []
    skipped = f"{path} stopped early, skipping {counted(len(stops), 'run')}"
    # Whether a later epoch ran may depend on the earlier results, which biases their mean.
    if any(stop["epoch"] == 1 for stop in stops) or reducers not in ([], ["mean"], "mean"):
        raise Doubt(
            f"{skipped} that the bound needs; run them, or count them as failures with "
            "--missing fail",
            [{"missing": "fail"}],
        )
    first = {run: result for run, result in planned.items() if run[1] == 1}
    return first, [f"{skipped}, so only each sample's first epoch was read."]


def _metrics(log: Document, scorer: str | None = None) -> Iterator[tuple[str, Document]]:
    """Yield the name and options of each metric that the task declares for a scorer, or for any."""

    def within(part: object) -> Iterator[tuple[str, Document]]:
        if isinstance(part, dict) and isinstance(part.get("name"), str):
            yield part["name"].rpartition("/")[2], part.get("options") or part.get("params") or {}
        elif isinstance(part, dict | list):
            for inner in part.values() if isinstance(part, dict) else part:
                yield from within(inner)

    # Older logs declare their metrics only beside the results.
    scores = (log.get("results") or {}).get("scores") or []
    yield from within(log["eval"].get("metrics"))
    for owner in (log["eval"].get("scorers") or []) + scores:
        if scorer in (None, *map(owner.get, ("name", "scorer", "score_name"))):
            yield from within(owner.get("metrics"))


def _is_judged(scorer: str, samples: list[Document]) -> bool:
    """Go by the scorer's name, or by a call to a model while it scored."""
    if scorer.startswith("model_graded"):
        return True
    for sample in samples:
        if "grading" in (((sample.get("scores") or {}).get(scorer) or {}).get("metadata") or {}):
            return True
        scoring = None
        for event in sample.get("events") or ():
            if event.get("type") == "scorer":
                scoring = str(event["name"]).rpartition("/")[2]
            if event.get("event") == "model" and scoring == scorer:
                return True
    return False


def _settings(log: Document) -> dict[str, str]:
    spec, plan = log["eval"], log.get("plan") or {}
    steps = plan.get("steps") or ()
    return settings_of(
        [
            spec.get("task_args"),
            {"solver": spec.get("solver") or "+".join(step["solver"] for step in steps)},
            spec.get("solver_args"),
            plan.get("config"),
            spec.get("model_generate_config"),
            spec.get("model_args"),
            *(step.get("params") for step in steps),
            {"version": spec.get("task_version"), "epochs": spec["config"].get("epochs")},
        ]
    )
