"""Runs as one table: a column for each candidate, and each subtask's rows in turn."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from iclbound.readers.doubt import Doubt
from iclbound.readers.joining import side_by_side
from iclbound.readers.logs import naming
from iclbound.readers.logs.runs import Run, cluster_field, labels
from iclbound.readers.logs.subtasks import by_subtask
from iclbound.readers.options import Options
from iclbound.readers.reducing import is_reducer, reduced
from iclbound.readers.wording import listed, quoted
from iclbound.table import FAILURE, Table, Values

_UNBOUNDED = re.compile(r"(?<![a-z])(mae|r?mse|perplexity|distance|latency|count)(?![a-z])", re.I)
_MOST_FILES_NAMED = 3

Named = dict[str, Run]
"""The runs on one subtask, by candidate."""


def table_of(runs: Sequence[Run], options: Options) -> Table:
    """Check the runs against one another, and join them."""
    if options.ignore_declarations:
        if options.by:
            raise ValueError("--ignore-declarations reads no subtasks, so --by does not apply")
        runs = [replace(run, reducers=(), cluster_fields=()) for run in runs]
    subtasks, ignored = _candidates(runs, options)
    runs = [run for named in subtasks.values() for run in named.values()]
    reducer = options.reduce or _declared_reducer(runs)
    clusters = [] if options.id else [name for run in runs for name in run.cluster_fields]
    # Where no log repeats a sample, the rows to reduce are those that share the caller's id.
    if options.id and options.reduce and all(len(dict(r.results)) == len(r.results) for r in runs):
        subtasks = {
            subtask: {name: _regrouped(run, options.id) for name, run in named.items()}
            for subtask, named in subtasks.items()
        }
        options = replace(options, id=None)
    names = tuple(next(iter(subtasks.values())))
    columns = {
        subtask: [_column(name, named[name], options, reducer) for name in names]
        for subtask, named in subtasks.items()
    }
    parts = {
        subtask: _joined(columns[subtask], [named[name] for name in names], options)
        for subtask, named in subtasks.items()
    }
    pieces = list(chain.from_iterable(columns.values()))
    is_benchmark = len(parts) > 1
    averages = {run.average for run in runs}
    lacking = {name for part in parts.values() for name in part.incomplete}
    rows = [(subtask, id) for subtask, part in parts.items() for id in part.ids or ()]
    notes = [*_notes(subtasks, clusters), *(note for piece in pieces for note in piece.notes)]
    return Table(
        names,
        np.concatenate([part.cells for part in parts.values()]),
        tuple(f"{subtask}/{id}" if is_benchmark else id for subtask, id in rows),
        values=_values(pieces, options.values),
        failures_filled=sum(part.failures_filled for part in parts.values()),
        notes=tuple(dict.fromkeys(notes)),
        assumptions=tuple(dict.fromkeys(_assumptions(runs, is_benchmark, options))),
        ignored=ignored,
        incomplete=tuple(name for name in names if name in lacking),
        scale=pieces[0].scale,
        clusters=bool(clusters),
        subtasks=tuple(subtask for subtask, _ in rows) if is_benchmark else None,
        average=averages.pop() if is_benchmark and len(averages) == 1 else None,
        judged=any(run.judged for run in runs),
        reading={"reduce": reducer} if reducer else {},
    )


def _candidates(runs: Sequence[Run], options: Options) -> tuple[dict[str, Named], tuple[str, ...]]:
    """Name each subtask's runs, and return the names that were ignored."""
    everyone = [run.model for run in runs if run.model]
    kept = [run for run in runs if run.model not in options.ignore]
    groups = {"": kept} if options.ignore_declarations else by_subtask(kept, options)
    subtasks: dict[str, Named] = {}
    for subtask, members in groups.items():
        if options.ignore_declarations:
            names = naming.by_model(members)
        else:
            models_differ = len({run.model for run in kept}) > 1
            names = naming.by_settings(members, models_differ, len(groups) > 1)
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"{listed(repeated)} is given more than once")
        everyone += names
        named = dict(zip(names, members, strict=True))
        subtasks[subtask] = {name: run for name, run in named.items() if name not in options.ignore}
    if absent := [name for name in options.ignore if name not in everyone]:
        known = listed(dict.fromkeys(everyone))
        raise ValueError(f"--ignore: there is no candidate {listed(absent)}; there are {known}")
    candidates = dict.fromkeys(chain.from_iterable(subtasks.values()))
    if not candidates:
        raise ValueError("--ignore leaves no candidate")
    for subtask, named in subtasks.items():
        if lacking := [name for name in candidates if name not in named]:
            raise ValueError(
                f"the subtask {quoted(subtask)} has no log for {listed(lacking)}, only for "
                f"{listed(named) or 'ignored candidates'}; give one log for each candidate on "
                "each subtask, or leave candidates out with --ignore"
            )
    # An ignored model may have run under several settings, and each of them was tried.
    tries = Counter((run.model, run.task) for run in runs)
    return subtasks, tuple(
        name if number == 0 else f"{name} #{number + 1}"
        for name in dict.fromkeys(options.ignore)
        for number in range(max((n for (model, _), n in tries.items() if model == name), default=1))
    )


def _declared_reducer(runs: Sequence[Run]) -> str | None:
    declared = dict.fromkeys(name for run in runs for name in run.reducers or ["mean"])
    known = list(filter(is_reducer, declared))
    if len(declared) == len(known) == 1:
        return None if known == ["mean"] else known[0]
    problem = "in more than one way" if len(declared) > 1 else "by a function of the task's own"
    raise Doubt(
        f"epochs are reduced {problem} ({listed(declared)}); choose with --reduce",
        [{"reduce": name} for name in known or ["mean"]],
    )


