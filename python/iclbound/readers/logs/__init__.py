"""The logs of Inspect, lm-evaluation-harness and promptfoo as results tables.

Each tool's reader gives `Run`s, which `assembly` checks against one another and joins.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from iclbound.readers.logs import inspect_ai, inspect_files, lm_eval, promptfoo
from iclbound.readers.logs.assembly import table_of
from iclbound.readers.logs.promptfoo import is_csv as is_promptfoo_csv
from iclbound.readers.logs.runs import Run, expecting, unscored
from iclbound.readers.options import Options
from iclbound.table import Table

__all__ = ["Log", "files_in", "is_promptfoo_csv", "read_logs", "recognised"]

MAX_FOLDER_ENTRIES = 100_000
_SUFFIXES = (".eval", ".json", ".jsonl")
_INSPECT_INDEXES = ("logs.json", "listing.json", "eval-set.json")


class Log(NamedTuple):
    """A tool's log. `content` is None for an archive, which is opened only when it is read."""

    tool: str
    path: Path | None
    content: Any


def files_in(folder: Path) -> list[Path]:
    """List the files that may be logs in a folder and those below it, leaving out hidden ones."""

    def refuse(error: OSError) -> None:
        raise ValueError(f"cannot read {error.filename}: {error.strerror}") from error

    paths: list[Path] = []
    entries = 0
    for parent, folders, names in os.walk(folder, onerror=refuse):
        if (entries := entries + len(folders) + len(names)) > MAX_FOLDER_ENTRIES:
            raise ValueError(
                f"{folder} holds more than {MAX_FOLDER_ENTRIES:,} files and folders, the limit: "
                "name the folders that hold the logs"
            )
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += (
            Path(parent, name)
            for name in names
            if name.lower().endswith(_SUFFIXES) and name[0] != "." and name not in _INSPECT_INDEXES
        )
    # A shell makes the file of `--json > logs/certificate.json` before the command starts.
    return sorted(p for p in paths if p.is_file() and (p.suffix != ".json" or p.stat().st_size))


def recognised(path: Path | None, content: Any = None) -> Log | None:
    """Recognise parsed JSON, rows of CSV or an `EvalLog`, or an archive by its path alone."""
    is_archive = content is None and path is not None and path.suffix.lower() == ".eval"
    # Naming the class would mean importing Inspect for every table.
    if is_archive or type(content).__name__ == "EvalLog" or inspect_ai.is_log(content):
        return Log(inspect_ai.TOOL, path, content)
    if path is None:
        return None
    if lm_eval.is_log(content):
        return Log(lm_eval.TOOL, path, lm_eval.without_texts(content))
    if lm_eval.is_summary(content):
        return Log(lm_eval.TOOL, path, content)
    return Log(promptfoo.TOOL, path, content) if promptfoo.is_log(content) else None


def read_logs(logs: Sequence[Log], options: Options) -> Table:
    """Join logs as one table."""
    summaries: lm_eval.Summaries = {}
    runs = [run for log in logs for run in _runs(log, options, summaries)]
    if not runs:
        raise ValueError(
            f"{logs[0].path} holds only averages; give the samples_*.jsonl files that "
            f"{lm_eval.TOOL} writes beside it under --log_samples"
        )
    runs = runs if options.ignore_declarations else list(_last_attempts(runs))
    scored = {run.path for run in runs if not all(math.isnan(value) for _, value in run.results)}
    for run in runs:
        if run.path not in scored:
            raise unscored(run.path)
    return table_of(runs, options)


def _runs(log: Log, options: Options, summaries: lm_eval.Summaries) -> list[Run]:
    tool, path, content = log
    path = path or Path(content.location or "EvalLog")
    with expecting(path, f"a log from {tool}"):
        if tool == lm_eval.TOOL:
            return lm_eval.read(content, path, options, summaries)
        if tool == promptfoo.TOOL:
            return promptfoo.read(content, path, options)
        if content is None:
            needed = partial(inspect_ai.fields_needed, options=options)
            content = inspect_files.from_archive(path, needed)
        elif not isinstance(content, dict):
            content = inspect_files.from_object(content)
        return [inspect_ai.read(content, path, options)]


def _last_attempts(runs: Sequence[Run]) -> Iterator[Run]:
    """Leave out a run that broke off, if a retry of it finished."""
    finished = {run.job_id for run in runs if run.finished} - {None}
    retried = [run for run in runs if not run.finished and run.job_id in finished]
    for run in runs:
        if run not in retried:
            earlier = [other.path for other in retried if other.job_id == run.job_id]
            notes = [f"Left out {path}, which broke off and was retried." for path in earlier]
            yield replace(run, notes=[*run.notes, *notes])
