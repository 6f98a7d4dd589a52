"""What every certificate has, and what each method must supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from iclbound._core import certificates as core
from iclbound._support.printing import escape_controls
from iclbound.certificates import stored
from iclbound.certificates.fields import Count, Flag, Sha256, Share, TheoremName
from iclbound.certificates.findings import Findings
from iclbound.certificates.gate import Gate
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.units import confidence

if TYPE_CHECKING:
    from pandas import DataFrame

    from iclbound.certificates.script import Script


class MismatchError(ValueError):
    """A certificate can be read, but these are not its data."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate(ABC):
    """A guarantee that fails with probability at most `delta`. Each method is a subclass.

    Every number in it means that exact binary64. It has a truth value only if it is a gate.

    Attributes
    ----------
    method, theorem
        The method's name, and that of the Coq theorem that makes it valid.
    delta
        The total probability of failure.
    n
        The number of independent examples.
    assumptions, notes
        What the guarantee rests on, and what was read and left out.
    gate
        The limit that it was held to, if any; `passed` gives the outcome.
    rows, clusters
        The number of rows before grouping by id, and whether unequal groups were allowed.
    data_sha256, reading
        A hash of the cells and their grouping, and the options and layout that gave them.
    """

    #: Every method's class, as `certificates.methods` lists them.
    classes: ClassVar[tuple[type[Certificate], ...]]
    #: The values of `method` that a class stands for.
    method_names: ClassVar[tuple[str, ...]]
    #: What `verify` cannot check without data. None if it cannot do without them.
    taken_as_given: ClassVar[str | None] = None
    #: The options that may set a gate. A method that has any supplies `decided`.
    gate_options: ClassVar[tuple[str, ...]] = ()

    method: str
    theorem: TheoremName = ""
    delta: Share
    n: Count
    assumptions: tuple[str, ...]
    notes: tuple[str, ...] = ()
    gate: Gate | None = None
    rows: Count | None = None
    clusters: Flag = False
    data_sha256: Sha256 | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.theorem:
            object.__setattr__(self, "theorem", self.own_theorem())

    @abstractmethod
    def own_theorem(self) -> str:
        """Return the name of the theorem that a certificate with these fields rests on."""

    @abstractmethod
    def claim(self) -> str:
        """Return what is guaranteed, in the user's terms, to follow "With 95% confidence, "."""

    @abstractmethod
    def findings(self) -> Findings:
        """Return the bounds in the user's terms, for a table or a plot."""

    @abstractmethod
    def to_frame(self) -> DataFrame:
        """Return the bounds as a data frame."""

    @abstractmethod
    def shares(self) -> Iterator[tuple[str, float, int]]:
        """Yield each share's name and value, and the number that delta is divided by to give it."""

    @abstractmethod
    def evidence(self, *data: TableLike, ids: Ids = None) -> Any:
        """Rebuild what the bounds were computed from, or raise `MismatchError`."""

    @abstractmethod
    def write_proof(self, script: Script, evidence: Any) -> None:
        """Give Coq the record of its numbers, if no `faults`. `evidence` is None without data."""

    def summary(self) -> str:
        """Return a line on how the bound was found."""
        return (
            f"From {self.n:,} examples at delta = {self.delta} "
            f"({self.method.replace('_', ' ')}; theorem {self.theorem})."
        )

    def workload(self, evidence: Any) -> Iterator[tuple[int, int, str]]:
        """Yield each amount of work for Coq, the most that `verify` takes, and what it counts."""
        yield from ()

    def faults(self, evidence: Any) -> Iterator[str]:
        """Yield what is wrong, short of real arithmetic. Each check may rely on those before."""
        if self.rows is not None and self.rows < self.n:
            yield f"n is {self.n:,}, but there were only {self.rows:,} rows"
        # Shares must be fixed before the data. Coq caps their sum, so a floor on each fixes them.
        for name, share, parts in self.shares():
            if share < core.share_of(self.delta, parts):
                yield f"{name} is not delta / {parts:,}: delta or tried has been changed"

    def first_fault(self, evidence: Any) -> str | None:
        """Return the first of `faults`, or else a fault in the gate."""
        fault, gate = next(self.faults(evidence), None), self.gate
        if fault is not None or gate is None:
            return fault
        if gate.option not in self.gate_options:
            return f"{gate.option} is not a limit on a {self.method} certificate"
        due = self.decided(gate)
        if gate.passed and not due.passed:
            return f"it does not meet {gate.option} = {gate.limit}, though it says so"
        return None if gate == due else "its gate's outcome is not that of its bounds"

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        """If a damaged certificate cannot be shown, raise a ValueError that says what is wrong."""
        try:
            yield
        except (ArithmeticError, LookupError, ValueError):
            if (fault := self.first_fault(None)) is None:
                raise
            raise ValueError(f"the certificate contradicts itself: {fault}") from None

    def decided(self, gate: Gate) -> Gate:
        """Return `gate` with its outcome on this certificate's bounds."""
        raise TypeError(f"a {self.method} certificate cannot be a gate")

    def held_to(self, gate: Gate | None) -> Self:
        """Return this certificate with the outcome of a gate, if there is one."""
        return self if gate is None else replace(self, gate=self.decided(gate))

    @property
    def passed(self) -> bool | None:
        """Whether the gate was passed; None if this certificate is not a gate."""
        return None if self.gate is None else self.gate.passed

    def __bool__(self) -> bool:
        if self.gate is None:
            raise TypeError(
                "this certificate is not a gate, so it is neither true nor false: give max_risk, "
                "min_score or max_regression when making it, or compare its bound with your limit"
            )
        return self.gate.passed

    def to_dict(self) -> dict[str, Any]:
        """Return the certificate as plain lists, dicts, strings and numbers."""
        return {"format": stored.FORMAT, **_plain(self)}

    def to_json(self) -> str:
        """Return JSON from which `from_json` recovers every bit."""
        return stored.write(self.to_dict())

    @staticmethod
    def from_json(text: str | bytes) -> Certificate:
        """Read what `to_json` wrote, in this version or an earlier one.

        This checks the form alone. `iclbound verify` checks that the numbers are right.

        Raises
        ------
        ValueError
            If a key is missing, repeated or unknown, or a value has the wrong type or range.
        """
        kinds = {name: kind for kind in Certificate.classes for name in kind.method_names}
        return stored.read(text, kinds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Certificate) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.method, self.n, self.delta, self.data_sha256))

    def __str__(self) -> str:
        """Return the guarantee as a sentence."""
        reducer = self.reading.get("reduce") or "mean"
        how = "" if reducer == "mean" else f" An example is scored by {reducer}."
        with self.naming_faults():
            claim = self.claim()
        return f"With {confidence(self.delta)} confidence, {claim}.{escape_controls(how)}"

    def _repr_html_(self) -> str:
        from iclbound.certificates.reports import notebook_view

        return notebook_view(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} certificate: {self}>"


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | float | int):
        return value
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else list(map(_plain, value))
