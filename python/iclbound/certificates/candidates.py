"""What the certificates about a table's candidates share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from iclbound._support.arrays import Floats
from iclbound._support.frames import to_frame
from iclbound.certificates.base import Certificate, MismatchError
from iclbound.certificates.checked import CheckedTable, Indexes, check_table
from iclbound.certificates.fields import Count, Finite, Positive, Share, Signed, Whole
from iclbound.certificates.gate import Gate
from iclbound.certificates.inputs import Ids, RowLabels, TableLike, aligned_ids
from iclbound.certificates.rereading import Record, recorded_table
from iclbound.certificates.units import Units
from iclbound.table import Table, Values

if TYPE_CHECKING:
    from pandas import DataFrame

#: No bound rests on a mean of the data, which is a rounded sum.
MEAN_TOLERANCE = 1e-12
MOST_VERIFIED_CANDIDATES = 20_000
MOST_VERIFIED_LOSSES = 1_000_000
SIDES_DISAGREE = "two_sided does not match which of its bounds have a lower one"


@dataclass(frozen=True)
class Candidate:
    """One prompt's or model's result. The bounds of a certificate's candidates all hold at once.

    Only a betting bound has a bet. With a = ln(1/share)/n and the certified losses x_i:

        upper >= (1 - exp(mean ln(1 - bet x_i) - a)) / bet
        lower <= (exp(mean ln(1 + lower_bet x_i) - a) - 1) / lower_bet
    """

    name: str
    empirical: Signed
    errors: Whole | None
    upper: Signed
    lower: Signed | None = None
    bet: Share | None = None
    lower_bet: Positive | None = None


AnyCandidate = TypeVar("AnyCandidate", bound=Candidate)


@dataclass(frozen=True, eq=False)
class CertifiedLosses:
    """A row for each example and a column for each of a certificate's candidates.

    Attributes
    ----------
    upper, lower
        Each exact loss rounded up, and rounded down. The upper bounds were computed from the first
        and the lower bounds from the second.
    held_out
        The rows on which a holdout's winner was tested, or None.
    """

    upper: Floats
    lower: Floats
    held_out: Indexes | None = None

    @classmethod
    def of(cls, upper: Iterable[Floats], lower: Iterable[Floats]) -> CertifiedLosses:
        """Gather blocks that have a row for each candidate."""
        return cls(np.concatenate(list(upper)).T, np.concatenate(list(lower)).T)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableCertificate(Certificate):
    """A certificate made from the results of candidates on examples.

    Attributes
    ----------
    values, scale
        What a cell meant ("errors", "correct", "losses" or "scores"), and its range if not 0 to 1.
    tried
        The number of candidates (for a posterior, priors) that the bounds allow for.
    """

    values: Values
    scale: tuple[Finite, Finite] | None = None
    tried: Count

    @property
    def units(self) -> Units:
        return Units(self.values, self.scale)

    @property
    def measure(self) -> str:
        """What a risk is called, in the user's terms."""
        return self.units.measure

    def mean_of(self, losses: Floats) -> float:
        """Return the observed risk of one candidate's certified losses."""
        return float(losses.mean())

    def table_options(self) -> dict[str, Any]:
        """Return the keywords of `check_table` that give the certified table again."""
        reduce = self.reading.get("reduce")
        # A reducer may count on the scale, and drop it.
        return {"reduce": reduce, "scale": None if reduce else self.scale}

    def checked_table(
        self, data: Sequence[TableLike], ids: Ids, names: Sequence[str], baseline: str | None = None
    ) -> CheckedTable:
        """Read the data again, and check that they are the certified results of these `names`.

        They must stand in this order, and a `baseline` anywhere among them.
        """
        if self.data_sha256 is None:
            raise ValueError(f"this {self.method} certificate was not made from a table")

        options = self.table_options()
        if isinstance(ids, RowLabels):
            by, ids = aligned_ids(data[0], ids.by), ids.ids
            # The name of a column of subtasks is among the recorded options.
            options["by"] = None if isinstance(by, str) else by

        def checked(source: Table, ids: Ids) -> CheckedTable:
            return check_table(source, self.values, ids, self.clusters, **options)

        def fits(table: CheckedTable) -> bool:
            recorded = self.data_sha256, self.n, self.rows or self.n
            return (table.data_sha256, table.n, len(table.cells)) == recorded

        reading = {"scale": self.scale, **self.reading, "values": self.values}
        everyone = [*names] if baseline is None else [*names, baseline]
        record = Record(reading, everyone, self.n, lambda *source: fits(checked(*source)))
        source, ids = recorded_table(record, data, ids)
        table = checked(source, ids)
        mismatch = "these are not the data that were certified"
        if not fits(table):
            raise MismatchError(f"{mismatch}: their hash or size differs")
        if sorted(table.names) != sorted(everyone):
            raise MismatchError(f"{mismatch}: the candidates' names differ")
        if [name for name in table.names if name != baseline] != list(names):
            raise MismatchError("the data have these candidates in another order")
        if table.units.ends != self.units.ends:
            raise MismatchError("its scale is not the one on which it records reading the data")
        return table

    def faults(self, evidence: Any) -> Iterator[str]:
        low, high = self.scale or (0, 1)
        if not 0 < high - low < math.inf or (self.scale and self.units.is_rate):
            yield f"{self.values} cannot have the scale {self.scale}"
        yield from super().faults(evidence)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CandidatesCertificate(TableCertificate):
    """A bound for each candidate, all holding at once, of which one is reported.

    Attributes
    ----------
    best, empirical, upper
        The reported candidate's name, its observed risk and the bound on its true one. A risk lies
        in [0, 1], and lower is better.
    candidates
        Every candidate's result, in the order of the table's columns.
    share
        The part of `delta` spent on each upper bound.
    """

    best: str
    empirical: Signed
    upper: Signed
    candidates: tuple[Candidate, ...]
    share: Share

    # A method that also bounds from below makes these its fields.
    lower = cast("float | None", None)
    two_sided = False

    def candidate(self, name: str) -> Candidate:
        """Return the result of the candidate called `name`, or raise ValueError."""
        for candidate in self.candidates:
            if candidate.name == name:
                return candidate
        raise ValueError(f"the certificate has no candidate named {name!r}")

    def to_frame(self) -> DataFrame:
        """Return the candidates as a data frame."""
        return to_frame(list(map(vars, self.candidates))).dropna(axis="columns", how="all")

    def decided(self, gate: Gate) -> Gate:
        bounds = [(self.upper, self.best)]
        if gate.require == "all":
            bounds += [(candidate.upper, candidate.name) for candidate in self.candidates]
        upper, name = max(bounds)
        return gate.applied(name, upper, self.units)

    def upper_of(self, candidate: Candidate) -> float:
        """The reported candidate's bound is given twice, and both must hold."""
        return min(candidate.upper, self.upper) if candidate.name == self.best else candidate.upper

    def lower_of(self, candidate: Candidate) -> float | None:
        """The same for a lower bound, where the method has one."""
        if candidate.name != self.best or candidate.lower is None or self.lower is None:
            return candidate.lower
        return max(candidate.lower, self.lower)

    def plan(self) -> dict[str, float]:
        """Return the fields that every method's plan has in Coq."""
        return {"tried": self.tried, "delta": self.delta, "share": self.share}

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield len(self.candidates), MOST_VERIFIED_CANDIDATES, "candidates"
        if evidence is not None and self.taken_as_given is None:
            sides = 2 if any(candidate.lower is not None for candidate in self.candidates) else 1
            count = sides * sum(len(np.unique(column)) for column in evidence.upper.T)
            yield count, MOST_VERIFIED_LOSSES, "distinct losses, over its candidates and sides"

    def reported_faults(self) -> Iterator[str]:
        """Check that `best` and `empirical` are those of a candidate."""
        if self.best not in (candidate.name for candidate in self.candidates):
            yield "it reports an unknown candidate"
        yield from self.empirical_faults(self.candidate(self.best).empirical)

    def empirical_faults(self, expected: float) -> Iterator[str]:
        if abs(self.empirical - expected) > MEAN_TOLERANCE:
            yield f"empirical is {self.empirical!r}, but its candidates give {expected!r}"

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        listed = len(self.candidates)
        if len({candidate.name for candidate in self.candidates}) < max(listed, 1):
            yield "it names a candidate twice, or has none"
        if self.tried < listed:
            yield f"tried is {self.tried:,}, but it has results for {listed:,} candidates"
        yield from super().faults(evidence)
        yield from self.reported_faults()
        lowers = [self.lower, *(candidate.lower for candidate in self.candidates)]
        if {lower is not None for lower in lowers} != {self.two_sided}:
            yield SIDES_DISAGREE


