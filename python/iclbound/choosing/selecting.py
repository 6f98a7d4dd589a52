"""`choose`: race the candidates, and certify the winner."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from itertools import islice
from typing import Any, Literal

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.checks import probability, whole_number
from iclbound._support.printing import escape_controls
from iclbound._support.repeats import copied_rows
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.arguments import candidates_tried, check_size, checked_seed, shuffler
from iclbound.certificates.checked import check_table, checked_units, declared
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.methods.binomial import Binomial
from iclbound.certificates.methods.mean import Mean
from iclbound.certificates.methods.race import BinomialWinner, MeanWinner, Winner
from iclbound.choosing.calling import Caller, Failures
from iclbound.choosing.contents import identity
from iclbound.choosing.journal import open_journal
from iclbound.choosing.race import Outcome, allowed_loss, most_calls, race
from iclbound.choosing.track import Batch, Track
from iclbound.table import Table, checked_scale

MAX_ITEMS = 10_000_000
_MOST_NAMED = 8


def choose(
    candidates: Mapping[Any, Any] | Iterable[Any],
    examples: Iterable[Any],
    run: Callable[[Any, Any], object],
    *,
    values: str,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    tried: int | None = None,
    max_risk: float | None = None,
    min_score: float | None = None,
    budget: int | None = None,
    seed: int = 0,
    repeats: Literal["drop", "keep"] | None = None,
    executor: Executor | None = None,
    concurrency: int | None = None,
    batch_size: int | None = None,
    failures: Failures = (),
    folder: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Winner:
    """Find a good candidate in few calls, and bound its true risk.

    Candidates that fall behind are dropped, and the winner is run on every example. Its bound is
    the one that `certify` would give it on the full table. The candidates must be fixed before any
    result on these examples is seen. The arguments not listed here are those of `certify`.

    Parameters
    ----------
    candidates
        A mapping from names to prompts, models or anything else. A list's are named "0", "1", ...
    examples
        Independent examples of any kind, or a pandas frame, whose rows are passed as dicts.
    run
        ``run(candidate, example)`` gives one result, as `values` declares. It may be async.
    max_risk, min_score
        A target, which makes the certificate a gate. The race gives up, and the gate fails, as
        soon as no candidate can plausibly reach it.
    budget
        The most calls to take, saved ones included. The winner is always finished within it.
    seed
        Shuffles the examples.
    repeats
        If examples repeat: "drop" the copies, or "keep" them as independent draws. To run an
        example several times, let `run` return the mean of its results.
    executor
        Makes the calls side by side. Without one, a plain `run` is called in this thread, and an
        async one on a single event loop.
    concurrency
        The most calls under way at once: by default 8 for an async `run`, or the executor's limit.
    batch_size
        If given, `run` gets a list of up to this many examples and returns a result for each. Each
        result still counts as one call.
    failures
        The exceptions, such as ``TimeoutError``, that count as the worst result. Any other one
        stops the race, once the calls under way have been saved.
    folder
        Where each call is saved as it finishes. Repeating `choose` resumes from there.
    settings
        Whatever else the results depend on, such as the model's name, so that `folder` notices a
        change. It cannot notice a change to `run`.
    progress
        Called with the number of calls done, and the most that the race can still come to.

    Raises
    ------
    ValueError
        Before any call, if the budget or the examples are too few for the target, or `folder` is in
        use or holds other candidates, examples or settings. Later, if a result is out of range.

    Examples
    --------
    >>> divisors = {"two": 2, "three": 3, "fifty": 50}
    >>> winner = choose(divisors, range(1000), lambda d, number: number % d == 0, values="errors")
    >>> winner.best, round(winner.upper, 3), winner.calls < 1100
    ('fifty', 0.032, True)
    """
    named, listed = _named(candidates), _listed("examples", examples)
    check_size(len(listed), len(named))
    copies = set() if repeats == "keep" else copied_rows(list(map(identity, listed)), repeats)
    listed = [example for row, example in enumerate(listed) if row not in copies]
    n, delta = len(listed), probability("delta", delta)
    tried, most = candidates_tried(tried, len(named)), most_calls(len(named), n, budget)
    units = checked_units(declared(values, None), None if scale is None else checked_scale(scale))
    gate, allowed = requested_gate(delta, None, max_risk=max_risk, min_score=min_score), None
    if gate is not None:
        gate.check(units)
        share = core.share_of(delta, tried)
        allowed = allowed_loss(gate.greatest_risk(units), n, share, units.is_rate)
    seed = checked_seed(seed)
    if concurrency is not None:
        concurrency = whole_number("concurrency", concurrency)
    if batch_size is not None:
        batch_size = whole_number("batch_size", batch_size)
    _check_failures(failures)
    order = shuffler(seed).permutation(n).tolist()

    fixed = {**(settings or {}), "values": units.values, "scale": units.scale}
    with (
        open_journal(folder, named, listed, fixed) as journal,
        Caller[Batch](run, executor, concurrency, failures) as caller,
    ):
        if not failures:
            journal.forget_failures()
        track = Track(named, listed, order, units, caller, batch_size, journal, most, progress)
        outcome = race(track.play, len(named), n, most, allowed, delta)
    return _certified(track, outcome, delta, tried, seed, gate)


@keeps_subnormals
def _certified(
    track: Track, outcome: Outcome, delta: float, tried: int, seed: int, gate: Gate | None
) -> Winner:
    names, n, units = list(track.candidates), len(track.examples), track.units
    dropped = dict(zip(names, outcome.examples_run, strict=True))
    winner, calls = names[outcome.winner], sum(outcome.examples_run)
    rows = track.order[: dropped.pop(winner)]
    # A bound only grows with the losses, so the worst result is safe for an example never run.
    results = np.full(n, units.ends[1])
    results[rows] = track.results(winner, rows)
    notes = tuple(_notes(track, outcome, dropped))
    table = Table((winner,), results[:, None], notes=notes, scale=units.scale)
    bound, kind = (Binomial, BinomialWinner) if units.is_rate else (Mean, MeanWinner)
    fields = dict(vars(bound.of(check_table(table, units.values), delta, tried)))
    [fields["method"]] = kind.method_names
    return kind(
        **fields,
        results=tuple(results.tolist()),
        calls=calls,
        spared=len(names) * n - calls,
        dropped=dropped,
        gave_up_after=len(rows) if len(rows) < n else None,
        seed=seed,
    ).held_to(gate)


def _notes(track: Track, outcome: Outcome, dropped: Mapping[str, int]) -> Iterator[str]:
    calls, every = sum(outcome.examples_run), len(track.candidates) * len(track.examples)
    yield f"The race took {calls:,} of the {every:,} possible calls, and spared {every - calls:,}."
    if track.failed:
        yield f"Calls that raised an error, and count as failures: {track.failed:,}."
    if outcome.cut_by_budget:
        yield f"Candidates that the budget cut off while still close: {outcome.cut_by_budget:,}."
    losers = defaultdict(list)
    for name, examples in dropped.items():
        losers[examples].append(escape_controls(name))
    for examples, names in sorted(losers.items()):
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        fate = "Lost on all" if examples == len(track.examples) else "Dropped out after"
        yield f"{fate} {examples:,} examples: {', '.join(names[:_MOST_NAMED])}{more}."


def _named(candidates: Any) -> dict[str, Any]:
    is_series = hasattr(candidates, "iloc") and candidates.ndim == 1
    if not (isinstance(candidates, Mapping) or is_series):
        candidates = dict(enumerate(_listed("candidates", candidates)))
    pairs = _listed("candidates", list(candidates.items()))
    named = {str(name): candidate for name, candidate in pairs}
    if len(named) < len(pairs):
        raise ValueError("two candidates have the same name")
    return named


def _listed(what: str, items: Any) -> list[Any]:
    if hasattr(items, "iloc") and items.ndim == 2:
        items = items.to_dict("records")
    # Iterating over these gives letters, keys or columns, or no fixed order.
    if isinstance(items, str | bytes | Mapping | set | frozenset) or hasattr(items, "columns"):
        raise TypeError(
            f"{what} must be a list with one item for each, not a {type(items).__name__}"
        )
    if not (listed := list(islice(items, MAX_ITEMS + 1))):
        raise ValueError(f"there are no {what}")
    if len(listed) > MAX_ITEMS:
        raise ValueError(f"there are more than {MAX_ITEMS:,} {what}, the limit: give a sample")
    return listed


def _check_failures(failures: object) -> None:
    for kind in failures if isinstance(failures, tuple) else (failures,):
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            raise TypeError(
                "failures must be a class of exceptions, such as TimeoutError or Exception, or a "
                f"tuple of them, not {failures!r:.60}"
            )
