"""Which runs are candidates on the same questions, and which are subtasks of one benchmark."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from iclbound.readers.doubt import Doubt
from iclbound.readers.logs.runs import Run, cluster_field, labels
from iclbound.readers.options import Options
from iclbound.readers.wording import quoted


def by_subtask(runs: Sequence[Run], options: Options) -> dict[str, list[Run]]:
    """Sort runs into subtasks, splitting those that hold several."""
    tasks: dict[str, list[Run]] = {}
    for run in runs:
        # Two tasks that ask the same questions are two ways to ask them, not more questions.
        known = (name for name, (other, *_) in tasks.items() if _same_questions(run, other))
        task = run.task or ""
        tasks.setdefault(task if task in tasks else next(known, task), []).append(run)
    if "" in tasks and len(tasks) > 1:
        raise ValueError(
            f"{tasks[''][0].path} does not name its task, and another of these logs has other "
            "questions; give logs of one task, or keep the names that the harness gave them"
        )
    subtasks: dict[str, list[Run]] = {}
    for task, members in tasks.items():
        for run in members:
            for label, part in _parts(run, options):
                name = task if label is None else f"{task}/{label}" if len(tasks) > 1 else label
                subtasks.setdefault(name, []).append(part)
    for members in subtasks.values():
        _check_same_questions(members)
    return subtasks


def _same_questions(run: Run, other: Run) -> bool:
    # Targets such as "yes" and "no" agree by chance on a few samples, so the ids must match too.
    is_same_set = not run.prompts or run.fingerprints.keys() == other.fingerprints.keys()
    return _agree(run.prompts, other.prompts) or (
        is_same_set and _agree(run.fingerprints, other.fingerprints)
    )


def _agree(ours: Mapping[str, object], theirs: Mapping[str, object]) -> bool:
    """Say whether the shared examples are alike. One value alone, such as "", shows nothing."""
    if any(theirs.get(example, value) != value for example, value in ours.items()):
        return False
    return len({repr(ours[example]) for example in ours.keys() & theirs.keys()}) > 1


def _parts(run: Run, options: Options) -> Iterator[tuple[str | None, Run]]:
    field = options.by or run.subtask_field
    if field is None or field == "task":
        yield None, run
        return
    subtask_of = labels(run, field, "--by")
    if clustered_by := cluster_field([run], options.id):
        seen: dict[str, str] = {}
        for example, cluster in labels(run, clustered_by, "--id").items():
            if seen.setdefault(cluster, subtask_of[example]) != subtask_of[example]:
                raise Doubt(
                    f"{run.path}: the {clustered_by} {quoted(cluster)} is in more than one "
                    f"{field}, so the subtasks are not independent; read it whole with --by task",
                    [{"by": "task"}],
                )
    parts: dict[str, list[tuple[str, float]]] = {}
    for result in run.results:
        parts.setdefault(subtask_of[result[0]], []).append(result)
    for label, results in sorted(parts.items()):
        yield label, replace(run, results=results)


def _check_same_questions(runs: Sequence[Run]) -> None:
    seen: dict[str, tuple[object, Run]] = {}
    for run in runs if len(runs) > 1 else ():
        for example, _ in run.results:
            if (fingerprint := run.fingerprints.get(example)) is None:
                continue
            first, other = seen.setdefault(example, (fingerprint, run))
            if first != fingerprint:
                settings = [
                    name
                    for name, value in run.settings.items()
                    if value != other.settings.get(name) and name in run.fields.get(example, ())
                ]
                advice = ". If a setting chooses the questions, name it with --by"
                raise Doubt(
                    f"example {quoted(example)} is not the same in {other.path} and {run.path}; "
                    "several logs of one task must be several candidates on the same examples"
                    f"{advice if settings else ''}",
                    [{"by": name} for name in settings],
                )