def _regrouped(run: Run, field: str) -> Run:
    id_of = labels(run, field, "--id")
    results = [(id_of[example], result) for example, result in run.results]
    return replace(run, results=results, cluster_fields=())


def _column(name: str, run: Run, options: Options, reducer: str | None) -> Table:
    """Check one run's results and reduce its repeats."""
    examples, results = zip(*run.results, strict=True)
    cells = np.array(results, np.float64)[:, np.newaxis]
    unscored = np.isnan(cells)
    is_whole = bool(np.isin(cells[~unscored], (0, 1)).all())
    scale = _scale(run, options, cells[:, 0], is_whole)
    values = run.values
    # The kind of result may not be chosen from the results, so here the caller must declare it.
    if values in ("correct", "errors") and (scale or not is_whole):
        values = None
    failures = int(unscored.sum())
    incomplete = (name,) if failures else ()
    table = Table((name,), cells, examples, values, failures, incomplete=incomplete, scale=scale)
    return reduced(table, reducer, options.values) if reducer else table


def _scale(
    run: Run, options: Options, results: NDArray[np.float64], is_whole: bool
) -> tuple[float, float] | None:
    low, high = options.scale or (0.0, 1.0)
    if (outside := (results < low) | (results > high)).any():
        example, result = run.results[int(outside.argmax())]
        raise ValueError(
            f"{run.path}: {quoted(run.metric)} is {result} for example {quoted(example)}, which "
            f"is outside [{low:g}, {high:g}]; give its least and greatest possible values with "
            "--scale LOW HIGH"
        )
    # Zeros and ones show no range. But if the log gives no `values`, the caller's declares one.
    is_left_to_caller = is_whole and run.values is None and not _UNBOUNDED.search(run.metric)
    if not (run.bounded or is_left_to_caller or options.scale or options.ignore_declarations):
        raise Doubt(
            f"{run.path} does not say how large {quoted(run.metric)} can be, and the results seen "
            "do not show it; give its least and greatest possible values with --scale LOW HIGH. "
            "A metric with no limit cannot be certified",
            [] if _UNBOUNDED.search(run.metric) else [{"scale": (0, 1)}],
        )
    return None if (low, high) == (0, 1) else (float(low), float(high))


def _joined(columns: Sequence[Table], runs: Sequence[Run], options: Options) -> Table:
    """Join one subtask's columns by sample, and then give each row its cluster's id."""
    if len(metrics := {run.metric for run in runs}) > 1:
        raise ValueError(f"these logs measure different things: {listed(sorted(metrics))}")
    files, paths = [], []
    for path, pairs in groupby(zip(runs, columns, strict=True), lambda pair: pair[0].path):
        tables = [column for _, column in pairs]
        places = [f"{path}: {quoted(table.names[0])}" for table in tables]
        files.append(side_by_side(tables, places, options.missing))
        paths.append(str(path))
    table = side_by_side(files, paths, options.missing)
    if (field := cluster_field(runs, options.id)) is None:
        return table
    cluster_of: dict[str, str] = {}
    for run in runs:
        cluster_of |= labels(run, field, "--id")
    return replace(table, ids=tuple(cluster_of[id] for id in table.ids or ()))


def _values(columns: Sequence[Table], asked: str | None) -> Values | None:
    kinds = {column.values for column in columns}
    if kinds & {"correct", "scores"} and kinds & {"errors", "losses"}:
        raise ValueError("higher is better in some of these logs and worse in others")
    # If one log does not say what its results mean, the caller must say it for all.
    if None in kinds:
        for kind in filter(None, kinds):
            if asked in FAILURE and FAILURE[asked] != FAILURE[kind]:
                raise ValueError(f"values is {asked!r}, but one of these logs holds {kind}")
        if asked is None and len(kinds) > 1:
            raise ValueError("some of these logs do not say what a result means; pass --values")
        return None
    return "scores" if "scores" in kinds else "losses" if "losses" in kinds else kinds.pop()


def _notes(subtasks: dict[str, Named], clusters: Sequence[str]) -> Iterable[str]:
    runs = [run for named in subtasks.values() for run in named.values()]
    sources = dict.fromkeys((run.metric, run.tool, run.path) for run in runs)
    if len(subtasks) > 1:
        yield f"Read {len(subtasks):,} subtasks: {listed(subtasks)}."
    if len(subtasks) > 1 and len(sources) > _MOST_FILES_NAMED:
        metrics = listed(dict.fromkeys(run.metric for run in runs))
        yield f"Read {metrics} from {len(sources):,} {runs[0].tool} logs."
    else:
        for name, run in chain.from_iterable(named.items() for named in subtasks.values()):
            is_renamed = len(sources) > 1 and name != run.model
            ending = f", as {quoted(name)}." if is_renamed else "."
            yield f"Read {quoted(run.metric)} from the {run.tool} log {run.path}{ending}"
    for field in clusters:
        yield f"The task declares clusters: samples with the same {quoted(field)}."
    yield from chain.from_iterable(run.notes for run in runs)


def _assumptions(runs: Sequence[Run], is_benchmark: bool, options: Options) -> Iterable[str]:
    yield from chain.from_iterable(run.assumptions for run in runs)
    if options.ignore_declarations:
        yield (
            "What the logs declare about their tasks, clusters, reducers, ranges and missing runs "
            "does not bear on the bound."
        )
    if not is_benchmark:
        return
    if any(run.model is None for run in runs):
        yield "The logs do not name their model; it is the same on every subtask."
    tasks = {run.task for run in runs}
    if left := dict.fromkeys(task for run in runs for task in run.siblings if task not in tasks):
        yield f"The tasks {listed(left)} were run too, and were not left out for their results."
