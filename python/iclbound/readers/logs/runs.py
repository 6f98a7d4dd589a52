"""What each tool's reader gives, and the steps that the readers share."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from iclbound.readers.doubt import Doubt
from iclbound.readers.spelling import cell_value
from iclbound.readers.wording import listed, quoted
from iclbound.table import Values

MAX_UNFINISHED = 1_000_000

Average = Literal["micro", "macro"]
canonical = json.JSONEncoder(sort_keys=True, ensure_ascii=False, default=str).encode


@dataclass(frozen=True, eq=False)
class Run:
    """One candidate's results on one task, with what the log declares about them."""

    path: Path
    tool: str
    model: str | None
    task: str | None
    metric: str
    results: Sequence[tuple[str, float]]
    """Each sample's example and result, which is NaN if it errored or was not scored."""
    values: Values | None = None
    bounded: bool = False
    """Whether the metric is known to lie in [0, 1]."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """What may tell this run from another of the same model, the most telling first."""
    fields: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Each example's metadata or document."""
    fingerprints: Mapping[str, object] = field(default_factory=dict)
    """What each example is, whatever the prompt. Ids are only unique within a task."""
    prompts: Mapping[str, object] = field(default_factory=dict)
    """Each example's input, for tasks whose fingerprints are all alike."""
    reducers: Sequence[str] = ()
    cluster_fields: Sequence[str] = ()
    subtask_field: str | None = None
    average: Average | None = None
    siblings: Sequence[str] = ()
    """All the tasks that were run with this one."""
    judged: bool = False
    job_id: str | None = None
    """What a run shares with its retries."""
    finished: bool = True
    notes: Sequence[str] = ()
    assumptions: Sequence[str] = ()


@contextmanager
def expecting(place: object, kind: str) -> Iterator[None]:
    """Report a field that is absent or of the wrong type as bad input."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place} lacks the field {error} of {kind}") from error
    except (TypeError, AttributeError, OverflowError, IndexError, RecursionError) as error:
        raise ValueError(f"{place} is not laid out as {kind} is: {error}") from error


def unscored(path: Path) -> ValueError:
    """Refuse a log without results."""
    return ValueError(f"{path} has no scored samples; score the run, or repeat it with a scorer")


def check_unfinished(count: int, path: Path) -> None:
    """Refuse a log that plans far more samples than it holds; each would need a row."""
    if count > MAX_UNFINISHED:
        raise ValueError(
            f"{path} lacks {count:,} of its planned results, and the limit is "
            f"{MAX_UNFINISHED:,}: finish the run"
        )


def choose_metric(choices: Sequence[str], wanted: str | None, path: Path) -> str:
    """Pick "metric,filter" by its full name or by either part, if that leaves one choice."""
    if not choices:
        raise unscored(path)
    wanted = None if wanted is None else ",".join(part.strip() for part in wanted.split(","))
    if wanted is not None and wanted in choices:
        return wanted
    matches = [choice for choice in choices if wanted is None or wanted in choice.split(",")]
    if len(matches) == 1:
        return matches[0]
    problem = "has several metrics" if matches else f"has no metric {quoted(wanted or '')}"
    options = ", ".join(map(quoted, matches or choices))
    answers = [{"metric": choice} for choice in matches or choices]
    raise Doubt(f"{path} {problem}; choose with --metric: {options}", answers)


def as_number(value: object) -> float | None:
    """Read a score: NaN if there is none, and None if it is not a number."""
    if isinstance(value, str):
        return cell_value(value)
    return math.nan if value is None else float(value) if isinstance(value, int | float) else None


def cluster_field(runs: Iterable[Run], id: str | None) -> str | None:
    """Return the field whose samples are one example: the caller's `id`, or the declared one."""
    declared = list(dict.fromkeys(name for run in runs for name in run.cluster_fields))
    if len(declared) > 1 and not id:
        raise ValueError(
            f"the task declares several kinds of cluster ({listed(declared)}); choose the widest "
            "with --id, and pass --clusters"
        )
    return id or next(iter(declared), None)


def labels(run: Run, name: str, option: str) -> dict[str, str]:
    """Give each example its value of a field, or of several written as "subject,passage"."""
    known = dict.fromkeys(key for fields in run.fields.values() for key in fields)
    keys = [name] if name in known else [key.strip() for key in name.split(",")]
    if absent := [key for key in keys if key not in known]:
        raise ValueError(
            f"{option}: the samples of {run.path} have no field {listed(absent)}; "
            f"they have {listed(known)}"
        )
    found = {}
    for example, _ in run.results:
        parts: list[Any] = [run.fields.get(example, {}).get(key) for key in keys]
        if None in parts:
            raise ValueError(
                f"{run.path} does not give the {quoted(name)} of example {quoted(example)}, which "
                "may never have run; finish the run, or give the field to every sample"
            )
        found[example] = ", ".join(map(as_text, parts))
    return found


def as_text(value: object) -> str:
    """Write a field or a setting as a name."""
    return value if isinstance(value, str) else canonical(value)


def settings_of(parts: Iterable[Mapping[str, Any] | None]) -> dict[str, str]:
    """Merge a run's settings; where two have one name, the earlier stands."""
    settings: dict[str, str] = {}
    for part in parts:
        for name, value in (part or {}).items():
            if value is not None:
                settings.setdefault(name, as_text(value))
    return settings


def partial_run(path: Path, used: int, available: int) -> str:
    """State what a certificate assumes of a run on part of its data set."""
    return (
        f"{path} covers {used:,} of its data set's {available:,} examples: they stand for "
        "the rest only if they were drawn at random, and the first rows of a sorted set were not."
    )