def certified_losses(
    certificate: Certificate, *data: TableLike, ids: Ids = None, by: Ids = None
) -> CertifiedLosses:
    """Return exactly the losses from which `certificate` was made.

    `data` is what was certified: a table, the two arguments of `compare`, or paths, which are read
    as the certificate records. Give `ids` and `by` if they were given then. With subtasks, the
    rows are those of each in turn, in the order in which they were dealt.

    Raises
    ------
    ValueError
        If the data's hash, candidates or number of examples are not the certificate's.

    Examples
    --------
    >>> from iclbound.certificates import certify
    >>> scores, ids = [1.0, 0.5, 0.25, 0.25], ["x", "x", "y", "y"]
    >>> certified_losses(certify(scores, values="scores", ids=ids), scores, ids=ids).upper.tolist()
    [[0.25], [0.75]]
    """
    losses = certificate.evidence(*data, ids=ids if by is None else RowLabels(ids, by))
    if not isinstance(losses, CertifiedLosses):
        raise ValueError(f"a {certificate.method} certificate has no table of losses")
    return losses


def mean_faults(name: str, stated: float, found: float, where: str = "") -> Iterator[str]:
    """Check a candidate's observed mean against that of the data."""
    if abs(stated - found) > MEAN_TOLERANCE:
        yield f"{name!r} has a mean of {found!r}{where}, not {stated!r}"


def reported(candidates: Sequence[AnyCandidate], picked: int | None) -> AnyCandidate:
    """Return the picked candidate, or else the one with the smallest bound."""
    if picked is not None:
        return candidates[picked]
    return min(candidates, key=attrgetter("upper", "empirical"))


def counted_candidates(
    table: CheckedTable, means: Floats, uppers: Sequence[float], *lowers: Sequence[float]
) -> tuple[Candidate, ...]:
    """Return a table's candidates with their bounds, and their counts if they have any."""
    errors = [None] * len(means) if table.errors is None else table.errors.tolist()
    return tuple(map(Candidate, table.names, means.tolist(), errors, uppers, *lowers))


def fixed_in_advance(tried: int) -> str:
    """Return the assumption that lets a bound survive picking among `tried` candidates."""
    few = {1: "The candidate was", 2: "Both candidates were"}
    who = few.get(tried, f"All {tried:,} candidates were")
    return (
        f"{who} fixed before seeing these examples, and no other was tried on them. A prompt "
        "written after seeing these results needs fresh examples."
    )
