"""Certify the best of several candidates, allowing for having picked it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from iclbound import bounds
from iclbound._core import certificates as core
from iclbound.certificate import Candidate, Certificate, Holdout
from iclbound.certificates import arguments
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.results import Floats, Indexes, Results, load
from iclbound.table import FAILURE


def certify(
    table: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
    pick: str | int | None = None,
    two_sided: bool = False,
    holdout: bool = False,
    seed: int = 0,
) -> Certificate:
    """Bound the true risk of every candidate at once, and report the best.

    With probability 1 - delta over independent examples, no candidate's true risk exceeds its
    bound. The method follows from the arguments and never from the results: the exact binomial
    limit for one 0 or 1 per example, and the betting bound otherwise.

    Parameters
    ----------
    table
        A vector, a matrix (rows are examples, columns are candidates), a mapping from names to
        vectors, a data frame, a results table, a path or a list of paths. A matrix's candidates
        are named "0", "1", ...
    values
        "errors" or "correct" (0 or 1 only), "losses" or "scores" (anywhere in [0, 1]). Required
        unless the table is a log that states it.
    delta
        The probability that the certificate is wrong.
    ids
        An id for each row, or the name of the column of ids. Rows with the same id are one example.
    clusters
        Declares that the number of rows per id may vary and does not depend on the results.
    tried
        The number of candidates tried on these examples, if the table holds only some of them. By
        default, its columns and any candidates that `read_table` was told to ignore.
    pick
        The name or position of the candidate to report instead of the best.
    two_sided
        Also bound the risks from below. Each side then gets half of delta.
    holdout
        Spend half of delta on the winner of a fifth of the examples, tested on the rest. This pays
        with hundreds of similar candidates.
    seed
        Chooses that fifth. Trying several seeds voids the bound.

    Raises
    ------
    ValueError
        If a cell or an argument is out of range; if ids have unequal numbers of rows without
        `clusters`; if `tried` is below the number of columns, or above it with `holdout`; or if
        missing results were counted as failures and `two_sided` is set. The limits are 1e6
        candidates, 1e11 cells, 1e8 results from an iterator, 1e15 for `tried` and 2**32 - 1 for
        `seed`.

    Examples
    --------
    >>> round(certify([0] * 25, values="errors").upper, 12)
    0.112928145007
    >>> scores = {"terse": [0.9, 1.0] * 50, "wordy": [0.5, 0.9] * 50}
    >>> certificate = certify(scores, values="scores")
    >>> certificate.best, round(certificate.score_at_least, 2)
    ('terse', 0.91)
    """
    delta = arguments.probability("delta", delta)
    results = load(table, values, ids, clusters)
    tried = results.tried(tried)
    picked = None if pick is None else results.column("pick", pick)
    if two_sided:
        results.refuse_filled_failures("a lower bound")
    sides = 2 if two_sided else 1
    share = arguments.share_of(delta, tried * sides * (2 if holdout else 1))
    lower_share = arguments.share_of(delta, 2 * tried) if two_sided else None

    assumptions = [fixed_in_advance(tried)]
    split = None
    if holdout:
        results.refuse_survivors("holdout", tried)
        split = _holdout(results, seed, arguments.share_of(delta, 2 * sides))
        assumptions.append("The seed of the split was not chosen by looking at the results.")
    errors = results.errors
    if errors is None:
        lower_losses = results.losses(upward=False)
        candidates = by_betting(results.names, results.losses(), share, lower_losses, lower_share)
    else:
        candidates = _by_counting(results, errors, share, lower_share)
    if split is not None:
        index = results.names.index(split.winner)
        smaller = min(candidates[index].upper, split.upper)
        candidates[index] = replace(candidates[index], upper=smaller)

    bound = "betting" if errors is None else "binomial"
    theorem = f"{bound}_{'holdout' if holdout else 'selection'}{'_two_sided' if two_sided else ''}"
    return Certificate(
        **headline(reported(candidates, picked)),
        **results.fields(*assumptions),
        delta=delta,
        tried=tried,
        two_sided=bool(two_sided),
        method=f"{bound}_holdout" if holdout else bound,
        theorem=f"{theorem}_valid",
        candidates=tuple(candidates),
        share=share,
        lower_share=lower_share,
        holdout=split,
    )


def fixed_in_advance(tried: int) -> str:
    """Return the assumption that lets a bound survive picking among `tried` candidates."""
    few = {1: "The candidate was", 2: "Both candidates were"}
    who = few.get(tried, f"All {tried:,} candidates were")
    return (
        f"{who} fixed before seeing these examples, and no other was tried on them. A prompt "
        "written after seeing these results needs fresh examples."
    )


def reported(candidates: Sequence[Candidate], picked: int | None) -> Candidate:
    """Return the picked candidate, or else the one with the smallest bound."""
    if picked is not None:
        return candidates[picked]
    return min(candidates, key=attrgetter("upper", "empirical"))


def headline(candidate: Candidate) -> dict[str, Any]:
    """Return the fields of a certificate that report `candidate`."""
    return {
        "best": candidate.name,
        "empirical": candidate.empirical,
        "upper": candidate.upper,
        "lower": candidate.lower,
        "score_at_least": core.complement(candidate.upper, False),
    }


def by_betting(
    names: Sequence[str],
    losses: Iterable[Floats],
    share: float,
    lower_losses: Iterable[Floats],
    lower_share: float | None,
) -> list[Candidate]:
    """Bound each row of the blocks of losses from above and, given a `lower_share`, from below."""
    above = [found for block in losses for found in core.betting(block, share, True)]
    below: Sequence[tuple[float | None, ...]] = [(None, None, None)] * len(names)
    if lower_share is not None:
        below = [one for block in lower_losses for one in core.betting(block, lower_share, False)]
    return [
        Candidate(name, mean, None, upper, lower, bet, lower_bet)
        for name, (mean, upper, bet), (_, lower, lower_bet) in zip(names, above, below, strict=True)
    ]


def _by_counting(
    results: Results, errors: Indexes, share: float, lower_share: float | None
) -> list[Candidate]:
    n = results.n

    def limits(bound: Callable[..., Any], share: float) -> Any:
        if len(errors) == 1:
            return [bound(int(errors[0]), n, share)]
        # With more candidates than examples, most counts repeat.
        if len(errors) > n:
            return bound(np.arange(n + 1), n, share)[errors].tolist()
        return bound(errors, n, share).tolist()

    lowers = [] if lower_share is None else [limits(bounds.binomial_lower, lower_share)]
    return results.candidates(errors / n, limits(bounds.binomial_upper, share), *lowers)


def split_examples(n: int, seed: int) -> tuple[Indexes, Indexes]:
    """Return the examples that choose a holdout's winner, and those that test it."""
    if n < 2:
        raise ValueError("holdout needs at least 2 examples")
    # Unlike Generator's, the stream of RandomState is the same in every version of NumPy.
    order = np.random.RandomState(arguments.count("seed", seed, 0, 2**32 - 1)).permutation(n)
    chooses = np.zeros(n, bool)
    chooses[order[: max(1, n // 5)]] = True
    return np.flatnonzero(chooses), np.flatnonzero(~chooses)


def _holdout(results: Results, seed: int, share: float) -> Holdout:
    selection, held_out = split_examples(results.n, seed)
    errors = bet = None
    if results.errors is None:
        totals = [block.take(selection, axis=1).sum(axis=1) for block in results.losses()]
        winner = int(np.concatenate(totals).argmin())
        losses = results.losses_of(winner).take(held_out, axis=1)
        [(_, upper, bet)] = core.betting(losses, share, True)
    else:
        counts = (results.cells[selection] == FAILURE[results.values]).sum(axis=0)
        winner = int(counts.argmin())
        errors = int(results.errors[winner] - counts[winner])
        upper = float(bounds.binomial_upper(errors, len(held_out), share))
    name = results.names[winner]
    return Holdout(int(seed), len(selection), len(held_out), name, share, upper, errors, bet)
